"""Unpacking a zip, once, into the cache."""

import hashlib
import logging
import lzma
import shutil
import tempfile
import zipfile
import zlib
from pathlib import Path, PureWindowsPath

from cuspid.datasets.cache import cache_folder
from cuspid.errors import CuspidError
from cuspid.photos import is_litter

log = logging.getLogger(__name__)

MAX_FILES = 1_000_000
MAX_GROWTH = 50
"""Photos hardly shrink in a zip, so anything that grows this many times over is not a data set."""
SMALL_BYTES = 50_000_000

_DAMAGE = (zipfile.BadZipFile, zlib.error, lzma.LZMAError, EOFError, RuntimeError, ValueError)


def unpack(archive: Path) -> Path:
    """The folder that holds the zip's content. It appears only once it is whole."""
    with archive.open("rb") as file:
        digest = hashlib.file_digest(file, "sha256").hexdigest()
    folder = cache_folder() / "zips" / digest[:16]
    if not folder.is_dir():
        folder.parent.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(dir=folder.parent, prefix=".") as scratch:
            partial = Path(scratch, "content")
            try:
                _extract(archive, partial)
            except _DAMAGE as error:
                raise CuspidError(
                    f"{archive} cannot be unpacked ({error}). Download it again, or unpack it "
                    "yourself and give the folder."
                ) from None
            if not folder.is_dir():  # another run may have been quicker
                partial.rename(folder)
    log.info("%s is unpacked in %s, which you may delete afterwards.", archive.name, folder)
    return folder


def _extract(archive: Path, folder: Path) -> None:
    folder.mkdir()
    with zipfile.ZipFile(archive) as opened:
        if any(member.header_offset < 0 for member in opened.infolist()):
            raise zipfile.BadZipFile("a part of it is missing")
        members = [(member, _safe_parts(archive, member)) for member in opened.infolist()]
        _check_size(archive, [member.file_size for member, _ in members], folder)
        for member, parts in members:
            if member.filename.endswith(("/", "\\")) or not parts or any(map(is_litter, parts)):
                continue
            target = folder.joinpath(*parts)
            try:
                target.parent.mkdir(parents=True, exist_ok=True)
                # zipfile stops at the stated size, and a link is written as a plain file.
                with opened.open(member) as packed, target.open("xb") as unpacked:
                    shutil.copyfileobj(packed, unpacked)
            except (FileExistsError, NotADirectoryError):
                raise CuspidError(
                    f"{archive} holds {member.filename!r} twice. Rename one, and zip it again."
                ) from None


def _safe_parts(archive: Path, member: zipfile.ZipInfo) -> tuple[str, ...]:
    # Read as Windows does, so that both kinds of slash and drive letters count everywhere.
    name = PureWindowsPath(member.filename)
    if name.anchor or any(part.strip(" .") == "" or part[1:2] == ":" for part in name.parts):
        raise CuspidError(
            f"{archive} holds {member.filename!r}, which leads out of its folder. Nothing was "
            "unpacked. Ask its maker for another zip."
        )
    return name.parts


def _check_size(archive: Path, sizes: list[int], folder: Path) -> None:
    total = sum(sizes)
    if len(sizes) > MAX_FILES or total > max(MAX_GROWTH * archive.stat().st_size, SMALL_BYTES):
        raise CuspidError(
            f"{archive} would unpack to {len(sizes):,} files of {total / 1e6:,.0f} MB, far more "
            "than photos do. If you trust it, unpack it yourself and give the folder."
        )
    if total > shutil.disk_usage(folder).free:
        raise CuspidError(
            f"Unpacking {archive} needs {total / 1e6:,.0f} MB. Free some space, or set "
            "CUSPID_CACHE to a folder on another disk."
        )
