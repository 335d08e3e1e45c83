"""`cuspid screen`."""

import logging
from collections import Counter
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from cuspid.cli.options import ModelOption, NotationOption, OcclusalOption

if TYPE_CHECKING:
    from cuspid.api.cohort.outcome import Screening
    from cuspid.screening.discovery import Problem

log = logging.getLogger(__name__)

MOST_LINES = 20


def screen(
    folder: Annotated[
        Path, typer.Argument(help="One patient's photos, or a folder of such folders.")
    ],
    out: Annotated[Path, typer.Option(metavar="DIR", help="Where the results go.")],
    occlusal: OcclusalOption = None,
    roster: Annotated[
        Path | None,
        typer.Option(
            metavar="SHEET",
            help="A sheet with id (the folder's name) and any of name, age, school, class, "
            "occlusal.",
        ),
    ] = None,
    notation: NotationOption = "fdi",
    model: ModelOption = None,
    scheduler: Annotated[
        str | None,
        typer.Option(metavar="ADDRESS", help="Send the patients to your own Dask cluster."),
    ] = None,
) -> None:
    """Chart each patient's teeth, and write their reports and a referral list."""
    from cuspid.api.screen import screen

    try:
        screening = screen(
            folder,
            out,
            occlusal=occlusal,
            roster=roster,
            model=model,
            notation=notation,
            scheduler=scheduler,
        )
    except KeyboardInterrupt:
        log.warning("Stopped. Finished patients are saved: run the command again to go on.")
        raise
    show_problems(screening.problems, "on the workbook's Problems sheet")
    _show_results(screening)
    if screening.failed:
        raise typer.Exit(1)


def show_problems(problems: list["Problem"], where_the_rest: str) -> None:
    problems = sorted(problems, key=lambda problem: not problem.failed)
    for problem in problems[:MOST_LINES]:
        level = "Failed" if problem.failed else "Check"
        log.warning("%s: %s: %s", level, _one_line(problem.subject), _one_line(problem.text))
    if len(problems) > MOST_LINES:
        log.warning("%d more are %s.", len(problems) - MOST_LINES, where_the_rest)


def _show_results(screening: "Screening") -> None:
    from cuspid.reports.wording import ADVICE_NAMES

    patients = screening.patients
    if len(patients) <= MOST_LINES:
        for patient in patients:
            line = f"{patient.id}: {ADVICE_NAMES[patient.advice]} ({patient.report})"
            typer.echo(_one_line(line))
    advice = Counter[str](patient.advice for patient in patients)
    if len(patients) > 1:
        typer.echo(", ".join(f"{name}: {advice[key]}" for key, name in ADVICE_NAMES.items()))
    failed = set(screening.failed)
    skipped = Counter(patient.skipped for patient in patients if patient.id not in failed)
    typer.echo(
        f"{skipped[False]} screened, {skipped[True]} already done, {len(failed)} failed. "
        f"Referral list: {screening.workbook}"
    )


def _one_line(text: str) -> str:
    """A folder's name may hold line breaks, or codes that a terminal would obey."""
    return "".join(char if char.isprintable() else " " for char in text)
