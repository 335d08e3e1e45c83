"""`cuspid audit`."""

from pathlib import Path
from typing import Annotated

import typer

from cuspid.cli.options import MapOption


def audit(
    data: Annotated[
        Path,
        typer.Argument(help="A folder or zip: class folders, a manifest, YOLO, COCO or LabelMe."),
    ],
    out: Annotated[Path, typer.Option(metavar="DIR", help="A new folder for the results.")],
    class_map: MapOption = None,
) -> None:
    """Find the copies, leaks, conflicting labels and shortcuts in a data set."""
    from cuspid.api.audit import audit
    from cuspid.reports.audit import findings

    result = audit(data, out, class_map=class_map)
    if result.classes:
        typer.echo("  files  photos  class")
    for each in result.classes:
        typer.echo(f"{each.files:7,} {each.photos:7,}  {each.name}")
    for finding in findings(result):
        typer.echo(finding.text)
    typer.echo(f"Report: {out / 'report.html'}")
