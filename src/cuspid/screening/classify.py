"""The answer of a plain classifier for one photo."""

from pathlib import Path

from cuspid.bundle import Bundle
from cuspid.photos import UnreadablePhoto, load_photo
from cuspid.screening.records import ClassifiedPhoto


def classify(path: Path, classifier: Bundle, open_set: bool = False) -> ClassifiedPhoto:
    """With `open_set`, a photo that is like none of the classes gets no label."""
    manifest = classifier.manifest
    try:
        photo = load_photo(path, manifest.preprocessing.detail)
    except UnreadablePhoto as error:
        return ClassifiedPhoto(path=str(path), status="unreadable", reason=error.reason)
    outputs = classifier.look([photo.pixels])
    probabilities = outputs["probabilities"][0].astype(float)
    unknown = open_set and outputs["similarity"][0] < manifest.thresholds["similarity"]
    return ClassifiedPhoto(
        path=str(path),
        status="ok",
        reason="it is like none of the model's classes" if unknown else None,
        label=None if unknown else manifest.labels[probabilities.argmax()],
        probabilities=dict(zip(manifest.labels, probabilities.round(4).tolist(), strict=True)),
    )
