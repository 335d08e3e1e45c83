"""Which slots of a mouth hold primary teeth, given that teeth are shed in a known order.

Arrays are by arch (upper, lower) and slot; see `alignment`.
"""

import numpy as np

from cuspid.screening.alignment import Floats

# For each stage: its prior; then, for the upper and the lower arch, the chance that the tooth at
# each of the five positions from the midline is still primary.
_STAGES = (
    (0.25, (0.99, 0.995, 0.998, 0.998, 0.998), (0.97, 0.995, 0.998, 0.998, 0.998)),  # to age 5
    (0.08, (0.80, 0.98, 0.998, 0.998, 0.998), (0.10, 0.75, 0.998, 0.998, 0.998)),  # 6
    (0.06, (0.05, 0.85, 0.995, 0.995, 0.998), (0.01, 0.20, 0.995, 0.995, 0.998)),  # 7
    (0.05, (0.005, 0.05, 0.97, 0.93, 0.98), (0.005, 0.01, 0.90, 0.95, 0.98)),  # 8 and 9
    (0.02, (0.002, 0.005, 0.60, 0.25, 0.70), (0.002, 0.002, 0.15, 0.30, 0.75)),  # 10 and 11
    (0.54, (0.001, 0.002, 0.005, 0.002, 0.005), (0.002, 0.001, 0.002, 0.002, 0.01)),  # from 12
)
_PRIOR = np.array([stage[0] for stage in _STAGES])
_BY_POSITION = np.array([stage[1:] for stage in _STAGES])
_PRIMARY = np.concatenate([_BY_POSITION[..., ::-1], _BY_POSITION], axis=-1)
SHED_SLOTS = slice(3, 13)
"""The slots that primary teeth occupy."""


def primary_chance(log_odds: Floats) -> Floats:
    """The probability that each slot's tooth is primary, from each one's own evidence of it."""
    primary = _PRIMARY * np.exp(log_odds[:, SHED_SLOTS])
    either = primary + 1 - _PRIMARY
    stages = np.log(_PRIOR) + np.log(either).sum((1, 2))
    stages = np.exp(stages - stages.max())
    chance = np.zeros_like(log_odds)
    chance[:, SHED_SLOTS] = np.tensordot(stages / stages.sum(), primary / either, 1)
    return chance


def erupted_odds(primary: Floats) -> Floats:
    """How far each slot can be expected to hold a tooth yet, given `primary_chance`.

    First molars come with the lower incisors, and the others only after the primary molars go.
    """
    odds = np.ones_like(primary)
    odds[:, [2, 13]] = 1 - 0.9 * primary[1, 7:9].mean()
    odds[:, [0, 1, 14, 15]] = 1 - 0.99 * primary[:, [4, 11]].mean()
    return odds
