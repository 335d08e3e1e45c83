"""Dealing whole units out to parts so that each part gets its share of every class."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from cuspid.datasets.dataset import Sample
from cuspid.datasets.groups import photo_weights


def class_counts(samples: Sequence[Sample], units: Sequence[int]) -> NDArray[np.float64]:
    """A row for each unit: its photos, then its photos or shapes of each class.

    Photos with no finding are a class here, so that they too reach every part.
    """
    found = [[*s.labels, *(shape.label for shape in s.shapes)] or [""] for s in samples]
    names = sorted({name for names in found for name in names})
    column = {name: index for index, name in enumerate(names, start=1)}
    counts = np.zeros((max(units) + 1, len(names) + 1))
    for unit, weight, names in zip(units, photo_weights(samples), found, strict=True):
        np.add.at(counts[unit], [0, *(column[name] for name in names)], weight)
    return counts


def deal(
    counts: NDArray[np.float64],
    fractions: Sequence[float],
    seed: int,
    allowed: NDArray[np.bool_] | None = None,
) -> list[int]:
    """The part of each unit. `allowed[unit, part]` limits where a unit may go.

    Iterative stratification: units with no choice are placed first, then those of the rarest
    class, large before small. Each goes to the part furthest short of its share of the unit's
    classes, so every part has one unit of a class before any has two.
    """
    targets = np.asarray(fractions, dtype=np.float64)
    if allowed is None:
        allowed = np.tile(targets > 0, (len(counts), 1))
    shares = counts / counts.sum(axis=0)
    present = counts[:, 1:] > 0
    rarity = np.where(present, present.sum(axis=0), len(counts)).min(axis=1)
    size = np.log2(counts[:, 0]).round()
    chance = np.random.default_rng(seed).random(len(counts))

    filled = np.zeros((len(targets), counts.shape[1]))
    parts = [0] * len(counts)
    for unit in np.lexsort((chance, -size, rarity, allowed.sum(axis=1) > 1)):
        options = np.flatnonzero(allowed[unit])
        own = np.flatnonzero(shares[unit])
        lacking = np.count_nonzero(filled[np.ix_(options, own)] == 0, axis=1)
        fullness = filled[options] @ shares[unit] / targets[options]
        part = int(options[np.lexsort((-targets[options], fullness, -lacking))[0]])
        filled[part] += shares[unit]
        parts[unit] = part
    return parts
