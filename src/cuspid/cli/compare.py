"""`cuspid compare`."""

from pathlib import Path
from typing import Annotated

import typer

from cuspid.cli.options import GroupsOption, MapOption, SetOption, parse_settings


def compare(
    data: Annotated[list[Path], typer.Argument(help="Labelled photos: folders or zips.")],
    out: Annotated[Path, typer.Option(help="For the runs and tables. A stopped study resumes.")],
    recipe: Annotated[
        list[str] | None, typer.Option(help="Repeatable. Each is tested against the first.")
    ] = None,
    study: Annotated[Path | None, typer.Option(help="A study file, in place of --recipe.")] = None,
    seeds: Annotated[int | None, typer.Option(help="Train each this many times.")] = None,
    folds: Annotated[int | None, typer.Option(help="Cross-validate over this many folds.")] = None,
    epochs: Annotated[int | None, typer.Option(help="In place of each recipe's number.")] = None,
    groups: GroupsOption = None,
    class_map: MapOption = None,
    settings: SetOption = None,
) -> None:
    """Train several recipes on one split, and give one table with paired tests."""
    from cuspid.api.compare import compare

    result = compare(
        data,
        out=out,
        recipes=recipe or (),
        study=study,
        seeds=seeds,
        folds=folds,
        epochs=epochs,
        settings=parse_settings(settings),
        groups=groups,
        class_map=class_map,
    )
    typer.echo(result.table)
    typer.echo(f"Tables and plots: {result.folder}")
