"""What the readers share: the files at hand, and the making of shapes."""

import os
import unicodedata
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from itertools import takewhile
from pathlib import Path, PurePosixPath
from typing import Annotated, Self, TypeVar

from pydantic import BaseModel, ConfigDict, Field, ValidationError

from cuspid.datasets.dataset import Sample, Shape
from cuspid.datasets.names import listed, shown_path
from cuspid.errors import CuspidError
from cuspid.photos import find_photos, is_litter, is_photo

MAX_ANNOTATION_BYTES = 500_000_000

Side = Annotated[float, Field(ge=1)]
"""A width or height in pixels."""


class Annotation(BaseModel):
    """The part of an annotation file that Cuspid reads."""

    model_config = ConfigDict(allow_inf_nan=False, coerce_numbers_to_str=True)


Model = TypeVar("Model", bound=Annotation)


@dataclass
class Reading:
    kind: str
    samples: list[Sample]
    notes: list[str] = field(default_factory=list)


@dataclass
class Source:
    root: Path
    chosen: Path | None = None
    """The one file that the user named, if they named no folder."""

    @classmethod
    def at(cls, path: Path) -> Self:
        path = Path(os.path.abspath(path))  # noqa: PTH100 (resolving would follow links)
        if path.is_dir():
            return cls(path)
        return cls(path.parents[1] if path.parent.name == "annotations" else path.parent, path)

    @cached_property
    def photos(self) -> list[Path]:
        return find_photos(self.root)

    def files(self, *suffixes: str) -> list[Path]:
        return [path for path in self._everything if path.suffix.lower() in suffixes]

    def folders_of(self, path: Path) -> tuple[str, ...]:
        return path.relative_to(self.root).parts[:-1] if path.is_relative_to(self.root) else ()

    def locate(self, reference: str, beside: Path) -> Path | None:
        """The photo that a file in the folder `beside` refers to, wherever that was written.

        Failing the path itself, it is the one photo whose path ends most like it. Raises when
        several fit equally, since a guess would put a label on the wrong photo.
        """
        written = PurePosixPath(reference.replace("\\", "/"))
        for base in (beside, self.root):
            path = Path(os.path.normpath(base / written))
            if os.path.isfile(path) and is_photo(path):  # noqa: PTH113 (any text may be given)
                return path
        wanted = [_folded(part) for part in written.parts[-2::-1]]
        fits = {}
        for photo in self._by_name.get(_folded(written.name), ()):
            own = [_folded(part) for part in photo.parts[-2::-1]]
            alike = sum(takewhile(bool, map(str.__eq__, wanted, own)))
            # With p1/a.jpg gone, p2/a.jpg is no stand-in.
            if alike or not wanted or wanted[0] not in self._folder_names:
                fits[photo] = alike, photo.is_relative_to(beside)
        best = [photo for photo, fit in fits.items() if fit == max(fits.values())]
        if len(best) > 1:
            first, second = (shown_path(photo, self.root) for photo in best[:2])
            raise CuspidError(f"{reference!r} could be {first} or {second}. Give its folder too.")
        return best[0] if best else None

    def unused(self, samples: Iterable[Sample], why: str) -> list[str]:
        """A note on the photos in the folder that are not among `samples`."""
        if self.chosen:
            return []
        used = {sample.path for sample in samples}
        rest = [shown_path(photo, self.root) for photo in self.photos if photo not in used]
        return listed(f"Left out, photos {why}", rest)

    @cached_property
    def _everything(self) -> list[Path]:
        if self.chosen:
            return [self.chosen]
        found = []
        for folder, subfolders, names in os.walk(self.root):
            subfolders[:] = [name for name in subfolders if not is_litter(name)]
            # Excel keeps a ~$ file beside each open workbook.
            found += [Path(folder, n) for n in names if not is_litter(n) and n[:2] != "~$"]
        return sorted(path for path in found if path.is_file())

    @cached_property
    def _folder_names(self) -> set[str]:
        return {_folded(photo.parent.name) for photo in self.photos}

    @cached_property
    def _by_name(self) -> dict[str, list[Path]]:
        """Photos by name, with and without the suffix."""
        index = defaultdict(list)
        for photo in self.photos:
            for name in {photo.name, photo.stem}:
                index[_folded(name)].append(photo)
        return index


def _folded(name: str) -> str:
    return unicodedata.normalize("NFC", name).casefold()


def annotation_text(path: Path) -> str:
    if path.stat().st_size > MAX_ANNOTATION_BYTES:
        raise CuspidError(f"{path} is over {MAX_ANNOTATION_BYTES // 10**6} MB. Split it up.")
    try:
        return path.read_text(encoding="utf-8-sig")
    except UnicodeDecodeError:
        raise CuspidError(f"{path} is not UTF-8 text. Save it as UTF-8.") from None


def parse_json(path: Path, model: type[Model], kind: str, *keys: str) -> Model | None:
    """A JSON file as `model`; None if it lacks one of `keys`, and so is something else."""
    text = annotation_text(path)
    if not all(f'"{key}"' in text for key in keys):
        return None
    try:
        return model.model_validate_json(text)
    except ValidationError as error:
        first = error.errors()[0]
        place = ".".join(map(str, first["loc"])) or "the text"
        raise CuspidError(
            f"{path} is not valid {kind}, at {place}: {first['msg']}. Export it again."
        ) from None


def make_shape(
    label: str, points: Sequence[Sequence[float]], width: float = 1, height: float = 1
) -> Shape | None:
    """A box from two corners or a polygon from more, clipped to the photo. None if it is empty."""
    inside = [(min(max(x / width, 0.0), 1.0), min(max(y / height, 0.0), 1.0)) for x, y in points]
    xs, ys = [x for x, _ in inside], [y for _, y in inside]
    if not label.strip() or not inside or min(xs) == max(xs) or min(ys) == max(ys):
        return None
    box = (min(xs), min(ys), max(xs), max(ys))
    return Shape(label.strip(), box, tuple(inside) if len(inside) > 2 else ())


def pairs(numbers: Sequence[float]) -> list[tuple[float, float]]:
    """x, y, x, y, ... as points."""
    return list(zip(numbers[::2], numbers[1::2], strict=False))
