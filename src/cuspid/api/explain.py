"""`cuspid.explain`: which prototypes drove an answer, and where."""

import json
from dataclasses import dataclass
from pathlib import Path

from cuspid.api.evaluate import open_model
from cuspid.api.outputs import new_folder, write_files
from cuspid.api.predict import Paths, photos_in
from cuspid.bundle import Bundle
from cuspid.errors import CuspidError, unknown_name
from cuspid.evaluation.explanation import check_explainable, explain_photo, nearest_patches
from cuspid.photos import Pixels, load_photo
from cuspid.reports.research.explanation import ExplainedPhoto, explanation_page, shrunk
from cuspid.screening.classify import classify
from cuspid.screening.examine import load_and_examine
from cuspid.screening.models import Models
from cuspid.training.run import Run
from cuspid.training.seen import training_photos

FORMAT_VERSION = 1
MOST_PHOTOS = 100
_TRAINING_PHOTOS = 300
_PATCHES = 5


@dataclass(frozen=True)
class Explained:
    photos: list[ExplainedPhoto]
    report: Path


def explain(
    paths: Paths,
    *,
    model: Path | str | Run = "conditions",
    label: str | None = None,
    out: Path | str | None = None,
) -> Explained:
    """Explain each photo's answer, or its score for `label`, by a dchp or a conditions model."""
    bundle, folder = open_model(model), new_folder(out, "explanation")
    check_explainable(bundle)
    if label is not None and label not in bundle.manifest.labels:
        raise unknown_name("label", label, bundle.manifest.labels)
    found = photos_in(paths)
    if not 0 < len(found) <= MOST_PHOTOS:
        raise CuspidError(f"Found {len(found)} photos. Give from 1 to {MOST_PHOTOS} at a time.")

    photos = [_explained(bundle, path, label) for path in found]
    known = [Path(entry.path) for entry in training_photos(Run.of(bundle), _TRAINING_PHOTOS)]
    nearest = nearest_patches(bundle, known, _PATCHES) if known else []
    page = explanation_page(bundle.manifest, photos, nearest)
    write_files(folder, {"explanation.json": _as_json(bundle, photos), "report.html": page})
    return Explained(photos, folder / "report.html")


def _explained(bundle: Bundle, path: Path, label: str | None) -> ExplainedPhoto:
    manifest = bundle.manifest
    screens = manifest.role == "conditions"
    reason, pixels = _as_shown(bundle, path)
    caution = f"Do not trust an answer for this photo: {reason}" if reason else None
    if pixels is None:
        return ExplainedPhoto(path, caution=f"There is no answer for this photo: {reason}")

    every = explain_photo(bundle, pixels)
    if label is not None:
        chosen = [one for one in every if one.label == label]
    else:
        chosen = [o for o in every if screens and o.probability >= manifest.thresholds[o.label]]
    return ExplainedPhoto(path, chosen or every[:1], caution, shrunk(pixels))


def _as_shown(bundle: Bundle, path: Path) -> tuple[str | None, Pixels | None]:
    """Any doubt about a photo, and the very picture that `predict` gives the model."""
    if bundle.manifest.role == "conditions":
        examined = load_and_examine(path, Models.load([bundle]))
        return examined.record.reason, examined.mouth
    answer = classify(path, bundle, "similarity" in bundle.manifest.thresholds)
    if answer.status == "unreadable":
        return answer.reason, None
    return answer.reason, load_photo(path, bundle.manifest.preprocessing.detail).pixels


def _as_json(bundle: Bundle, photos: list[ExplainedPhoto]) -> str:
    records = [
        {
            "path": str(photo.path),
            "caution": photo.caution,
            "explanations": [
                {
                    "label": one.label,
                    "probability": one.probability,
                    "logit": one.logit,
                    "context": one.context,
                    "contributions": one.contributions.round(6).tolist(),
                    "evidence": one.evidence.round(6).tolist(),
                }
                for one in photo.explanations
            ],
        }
        for photo in photos
    ]
    model = bundle.manifest.version
    return json.dumps({"format_version": FORMAT_VERSION, "model": model, "photos": records})
