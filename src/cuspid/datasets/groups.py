"""What the copy groups and patient ids of samples mean for counting, weighing and resampling."""

from collections import Counter
from collections.abc import Hashable, Iterable, Sequence
from dataclasses import replace
from typing import TypeVar

from cuspid.datasets.dataset import Sample

Key = TypeVar("Key", bound=Hashable)


class Partition:
    """Sets of the numbers below `size` that can be joined (union-find)."""

    def __init__(self, size: int) -> None:
        self._parents = list(range(size))

    def find(self, item: int) -> int:
        parents = self._parents
        while parents[item] != item:
            parents[item] = parents[parents[item]]
            item = parents[item]
        return item

    def join(self, first: int, second: int) -> None:
        low, high = sorted((self.find(first), self.find(second)))
        self._parents[high] = low

    def join_equal(self, keys: Iterable[Hashable | None]) -> None:
        """Join the items that have the same key, given one key (or None) for each."""
        first_with: dict[Hashable, int] = {}
        for item, key in enumerate(keys):
            if key is not None:
                self.join(first_with.setdefault(key, item), item)

    def numbers(self) -> list[int]:
        """The set of each item, numbered from 0 in order of first appearance."""
        return number_keys(self.find(item) for item in range(len(self._parents)))


def number_keys(keys: Iterable[Key]) -> list[int]:
    """Equal keys get equal numbers, from 0 in order of first appearance."""
    numbers: dict[Key, int] = {}
    return [numbers.setdefault(key, len(numbers)) for key in keys]


def photo_numbers(samples: Sequence[Sample]) -> list[int]:
    """The real photo of each sample. A sample that was never audited is a photo of its own."""
    return number_keys(sample.path if sample.group is None else sample.group for sample in samples)


def independent_units(samples: Sequence[Sample]) -> list[int]:
    """The unit of each sample: any chain of copies, scenes and patients makes one unit.

    A split keeps each unit whole, and a bootstrap resamples units.
    """
    units = Partition(len(samples))
    units.join_equal(photo_numbers(samples))
    units.join_equal(sample.scene for sample in samples)
    units.join_equal(sample.patient for sample in samples)
    return units.numbers()


def photo_weights(samples: Sequence[Sample]) -> list[float]:
    """A weight for each sample such that the copies of each photo sum to 1."""
    photos = photo_numbers(samples)
    copies = Counter(photos)
    return [1 / copies[photo] for photo in photos]


def merge_copy_labels(samples: Sequence[Sample]) -> list[Sample]:
    """Give each sample the labels of all its copies: a photo filed twice shows both things."""
    photos = photo_numbers(samples)
    labels: dict[int, set[str]] = {photo: set() for photo in photos}
    for photo, sample in zip(photos, samples, strict=True):
        labels[photo].update(sample.labels)
    return [
        replace(sample, labels=tuple(sorted(labels[photo])))
        for photo, sample in zip(photos, samples, strict=True)
    ]


def leaked_samples(samples: Sequence[Sample]) -> list[Sample]:
    """The valid and test samples that share a photo or a patient with an earlier part."""
    stage = {None: 0, "train": 0, "valid": 1, "test": 2}
    units = independent_units(samples)
    earliest: dict[int, int] = {}
    for unit, sample in zip(units, samples, strict=True):
        earliest[unit] = min(earliest.get(unit, 2), stage[sample.split])
    return [
        sample
        for unit, sample in zip(units, samples, strict=True)
        if stage[sample.split] > earliest[unit]
    ]
