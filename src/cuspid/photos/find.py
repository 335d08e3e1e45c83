"""Which files are photos."""

import os
import re
from collections.abc import Callable, Iterator
from pathlib import Path

from cuspid.errors import CuspidError
from cuspid.files import real

_SUFFIXES = {".jpg", ".jpeg", ".jpe", ".jfif", ".mpo", ".heic", ".heif", ".hif", ".avif", ".png"}
_SUFFIXES |= {".webp", ".tif", ".tiff", ".bmp"}
# Listed so that each gets an answer, although the loader cannot read them.
_UNSUPPORTED_SUFFIXES = {".dng", ".cr2", ".cr3", ".nef", ".arw", ".raf", ".orf", ".gif", ".jxl"}
_SIGNATURE = re.compile(
    rb"\xff\xd8\xff|\x89PNG|RIFF....WEBP|II\*\0|MM\0\*|BM....\0\0\0\0"
    rb"|....ftyp(hei[cxms]|hev[cx]|mif1|msf1|avif)",
    re.DOTALL,
)
_LITTER = {"__macosx", "thumbs.db", "desktop.ini", "@eadir", "$recycle.bin"}


def is_litter(name: str) -> bool:
    """Whether a file or folder is hidden, or was left by an operating system."""
    return name.startswith(".") or name.casefold() in _LITTER


def is_unused(folder: Path) -> bool:
    """Whether a folder does not exist, or holds only litter."""
    return not folder.exists() or all(is_litter(entry.name) for entry in folder.iterdir())


def is_photo(path: Path) -> bool:
    """Whether a file is a photo by its name or by its content. It may still be unreadable."""
    if is_litter(path.name) or path.is_dir():
        return False
    if path.suffix.lower() in _SUFFIXES | _UNSUPPORTED_SUFFIXES:
        return True
    if not path.is_file():
        return False
    try:
        with path.open("rb") as file:
            return bool(_SIGNATURE.match(file.read(16)))
    except OSError:
        return True  # it may be one: the loader will say why it cannot be read


def natural_order(path: Path) -> list[str | int]:
    """A sort key that puts IMG_2 before IMG_10."""
    parts = re.split(r"([0-9]+)", path.as_posix().casefold())
    return [int(part) if index % 2 else part for index, part in enumerate(parts)]


def walk(
    top: Path, on_error: Callable[[OSError], None]
) -> Iterator[tuple[Path, list[str], list[str]]]:
    """`os.walk` without litter, following links unless they loop. Subfolders may be pruned."""
    for name, subfolders, files in os.walk(top, onerror=on_error, followlinks=True):
        folder = Path(name)
        above = {real(step) for step in (folder, *folder.parents)}
        subfolders[:] = [
            name for name in subfolders if not is_litter(name) and real(folder / name) not in above
        ]
        yield folder, subfolders, [name for name in files if not is_litter(name)]


def find_photos(path: Path) -> list[Path]:
    """The photos at any depth of a folder, in natural order. A file stands for itself."""
    if not path.exists():
        raise CuspidError(f"{path} does not exist. Check the spelling of the path.")
    if not path.is_dir():
        return [path]

    def refuse(error: OSError) -> None:
        raise CuspidError(f"Cannot list {error.filename}: {error.strerror}.")

    files = (folder / name for folder, _, names in walk(path, refuse) for name in names)
    return sorted(sorted(filter(is_photo, files)), key=natural_order)
