"""How a tooth's state is drawn. Each has a symbol of its own, so colour is never the only sign."""

from dataclasses import dataclass

from cuspid.reports.wording import grade_name
from cuspid.screening.patient import ChartEntry, PatientRecord, Suspect


@dataclass(frozen=True)
class Mark:
    name: str
    tone: str
    """One of the palette's tones, or `plain`."""
    symbol: str
    plain_symbol: str
    """For the patient, who would read a grade as a count."""
    concern: int = 0
    """Above zero, a dentist should look at the tooth; the higher, the sooner."""

    @property
    def short_name(self) -> str:
        return self.name.partition(":")[0]


SOUND = Mark("No decay seen", "good", "✓", "✓")
UNCERTAIN = Mark("Uncertain: may be decayed", "unsure", "?", "?", concern=1)
PARTLY_SEEN = Mark("Uncertain: not seen well", "plain", "½", "½")
NOT_SEEN = Mark("Not seen", "plain", "", "")
FILLED = Mark("Filled", "brand", "F", "F")
MISSING = Mark("Missing through caries", "plain", "M", "M")
ABSENT = Mark("Absent, other cause", "plain", "A", "A")
_UNGRADED_DECAY = Mark("Decayed, grade unsure", "warn", "D", "!", concern=2)
_BY_STATE = {
    "sound": SOUND,
    "not_seen": NOT_SEEN,
    "filled": FILLED,
    "missing": MISSING,
    "absent": ABSENT,
}


def decay_mark(grade: int | None, top_grade: int) -> Mark:
    if not grade:
        return _UNGRADED_DECAY
    name = grade_name(grade, top_grade)
    tone, plain_symbol = ("warn", "!") if grade == 1 else ("bad", "!!")
    return Mark(f"Grade {name}", tone, name.replace(" or worse", "+"), plain_symbol, grade + 2)


def state_mark(state: str, grade: int | None, top_grade: int) -> Mark:
    if state == "decayed":
        return decay_mark(grade, top_grade)
    return UNCERTAIN if state == "uncertain" else _BY_STATE[state]


def is_clinicians(suspect: Suspect, record: PatientRecord) -> bool:
    return record.review is not None and suspect in record.review.suspects


def suspect_mark(suspect: Suspect, record: PatientRecord) -> Mark:
    top_grade = 3 if is_clinicians(suspect, record) else record.top_grade
    return state_mark(suspect.state, suspect.grade, top_grade)


def chart_mark(entry: ChartEntry, top_grade: int) -> Mark:
    if entry.state == "uncertain" and entry.doubt not in (None, "possible_decay", "views_disagree"):
        return PARTLY_SEEN
    # A clinician grades on the whole scale, whatever the model has learned.
    return state_mark(entry.state, entry.grade, 3 if entry.confirmed else top_grade)
