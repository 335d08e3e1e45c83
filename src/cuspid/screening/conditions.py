"""The oral conditions of a photo, and where each shows."""

from dataclasses import dataclass

import cv2
import numpy as np

from cuspid.bundle import Bundle, Graph
from cuspid.bundle.runtime import Arrays, encode
from cuspid.photos import Box, Pixels

_EVIDENCE_SIZE = 0.3  # share of the photo's width and height
_BLUR = 1.2  # patches: a region that agrees outweighs one stray patch


class Picture:
    """Pixels that remember their tokens, so that heads on one encoder share a pass."""

    def __init__(self, pixels: Pixels) -> None:
        self.pixels = pixels
        self._tokens: dict[tuple[Graph, tuple[int, int]], Arrays] = {}

    def inputs(self, head: Bundle) -> Arrays:
        if head.encoder is None:
            return head.inputs([self.pixels])
        key = head.encoder, head.manifest.preprocessing.size
        if key not in self._tokens:
            self._tokens[key] = encode(key[0], self.pixels, key[1])
        return self._tokens[key]


@dataclass(frozen=True)
class Conditions:
    probabilities: dict[str, float]
    findings: dict[str, Box]
    """Each condition at or over its threshold, with the region that counted most."""


def check_conditions(model: Bundle, picture: Picture) -> Conditions:
    outputs = model.run(**picture.inputs(model))
    probabilities = {}
    findings: dict[str, Box] = {}
    for index, label in enumerate(model.manifest.labels):
        probabilities[label] = round(float(outputs["probabilities"][0, index]), 4)
        if probabilities[label] >= model.manifest.thresholds[label]:
            evidence = cv2.GaussianBlur(outputs["evidence"][0, ..., index], (0, 0), _BLUR)
            peak = np.add(np.unravel_index(evidence.argmax(), evidence.shape), 0.5) / evidence.shape
            top, left = (peak - _EVIDENCE_SIZE / 2).clip(0, 1 - _EVIDENCE_SIZE).tolist()
            findings[label] = (left, top, left + _EVIDENCE_SIZE, top + _EVIDENCE_SIZE)
    return Conditions(probabilities, findings)
