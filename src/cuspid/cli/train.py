"""`cuspid train`."""

from pathlib import Path
from typing import Annotated, Literal

import typer

from cuspid.cli.options import GroupsOption, MapOption, SetOption, parse_settings


def train(
    data: Annotated[list[Path], typer.Argument(help="Labelled photos: folders or zips.")],
    recipe: Annotated[
        str, typer.Option(help="Such as dchp, densenet201-bdd, finder, grader or conditions.")
    ],
    out: Annotated[Path, typer.Option(help="The run's folder. An unfinished run resumes.")],
    epochs: Annotated[int | None, typer.Option(help="In place of the recipe's number.")] = None,
    seed: Annotated[int | None, typer.Option(help="For the split and for training.")] = None,
    split: Annotated[
        Literal["grouped", "random"] | None,
        typer.Option(help="random ignores copies and patients, and marks every figure as leaky."),
    ] = None,
    start_from: Annotated[
        str | None, typer.Option(metavar="RUN", help="Fine-tune a run, or `shipped`.")
    ] = None,
    groups: GroupsOption = None,
    class_map: MapOption = None,
    settings: SetOption = None,
) -> None:
    """Audit, split, train, evaluate and export a model."""
    from cuspid.api.train import train
    from cuspid.training.card import describe

    run = train(
        data,
        recipe=recipe,
        out=out,
        epochs=epochs,
        seed=seed,
        split=split,
        start_from=start_from,
        groups=groups,
        class_map=class_map,
        settings=parse_settings(settings),
    )
    if run.finished:  # under torchrun, only in the first process
        metrics = run.metrics
        for name, figure in metrics.test.items():
            if "/" not in name:  # each class's figures are in the model card
                typer.echo(f"{name}: {describe(figure)}{' [leaky split]' if metrics.leaky else ''}")
        typer.echo(f"Use the model with --model {run.folder}")
