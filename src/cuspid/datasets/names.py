"""What the names of folders, files and patients say."""

import re
from collections.abc import Callable, Iterable, Sequence
from pathlib import Path

from cuspid.datasets.dataset import Part

_PARTS: dict[str, Part] = {
    **dict.fromkeys(("train", "training"), "train"),
    **dict.fromkeys(("valid", "val", "validation", "validate", "dev"), "valid"),
    **dict.fromkeys(("test", "testing", "holdout"), "test"),
}
FILLER_WORDS = frozenset(
    {"data", "dataset", "set", "image", "images", "img", "imgs", "photo", "photos", "pictures"}
    | {"original", "originals", "augmented", "raw", "split", "instances", "annotations", "labels"}
)


def words(name: str) -> list[str]:
    """The runs of letters in a name, in lower case; a capital inside a run starts a new one."""
    return re.findall(r"[^\W\d_]+", re.sub(r"(?<=[a-z])(?=[A-Z])", " ", name).casefold())


def part_named(name: str) -> Part | None:
    """The part that a name such as `Training set` or `instances_val2017` stands for."""
    telling = [word for word in words(name) if word not in FILLER_WORDS]
    return _PARTS.get(telling[0]) if len(telling) == 1 else None


def part_of_path(path: Path, root: Path) -> Part | None:
    """The part named by the nearest folder between `root` and a file."""
    folders = path.relative_to(root).parts[:-1] if path.is_relative_to(root) else ()
    return next(filter(None, map(part_named, reversed(folders))), None)


def patient_key(patient: str) -> str:
    """An id without what spreadsheets add and drop: `007`, `7` and `7.0` are one patient."""
    number = re.fullmatch(r"([^\W\d]*[ -]?)([0-9]+)(?:[.,]0)?", patient)
    return number[1] + (number[2].lstrip("0") or "0") if number else patient


def first_spellings(names: Iterable[str], key: Callable[[str], str]) -> dict[str, str]:
    """Map each name to the first one that has the same key."""
    first: dict[str, str] = {}
    return {name: first.setdefault(key(name), name) for name in names}


def shown_path(path: Path, root: Path) -> str:
    """A file as reports and tables name it: from the data's root, with forward slashes."""
    return (path.relative_to(root) if path.is_relative_to(root) else path).as_posix()


def listed(what: str, examples: Sequence[str]) -> list[str]:
    """A note such as "Left out, no label: 12 (a.jpg, b.jpg, c.jpg, ...)."; none for no examples."""
    some = ", ".join([*examples[:3], *["..."] * (len(examples) > 3)])
    return [f"{what}: {len(examples)} ({some})."] if examples else []
