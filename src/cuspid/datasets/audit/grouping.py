"""Giving a data set its copy groups, and each group its likeliest original."""

import logging
import math
from collections import Counter
from collections.abc import Mapping, Sequence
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
    # Crops of two teeth may overlap almost wholly, and are still two things to grade.
    groups = number_keys((files[sample.path].group, sample.tooth) for sample in readable)
    scenes, scene_notes = _scenes([files[sample.path] for sample in readable])

    doubts = [_doubt(names[s.path], looks[s.path], files[s.path].typicality) for s in readable]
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
        *scene_notes,
    ]
    for note in notes:
        log.info(note)
    return replace(dataset, samples=samples, notes=(*dataset.notes, *notes))


def _scenes(files: Sequence[Surveyed]) -> tuple[list[int], list[str]]:
    """A scene that spans much of the data is a backdrop or a template, and not one mouth."""
    photos = Counter(scene for scene, _ in {(file.scene, file.group) for file in files})
    limit = max(photos.total() / 4, 8)
    keys = ((f.scene, f.group if photos[f.scene] > limit else None) for f in files)
    return number_keys(keys), [
        f"{count:,} distinct photos look much alike, too many to keep on one side of a split. "
        "If they are of one mouth, give patient ids."
        for count in photos.values()
        if count > limit
    ]


def _doubt(name: str, look: Look, typicality: float) -> tuple[bool, float]:
    """Least for the likeliest original: not named as a copy, unaltered, large and typical."""
    named_a_copy = not _COPY_WORDS.isdisjoint(words(name))
    return named_a_copy, look.alteration - 0.1 * math.log(
        look.width * look.height
    ) - 0.2 * typicality
