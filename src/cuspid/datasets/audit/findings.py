"""All that the audit has to say about a data set."""

from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Self

from cuspid.datasets.audit.grouping import with_survey
from cuspid.datasets.audit.look import Look
from cuspid.datasets.audit.shortcuts import Shortcut, find_shortcuts
from cuspid.datasets.audit.survey import survey
from cuspid.datasets.dataset import Dataset, Sample
from cuspid.datasets.groups import leaked_samples

TRAIN_FRACTION = 0.7

Group = list[Sample]


@dataclass(frozen=True, slots=True)
class ClassCount:
    name: str
    files: int
    photos: int


@dataclass(frozen=True)
class Audit:
    dataset: Dataset
    """The readable files, each with its group."""
    looks: dict[Path, Look]
    unreadable: list[tuple[Sample, str]]
    """Each with its reason."""

    @classmethod
    def of(cls, dataset: Dataset) -> Self:
        files = survey([sample.path for sample in dataset.samples])
        return cls(
            with_survey(dataset, files),
            {path: file.look for path, file in files.items() if file.look},
            [(s, problem) for s in dataset.samples if (problem := files[s.path].problem)],
        )

    @cached_property
    def photos(self) -> list[Group]:
        """The files of each real photo, its original first; photos with most copies first."""
        ordered = sorted(self.dataset.samples, key=lambda sample: not sample.original)
        return sorted(_grouped(ordered, lambda sample: sample.group), key=len, reverse=True)

    @cached_property
    def classes(self) -> list[ClassCount]:
        groups = defaultdict(list)
        for sample in self.dataset.samples:
            for name in class_names(sample):
                groups[name].append(sample.group)
        return [ClassCount(n, len(groups[n]), len(set(groups[n]))) for n in self.dataset.classes]

    @cached_property
    def across_parts(self) -> list[Group]:
        """Photos with copies in more than one part of the supplied split."""
        return self._differing(lambda sample: sample.split or "train")

    @cached_property
    def conflicts(self) -> list[Group]:
        """Photos whose copies have different labels."""
        return self._differing(lambda sample: sample.labels)

    @cached_property
    def across_patients(self) -> list[Group]:
        return self._differing(lambda sample: sample.patient)

    @cached_property
    def scenes(self) -> list[Group]:
        """The originals of distinct photos that seem to show one mouth."""
        originals = (files[0] for files in self.photos)
        return [scene for scene in _grouped(originals, lambda s: s.scene) if len(scene) > 1]

    @cached_property
    def held_out(self) -> int:
        return sum(sample.split in ("valid", "test") for sample in self.dataset.samples)

    @cached_property
    def leaked(self) -> list[Sample]:
        """Held-out files that share a photo, scene or patient with an earlier part."""
        return leaked_samples(self.dataset.samples)

    @property
    def random_leak(self) -> float:
        """The expected share of test files with a copy in training, under a split by file."""
        leaking = (len(f) * (1 - (1 - TRAIN_FRACTION) ** (len(f) - 1)) for f in self.photos)
        return sum(leaking) / len(self.dataset.samples)

    @cached_property
    def poor(self) -> list[Sample]:
        return [sample for sample in self.dataset.samples if self.looks[sample.path].faults]

    @cached_property
    def shortcuts(self) -> list[Shortcut]:
        return find_shortcuts(self.dataset.samples, self.looks)

    def _differing(self, value: Callable[[Sample], Hashable]) -> list[Group]:
        return [files for files in self.photos if len(set(map(value, files)) - {None}) > 1]


def class_names(sample: Sample) -> list[str]:
    return sorted({*sample.labels, *(shape.label for shape in sample.shapes)})


def _grouped(samples: Iterable[Sample], key: Callable[[Sample], Hashable]) -> list[Group]:
    groups = defaultdict(list)
    for sample in samples:
        groups[key(sample)].append(sample)
    return list(groups.values())
