"""Joining probabilities from several photos, so that more photos are not more false alarms.

Both means give the same answer when every photo is taken twice, which "any photo flags it" does
not.
"""

import math
from collections.abc import Sequence
from statistics import fmean

# No model is surer than this, whatever it prints.
_SUREST = 0.999


def _odds(probability: float) -> float:
    bounded = min(max(probability, 1 - _SUREST), _SUREST)
    return bounded / (1 - bounded)


def _probability(odds: float) -> float:
    return odds / (1 + odds)


def agreed(probabilities: Sequence[float], weights: Sequence[float] | None = None) -> float:
    """For looks at the same thing: the mean of the log odds, in which one odd look is outvoted."""
    return _probability(math.exp(fmean([math.log(_odds(p)) for p in probabilities], weights)))


def anywhere(probabilities: Sequence[float]) -> float:
    """For looks of which perhaps only one shows the thing: the mean of the odds.

    One look among n must be n times as sure as it would need to be alone. For calibrated odds,
    Markov's inequality then bounds false alarms whatever n is, however alike the photos are.
    """
    return _probability(fmean(map(_odds, probabilities)))
