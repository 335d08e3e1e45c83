"""A table with a row for each photo: its path and, at will, labels, patient, tooth and part."""

import re
from collections.abc import Callable, Sequence
from dataclasses import replace
from pathlib import Path

from cuspid.datasets.classes import meaning_of
from cuspid.datasets.dataset import Part, Sample
from cuspid.datasets.grade_sheet import tooth_in
from cuspid.datasets.names import listed, part_named, part_of_path
from cuspid.datasets.readers.source import Reading, Source
from cuspid.datasets.tables import (
    PATIENT_COLUMN,
    TOOTH_COLUMN,
    WORKBOOK_SUFFIXES,
    Row,
    Table,
    find_column,
    find_tables,
    whole_number,
)
from cuspid.errors import CuspidError

PATH_COLUMN = (
    *("path", "file path", "image path", "img path", "photo path", "file", "file name"),
    *("image", "image name", "image file", "img", "photo", "image id"),
)
_LABEL_COLUMN = (
    *("label", "labels", "class", "classes", "class name", "diagnosis", "grade", "category"),
    *("condition", "conditions", "finding", "findings", "target"),
)
_PART_COLUMN = ("split", "part", "subset", "partition", "set")
_TICKS = {
    **dict.fromkeys(("1", "true", "yes", "y", "x"), True),
    **dict.fromkeys(("0", "false", "no", "n", ""), False),
}


def read_manifests(source: Source) -> Reading | None:
    """Every manifest at the top of the data, or at the top of a train, valid or test folder."""
    samples: dict[tuple[Path, Part | None], Sample] = {}
    names: list[str] = []
    notes: list[str] = []
    missing: list[str] = []
    has_label_column = False
    for path in _candidates(source):
        for table in find_tables(path, _is_header):
            names.append(path.name)
            has_label_column |= table.column(*_LABEL_COLUMN) is not None
            labels_of = _label_reader(table, notes)
            for row in table.rows:
                sample = _sample(source, path, table, row)
                if sample is None:
                    missing.append(f"{path.name} row {row.number}")
                    continue
                earlier = samples.setdefault((sample.path, sample.split), sample)
                if (
                    None not in (earlier.patient, sample.patient)
                    and earlier.patient != sample.patient
                ):
                    raise table.error(
                        row,
                        table.column(*PATIENT_COLUMN) or 0,
                        f"an earlier row gives this photo to patient {earlier.patient}. Keep one.",
                    )
                labels = tuple(dict.fromkeys((*earlier.labels, *labels_of(row))))
                patient = earlier.patient or sample.patient
                samples[sample.path, sample.split] = replace(
                    earlier, labels=labels, patient=patient
                )
    if not names:
        return None
    if missing and not samples:
        raise CuspidError(
            f"The photos that {names[0]} lists were not found. Give their paths from its folder."
        )
    kept = list(samples.values())
    notes += listed("Left out, rows whose photo was not found", missing)
    notes += source.unused(kept, "that no manifest lists")
    # Among single labels an empty cell is a gap. Where photos have several, it is "no finding".
    if has_label_column and max((len(sample.labels) for sample in kept), default=0) == 1:
        notes += listed(
            "Left out, photos with no label", [s.path.name for s in kept if not s.labels]
        )
        kept = [sample for sample in kept if sample.labels]
    return Reading(f"the manifest {', '.join(dict.fromkeys(names))}", kept, notes)


def _candidates(source: Source) -> list[Path]:
    tables = source.files(".csv", ".tsv", *WORKBOOK_SUFFIXES)
    if source.chosen:
        return tables
    wrappers = _common_folders(source)
    return [
        path
        for path in tables
        if all(part_named(name) or name in wrappers for name in source.folders_of(path))
    ]


def _common_folders(source: Source) -> set[str]:
    """The folders that hold every photo, and those in which tables are usually kept."""
    trails = [set(source.folders_of(photo)) for photo in source.photos] or [set()]
    return trails[0].intersection(*trails) | {"annotations", "labels", "metadata"}


def _is_header(cells: Sequence[str]) -> bool:
    return find_column(cells, PATH_COLUMN) is not None


def _sample(source: Source, path: Path, table: Table, row: Row) -> Sample | None:
    """A row without its labels; None if its photo is not there."""
    path_column, tooth_column = table.column(*PATH_COLUMN), table.column(*TOOTH_COLUMN)
    part_column = table.column(*_PART_COLUMN)
    try:
        photo = source.locate(row[path_column], path.parent)
    except CuspidError as error:
        raise table.error(row, path_column or 0, str(error)) from None
    if photo is None:
        return None
    part = part_named(row[part_column])
    if part_column is not None and row[part_column] and part is None:
        raise table.error(
            row, part_column, f"{row[part_column]!r} is not train, valid or test. Correct it."
        )
    has_tooth = tooth_column is not None and row[tooth_column]
    return Sample(
        photo,
        patient=whole_number(row[table.column(*PATIENT_COLUMN)]) or None,
        tooth=tooth_in(table, row, tooth_column or 0) if has_tooth else None,
        split=part or part_named(path.stem) or part_of_path(photo, source.root),
    )


def _label_reader(table: Table, notes: list[str]) -> Callable[[Row], list[str]]:
    """Labels are in one column, or each class has a column of ticks."""
    column = table.column(*_LABEL_COLUMN)
    if column is not None:
        return lambda row: _split_labels(row[column])
    taken = {table.column(*n) for n in (PATH_COLUMN, PATIENT_COLUMN, TOOTH_COLUMN, _PART_COLUMN)}
    others = {c: name for c, name in enumerate(table.header.cells) if name and c not in taken}
    ticks = {c: name for c, name in others.items() if _holds_ticks(table, c)}
    # Beside patient ids, a lone yes-or-no column is likelier consent or sex than a class.
    if len(ticks) == 1 and table.column(*PATIENT_COLUMN) is not None:
        ticks = {c: name for c, name in ticks.items() if meaning_of(name)}
    notes += listed(
        f"{table.source}: left out, columns that are no class",
        [name for c, name in others.items() if c not in ticks],
    )
    return lambda row: [name for c, name in ticks.items() if _tick(row[c])]


def _holds_ticks(table: Table, column: int) -> bool:
    odd = [row for row in table.rows if _tick(row[column]) is None]
    ticked = sum(bool(_tick(row[column])) for row in table.rows)
    if odd and 10 * len(odd) < ticked:
        raise table.error(odd[0], column, f"{odd[0][column]!r} is not 0 or 1. Correct it.")
    return ticked > 0 and not odd


def _tick(cell: str) -> bool | None:
    return _TICKS.get(whole_number(cell).casefold())


def _split_labels(cell: str) -> list[str]:
    labels = (label.strip(" '\"[]") for label in re.split(r"[;|,\n]", whole_number(cell)))
    return [label for label in labels if label]
