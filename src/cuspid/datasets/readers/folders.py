"""Class folders, at any depth and with or without train, valid and test folders."""

import re
from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path

from cuspid.datasets.classes import class_key, meaning_of
from cuspid.datasets.dataset import Sample
from cuspid.datasets.names import FILLER_WORDS, listed, part_named, part_of_path, shown_path, words
from cuspid.datasets.readers.source import Reading

_PATIENT = re.compile(r"(patient|subject|case|pat|pt|p)[ _-]?\d+", re.I)
_GRADE = re.compile(r"(grade|class|g)[ _-]?\d", re.I)

Trail = tuple[str, ...]
"""The folders on the way to a photo that could name its class."""


def read_folders(root: Path, photos: Sequence[Path]) -> Reading:
    folders = {photo.parent: photo for photo in photos}
    trails = {folder: _trail(folder.relative_to(root).parts) for folder in folders}
    level = _class_level(set(trails.values()))
    parts = {folder: part_of_path(photo, root) for folder, photo in folders.items()}
    samples, loose = [], []
    for photo in photos:
        trail = trails[photo.parent]
        if level is not None and len(trail) <= level:
            loose.append(shown_path(photo, root))
            continue
        patient = next(filter(_PATIENT.fullmatch, photo.relative_to(root).parts[:-1]), None)
        labels = () if level is None else (trail[level],)
        samples.append(Sample(photo, labels, patient=patient, split=parts[photo.parent]))
    kind = "a folder" if level is None else "class folders"
    return Reading(kind, samples, listed("Left out, photos in no class folder", loose))


def _trail(folders: Sequence[str]) -> Trail:
    def says_nothing(name: str) -> bool:
        return (
            bool(words(name))
            and FILLER_WORDS.issuperset(words(name))
            and not re.search(r"\d", name)
        )

    return tuple(
        name
        for name in folders
        if not (part_named(name) or _PATIENT.fullmatch(name) or says_nothing(name))
    )


def _class_level(trails: set[Trail]) -> int | None:
    """The first depth at which folders differ, unless each only holds the same classes again."""
    depth = max(map(len, trails), default=0)
    if not depth:
        return None
    names = [{class_key(t[level]) for t in trails if len(t) > level} for level in range(depth)]
    branching = [level for level in range(depth) if len(names[level]) > 1]
    if not branching:
        return depth - 1
    level = branching[0]
    while level + 1 < depth and _holds_classes(trails, level, names[level], names[level + 1]):
        level += 1
    return level


def _holds_classes(trails: set[Trail], level: int, outer: set[str], inner: set[str]) -> bool:
    """Whether the folders at `level` are sites or people, with class folders inside."""

    def known(names: set[str]) -> bool:
        return any(meaning_of(name) or _GRADE.fullmatch(name) for name in names)

    if known(outer) or any(len(trail) == level + 1 for trail in trails):
        return False
    homes = defaultdict(set)
    for trail in trails:
        if len(trail) > level + 1:
            homes[class_key(trail[level + 1])].add(class_key(trail[level]))
    repeated = len(inner) > 1 and all(2 * len(found) > len(outer) for found in homes.values())
    return known(inner) or (repeated and len(inner) < len(outer))
