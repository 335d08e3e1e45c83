"""Stored files: written whole or not at all, and read only in a version that is known."""

import json
import os
import shutil
import uuid
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TypeVar

from cuspid.errors import CuspidError

Stored = TypeVar("Stored")

LOCK_FILE = ".cuspid.lock"
_UNFINISHED = ".cuspid-unfinished"


def real(path: Path) -> Path:
    """With every link followed. Before Python 3.13, `Path.resolve` fails on a loop of links."""
    return Path(os.path.realpath(path))


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """Yield a hidden path to write; it takes the place of `path` once it is whole and on disk."""
    path.parent.mkdir(parents=True, exist_ok=True)
    partial = path.with_name(f".{uuid.uuid4().hex[:12]}{path.suffix}")
    try:
        yield partial
        with partial.open("rb+") as written:
            os.fsync(written.fileno())
        partial.replace(path)
    finally:
        partial.unlink(missing_ok=True)


@contextmanager
def filling(folder: Path) -> Iterator[Path]:
    """Yield a hidden folder whose content moves into `folder` only once all of it is made."""
    hidden = folder / _UNFINISHED
    with claimed(folder):
        shutil.rmtree(hidden, ignore_errors=True)  # left by a kill
        hidden.mkdir()
        try:
            yield hidden
            for part in sorted(hidden.iterdir()):
                part.replace(folder / part.name)
        finally:
            shutil.rmtree(hidden)


def write_atomically(path: Path, content: str | bytes) -> None:
    """Write bytes, or text as UTF-8, all or nothing."""
    with replacing(path) as partial:
        partial.write_bytes(content.encode() if isinstance(content, str) else content)


@contextmanager
def claimed(folder: Path, mode: int = 0o666) -> Iterator[None]:
    """Keep every other Cuspid out of a folder, for as long as this process lives at most."""
    from filelock import FileLock, Timeout

    lock = FileLock(folder / LOCK_FILE, timeout=0, mode=mode, thread_local=False)
    try:
        held = lock.acquire()
    except Timeout:
        raise CuspidError(
            f"Another Cuspid is using {folder}. Let it finish, stop it, or choose another folder."
        ) from None
    with held:
        yield


def read_versioned(
    path: Path, newest: int, validate: Callable[[object], Stored], damaged: CuspidError
) -> Stored:
    """Read JSON that has a `format_version`, raising `damaged` if it is not valid."""
    try:
        fields = json.loads(path.read_bytes())
        if fields["format_version"] > newest:
            raise CuspidError(f"{path} was made by a newer Cuspid. Upgrade Cuspid to read it.")
        return validate(fields)
    except (ValueError, KeyError, TypeError) as error:
        raise damaged from error
