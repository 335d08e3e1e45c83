"""One pass over the files, giving each its group and its look. The result is cached."""

import hashlib
import logging
from collections.abc import Iterator, Sequence
from contextlib import suppress
from pathlib import Path

import numpy as np
from pydantic import BaseModel, TypeAdapter, ValidationError
from threadpoolctl import threadpool_limits

from cuspid.bundle.runtime import file_sha256
from cuspid.datasets.audit.copies import find_copies
from cuspid.datasets.audit.fingerprint import Fingerprint, Floats, fingerprint, unit_length
from cuspid.datasets.audit.look import Look, look_of
from cuspid.datasets.cache import cache_folder
from cuspid.files import write_atomically
from cuspid.photos import UnreadablePhoto, load_photo
from cuspid.progress import track
from cuspid.screening.batch import side_by_side

log = logging.getLogger(__name__)

METHOD_VERSION = 6
"""Part of the cache's key: raise it when the same files would get another result."""
_DECODED_SIDE = 320


class Surveyed(BaseModel):
    """A file with its group and look, or with the reason why it cannot be read."""

    group: int | None = None
    scene: int | None = None
    typicality: float = 0.0
    """How like the rest of its group it is framed, up to 1. A copy turned over is far below."""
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
    results: list[Surveyed] = []
    sketches: list[Floats] = []

    def prints() -> Iterator[Fingerprint]:
        for result, own in track(side_by_side(_read, paths), "Reading photos", len(paths)):
            results.append(result)
            if own:
                sketches.append(own.sketch)
                yield own

    # Files are worked on side by side, so a matrix product should not start threads of its own.
    with threadpool_limits(1):
        found = find_copies(prints(), len(paths))
    typicality = _typicality(sketches, [group for group, _ in found]) if found else []
    for index, result in enumerate(result for result in results if result.look):
        (result.group, result.scene), result.typicality = found[index], typicality[index]
    return results


def _typicality(sketches: list[Floats], groups: list[int]) -> list[float]:
    # Even terms across: swapping left and right changes nothing.
    layouts = unit_length(np.stack(sketches)[:, :, ::2].reshape(len(sketches), -1))
    sums = np.zeros((max(groups) + 1, layouts.shape[1]))
    np.add.at(sums, groups, layouts)
    return [round(float(value), 3) for value in (layouts * unit_length(sums)[groups]).sum(axis=1)]


def _read(path: Path) -> tuple[Surveyed, Fingerprint | None]:
    if not path.is_file():
        return Surveyed(problem="it is a broken link, or not a plain file"), None
    try:
        photo = load_photo(path, _DECODED_SIDE)
    except UnreadablePhoto as error:
        return Surveyed(problem=error.reason), None
    return Surveyed(look=look_of(photo)), fingerprint(photo.pixels)
