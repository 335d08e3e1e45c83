"""Splits that keep the copies of a photo, and the photos of a patient, on one side."""

import logging
from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import replace
from typing import Literal, get_args

import numpy as np

from cuspid.datasets.dataset import Dataset, Part, Sample
from cuspid.datasets.groups import independent_units, leaked_samples, number_keys
from cuspid.datasets.stratify import class_counts, deal
from cuspid.errors import CuspidError, unknown_name

log = logging.getLogger(__name__)

Method = Literal["grouped", "random"]
PARTS: tuple[Part, ...] = get_args(Part)


def split_dataset(
    dataset: Dataset,
    fractions: Sequence[float] = (0.7, 0.15, 0.15),
    seed: int = 0,
    method: Method = "grouped",
) -> Dataset:
    """Put each sample in train, valid or test, stratified by class.

    `grouped` keeps copies and patients together. It follows a split that came with the data,
    repairing any leak; if that has one held-out part, it is the test part, and valid is carved
    from train. `random` deals out files as many papers do, and leaks.
    """
    if method not in get_args(Method):
        raise unknown_name("split", method, get_args(Method))
    if len(fractions) != 3 or min(fractions) < 0 or not fractions[0] or not _is_whole(fractions):
        raise CuspidError(
            f"A split needs three fractions (train, valid, test) that sum to 1, not {fractions}."
        )
    samples = dataset.samples
    units = _units(samples, method, needed=sum(fraction > 0 for fraction in fractions))
    if method == "grouped" and len({sample.split or "train" for sample in samples}) > 1:
        if any(sample.split == "train" for sample in samples):
            samples = _deal_unplaced(samples, units, fractions, seed)
        parts, notes = _follow_supplied(samples, units, fractions, seed)
    else:
        dealt = deal(class_counts(samples, units), fractions, seed)
        parts, notes = [PARTS[dealt[unit]] for unit in units], []
    return _with_parts(dataset, parts, notes, method)


def k_fold(
    dataset: Dataset,
    folds: int = 5,
    seed: int = 0,
    method: Method = "grouped",
    valid_fraction: float = 0.15,
) -> list[Dataset]:
    """One split for each fold, such that every sample is tested once. Ignores a supplied split."""
    if folds < 2:
        raise CuspidError(f"Cross-validation needs at least 2 folds, not {folds}.")
    units = _units(dataset.samples, method, needed=max(folds, 3))
    fold_of = deal(class_counts(dataset.samples, units), [1 / folds] * folds, seed)
    splits = []
    for fold in range(folds):
        parts: list[Part] = ["test" if fold_of[unit] == fold else "train" for unit in units]
        parts = _carve_valid(dataset.samples, units, parts, valid_fraction, seed)
        splits.append(_with_parts(dataset, parts, [], method))
    return splits


def _is_whole(fractions: Sequence[float]) -> bool:
    return abs(sum(fractions) - 1) < 1e-6


def _units(samples: Sequence[Sample], method: Method, needed: int) -> list[int]:
    """The unit of each sample, once it is known that each class has enough of them."""
    units = independent_units(samples) if method == "grouped" else list(range(len(samples)))
    units_of: dict[str, set[int]] = defaultdict(set)
    for unit, sample in zip(units, samples, strict=True):
        for label in sample.labels:
            units_of[label].add(unit)
    for label, own in sorted(units_of.items()):
        if len(own) < needed:
            files = sum(label in sample.labels for sample in samples)
            raise CuspidError(
                f"The class {label!r} has too few photos: its {files} file(s) show {len(own)} "
                f"distinct photo(s) or patient(s), and this split needs {needed}. Add photos, "
                f'merge it with --map "{label}=OTHER", or drop it with --map "{label}=". '
                "`cuspid audit` shows the copies; --split random ignores them, and leaks."
            )
    if len(set(units)) < needed:
        raise CuspidError(
            f"The data has {len(set(units))} distinct photo(s) or patient(s), and this split "
            f"needs {needed}. Add photos of other patients."
        )
    return units


