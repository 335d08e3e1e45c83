"""YOLO boxes and polygons: a text file for each photo, under `labels` or next to the photo."""

import math
from pathlib import Path

import yaml

from cuspid.datasets.dataset import Sample, Shape
from cuspid.datasets.names import listed, part_of_path, shown_path
from cuspid.datasets.readers.source import Reading, Source, annotation_text, make_shape, pairs
from cuspid.errors import CuspidError

_NAME_LISTS = ("classes.txt", "obj.names", "classes.names", "_darknet.labels")


def read_yolo(source: Source) -> Reading | None:
    if source.chosen and source.chosen.suffix.lower() not in (".yaml", ".yml"):
        return None
    if not source.chosen and not source.files(".txt"):
        return None
    label_files = {photo: _label_file(photo, source) for photo in source.photos}
    names = _class_names(source)
    if not any(
        path.is_file() and (names or path.parent != p.parent) for p, path in label_files.items()
    ):
        return None
    annotated_folders = {photo.parent for photo, path in label_files.items() if path.is_file()}
    samples, without_file, empty_shapes = [], [], []
    for photo, path in label_files.items():
        if photo.parent not in annotated_folders:
            continue
        shapes = _shapes(path, names) if path.is_file() else {}
        if not path.is_file():
            without_file.append(shown_path(photo, source.root))
        empty_shapes += [f"{path.name} line {n}" for n, shape in shapes.items() if not shape]
        kept = tuple(filter(None, shapes.values()))
        samples.append(Sample(photo, shapes=kept, split=part_of_path(photo, source.root)))
    used = set(label_files.values())
    label_folders = {path.parent for path in used}
    orphans = [
        path.name
        for path in source.files(".txt")
        if path.parent in label_folders and path not in used and path.name not in _NAME_LISTS
    ]
    notes = [
        *listed("Taken to show nothing, photos with no label file", without_file),
        *listed("Left out, label files with no photo", orphans),
        *listed("Left out, shapes with no area", empty_shapes),
        *source.unused(samples, "in folders with no labels"),
    ]
    return Reading("YOLO labels", samples, notes)


def _label_file(photo: Path, source: Source) -> Path:
    folders = list(source.folders_of(photo))
    images = [index for index, name in enumerate(folders) if name.lower() == "images"]
    if images:
        folders[images[-1]] = "Labels" if folders[images[-1]] == "Images" else "labels"
    apart = source.root.joinpath(*folders, photo.stem + ".txt")
    return apart if apart.parent.is_dir() else photo.with_suffix(".txt")


def _class_names(source: Source) -> dict[str, str]:
    """Class number, as text, to name; empty when no file lists them."""
    for path in source.files(".yaml", ".yml"):
        try:
            # Every value stays text, so that a class named `no` or `011` keeps its name.
            settings = yaml.load(annotation_text(path), yaml.BaseLoader)
        except (yaml.YAMLError, RecursionError) as error:
            raise CuspidError(f"{path} is not valid YAML. Correct it: {error}") from None
        if isinstance(settings, dict) and (names := settings.get("names")):
            numbered = dict(enumerate(names)) if isinstance(names, list) else names
            if not isinstance(numbered, dict) or not all(
                isinstance(n, str) for n in numbered.values()
            ):
                raise CuspidError(f"In {path}, `names` is not a list of class names. Correct it.")
            return {str(number): name for number, name in numbered.items()}
    for path in source.files(".txt", ".names", ".labels"):
        if path.name in _NAME_LISTS:
            return {str(n): name for n, name in enumerate(annotation_text(path).splitlines())}
    return {}


def _shapes(path: Path, names: dict[str, str]) -> dict[int, Shape | None]:
    """The shape on each line that is not blank."""
    lines = enumerate(annotation_text(path).splitlines(), start=1)
    shapes = {}
    for number, line in lines:
        try:
            if line.strip():
                shapes[number] = _shape([float(word) for word in line.split()], names)
        except ValueError as error:
            raise CuspidError(f"{path}, line {number}: {error}. Correct the line.") from None
    return shapes


def _shape(numbers: list[float], names: dict[str, str]) -> Shape | None:
    index, *values = numbers
    if len(values) == 5:
        values.pop()  # a detector's confidence
    if len(values) < 4 or len(values) % 2 or not index.is_integer():
        raise ValueError("expected a class number, then a box (4 numbers) or a polygon's x y pairs")
    if not all(math.isfinite(value) and -0.5 <= value <= 1.5 for value in values):
        raise ValueError("positions must be fractions of the photo, from 0 to 1, not pixels")
    if names and str(int(index)) not in names:
        raise ValueError(f"class {index:.0f} is not among the {len(names)} named classes")
    label = names.get(str(int(index)), f"class {index:.0f}")
    if len(values) > 4:
        return make_shape(label, pairs(values))
    x, y, width, height = values
    return make_shape(label, [(x - width / 2, y - height / 2), (x + width / 2, y + height / 2)])
