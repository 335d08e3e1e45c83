"""One pass over the files, giving each its group and its look. The result is cached."""

import hashlib
import logging
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

from pydantic import BaseModel, ConfigDict, TypeAdapter, ValidationError
from threadpoolctl import threadpool_limits

from cuspid.bundle.runtime import file_sha256
from cuspid.datasets.audit.copies import find_copies
from cuspid.datasets.audit.fingerprint import THUMBNAIL_SIDE, Fingerprint, fingerprint
from cuspid.datasets.audit.look import Look, look_of
from cuspid.datasets.cache import cache_folder
from cuspid.files import write_atomically
from cuspid.photos import UnreadablePhoto, load_photo
from cuspid.progress import track
from cuspid.screening.batch import side_by_side

log = logging.getLogger(__name__)

METHOD_VERSION = 2
"""Part of the cache's key: raise it when the same files would get another result."""


class Surveyed(BaseModel):
    """A file with its group and look, or with the reason why it cannot be read."""

    model_config = ConfigDict(frozen=True)

    group: int | None = None
    scene: int | None = None
    look: Look | None = None
    problem: str | None = None


_STORED = TypeAdapter(list[Surveyed])


def survey(paths: Sequence[Path]) -> dict[Path, Surveyed]:
    """The result depends on the files' content alone, and not on their names or order."""
    unique = list(dict.fromkeys(paths))
    digests = dict(zip(unique, side_by_side(_digest, unique), strict=True))
    one_of_each = {digests[path]: path for path in sorted(unique, key=digests.__getitem__)}
    key = hashlib.sha256(" ".join(one_of_each).encode()).hexdigest()[:32]
    stored = cache_folder() / "audits" / f"v{METHOD_VERSION}-{key}.json"
    try:
        results = _STORED.validate_json(stored.read_bytes())
    except (OSError, ValidationError):
        log.info("Looking for copies among %s files.", f"{len(unique):,}")
        results = _survey(list(one_of_each.values()))
        with suppress(OSError):  # without a cache, the next run is only slower
            write_atomically(stored, _STORED.dump_json(results))
    by_digest = dict(zip(one_of_each, results, strict=True))
    return {path: by_digest[digest] for path, digest in digests.items()}


def _digest(path: Path) -> str:
    try:
        return file_sha256(path) if path.is_file() else "not a file"
    except OSError as error:
        return str(error.strerror)


def _survey(paths: list[Path]) -> list[Surveyed]:
    # Files are worked on side by side, so a matrix product should not start threads of its own.
    with threadpool_limits(1):
        read = list(track(side_by_side(_read, paths), "Reading photos", len(paths)))
        found = iter(find_copies([each[0] for each in read if not isinstance(each, str)]))
    results = []
    for each in read:
        if isinstance(each, str):
            results.append(Surveyed(problem=each))
        else:
            group, scene = next(found)
            results.append(Surveyed(group=group, scene=scene, look=each[1]))
    return results


def _read(path: Path) -> tuple[Fingerprint, Look] | str:
    if not path.is_file():
        return "it is a broken link, or not a plain file"
    try:
        photo = load_photo(path, THUMBNAIL_SIDE * 4 // 3)
    except UnreadablePhoto as error:
        return error.reason
    return fingerprint(photo.pixels), look_of(photo)
