"""The files of `cuspid evaluate`: one page, with its tables as CSV and its plots as SVG."""

from collections.abc import Mapping, Sequence
from pathlib import Path

import cv2
import numpy as np
from PIL import ImageColor

from cuspid.bundle import Figure, Manifest
from cuspid.datasets.groups import photo_numbers
from cuspid.datasets.names import shown_path
from cuspid.evaluation import Assessment, metrics
from cuspid.evaluation.assessment import Case
from cuspid.files import real
from cuspid.photos import crop, load_photo
from cuspid.reports.csv_file import csv_text
from cuspid.reports.pages import render
from cuspid.reports.palette import PALETTE
from cuspid.reports.pictures import inline_picture
from cuspid.reports.research import plots
from cuspid.reports.research.names import HEADLINES, interval_of, title_of

MISTAKES_SHOWN = 18
_CAPTIONS = {
    "confusion": "Confusion matrix. The copies of a photo share one count.",
    "roc": "ROC curve of each label against the rest.",
    "precision-recall": "Precision against recall, for each label.",
    "calibration": "Calibration. A larger dot holds more answers; on the diagonal is best.",
    "coverage": "The error that is left when the least confident answers are withheld.",
}


def evaluation_files(
    manifest: Manifest,
    assessment: Assessment,
    root: Path,
    beside: Mapping[str, Mapping[str, Figure]],
    warnings: Sequence[str],
    notes: Sequence[str],
) -> dict[str, str]:
    """File name to content. `beside` holds further columns of figures, by name."""
    figures, drawn = assessment.figures, _plots(assessment)
    by_label: dict[str, dict[str, Figure]] = {}
    for name, figure in figures.items():
        metric, slash, label = name.partition("/")
        if slash:
            by_label.setdefault(label, {})[metric] = figure
    samples = list({case.sample.path: case.sample for case in assessment.cases}.values())
    page = render(
        "evaluation.html",
        manifest=manifest,
        data=real(root).name,
        files=len(samples),
        photos=len(set(photo_numbers(samples))),
        teeth=sum(case.box is not None for case in assessment.cases),
        units=len(np.unique(assessment.units)),
        warnings=warnings,
        notes=notes,
        figures=figures,
        beside=beside,
        headlines=[name for name in HEADLINES[manifest.role] if name in figures],
        by_label=by_label,
        label_metrics=list(dict.fromkeys(metric for row in by_label.values() for metric in row)),
        plots=[(svg.encode(), _CAPTIONS[name]) for name, svg in drawn.items()],
        mistakes=[(c, shown_path(c.sample.path, root), _picture(c)) for c in _worst(assessment)],
        title_of=title_of,
        interval_of=interval_of,
    )
    rows = [
        (column, name, figure.value, figure.low, figure.high)
        for column, some in {"all": figures, **beside}.items()
        for name, figure in some.items()
    ]
    return {
        "figures.csv": csv_text([("column", "figure", "value", "low", "high"), *rows]),
        "predictions.csv": _predictions(assessment, root),
        **{f"{name}.svg": svg for name, svg in drawn.items()},
        "report.html": page,
    }


def _plots(assessment: Assessment) -> dict[str, str]:
    scores, weights = assessment.scores, assessment.weights
    if scores is None:
        return {}
    curves = {
        "roc": plots.ranking_curves(scores, weights, roc=True),
        "precision-recall": plots.ranking_curves(scores, weights, roc=False),
    }
    if not scores.exclusive:
        every = scores.truth.ravel(), scores.probabilities.ravel()
        return curves | {
            "calibration": plots.reliability(*every, weights.repeat(len(scores.labels)))
        }
    truth, answers = scores.truth.argmax(1), scores.probabilities.argmax(1)
    matrix = metrics.confusion(truth, answers, len(scores.labels), weights)
    answered = truth == answers, scores.probabilities.max(1), weights
    return {
        "confusion": plots.confusion_matrix(scores.labels, matrix),
        **curves,
        "calibration": plots.reliability(*answered),
        "coverage": plots.error_against_coverage(*answered),
    }


def _predictions(assessment: Assessment, root: Path) -> str:
    scores = assessment.scores
    header = ["path", "box", "unit", "weight", "truth", "answer"]
    rows: list[list[object]] = [[*header, *(f"p({n})" for n in (scores.labels if scores else ()))]]
    for index, case in enumerate(assessment.cases):
        box = " ".join(f"{side:.4f}" for side in case.box or ())
        counted = int(assessment.units[index]), round(float(assessment.weights[index]), 6)
        stated = scores.probabilities[index].astype(float).round(6).tolist() if scores else []
        rows.append(
            [shown_path(case.sample.path, root), box, *counted, case.truth, case.answer, *stated]
        )
    return csv_text(rows)


def _worst(assessment: Assessment) -> list[Case]:
    """The worst mistake of each photo, so that its copies do not fill the page."""
    wrong = sorted((case for case in assessment.cases if case.blunder), key=lambda c: -c.blunder)
    worst: dict[int, Case] = {}
    for photo, case in zip(photo_numbers([case.sample for case in wrong]), wrong, strict=True):
        worst.setdefault(photo, case)
    return list(worst.values())[:MISTAKES_SHOWN]


def _picture(case: Case) -> str:
    pixels = load_photo(case.sample.path, 640).pixels.copy()
    size = np.tile(pixels.shape[1::-1], 2)
    for boxes, tone in ((case.missed, "warn-bright"), (case.invented, "unsure-bright")):
        for box in boxes:
            x0, y0, x1, y1 = (size * box).round().astype(int).tolist()
            cv2.rectangle(
                pixels, (x0, y0), (x1, y1), ImageColor.getrgb(PALETTE[tone]), size[0] // 160 + 1
            )
    return inline_picture(crop(pixels, case.box, 0.15) if case.box else pixels, 360)
