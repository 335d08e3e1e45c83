"""`cuspid serve`."""

import signal
from pathlib import Path
from typing import Annotated

import typer

from cuspid.cli.options import ModelOption


def serve(
    port: Annotated[int, typer.Option(metavar="N", help="Phones use the next one up.")] = 8750,
    data_dir: Annotated[
        Path | None,
        typer.Option(
            metavar="DIR",
            help="Where patients and photos are kept. By default, in your user data folder.",
        ),
    ] = None,
    model: ModelOption = None,
    browser: Annotated[bool, typer.Option(help="Open the app in a browser.")] = True,
    lan: Annotated[
        bool, typer.Option("--lan", help="Let phones on the local network sign in, over TLS.")
    ] = False,
    address: Annotated[
        str | None,
        typer.Option(metavar="IP", help="With --lan: which of this computer's addresses to use."),
    ] = None,
) -> None:
    """Start the web app: take photos, review charts and correct them."""
    from cuspid.web.serve import serve

    signal.signal(signal.SIGTERM, signal.default_int_handler)  # stop as gently as for Ctrl-C
    serve(port=port, data_dir=data_dir, model=model, browser=browser, lan=lan, address=address)
