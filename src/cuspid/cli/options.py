"""Options that several commands share."""

import json
from pathlib import Path
from typing import Annotated

import typer

from cuspid.dental.notation import Notation
from cuspid.dental.terms import Occlusal
from cuspid.errors import CuspidError

ModelOption = Annotated[
    list[Path] | None,
    typer.Option(
        "--model",
        metavar="RUN",
        help="A run or bundle that replaces the shipped model of its role. Repeatable.",
    ),
]
OcclusalOption = Annotated[
    Occlusal | None,
    typer.Option(
        help="How photos of the biting surfaces were taken: mirror (still reversed) or direct. "
        "Without it, their teeth get no number."
    ),
]
NotationOption = Annotated[Notation, typer.Option(help="How reports number the teeth.")]
MapOption = Annotated[
    list[str] | None,
    typer.Option(
        "--map", metavar="OLD=NEW", help="Rename or merge a class; OLD= drops it. Repeatable."
    ),
]
GroupsOption = Annotated[
    Path | None, typer.Option(help="A table of path and group, in place of the audit.")
]
SetOption = Annotated[
    list[str] | None,
    typer.Option("--set", metavar="KEY=VALUE", help="Change a setting of the recipe. Repeatable."),
]


def parse_settings(pairs: list[str] | None) -> dict[str, object]:
    """`KEY=VALUE` texts. A value is JSON where it can be, and else plain text."""
    settings: dict[str, object] = {}
    for pair in pairs or ():
        key, equals, value = pair.partition("=")
        if not equals:
            raise CuspidError(f"--set {pair!r} is not KEY=VALUE.")
        try:
            settings[key] = json.loads(value)
        except ValueError:
            settings[key] = value
    return settings
