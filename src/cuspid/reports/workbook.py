"""`cohort.xlsx`: the referral list, the patient-by-tooth sheet, the shares and the problems."""

import io
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from datetime import UTC, datetime
from typing import get_args

from cuspid.dental.notation import ALL_TEETH, PERMANENT_TEETH, Notation, format_tooth, is_primary
from cuspid.reports.prevalence import Prevalence, Tally, is_assessed
from cuspid.reports.sheets import (
    CENTRED,
    PERCENT,
    WRAPPED,
    Book,
    Cell,
    Sheet,
    Style,
    Value,
    open_book,
    toned,
)
from cuspid.reports.wording import ADVICE_NAMES, ADVICE_TONES, NOTATION_NAMES
from cuspid.screening.discovery import Problem
from cuspid.screening.patient import Advice, ChartEntry, Patient, PatientRecord, Reason
from cuspid.screening.referral import fewest_teeth

_URGENCY: tuple[Advice, ...] = get_args(Advice)
_MARKS = {"uncertain": "?", "filled": "F", "missing": "M", "absent": "X"}
_MARK_TONES = {1: "warn", 2: "bad", 3: "bad", "?": "unsure"}

Mark = int | str | None


@dataclass(frozen=True, slots=True)
class _Line:
    """The little that the sheets need of one record."""

    patient: Patient
    advice: Advice
    reasons: str
    assessed: bool
    decayed: int
    unnumbered: int
    uncertain: int
    source: str
    marks: tuple[Mark, ...]
    """In the order of `ALL_TEETH`."""
    confirmed: tuple[int, ...]


def cohort_workbook(
    records: Iterable[PatientRecord],
    problems: Iterable[Problem] = (),
    notation: Notation = "fdi",
    reports: Mapping[str, str] | None = None,
) -> bytes:
    """The same records give the same bytes. `reports` has a relative link for each patient's id.

    Records are taken one at a time, and `problems` is read after them.
    """
    lines, prevalence, models, top_grades = [], Prevalence(), set[str](), set[int]()
    latest = datetime(2000, 1, 1, tzinfo=UTC)
    for record in records:
        lines.append(_line(record, notation))
        prevalence.add(record)
        models.update(f"{role}: {version}" for role, version in record.models.items())
        top_grades.add(record.top_grade)
        latest = max(latest, record.screened_at.astimezone(UTC))
    problems = list(problems)

    file = io.BytesIO()
    properties = {"title": "Screening results", "comments": "; ".join(sorted(models))}
    with open_book(file, {**properties, "created": latest}) as book:
        _referrals(book, lines, problems, notation, reports or {})
        _teeth(book, lines, notation, min(top_grades, default=2))
        _shares(book, prevalence, notation)
        _problems(book, problems)
    return file.getvalue()


def _line(record: PatientRecord, notation: Notation) -> _Line:
    states = [entry.state for entry in record.chart.values()]
    suspects = {
        state: fewest_teeth([suspect for suspect in record.unnumbered if suspect.state == state])
        for state in ("decayed", "uncertain")
    }
    signer = record.review.signed_by if record.review else None
    source = f"Reviewed by {signer}" if signer else "Model output"
    return _Line(
        patient=record.patient,
        advice=record.referral.advice,
        reasons="; ".join(_reason(reason, notation) for reason in record.referral.reasons),
        assessed=is_assessed(record),
        decayed=states.count("decayed"),
        unnumbered=suspects["decayed"],
        uncertain=max(states.count("uncertain"), suspects["uncertain"]),
        source=source + ", synthetic patient" * record.synthetic,
        marks=tuple(_mark(record.chart.get(fdi)) for fdi in ALL_TEETH),
        confirmed=tuple(fdi for fdi, entry in record.chart.items() if entry.confirmed),
    )


def _reason(reason: Reason, notation: Notation) -> str:
    teeth = [format_tooth(fdi, notation) for fdi in reason.teeth]
    if reason.unnumbered:
        teeth.append(f"{reason.unnumbered} without a number")
    return f"{reason.text}: {', '.join(teeth)}" if teeth else reason.text


def _mark(entry: ChartEntry | None) -> Mark:
    if entry is None or entry.state == "not_seen":
        return None
    return _MARKS.get(entry.state, "D" if entry.grade is None else entry.grade)


