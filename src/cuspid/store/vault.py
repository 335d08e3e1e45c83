"""The photo files. Every path is made of keys, numbers and hashes, never of a user's text."""

import hashlib
import os
import re
import shutil
import uuid
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path, PurePosixPath

from cuspid.files import replacing

_PLACE = re.compile(r"[0-9a-f]{32}(\+[0-9a-f]+){0,2}")


class Vault:
    """`photos/<patient key>/<visit>/<sha256>/` holds `original`, as it came, and its previews."""

    def __init__(self, root: Path) -> None:
        self._photos = root / "photos"
        self._incoming = root / "incoming"
        self._doubtful = root / "doubtful"
        for folder in (self._photos, self._doubtful):
            folder.mkdir(mode=0o700, exist_ok=True)
        _remove(self._incoming)  # transfers that were cut short, and so never acknowledged
        self._incoming.mkdir(mode=0o700)

    def original(self, place: PurePosixPath) -> Path:
        return self._photos / place / "original"

    def preview(self, place: PurePosixPath, name: str) -> Path:
        return self._photos / place / f"{name}.jpg"

    @contextmanager
    def scratch(self) -> Iterator[Path]:
        """A private empty file on the same disk, removed at the end unless it was kept."""
        path = self._incoming / uuid.uuid4().hex
        path.touch(mode=0o600)
        try:
            yield path
        finally:
            path.unlink(missing_ok=True)

    def keep(self, sealed: Path, place: PurePosixPath) -> None:
        """Move a sealed scratch file to its place. Call it within `Store.moving_files`."""
        self.doubt(place)
        folder = self._photos
        for name in place.parts:
            folder /= name
            if not folder.exists():
                folder.mkdir(mode=0o700)
                _sync_folder(folder.parent)
        sealed.replace(self.original(place))
        _sync_folder(folder)

    def keep_preview(self, place: PurePosixPath, name: str, content: bytes) -> None:
        with replacing(self.preview(place, name)) as partial:
            partial.touch(mode=0o600)
            partial.write_bytes(content)

    def doubt(self, place: PurePosixPath) -> None:
        """Note that a place is to stay only if the database, once committed, speaks of it."""
        (self._doubtful / "+".join(place.parts)).touch(mode=0o600)
        _sync_folder(self._doubtful)

    def settle(self, is_held: Callable[[PurePosixPath], bool]) -> bool:
        """Erase each doubtful place that is not held, and say whether there was one."""
        erased = False
        for note in [note for note in self._doubtful.iterdir() if _PLACE.fullmatch(note.name)]:
            place = PurePosixPath(*note.name.split("+"))
            for level in (place, *place.parents[:-1]):
                if not is_held(level):
                    _remove(self._photos / level)
                    erased = True
            note.unlink()
        return erased


def seal(scratch: Path) -> str:
    """Flush a file to the disk, and give its SHA-256."""
    with scratch.open("rb+") as file:
        os.fsync(file.fileno())
        return hashlib.file_digest(file, "sha256").hexdigest()


def _sync_folder(folder: Path) -> None:
    if os.name == "posix":  # Windows cannot open a folder, and journals renames itself
        descriptor = os.open(folder, os.O_RDONLY)
        try:
            os.fsync(descriptor)
        finally:
            os.close(descriptor)


def _remove(folder: Path) -> None:
    if folder.exists():
        shutil.rmtree(folder)
