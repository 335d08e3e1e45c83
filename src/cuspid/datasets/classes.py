"""Matching, renaming, merging and dropping classes, always by name."""

import re
import unicodedata
from collections.abc import Iterable, Mapping
from dataclasses import replace

from cuspid.datasets.dataset import Dataset
from cuspid.datasets.names import FILLER_WORDS, first_spellings, words
from cuspid.dental.terms import CONDITIONS
from cuspid.errors import CuspidError, unknown_name

ClassMap = Mapping[str, str | None] | Iterable[str]
"""Old name to new (empty or None drops the class), or the same as `OLD=NEW` texts."""

HEALTHY = "healthy"
_MEANINGS: dict[str, str] = {
    **dict(zip(CONDITIONS, CONDITIONS, strict=True)),
    "tartar": "calculus",
    **dict.fromkeys(("carious", "decay", "decayed", "cavity", "cavities"), "caries"),
    **dict.fromkeys(("discolouration", "discolored", "discoloured"), "discoloration"),
    "missing": "hypodontia",
    **dict.fromkeys(("ulcers", "ulceration", "aphthous"), "ulcer"),
    **dict.fromkeys((HEALTHY, "normal", "sound"), HEALTHY),
}
_PLACES = frozenset({"tooth", "teeth", "mouth", "mouths", "oral", "dental"})


def class_key(name: str) -> str:
    """Names with one key, such as `Mouth_Ulcer` and `mouth ulcer`, are one class."""
    return re.sub(r"[\s_]+", " ", unicodedata.normalize("NFKC", name)).strip(" .").casefold()


def meaning_of(name: str) -> str | None:
    """The condition, or `healthy`, that a name such as `Data caries` means.

    Any further word makes it unknown, so that `no caries` is never caries.
    """
    meanings = {_MEANINGS.get(word) for word in set(words(name)) - FILLER_WORDS - _PLACES}
    return meanings.pop() if len(meanings) == 1 else None


def as_conditions(dataset: Dataset) -> Dataset:
    """Name the classes as Cuspid's conditions. A photo filed as healthy has no label."""
    meanings = {name: meaning_of(name) for name in dataset.classes}
    for name, meaning in meanings.items():
        if meaning is None:
            raise CuspidError(
                f"The class {name!r} is none of {', '.join(CONDITIONS)} or {HEALTHY}. Rename it "
                f'with --map "{name}=NEW", or drop it with --map "{name}=".'
            )
    named = _renamed(dataset, meanings)
    samples = tuple(
        replace(sample, labels=tuple(label for label in sample.labels if label != HEALTHY))
        for sample in named.samples
    )
    return replace(named, classes=tuple(c for c in named.classes if c != HEALTHY), samples=samples)


def map_classes(dataset: Dataset, class_map: ClassMap | None = None) -> Dataset:
    """Give each class one spelling, then apply the map. A file that loses all labels is dropped."""
    pairs = class_map.items() if isinstance(class_map, Mapping) else map(_pair, class_map or ())
    wanted = {class_key(old): (old, new) for old, new in pairs}
    present = {class_key(name) for name in dataset.classes}
    for key, (old, _) in wanted.items():
        if key not in present:
            raise unknown_name("class", old, dataset.classes)
    new_names = {name: wanted.get(class_key(name), (name, name))[1] for name in dataset.classes}
    spelling = first_spellings(filter(None, new_names.values()), class_key)
    return _renamed(dataset, {old: spelling.get(new or "") for old, new in new_names.items()})


def _pair(text: str) -> tuple[str, str]:
    old, equals, new = text.rpartition("=")
    if not equals or not old.strip():
        raise CuspidError(f"--map {text!r} is not OLD=NEW. To drop a class, write OLD=")
    return old.strip(), new.strip()


def _renamed(dataset: Dataset, names: Mapping[str, str | None]) -> Dataset:
    samples = []
    for sample in dataset.samples:
        labels = tuple(sorted({new for label in sample.labels if (new := names[label])}))
        shapes = tuple(replace(s, label=new) for s in sample.shapes if (new := names[s.label]))
        if labels or not sample.labels:
            samples.append(replace(sample, labels=labels, shapes=shapes))
    notes = list(dataset.notes)
    if dropped := [old for old, new in names.items() if not new]:
        files = len(dataset.samples) - len(samples)
        notes.append(f"Dropped by --map: {', '.join(dropped)}, and with them {files} file(s).")
    classes = tuple(sorted(set(filter(None, names.values())), key=class_key))
    return Dataset(dataset.root, classes, tuple(samples), tuple(notes))
