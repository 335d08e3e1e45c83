"""`cuspid teach`."""

from pathlib import Path
from typing import Annotated

import typer


def teach(
    run: Annotated[Path, typer.Argument(help="A run of the dchp recipe. It is left as it is.")],
    photos: Annotated[list[Path], typer.Argument(help="A few photos of the new class.")],
    name: Annotated[str, typer.Option(help="The name of the new class.")],
    out: Annotated[Path, typer.Option(help="A new folder for the taught model.")],
) -> None:
    """Add a class to a DCHP model from a few photos, without retraining."""
    from cuspid.api.teach import teach

    taught = teach(run, photos, name=name, out=out)
    typer.echo(f"Classes: {', '.join(taught.bundle.manifest.labels)}")
    typer.echo(f"Measure the model with `cuspid evaluate`, and use it with --model {taught.folder}")
