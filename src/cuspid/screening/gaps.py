"""Where a mouth has lost teeth. A gap that one photo shows well mends the count in the others.

Arrays are by arch (upper, lower) and slot; see `alignment`.
"""

import numpy as np

from cuspid.dental.terms import View
from cuspid.screening.alignment import SLOTS, Floats

_FROM_THE_SIDE = 0.3  # a side view foreshortens the front teeth, and hides their gaps
_FROM_THE_FRONT = np.where(abs(np.arange(SLOTS) - 7.5) < 4, 1, 0.2)
_UNSEEN = 0.3  # the weight of the belief that a tooth is there
_GAP_FROM, _GAP_SURE = 0.2, 0.7


def gap_votes(slots: Floats, view: View | None) -> Floats:
    """A photo's vote that each slot is empty, stacked on the weight of its vote.

    It speaks only of slots that lie between two of its teeth.
    """
    filled = slots.sum(0).clip(0, 1)
    before = filled.cumsum(1) - filled
    after = filled.sum(1, keepdims=True) - before - filled
    weight = before.clip(0, 1) * after.clip(0, 1)
    if view == "front":
        weight *= _FROM_THE_FRONT
    elif view in ("left", "right"):
        weight *= _FROM_THE_SIDE
    return np.stack([weight * (1 - filled), weight])


def gap_share(votes: Floats) -> Floats:
    """From the sum of some photos' `gap_votes`."""
    return np.asarray(votes[0] / (votes[1] + _UNSEEN))


def present_odds(votes: Floats) -> Floats:
    """How far each slot can be expected to hold a tooth."""
    return np.asarray(np.interp(gap_share(votes), (_GAP_FROM, _GAP_SURE), (1, 0.02)) ** 2)
