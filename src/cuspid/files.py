"""Stored files: written whole or not at all, and read only in a version that is known."""

import json
import os
import uuid
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TypeVar

from cuspid.errors import CuspidError

Stored = TypeVar("Stored")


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


def write_atomically(path: Path, content: str | bytes) -> None:
    """Write bytes, or text as UTF-8, all or nothing."""
    with replacing(path) as partial:
        partial.write_bytes(content.encode() if isinstance(content, str) else content)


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
