"""The few figures of a visit that the work list and the cohort page need."""

from collections import Counter
from typing import Literal

from cuspid.dental.notation import is_primary
from cuspid.reports.prevalence import flags_of
from cuspid.screening.patient import Advice
from cuspid.screening.records import Record
from cuspid.screening.referral import fewest_teeth
from cuspid.store.chart import Chart, Word

Stage = Literal["capture", "review", "reviewed"]


class Dmf(Record):
    """A clinician's count for one dentition: DMFT, or dmft for primary teeth."""

    decayed: int
    missing: int
    filled: int
    assessed: int

    @property
    def total(self) -> int:
        return self.decayed + self.missing + self.filled


class Summary(Record):
    stage: Stage
    advice: Advice | None
    """Null until there is something to advise on."""
    flags: dict[str, bool]
    """For prevalence. Empty without a usable photo."""
    photos: int
    decayed: int
    uncertain: int
    conditions: list[str]
    signed_by: str | None
    permanent: Dmf | None
    primary: Dmf | None
    """Both null until the review is signed."""
    grade_pairs: list[tuple[int | None, int, int]]
    """The model's grade (null if unsure), the clinician's, and on how many teeth."""
    accepted: int
    condition_pairs: dict[str, tuple[bool | None, bool]]


def summary_of(chart: Chart) -> Summary:
    record = chart.record
    states = Counter(entry.state for entry in record.chart.values())
    started = bool(chart.photo_ids or record.review)

    def unnumbered(state: str) -> int:
        return fewest_teeth([suspect for suspect in record.unnumbered if suspect.state == state])

    words = chart.words if chart.signed else {}
    # A filled tooth is not decayed, which is all that the grader is asked.
    graded = [word for word in words.values() if word.shown]
    pairs = Counter((w.model_grade, w.mark if isinstance(w.mark, int) else 0) for w in graded)
    return Summary(
        stage="reviewed" if chart.signed else "review" if started else "capture",
        advice=record.referral.advice if started else None,
        flags=flags_of(record),
        photos=len(chart.photo_ids),
        # A tooth without a number may be one that another photo has put on the chart.
        decayed=max(states["decayed"], unnumbered("decayed")),
        uncertain=max(states["uncertain"], unnumbered("uncertain")),
        conditions=[name for name, entry in record.conditions.items() if entry.state == "found"],
        signed_by=record.review.signed_by if record.review else None,
        permanent=_dmf([word for fdi, word in words.items() if not is_primary(fdi)]),
        primary=_dmf([word for fdi, word in words.items() if is_primary(fdi)]),
        grade_pairs=[(model, clinician, teeth) for (model, clinician), teeth in pairs.items()],
        accepted=sum(word.accepted for word in graded),
        condition_pairs={
            name: (word.model_found, word.present)
            for name, word in chart.condition_words.items()
            if chart.signed
        },
    )


def _dmf(words: list[Word]) -> Dmf | None:
    marks = Counter(word.mark for word in words if word.mark != "absent")
    if not marks:
        return None
    return Dmf(
        decayed=marks[1] + marks[2] + marks[3],
        missing=marks["missing"],
        filled=marks["filled"],
        assessed=marks.total(),
    )
