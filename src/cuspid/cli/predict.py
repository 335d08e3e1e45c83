"""`cuspid predict`."""

import json
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from cuspid.cli.options import ModelOption, OcclusalOption

if TYPE_CHECKING:
    from cuspid.screening.records import ClassifiedPhoto, PhotoRecord


def predict(
    paths: Annotated[list[Path], typer.Argument(help="Photos, or folders of them.")],
    model: ModelOption = None,
    occlusal: OcclusalOption = None,
    as_json: Annotated[bool, typer.Option("--json", help="One line of JSON a photo.")] = False,
    open_set: Annotated[
        bool, typer.Option("--open-set", help="With a dchp run: no label for an unknown class.")
    ] = False,
) -> None:
    """Print the findings of each photo."""
    from cuspid.api.predict import predict_each

    for record in predict_each(paths, model=model, occlusal=occlusal, open_set=open_set):
        typer.echo(json.dumps(record.model_dump()) if as_json else _in_words(record))


def _in_words(record: "PhotoRecord | ClassifiedPhoto") -> str:
    from cuspid.screening.records import ClassifiedPhoto

    parts = [] if record.status == "ok" else [record.status.replace("_", " ")]
    if record.reason:
        parts.append(record.reason)
    if isinstance(record, ClassifiedPhoto):
        if record.label is not None:
            parts.append(f"{record.label} ({record.probabilities[record.label]:.0%})")
    elif record.status in ("ok", "retake"):
        grades = [tooth.grade for tooth in record.teeth]
        parts += [
            f"{record.view} view",
            f"{len(grades)} teeth, {sum(map(bool, grades))} decayed, {grades.count(None)} unsure",
            ", ".join(f"{name} ({record.conditions[name]:.0%})" for name in record.findings)
            or "no condition found",
        ]
    return f"{record.path}: {'; '.join(parts)}"
