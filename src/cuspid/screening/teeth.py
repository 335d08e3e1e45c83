"""Finding the teeth of a photo and grading each."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import cv2
import numpy as np
from numpy.typing import NDArray

from cuspid.bundle import Bundle
from cuspid.dental.grade_names import grades_named
from cuspid.dental.terms import GRADES
from cuspid.photos import Pixels, crop
from cuspid.screening.boxes import Boxes, areas, intersections, overlaps
from cuspid.screening.lesions import Points, outline_lesions

Scores = NDArray[np.floating[Any]]

MOST_CANDIDATES = 200
_SAME_TOOTH = 0.4  # overlap above which two boxes are one tooth
_PART_OF_TOOTH = 0.8  # share of a box inside a better one that makes it a part of that tooth


@dataclass(frozen=True)
class FoundTeeth:
    boxes: Boxes
    """In fractions of the photo, best first."""
    scores: Scores


@dataclass(frozen=True)
class GradedTooth:
    probabilities: Scores
    """Of grades 0 to 3. A grade that the grader never learned gets 0."""
    grade: int | None
    lesions: list[Points]
    """In fractions of the photo. A sound tooth has none."""


def find_teeth(finder: Bundle, pixels: Pixels, threshold: float | None = None) -> FoundTeeth:
    outputs = finder.look([pixels])
    return decode_teeth(
        outputs["scores"][0],
        outputs["boxes"][0] / np.tile(finder.manifest.preprocessing.size, 2),
        finder.manifest.thresholds["score"] if threshold is None else threshold,
    )


def decode_teeth(scores: Scores, boxes: Boxes, threshold: float) -> FoundTeeth:
    """One box for each peak of the finder's heat map: the mean of the cells that agree with it."""
    peaks = (scores >= threshold) & (scores == cv2.dilate(scores, np.ones((3, 3), np.uint8)))
    order = np.argsort(-scores[peaks], kind="stable")[:MOST_CANDIDATES]
    peak_scores, voters = scores[peaks][order], scores >= 0.5 * threshold
    votes = (overlaps(boxes[peaks][order], boxes[voters]) > 0.7) * scores[voters] ** 2
    voted = (votes @ boxes[voters] / votes.sum(1, keepdims=True).clip(1e-12)).clip(0, 1)

    sizes = areas(voted)
    repeats = (overlaps(voted, voted) > _SAME_TOOTH) | (
        intersections(voted, voted) > _PART_OF_TOOTH * sizes[:, None]
    )
    kept: list[int] = []
    for index in np.flatnonzero(sizes > 0):
        if not repeats[index, kept].any():
            kept.append(int(index))
    return FoundTeeth(voted[kept], peak_scores[kept])


def grade_boxes(grader: Bundle, pixels: Pixels, boxes: Boxes) -> list[GradedTooth]:
    if not len(boxes):
        return []
    thresholds, margin = grader.manifest.thresholds, grader.manifest.preprocessing.margin
    outputs = grader.look([crop(pixels, box, margin) for box in boxes])
    probabilities = np.zeros((len(boxes), len(GRADES)))
    probabilities[:, list(grades_named(grader.manifest.labels) or ())] = outputs["probabilities"]
    teeth = []
    for index, (box, row) in enumerate(zip(boxes, probabilities.round(4), strict=True)):
        grade, lesions = decide_grade(row, thresholds), []
        if grade != 0 and "lesion" in thresholds:
            lesions = outline_lesions(outputs["lesions"][index], thresholds["lesion"], box, margin)
        teeth.append(GradedTooth(row, grade, lesions))
    return teeth


def decide_grade(probabilities: Scores, thresholds: dict[str, float]) -> int | None:
    """0 below the threshold `sound`, the likeliest decay from `decayed`, and None between."""
    caries = 1 - probabilities[0]
    if caries >= thresholds.get("decayed", 0.5):
        return likeliest_decay(probabilities)
    return 0 if caries < thresholds.get("sound", 0.5) else None


def likeliest_decay(probabilities: Sequence[float] | Scores) -> int:
    """Early or deep first: a tooth that is either a cavity or a stump is not early decay."""
    _, early, cavity, stump = probabilities
    return 1 if early >= cavity + stump else 2 if cavity >= stump else 3
