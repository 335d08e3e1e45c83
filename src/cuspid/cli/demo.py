"""`cuspid demo`."""

from collections import Counter
from pathlib import Path
from typing import Annotated

import typer

from cuspid.cli.options import NotationOption


def demo(
    out: Annotated[
        Path, typer.Option(metavar="DIR", help="Where the drawings and the results go.")
    ] = Path("cuspid-demo"),
    notation: NotationOption = "fdi",
) -> None:
    """Screen a drawn patient with the real models, and compare what they say with the truth."""
    from cuspid.api.demo import demo
    from cuspid.dental.notation import format_tooth
    from cuspid.reports import marks, wording
    from cuspid.screening.patient import ChartEntry

    result = demo(out, notation=notation)
    record = result.record
    said = {
        fdi: marks.chart_mark(record.chart.get(fdi, ChartEntry()), record.top_grade)
        for fdi in sorted({*result.drawn, *record.chart})
    }
    lines = [wording.SYNTHETIC, ""]
    for photo in record.photos:
        teeth = wording.counted(len(photo.teeth), "tooth", "teeth")
        numbered = sum(tooth.fdi is not None for tooth in photo.teeth)
        remark = photo.reason or ", ".join(photo.findings)
        line = f"{photo.path:<10} {photo.status}, {teeth} found, {numbered} numbered  {remark}"
        lines.append(line.rstrip())

    lines += ["", f"{'Tooth':<7}{'Drawn':<12}The models say"]
    others: Counter[str] = Counter()
    for fdi, mark in said.items():
        grade = result.drawn.get(fdi)
        if grade or mark.concern:
            truth = "No tooth" if grade is None else f"Grade {grade}" if grade else "Sound"
            lines.append(f"{format_tooth(fdi, notation):<7}{truth:<12}{mark.name}")
        elif grade == 0:
            others[mark.name] += 1
    lines += [f"{f'({count})':<7}{'Sound':<12}{name}" for name, count in others.most_common()]

    reasons = [wording.reason_sentence(reason, notation) for reason in record.referral.reasons]
    lines += [
        "",
        " ".join([f"Advice: {wording.ADVICE_NAMES[record.referral.advice]}.", *reasons]),
        "The models learned from real photos, so a drawing says nothing of their accuracy.",
        "",
        f"Drawings: {result.photos}",
        f"Report:   {result.report}",
    ]
    typer.echo("\n".join(lines))
