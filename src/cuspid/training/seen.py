"""The photos that a run has seen. Needs no PyTorch."""

from collections.abc import Iterable, Sequence
from pathlib import Path

import numpy as np

from cuspid.bundle.runtime import file_sha256
from cuspid.datasets import Sample
from cuspid.datasets.groups import independent_units
from cuspid.evaluation.examples import balanced_choice
from cuspid.training.run import Run, SplitEntry


def distinct_photos(entries: Iterable[SplitEntry]) -> list[SplitEntry]:
    """One file of each photo, of those that are still where the run found them."""
    present = (entry for entry in entries if Path(entry.path).is_file())
    return list({one.path if one.group is None else one.group: one for one in present}.values())


def training_photos(run: Run, most: int) -> list[SplitEntry]:
    """Distinct photos of the train part that have a class, as even over classes as can be."""
    entries = distinct_photos(one for one in run.split if one.split == "train" and one.labels)
    chosen = balanced_choice(np.array([entry.labels[0] for entry in entries]), most, seed=0)
    return [entries[index] for index in chosen]


def learned_from(run: Run) -> list[SplitEntry]:
    """The train part, and the valid part, which chose the epoch and the thresholds."""
    return [entry for entry in run.split if entry.split != "test"]


def overlap(seen: Sequence[SplitEntry], samples: Sequence[Sample]) -> list[bool]:
    """For each sample, whether a chain of copies and patient ids links it to a file of `seen`."""
    contents = {entry.sha256 for entry in seen}
    patients = {entry.patient for entry in seen} - {None}
    units = independent_units(samples)
    touched = {
        unit
        for unit, sample in zip(units, samples, strict=True)
        if sample.patient in patients or file_sha256(sample.path) in contents
    }
    return [unit in touched for unit in units]