def _deal_unplaced(
    samples: Sequence[Sample], units: Sequence[int], fractions: Sequence[float], seed: int
) -> tuple[Sample, ...]:
    """Split the files that have no part, as when a data set without a split joins one with."""
    part_of = {u: sample.split for u, sample in zip(units, samples, strict=True) if sample.split}
    if loose := [index for index, unit in enumerate(units) if unit not in part_of]:
        own_units = number_keys(units[index] for index in loose)
        dealt = deal(class_counts([samples[index] for index in loose], own_units), fractions, seed)
        part_of |= {units[i]: PARTS[dealt[own]] for i, own in zip(loose, own_units, strict=True)}
    return tuple(
        replace(s, split=s.split or part_of[u]) for u, s in zip(units, samples, strict=True)
    )


def _follow_supplied(
    samples: Sequence[Sample], units: Sequence[int], fractions: Sequence[float], seed: int
) -> tuple[list[Part], list[str]]:
    supplied: list[Part] = [sample.split or "train" for sample in samples]
    allowed = np.zeros((max(units) + 1, len(PARTS)), dtype=bool)
    allowed[units, [PARTS.index(part) for part in supplied]] = True
    shares = [supplied.count(part) / len(supplied) for part in PARTS]
    dealt = deal(class_counts(samples, units), shares, seed, allowed)
    parts = [PARTS[dealt[unit]] for unit in units]

    notes = []
    if leaked := leaked_samples(samples):
        moved = sum(old != new for old, new in zip(supplied, parts, strict=True))
        notes.append(
            f"The supplied split leaks: {len(leaked)} of its "
            f"{len(supplied) - supplied.count('train')} held-out files share a photo or a patient "
            f"with another part. Repaired by moving {moved} files."
        )
    if fractions[2] and "test" not in parts and "valid" in parts:
        parts = ["test" if part == "valid" else part for part in parts]
        notes.append("The supplied split has no test part, so its valid part is the test part.")
    if fractions[1] and "valid" not in parts:
        parts = _carve_valid(samples, units, parts, fractions[1] / sum(fractions[:2]), seed)
        notes.append(f"Took {parts.count('valid')} files out of train for validation.")
    return parts, notes


def _carve_valid(
    samples: Sequence[Sample], units: Sequence[int], parts: list[Part], fraction: float, seed: int
) -> list[Part]:
    """Move `fraction` of the train part to valid."""
    train = [index for index, part in enumerate(parts) if part == "train"]
    if not train:
        raise CuspidError("The supplied split has no train part. Add one, or remove the split.")
    own_units = np.unique([units[index] for index in train], return_inverse=True)[1].tolist()
    counts = class_counts([samples[index] for index in train], own_units)
    dealt = deal(counts, (1 - fraction, fraction), seed)
    carved = list(parts)
    for index, unit in zip(train, own_units, strict=True):
        carved[index] = PARTS[dealt[unit]]
    return carved


def _with_parts(dataset: Dataset, parts: list[Part], notes: list[str], method: Method) -> Dataset:
    samples = tuple(replace(s, split=part) for s, part in zip(dataset.samples, parts, strict=True))
    files = Counter((label, sample.split) for sample in samples for label in sample.labels)
    for label in sorted({label for label, _ in files}):
        if not files[label, "train"]:
            raise CuspidError(
                f"The class {label!r} has no photo in the train part. Add some there, or drop the "
                f'class with --map "{label}=".'
            )
        if "test" in parts and not files[label, "test"]:
            notes.append(f"The class {label!r} has no photo in the test part, so it is untested.")
    if method == "random":
        notes.append(
            f"Leaky split, random by file: {len(leaked_samples(samples))} of "
            f"{len(parts) - parts.count('train')} held-out files are known to share a photo or a "
            "patient with another part. Its figures do not hold for new photos."
        )
    for note in notes:
        log.warning(note)
    return replace(dataset, samples=samples, notes=(*dataset.notes, *notes))
