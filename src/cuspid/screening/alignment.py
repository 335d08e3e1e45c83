"""Aligning the teeth of one arch to the dental sequence, with the certainty of each match.

An arch has sixteen slots, from the patient's right third molar to their left. A primary tooth
shares the slot of its successor. Teeth take slots in order and never the same one; a slot may stay
empty, and a box may stay out.
"""

import numpy as np
from numpy.typing import NDArray

from cuspid.screening.boxes import Boxes

Floats = NDArray[np.float64]

SLOTS = 16
_CLOSED_GAP = 0.02  # odds that two teeth which touch have lost one between them
_WIDE_SPACE = 0.03  # odds that neighbours in the sequence stand far apart
_STEPS = np.arange(SLOTS) - np.arange(SLOTS)[:, None]


def order_along_arch(boxes: Boxes, evidence: Floats) -> NDArray[np.intp]:
    """The teeth from the patient's right to their left, given `evidence` for each slot.

    The evidence only says roughly where each tooth is. A curve through those places settles the
    order, so that it holds for a crowded tooth, and for one of which nothing is known.
    """
    centres = (boxes[:, :2] + boxes[:, 2:]) / 2
    mass = evidence.sum(1).clip(1e-9)
    expected = evidence @ np.arange(SLOTS) / mass
    spread = evidence @ np.arange(SLOTS) ** 2 / mass - expected**2
    weights = mass / (1 + spread)
    known = expected[weights > 0.1]
    if len(known) < 2 or np.ptp(known) < 0.5:
        return np.argsort(centres[:, 0], kind="stable")
    degree = 2 if len(set(known.round().tolist())) > 4 else 1
    curve = np.linalg.lstsq(
        np.vander(expected, degree + 1) * weights[:, None], centres * weights[:, None]
    )[0]
    along = np.linspace(known.min() - 4, known.max() + 4, 400)
    distances = np.linalg.norm(centres[:, None] - np.vander(along, degree + 1) @ curve, axis=2)
    return np.lexsort((expected, distances.argmin(1)))


def gaps_between(boxes: Boxes) -> Floats:
    """The free space between each two teeth, in tooth widths: about 0 where they touch."""
    centres, radii = (boxes[:, :2] + boxes[:, 2:]) / 2, (boxes[:, 2:] - boxes[:, :2]) / 2
    # Each tooth is the ellipse in its box; this is how many of its radii away each other one is.
    reach = np.linalg.norm((centres[:, None] - centres) / radii.clip(1e-6), axis=2).clip(1e-6)
    return np.asarray(reach * reach.T / (reach + reach.T) - 1, np.float64)


def align(boxes: Boxes, evidence: Floats, outside: Floats) -> Floats:
    """The probability of each slot for each tooth, over every possible alignment.

    Teeth come in order. `evidence` weighs each slot for each, and `outside` its taking none.
    """
    count = len(boxes)
    odds = evidence / outside[:, None]
    moves = _step_odds(gaps_between(boxes))[:, :, _STEPS.clip(0)]
    before, after = np.ones((count, SLOTS)), np.ones((count, SLOTS))
    for tooth in range(1, count):
        earlier = before[:tooth] * odds[:tooth]
        before[tooth] += np.einsum("is,ist->t", earlier, moves[:tooth, tooth])
    for tooth in reversed(range(count - 1)):
        later = after[tooth + 1 :] * odds[tooth + 1 :]
        after[tooth] += np.einsum("jt,jst->s", later, moves[tooth, tooth + 1 :])
    return np.asarray(before * odds * after / (1 + (before * odds).sum()))


def _step_odds(gaps: Floats) -> Floats:
    """For each two teeth, how well their gap suits their being 0 to 15 slots apart."""
    missing = np.arange(SLOTS - 1)
    room = (gaps[..., None] - 0.85 * missing) / (0.25 + 0.12 * missing)
    odds = 0.5 * np.exp(-(room**2) / 2) + _CLOSED_GAP**missing
    odds[..., 0] = np.maximum(np.exp(-(((gaps - 0.3).clip(0) / 0.3) ** 2) / 2), _WIDE_SPACE)
    return np.concatenate([np.zeros_like(odds[..., :1]), odds], axis=-1)
