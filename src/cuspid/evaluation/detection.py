"""Assessing a tooth finder."""

from collections.abc import Sequence

import numpy as np

from cuspid.bundle import Bundle
from cuspid.datasets import Sample
from cuspid.datasets.grades import Box, labelled_teeth
from cuspid.datasets.groups import independent_units, photo_weights
from cuspid.errors import CuspidError
from cuspid.evaluation import metrics
from cuspid.evaluation.assessment import Assessment, Case, answer_all
from cuspid.evaluation.metrics import Array
from cuspid.photos import load_photo
from cuspid.screening.boxes import match_boxes
from cuspid.screening.examine import DETAIL
from cuspid.screening.teeth import find_teeth


def assess_finder(bundle: Bundle, samples: Sequence[Sample]) -> Assessment:
    """Precision, recall and F1 of the boxes, at an intersection over union of 0.5."""
    if not any(map(labelled_teeth, samples)):
        raise CuspidError("No tooth is drawn on these photos. A finder is assessed on tooth boxes.")

    def answer(sample: Sample) -> Case:
        found = find_teeth(bundle, load_photo(sample.path, DETAIL).pixels).boxes
        truth = [tooth.box for tooth in labelled_teeth(sample)]
        claims = match_boxes(found, np.array(truth))
        missed = [box for index, box in enumerate(truth) if index not in claims]
        invented: list[Box] = [tuple(box) for box in found[claims < 0].tolist()]
        faults = len(missed) + len(invented)
        return Case(sample, str(len(truth)), str(len(found)), faults, None, missed, invented)

    notes: list[str] = []
    samples, cases = answer_all(answer, samples, notes)
    weights = np.array(photo_weights(samples))
    counts = np.array([(int(c.truth), int(c.answer), len(c.missed)) for c in cases])

    def measure(draws: Array) -> dict[str, Array]:
        true, found, missed = (draws * weights @ counts).T
        hits = true - missed
        return {
            "f1": metrics.ratio(2 * hits, true + found),
            "precision": metrics.ratio(hits, found),
            "recall": metrics.ratio(hits, true),
        }

    return Assessment(cases, weights, np.array(independent_units(samples)), measure, notes=notes)
