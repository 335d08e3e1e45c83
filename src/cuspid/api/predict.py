"""`cuspid.predict`: the findings of each photo."""

from collections.abc import Iterable, Iterator
from pathlib import Path

from cuspid.bundle import Bundle
from cuspid.dental.terms import Occlusal
from cuspid.errors import CuspidError, check_choice
from cuspid.photos import find_photos
from cuspid.screening.batch import examine_all, side_by_side
from cuspid.screening.classify import classify
from cuspid.screening.models import Models
from cuspid.screening.records import ClassifiedPhoto, PhotoRecord

Paths = Path | str | Iterable[Path | str]


def as_paths(paths: Paths | None) -> list[Path]:
    return [Path(paths)] if isinstance(paths, Path | str) else list(map(Path, paths or ()))


def photos_in(paths: Paths) -> list[Path]:
    photos: list[Path] = []
    for path in as_paths(paths):
        if not (found := find_photos(path)):
            raise CuspidError(f"{path} holds no photos (JPEG, HEIC, PNG, WebP, TIFF or BMP).")
        photos += found
    return photos


def predict(
    paths: Paths,
    *,
    model: Paths | None = None,
    occlusal: Occlusal | None = None,
    open_set: bool = False,
) -> list[PhotoRecord | ClassifiedPhoto]:
    """One record for each photo, in order. Folders are searched at any depth.

    `model` names runs or bundles that replace the shipped ones. A plain classifier, given alone,
    gives its label for each photo instead.
    """
    return list(predict_each(paths, model=model, occlusal=occlusal, open_set=open_set))


def predict_each(
    paths: Paths, *, model: Paths | None, occlusal: Occlusal | None, open_set: bool
) -> Iterator[PhotoRecord | ClassifiedPhoto]:
    """`predict`, giving each record as soon as it is ready."""
    check_choice("way of taking occlusal photos", occlusal, Occlusal)
    photos = photos_in(paths)
    bundles = [Bundle.open(run) for run in as_paths(model)]
    plain = [bundle.manifest.role for bundle in bundles] == ["classifier"]
    if open_set and not (plain and "similarity" in bundles[0].manifest.thresholds):
        raise CuspidError("--open-set needs --model with one run of a dchp recipe.")
    if plain:
        return side_by_side(lambda path: classify(path, bundles[0], open_set), photos)
    return examine_all(photos, Models.load(bundles), occlusal)
