"""`cuspid explain`."""

from pathlib import Path
from typing import Annotated

import typer


def explain(
    paths: Annotated[list[Path], typer.Argument(help="Photos, or folders of them.")],
    model: Annotated[
        str, typer.Option(metavar="RUN", help="A run of the dchp or a conditions recipe.")
    ] = "conditions",
    label: Annotated[str | None, typer.Option(help="Explain this label, not the answer.")] = None,
    out: Annotated[
        Path | None, typer.Option(help="A new folder for the report.", show_default="explanation")
    ] = None,
) -> None:
    """Show which prototypes drove a model's answer, and where they fire on the photo."""
    from cuspid.api.explain import explain

    result = explain(paths, model=model, label=label, out=out)
    for photo in result.photos:
        if photo.caution:
            typer.echo(f"{photo.path}: {photo.caution}")
        for one in photo.explanations:
            parts = ", ".join(f"no. {k} {one.contributions[k]:+.2f}" for k in one.strongest(3))
            typer.echo(
                f"{photo.path}: {one.label} {one.probability:.2f}, logit {one.logit:+.2f}; "
                f"strongest prototypes: {parts}"
            )
    typer.echo(f"Report: {result.report}")
