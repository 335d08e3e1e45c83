"""Whether the class can be told without looking at the mouth: from borders or resolution alone."""

from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from cuspid.datasets.audit.look import Look
from cuspid.datasets.dataset import Sample
from cuspid.datasets.groups import independent_units, photo_weights
from cuspid.datasets.stratify import class_counts, deal

FOLDS = 5
MIN_LIFT = 0.1
"""Above chance, for the lower end of the interval."""

CUES: dict[str, Callable[[Look], tuple[float, ...]]] = {
    "borders": lambda look: (look.black_border, look.smeared_border),
    "resolution": lambda look: (look.width, look.height, look.width / look.height),
}


@dataclass(frozen=True, slots=True)
class Shortcut:
    cue: str
    accuracy: float
    """Balanced over classes, weighted by photo, on photos and patients left out of the fit."""
    margin: float
    """Half of the 95% interval."""
    chance: float

    @property
    def is_real(self) -> bool:
        return self.accuracy - self.margin > self.chance + MIN_LIFT


def find_shortcuts(samples: Sequence[Sample], looks: Mapping[Path, Look]) -> list[Shortcut]:
    """Cross-validate a small tree on each cue. Empty unless two classes have enough photos."""
    samples = _of_common_classes(samples)
    names, classes = np.unique([";".join(s.labels) for s in samples], return_inverse=True)
    if len(names) < 2:
        return []
    from sklearn.model_selection import PredefinedSplit, cross_val_predict
    from sklearn.tree import DecisionTreeClassifier

    unit_list = independent_units(samples)
    units = np.array(unit_list)
    folds = np.array(deal(class_counts(samples, unit_list), [1 / FOLDS] * FOLDS, seed=0))[units]
    weights = np.array(photo_weights(samples))
    weights /= np.bincount(classes, weights)[classes] * len(names)
    tree = DecisionTreeClassifier(max_depth=8, min_weight_fraction_leaf=0.01, random_state=0)
    shortcuts = []
    for cue, measure in CUES.items():
        values = np.array([measure(looks[sample.path]) for sample in samples])
        right = classes == cross_val_predict(
            tree, values, classes, cv=PredefinedSplit(folds), params={"sample_weight": weights}
        )
        accuracy = float(weights @ right)
        error = np.linalg.norm(np.bincount(units, weights * (right - accuracy)))
        shortcuts.append(Shortcut(cue, accuracy, 1.96 * float(error), 1 / len(names)))
    return shortcuts


def _of_common_classes(samples: Sequence[Sample]) -> list[Sample]:
    units_of = defaultdict(set)
    for sample, unit in zip(samples, independent_units(samples), strict=True):
        units_of[sample.labels].add(unit)
    return [sample for sample in samples if len(units_of[sample.labels]) >= FOLDS]
