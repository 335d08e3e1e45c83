"""The `cuspid` command: thin fronts over `cuspid.api`."""

import io
import logging
import sys
from typing import Annotated

import typer

import cuspid
from cuspid.cli.audit import audit
from cuspid.cli.compare import compare
from cuspid.cli.crop import crop
from cuspid.cli.demo import demo
from cuspid.cli.evaluate import evaluate
from cuspid.cli.explain import explain
from cuspid.cli.predict import predict
from cuspid.cli.screen import screen
from cuspid.cli.serve import serve
from cuspid.cli.teach import teach
from cuspid.cli.train import train

app = typer.Typer(no_args_is_help=True, add_completion=False, pretty_exceptions_enable=False)
app.command(rich_help_panel="Screening")(demo)
app.command(rich_help_panel="Screening")(screen)
app.command(rich_help_panel="Screening")(serve)
app.command(rich_help_panel="Screening")(predict)
app.command(rich_help_panel="Research")(crop)
app.command(rich_help_panel="Research")(audit)
app.command(rich_help_panel="Research")(train)
app.command(rich_help_panel="Research")(evaluate)
app.command(rich_help_panel="Research")(compare)
app.command(rich_help_panel="Research")(explain)
app.command(rich_help_panel="Research")(teach)


def _show_version(wanted: bool) -> None:
    if wanted:
        typer.echo(f"cuspid {cuspid.__version__}")
        raise typer.Exit


@app.callback()
def _options(
    version: Annotated[
        bool, typer.Option("--version", callback=_show_version, help="Show the version.")
    ] = False,
) -> None:
    """Dental screening from phone photographs, offline and without a GPU."""


def main() -> None:
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="backslashreplace")
    log = logging.getLogger("cuspid")
    log.addHandler(logging.StreamHandler())
    log.setLevel(logging.INFO)
    log.propagate = False
    try:
        app()
    except cuspid.CuspidError as error:
        sys.exit(f"Error: {error}")
    except OSError as error:
        place = f" ({error.filename})" if error.filename else ""
        sys.exit(
            f"Error: {error.strerror or error}{place}. Check the path, its permissions and the "
            "free space on the disk, then run the command again."
        )
