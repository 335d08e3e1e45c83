"""One reader for each way that labelled photos are stored, chosen by what lies at the path."""

import logging
from dataclasses import replace
from pathlib import Path

from cuspid.datasets.classes import ClassMap, map_classes
from cuspid.datasets.dataset import Dataset, Sample
from cuspid.datasets.names import first_spellings, listed, patient_key
from cuspid.datasets.readers.archive import unpack
from cuspid.datasets.readers.coco import read_coco
from cuspid.datasets.readers.folders import read_folders
from cuspid.datasets.readers.labelme import read_labelme
from cuspid.datasets.readers.manifest import read_manifests
from cuspid.datasets.readers.source import Reading, Source
from cuspid.datasets.readers.yolo import read_yolo
from cuspid.errors import CuspidError

log = logging.getLogger(__name__)


def read_dataset(path: Path | str, class_map: ClassMap | None = None) -> Dataset:
    """Read a folder, a zip, or one manifest, COCO or YOLO `data.yaml` file.

    The first note says what was read, and the others what was left out. All are logged.
    """
    path = Path(path)
    if not path.exists():
        raise CuspidError(f"{path} does not exist. Check the spelling of the path.")
    source = Source.at(unpack(path) if path.is_file() and path.suffix.lower() == ".zip" else path)
    reading = _read(source)
    if not reading.samples:
        raise CuspidError(
            " ".join([f"{path} holds no photos that Cuspid can use.", *reading.notes])
            + " Give class folders, a manifest with a path column, or a YOLO, COCO or LabelMe set."
        )
    samples = _with_one_id_a_patient(reading.samples)
    names = (name for s in samples for name in (*s.labels, *(shape.label for shape in s.shapes)))
    dataset = Dataset(source.root, tuple(dict.fromkeys(names)), samples, tuple(reading.notes))
    dataset = map_classes(dataset, class_map)
    if not dataset.samples:
        raise CuspidError("--map drops every class. Keep at least one.")
    notes = (_summary(dataset, reading.kind), *dataset.notes)
    for note in notes:
        log.info(note)
    return replace(dataset, notes=notes)


def _read(source: Source) -> Reading:
    shapes = read_coco(source) or read_labelme(source) or read_yolo(source)
    manifest = read_manifests(source)
    if manifest and (source.chosen or any(sample.labels for sample in manifest.samples)):
        return _joined(shapes, manifest) if shapes and not source.chosen else manifest
    if source.chosen:
        if shapes is None:
            raise CuspidError(
                f"{source.chosen} is no manifest with a path column, COCO file or YOLO data.yaml. "
                "Give one of those, or the folder that holds the data."
            )
        return shapes
    reading = _shapes_or_folders(source, shapes)
    return _joined(reading, manifest) if manifest else reading


def _shapes_or_folders(source: Source, shapes: Reading | None) -> Reading:
    """A few annotated photos among class folders do not make the whole a set of shapes."""
    if shapes is None:
        return read_folders(source.root, source.photos)
    if 2 * len(shapes.samples) >= len(source.photos):
        return shapes
    annotated = {s.path for s in shapes.samples if "images" in source.folders_of(s.path)}
    folders = read_folders(source.root, [p for p in source.photos if p not in annotated])
    if len({sample.labels for sample in folders.samples}) < 2:
        return shapes
    folders.notes.append(
        f"Left out: the {shapes.kind} of {len(shapes.samples)} photo(s), and {len(annotated)} "
        "photo(s) that have no other label. To use them, give their own folder."
    )
    return folders


def _joined(reading: Reading, manifest: Reading) -> Reading:
    """Add what a manifest says of each photo (labels, patient, part) to another reading."""
    rows = {row.path: row for row in manifest.samples}
    samples = [
        replace(
            rows[s.path],
            labels=rows[s.path].labels or s.labels,
            shapes=s.shapes,
            patient=rows[s.path].patient or s.patient,
            split=rows[s.path].split or s.split,
        )
        if s.path in rows
        else s
        for s in reading.samples
    ]
    absent = [s.path.name for s in reading.samples if s.path not in rows]
    notes = [*reading.notes, *listed(f"Kept, but not in the {manifest.kind}", absent)]
    return Reading(f"{reading.kind} and {manifest.kind}", samples, notes)


def _with_one_id_a_patient(samples: list[Sample]) -> tuple[Sample, ...]:
    ids = first_spellings((s.patient for s in samples if s.patient), patient_key)
    return tuple(replace(s, patient=ids[s.patient]) if s.patient else s for s in samples)


def _summary(dataset: Dataset, kind: str) -> str:
    patients = len({sample.patient for sample in dataset.samples} - {None})
    whose = f" of {patients:,} patients" if patients else ""
    names = [*dataset.classes[:12], *["..."] * (len(dataset.classes) > 12)]
    classes = f"{len(dataset.classes)} classes ({', '.join(names)})"
    return (
        f"Read {len(dataset.samples):,} files{whose} from {kind}: "
        f"{classes if dataset.classes else 'no classes'}."
    )
