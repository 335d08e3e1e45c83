"""`cuspid evaluate`."""

from pathlib import Path
from typing import Annotated, Literal

import typer

from cuspid.cli.options import GroupsOption, MapOption


def evaluate(
    run: Annotated[
        str, typer.Argument(help="A run or bundle; or finder, grader or conditions, as shipped.")
    ],
    data: Annotated[list[Path], typer.Argument(help="Labelled photos: folders or zips.")],
    out: Annotated[
        Path | None, typer.Option(help="A new folder for the report.", show_default="evaluation")
    ] = None,
    part: Annotated[
        Literal["train", "valid", "test"] | None,
        typer.Option(help="Only this part of a split that came with the data."),
    ] = None,
    unseen: Annotated[
        bool, typer.Option("--unseen", help="Leave out photos and patients that the run has seen.")
    ] = False,
    against: Annotated[
        str | None, typer.Option(metavar="RUN", help="A second model, for paired differences.")
    ] = None,
    groups: GroupsOption = None,
    class_map: MapOption = None,
) -> None:
    """Measure a model on labelled photos, with intervals, plots and its worst mistakes."""
    from cuspid.api.evaluate import evaluate
    from cuspid.training.card import describe

    result = evaluate(
        run,
        data,
        out=out,
        part=part,
        unseen=unseen,
        against=against,
        groups=groups,
        class_map=class_map,
    )
    for name, figure in result.figures.items():
        if "/" not in name:
            more = [
                f"{key} {describe(one[name])}" for key, one in result.beside.items() if name in one
            ]
            typer.echo("; ".join([f"{name}: {describe(figure)}", *more]))
    typer.echo(f"Report: {result.report}")
