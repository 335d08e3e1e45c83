"""How figures are named and written."""

from cuspid.bundle import Figure

_TITLES = {
    "accuracy_by_file": "Accuracy, by file",
    "ap": "AP",
    "auroc": "AUROC",
    "caries_ap": "Caries AP",
    "caries_auroc": "Caries AUROC",
    "confidence_sd": "Confidence SD",
    "coverage": "Teeth given an answer",
    "ece": "Calibration error (ECE)",
    "f1": "F1",
    "kappa": "Weighted kappa",
    "macro_ap": "Macro AP",
    "macro_auroc": "Macro AUROC",
    "macro_f1": "Macro F1",
    "macro_f1_by_file": "Macro F1, by file",
    "open_set_auroc": "Open-set AUROC",
    "top_is_true": "Top answer is a true label",
}

HEADLINES = {
    "classifier": ["accuracy", "macro_f1", "macro_precision", "macro_recall"],
    "conditions": ["top_is_true", "macro_ap", "diseased_flagged", "healthy_left_clear"],
    "finder": ["f1", "precision", "recall"],
    "grader": ["caries_auroc", "macro_f1", "kappa", "ece"],
}


def title_of(name: str) -> str:
    metric, _, label = name.partition("/")
    title = _TITLES.get(metric) or metric.replace("_coverage", "% coverage").replace("_", " ")
    return title[:1].upper() + title[1:] + (f", {label}" if label else "")


def interval_of(figure: Figure) -> str:
    return "" if figure.low is None else f"{figure.low:.3f} to {figure.high:.3f}"
