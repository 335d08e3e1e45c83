"""Giving a data set its copy groups, and each group its likeliest original."""

import logging
import math
from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path

from cuspid.datasets.audit.look import Look
from cuspid.datasets.audit.survey import Surveyed, survey
from cuspid.datasets.dataset import Dataset
from cuspid.datasets.groups import number_keys
from cuspid.datasets.names import listed, shown_path, words
from cuspid.errors import CuspidError

log = logging.getLogger(__name__)

_COPY_WORDS = frozenset({"augmented", "augmentation", "aug", "copy", "flipped", "rotated"})


def group_copies(dataset: Dataset) -> Dataset:
    """Set `group`, `scene` and `original`. Unreadable files are left out, and noted."""
    return with_survey(dataset, survey([sample.path for sample in dataset.samples]))


def with_survey(dataset: Dataset, files: Mapping[Path, Surveyed]) -> Dataset:
    names = {path: shown_path(path, dataset.root) for path in files}
    looks = {path: file.look for path, file in files.items() if file.look}
    unreadable = [f"{names[path]}: {file.problem}" for path, file in files.items() if file.problem]
    if not looks:
        raise CuspidError(f"None of the files can be read. {unreadable[0]}.")
    readable = [sample for sample in dataset.samples if sample.path in looks]
    groups = number_keys(files[sample.path].group for sample in readable)
    scenes = number_keys(files[sample.path].scene for sample in readable)

    doubts = [_doubt(names[sample.path], looks[sample.path]) for sample in readable]
    originals: dict[int, int] = {}
    for index in sorted(range(len(readable)), key=doubts.__getitem__):
        originals.setdefault(groups[index], index)
    samples = tuple(
        replace(sample, group=groups[i], scene=scenes[i], original=originals[groups[i]] == i)
        for i, sample in enumerate(readable)
    )
    notes = [
        *listed("Left out, files that cannot be read", unreadable),
        f"The {len(samples):,} files show {len(originals):,} distinct photos.",
    ]
    for note in notes:
        log.info(note)
    return replace(dataset, samples=samples, notes=(*dataset.notes, *notes))


def _doubt(name: str, look: Look) -> tuple[bool, float]:
    """Least for the likeliest original: not named as a copy, unaltered, and large."""
    named_a_copy = not _COPY_WORDS.isdisjoint(words(name))
    return named_a_copy, look.alteration - 0.1 * math.log(look.width * look.height)