def _referrals(
    book: Book,
    lines: Sequence[_Line],
    problems: Sequence[Problem],
    notation: Notation,
    reports: Mapping[str, str],
) -> None:
    details = [_details(line.patient) for line in lines]
    headings = list(dict.fromkeys(heading for known in details for heading in known))
    columns = [("Patient", 26), ("Advice", 20), *((h, 8 if h == "Age" else 18) for h in headings)]
    columns += [(f"Why (teeth in {NOTATION_NAMES[notation]})", 52), ("Decayed teeth", 10)]
    columns += [("Decayed, no number", 11), ("Uncertain teeth", 10), ("Source", 16)]
    sheet = Sheet(
        book,
        "Referrals",
        "Referral list, the most urgent first",
        "A screening from photographs, not a diagnosis. Pain, swelling or fever needs care now.",
        [*columns, ("Check", 44), ("Report", 9)],
    )
    checks = defaultdict(list)
    for problem in problems:
        checks[problem.subject].append(problem.text)
    screened = {line.patient.id for line in lines}
    for patient in dict.fromkeys(p.subject for p in problems if p.failed):
        if patient not in screened:
            blanks = [None] * (len(columns) - 2)
            check = Cell(" ".join(checks[patient]), WRAPPED)
            sheet.add([patient, Cell("Not screened", toned("unsure")), *blanks, check])

    def urgency(index: int) -> tuple[int, int]:
        line = lines[index]
        return _URGENCY.index(line.advice), -max(line.decayed, line.unnumbered)

    for index in sorted(range(len(lines)), key=urgency):
        line = lines[index]
        link = reports.get(line.patient.id)
        # A count of 0 would read as a clear mouth.
        counts = (line.decayed, line.unnumbered, line.uncertain) if line.assessed else [None] * 3
        sheet.add(
            [
                line.patient.id,
                Cell(ADVICE_NAMES[line.advice], toned(ADVICE_TONES[line.advice])),
                *map(details[index].get, headings),
                Cell(line.reasons, WRAPPED),
                *counts,
                line.source,
                Cell(" ".join(checks.get(line.patient.id, ())), WRAPPED),
                # In a link, "#" starts a place within the file.
                Cell("Open", {}, link) if link and "#" not in link else None,
            ]
        )
    sheet.add_filter()


def _details(patient: Patient) -> dict[str, Value]:
    known: dict[str, Value] = {"Name": patient.name, "Age": patient.age}
    known |= {column.capitalize(): group for column, group in patient.groups.items()}
    return {heading: value for heading, value in known.items() if value is not None}


def _teeth(book: Book, lines: Sequence[_Line], notation: Notation, top_grade: int) -> None:
    has_primary = any(
        is_primary(fdi) and mark is not None
        for line in lines
        for fdi, mark in zip(ALL_TEETH, line.marks, strict=True)
    )
    teeth = ALL_TEETH if has_primary else PERMANENT_TEETH
    legend = "0 sound, 1 early decay, 2 deep decay" + (
        ", 3 stump" if top_grade > 2 else " or worse"
    )
    legend += ", ? uncertain, empty: not seen."
    if any(line.confirmed for line in lines):
        legend += " In bold, a clinician's: D decayed, F filled, M lost to caries, X absent."
    columns = [(format_tooth(fdi, notation), 4.5) for fdi in teeth]
    sheet = Sheet(
        book,
        "Teeth (model output)",
        f"Caries grades by tooth ({NOTATION_NAMES[notation]}): model output, not an examination",
        legend,
        [("Patient", 26), *columns, ("Decayed, no number", 11), ("Source", 16)],
    )
    for line in lines:
        cells = [
            Cell(mark, _mark_style(mark, fdi in line.confirmed))
            for fdi, mark in zip(teeth, line.marks, strict=False)
        ]
        sheet.add([line.patient.id, *cells, line.unnumbered or None, line.source])


def _mark_style(mark: Mark, confirmed: bool) -> Style:
    tone = toned(_MARK_TONES[mark]) if mark in _MARK_TONES else {}
    return {**CENTRED, **tone, "bold": confirmed}


def _shares(book: Book, prevalence: Prevalence, notation: Notation) -> None:
    columns = [("Breakdown", 13), ("Group", 28), ("Measure", 26)]
    columns += [(name, 10) for name in ("Flagged", "Assessed", "Share", "95% low", "95% high")]
    sheet = Sheet(
        book,
        "Shares flagged",
        "Share flagged by the model, among those assessed",
        "Not a prevalence: photos miss decay, and models err. Wilson intervals, which treat "
        "patients as independent. Assessed means at least one usable photo.",
        [*columns, ("Patients", 10), ("Assessed in part", 10)],
    )

    def add(breakdown: str, group: str, tally: Tally, *counts: int) -> None:
        for measure, share in tally.shares().items():
            figures = (Cell(value, PERCENT) for value in (share.value, *share.interval))
            sheet.add([breakdown, group, measure, share.count, share.total, *figures, *counts])
        if not tally.assessed:
            sheet.add([breakdown, group, "Nobody assessed", None, 0, None, None, None, *counts])

    for breakdown, group, tally in prevalence.groups():
        add(breakdown, group, tally, tally.patients, tally.partial)
    for fdi in ALL_TEETH:
        if fdi in prevalence.teeth:
            tooth = format_tooth(fdi, notation)
            add(f"Tooth ({NOTATION_NAMES[notation]})", tooth, prevalence.teeth[fdi])
    sheet.add_filter()


def _problems(book: Book, problems: Sequence[Problem]) -> None:
    sheet = Sheet(
        book,
        "Problems",
        "What was not screened, and what to check",
        "Mend these and screen again: finished patients are skipped." if problems else "Nothing.",
        [("Patient or folder", 30), ("Outcome", 10), ("Problem", 110)],
    )
    for problem in sorted(problems, key=lambda problem: not problem.failed):
        outcome = Cell("Failed", toned("bad")) if problem.failed else "Check"
        sheet.add([problem.subject, outcome, Cell(problem.text, WRAPPED)])
