"""The grader's thresholds, chosen on the teeth of the valid part."""

import numpy as np
from numpy.typing import NDArray

_LEAST_DECAYED = 30  # teeth needed to choose on
_DEFAULT_BAND = {"sound": 0.25, "decayed": 0.5}


def choose_band(caries: NDArray[np.float32], decayed: NDArray[np.bool_]) -> dict[str, float]:
    """Sound is where about 8% of decayed teeth fall; decayed is where F1 is best."""
    if decayed.sum() < _LEAST_DECAYED:
        return _DEFAULT_BAND
    return {
        "sound": round(float(np.clip(np.quantile(caries[decayed], 0.08), 0.1, 0.3)), 2),
        "decayed": _best_level(caries, decayed, 0.3),
    }


def choose_outline(maps: NDArray[np.float32], lesions: NDArray[np.bool_]) -> dict[str, float]:
    """Where the maps best fit the outlined lesions. With too few to check on, none is drawn."""
    outlined = lesions.any((1, 2))
    if outlined.sum() < _LEAST_DECAYED:
        return {}
    return {"lesion": _best_level(maps[outlined].ravel(), lesions[outlined].ravel(), 0.1)}


def _best_level(scores: NDArray[np.float32], truth: NDArray[np.bool_], lowest: float) -> float:
    steps = np.arange(lowest, 0.61, 0.01)
    called = scores >= steps[:, None]
    f1 = 2 * (called & truth).sum(1) / (called.sum(1) + truth.sum())
    return round(float(steps[np.convolve(f1, np.hanning(7), "same").argmax()]), 2)
