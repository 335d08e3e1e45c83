"""Output folders that never replace an earlier result."""

from collections.abc import Mapping
from itertools import count
from pathlib import Path

from cuspid.errors import CuspidError
from cuspid.files import write_atomically
from cuspid.photos import is_unused


def new_folder(out: Path | str | None, default: str) -> Path:
    """`out`, which must be new or empty; without it, `default` with the first free number."""
    if out is None:
        names = (Path(default if number == 1 else f"{default}-{number}") for number in count(1))
        return next(name for name in names if not name.exists())
    if not is_unused(Path(out)):
        raise CuspidError(f"{out} holds other files. Give a new or empty --out.")
    return Path(out)


def write_files(folder: Path, files: Mapping[str, str]) -> None:
    for name, content in files.items():
        write_atomically(folder / name, content)
