"""The named figures of each kind of model, from plain arrays. See `metrics` for `weights`."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np

from cuspid.dental.grade_names import grades_named
from cuspid.evaluation import metrics
from cuspid.evaluation.metrics import Array

COVERAGES = (0.95, 0.9, 0.8)


@dataclass(frozen=True)
class Scores:
    """A row for each case and a column for each label."""

    labels: tuple[str, ...]
    truth: Array
    probabilities: Array
    exclusive: bool
    """Each case has exactly one true label."""


def ranking_figures(scores: Scores, weights: Array) -> dict[str, Array]:
    """AUROC and average precision of each label against the rest, and their means."""
    figures: dict[str, Array] = {}
    for name, metric in (("auroc", metrics.auroc), ("ap", metrics.average_precision)):
        values = _of_each_column(metric, scores, weights)
        figures |= {
            f"macro_{name}": metrics.macro(values),
            **each_label(name, scores.labels, values),
        }
    return figures


def class_figures(scores: Scores, weights: Array) -> dict[str, Array]:
    """The figures of any classifier, and for grades those of a grader as well."""
    truth, answers = scores.truth.argmax(1), scores.probabilities.argmax(1)
    right, confidence = truth == answers, scores.probabilities.max(1)
    matrix = metrics.confusion(truth, answers, len(scores.labels), weights)
    figures = {
        "accuracy": metrics.mean(right, weights),
        "macro_precision": metrics.macro(metrics.precision(matrix)),
        "macro_recall": metrics.macro(metrics.sensitivity(matrix)),
        "macro_f1": metrics.macro(metrics.f1(matrix)),
        "ece": metrics.calibration_error(right, confidence, weights),
    }
    if grades := grades_named(scores.labels):
        healthy = grades.index(0)
        decay = 1 - scores.probabilities[:, healthy]
        figures["kappa"] = metrics.quadratic_kappa(matrix, np.array(grades))
        figures["caries_auroc"] = metrics.auroc(truth != healthy, decay, weights)
        figures["caries_ap"] = metrics.average_precision(truth != healthy, decay, weights)
        # The caries paper's table: how sure the model is, by true grade.
        size = weights @ scores.truth
        mean, square = (metrics.ratio(weights * confidence**n @ scores.truth, size) for n in (1, 2))
        figures |= each_label("confidence", scores.labels, mean)
        figures |= each_label("confidence_sd", scores.labels, np.sqrt((square - mean**2).clip(0)))
    for coverage in COVERAGES:
        error = metrics.error_at_coverage(right, confidence, coverage, weights)
        figures[f"error_at_{100 * coverage:.0f}_coverage"] = error
    for metric in (metrics.sensitivity, metrics.specificity, metrics.precision, metrics.f1):
        figures |= each_label(metric.__name__, scores.labels, metric(matrix))
    return figures | ranking_figures(scores, weights)


def decision_figures(
    decayed: Array, probability: Array, thresholds: dict[str, float], weights: Array
) -> dict[str, Array]:
    """What screening would say of each tooth: decayed, sound, or that it is unsure."""
    flagged = probability >= thresholds.get("decayed", 0.5)
    cleared = ~flagged & (probability < thresholds.get("sound", 0.5))
    return {
        "decayed_flagged": metrics.mean(flagged, weights * decayed),
        "decayed_called_sound": metrics.mean(cleared, weights * decayed),
        "sound_flagged": metrics.mean(flagged, weights * ~decayed),
        "coverage": metrics.mean(flagged | cleared, weights),
        "error_when_sure": metrics.mean(flagged != decayed, weights * (flagged | cleared)),
    }


def open_set_figures(
    known: Array, similarity: Array, threshold: float, weights: Array
) -> dict[str, Array]:
    """How well similarity to the category prototypes tells known classes from others."""
    return {
        "open_set_auroc": metrics.auroc(known, similarity, weights),
        "known_accepted": metrics.mean(similarity >= threshold, weights * known),
        "unknown_rejected": metrics.mean(similarity < threshold, weights * ~known),
    }


def condition_figures(scores: Scores, thresholds: Array, weights: Array) -> dict[str, Array]:
    truth, flagged = scores.truth, scores.probabilities >= thresholds
    diseased, any_flagged = truth.any(axis=-1), np.asarray(flagged.any(axis=-1))
    top_is_true = truth[np.arange(len(truth)), scores.probabilities.argmax(1)]
    sensitivity = metrics.ratio(weights @ (flagged & truth), weights @ truth)
    specificity = metrics.ratio(weights @ (~flagged & ~truth), weights @ ~truth)
    errors = _of_each_column(metrics.calibration_error, scores, weights)
    return {
        "top_is_true": metrics.mean(top_is_true, weights * diseased),
        "healthy_left_clear": metrics.mean(~any_flagged, weights * ~diseased),
        "diseased_flagged": metrics.mean(any_flagged, weights * diseased),
        "ece": metrics.macro(errors),
        **each_label("sensitivity", scores.labels, sensitivity),
        **each_label("specificity", scores.labels, specificity),
        **each_label("ece", scores.labels, errors),
        **ranking_figures(scores, weights),
    }


def each_label(metric: str, labels: Sequence[str], values: Array) -> dict[str, Array]:
    return {f"{metric}/{label}": values[..., index] for index, label in enumerate(labels)}


def _of_each_column(
    metric: Callable[[Array, Array, Array], Array], scores: Scores, weights: Array
) -> Array:
    columns = zip(scores.truth.T, scores.probabilities.T, strict=True)
    return np.stack([metric(truth, column, weights) for truth, column in columns], -1)
