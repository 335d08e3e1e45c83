"""Join the labels of this folder with their photos, as a data set that Cuspid trains on."""

import argparse
import csv
from dataclasses import replace
from pathlib import Path

from coco import write_coco
from grading import KINDS, graded, lone_restorations
from sources import layouts, mouths, not_mouths, phantoms, rows_by_photo

from cuspid.errors import CuspidError


def write_layout(given: argparse.Namespace) -> None:
    others = not_mouths(given.others.absolute()) if given.others else ()
    drawn = phantoms(given.out.absolute() / "drawn", given.drawn)
    labelled = [
        replace(one, split="test" if one.patient in given.hold_out else "train")
        if one.patient
        else one
        for one in layouts(given.data, given.only)
    ]
    write_coco([*labelled, *others, *drawn], given.out)


def write_teeth(given: argparse.Namespace) -> None:
    lone = lone_restorations(given.data) if given.for_grader else ()
    write_coco([*graded(given.data, given.kind), *lone], given.out)


def write_conditions(given: argparse.Namespace) -> None:
    labels = rows_by_photo("conditions.csv", given.data)
    rows = [
        (sample.path.as_posix(), row["labels"], sample.patient, sample.split)
        for sample in mouths(given.data)
        for row in labels[sample.path]
    ]
    given.out.mkdir(parents=True)
    with (given.out / "manifest.csv").open("w", encoding="utf-8", newline="") as table:
        csv.writer(table).writerows([("path", "labels", "patient", "split"), *rows])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    sets = parser.add_subparsers(required=True)

    def add_set(name: str, summary: str) -> argparse.ArgumentParser:
        command = sets.add_parser(name, help=summary)
        command.add_argument("data", type=Path, help="the folder that holds patients/ and teeth/")
        command.add_argument("out", type=Path, help="a new folder")
        return command

    layout = add_set("layout", "views and tooth numbers")
    layout.add_argument("--others", type=Path, help="a folder of pictures that are not mouths")
    layout.add_argument("--drawn", type=int, default=0, help="add this many phantom patients")
    layout.add_argument("--only", default="", help="keep the photos whose path starts with this")
    layout.add_argument("--hold-out", nargs="+", default=[], help="patients not to train on")
    layout.set_defaults(write=write_layout)
    teeth = add_set("teeth", "teeth with grades, and lesions")
    teeth.add_argument("--kind", choices=KINDS, help="leave all other teeth ungraded")
    teeth.add_argument("--for-grader", action="store_true", help="add partly boxed photos")
    teeth.set_defaults(write=write_teeth)
    add_set("conditions", "the conditions in each photo").set_defaults(write=write_conditions)

    given = parser.parse_args()
    given.data = given.data.resolve()
    if given.out.exists():
        parser.error(f"{given.out} exists already. Name a new folder.")
    try:
        given.write(given)
    except CuspidError as error:
        parser.error(str(error))


if __name__ == "__main__":
    main()
