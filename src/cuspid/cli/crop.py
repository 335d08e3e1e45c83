"""`cuspid crop`."""

from collections import Counter
from pathlib import Path
from typing import Annotated

import typer

from cuspid.cli.options import ModelOption, OcclusalOption
from cuspid.cli.screen import show_problems
from cuspid.dental.notation import Notation
from cuspid.errors import CuspidError


def crop(
    photos: Annotated[Path, typer.Argument(help="A folder with a folder of photos a patient.")],
    sheet: Annotated[
        Path, typer.Option(metavar="GRADES", help="The dentist's grades, by patient and tooth.")
    ],
    out: Annotated[Path, typer.Option(metavar="DIR", help="A new folder for the crops.")],
    occlusal: OcclusalOption = None,
    annotations: Annotated[
        Path | None,
        typer.Option(
            metavar="PATH", help="COCO, YOLO or LabelMe boxes labelled with FDI numbers, to use."
        ),
    ] = None,
    all_views: Annotated[
        bool, typer.Option("--all-views", help="Also crop back teeth from the cheek side.")
    ] = False,
    notation: Annotated[Notation, typer.Option(help="How the sheet numbers the teeth.")] = "fdi",
    model: ModelOption = None,
) -> None:
    """Cut out each tooth and label it with the dentist's grade, for training."""
    from cuspid.api.crop import crop

    result = crop(
        photos,
        sheet,
        out,
        occlusal=occlusal,
        annotations=annotations,
        all_views=all_views,
        notation=notation,
        model=model,
    )
    show_problems(result.problems, "in check/left-out.csv")
    if not result.crops:
        raise CuspidError(f"No tooth could be labelled. {result.contact_sheets} says why.")
    teeth = {(each.patient, each.tooth): each.label for each in result.crops}
    by_grade = ", ".join(f"grade {g}: {n}" for g, n in sorted(Counter(teeth.values()).items()))
    patients = len({patient for patient, _ in teeth})
    typer.echo(
        f"Crops: {len(result.crops)}. Patients: {patients}. Teeth: {len(teeth)} ({by_grade})."
    )
    for reason, count in Counter(each.reason for each in result.left_out).most_common():
        typer.echo(f"Left out, {reason}: {count}")
    typer.echo(f"Check them before training: {result.contact_sheets}")
    if any(problem.failed for problem in result.problems):
        raise typer.Exit(1)
