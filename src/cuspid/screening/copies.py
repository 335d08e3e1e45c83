"""Photos that are filed under two patients."""

from collections import defaultdict
from collections.abc import Iterable, Mapping

import cv2
import numpy as np

from cuspid.photos import Pixels, resize
from cuspid.screening.discovery import Problem, some_of
from cuspid.screening.patient import PatientRecord

_BITS = 256
_BANDS = 16
_MAX_DIFFERENT_BITS = 40
"""Of 141 clinical photos, small rough copies differed by at most 28, and strangers by 80 or more.

Only hashes with a band in common are compared: certain below 16 different bits, and likely at 28.
"""


def likeness(pixels: Pixels) -> str:
    """A perceptual hash: which of the picture's coarse frequencies are above their median."""
    grey = cv2.cvtColor(resize(pixels, (64, 64)), cv2.COLOR_RGB2GRAY)
    coarse = cv2.dct(grey.astype(np.float32))[:16, :16]
    return np.packbits(coarse >= np.sort(coarse, axis=None)[_BITS // 2]).tobytes().hex()


def shared_files(digests: Mapping[str, Iterable[str | None]]) -> set[str]:
    """Given the digests of each patient's files, those that several patients have."""
    owners = defaultdict(set)
    for patient, own in digests.items():
        for digest in filter(None, own):
            owners[digest].add(patient)
    return {digest for digest, patients in owners.items() if len(patients) > 1}


class CopyFinder:
    """Finds copies across patients, even resized or recompressed, without trying every pair."""

    def __init__(self) -> None:
        self._bands: defaultdict[int, list[int]] = defaultdict(list)
        self._filed: dict[int, list[tuple[str, str]]] = {}

    def add(self, record: PatientRecord) -> None:
        for photo, source in zip(record.photos, record.source.photos if record.source else ()):  # noqa: B905
            if source.likeness:
                self._filed[self._first_seen(int(source.likeness, 16))].append(
                    (record.patient.id, photo.path)
                )

    def _first_seen(self, bits: int) -> int:
        """The hash of the first copy of this picture, which may be this one."""
        width = _BITS // _BANDS
        bands = [band << width | (bits >> band * width) % 2**width for band in range(_BANDS)]
        for band in bands:
            for known in self._bands.get(band, ()):
                if (known ^ bits).bit_count() <= _MAX_DIFFERENT_BITS:
                    return known
        for band in bands:
            self._bands[band].append(bits)
        self._filed[bits] = []
        return bits

    def problems(self) -> list[Problem]:
        """One for each patient who has a photo that another has too."""
        names: defaultdict[str, list[str]] = defaultdict(list)
        example: dict[str, str] = {}
        for filed in map(sorted, self._filed.values()):
            first, last = filed[0], filed[-1]
            if first[0] == last[0]:
                continue
            for patient, name in filed:
                names[patient].append(name)
                example.setdefault(patient, "/".join(last if patient == first[0] else first))
        return [
            Problem(
                patient,
                f"Also filed under another patient: {some_of(sorted(own))} (compare "
                f"{example[patient]}). Remove the copy from the wrong folder and screen again.",
            )
            for patient, own in sorted(names.items())
        ]
