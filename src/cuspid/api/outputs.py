"""Output folders that never replace an earlier result."""

import os
import tempfile
from collections.abc import Mapping
from itertools import count
from pathlib import Path

from cuspid.errors import CuspidError
from cuspid.files import filling, write_atomically
from cuspid.photos import is_unused


def new_folder(out: Path | str | None, default: str) -> Path:
    """`out`, which must be new or empty; without it, `default` with the first free number."""
    if out is None:
        names = (Path(default if number == 1 else f"{default}-{number}") for number in count(1))
        out = next(name for name in names if not name.exists())
    check_writable(Path(out))
    if not is_unused(Path(out)):
        raise CuspidError(f"{out} holds other files. Give a new or empty --out.")
    return Path(out)


def check_writable(out: Path) -> None:
    """Find out before the work, and without making the folder."""
    nearest = next(place for place in (out, *out.absolute().parents) if os.path.lexists(place))
    try:
        tempfile.TemporaryFile(dir=nearest).close()
    except OSError as error:
        raise CuspidError(
            f"Cannot write to {out} ({error.strerror}). Give --out a folder that you may write to."
        ) from None


def write_files(folder: Path, files: Mapping[str, str]) -> None:
    """All of them or none, so that the same command can be given again."""
    with filling(folder) as hidden:
        for name, content in files.items():
            write_atomically(hidden / name, content)
