"""The names that every report, sheet and page gives to the same things."""

from collections.abc import Iterable

from cuspid.dental.notation import Notation, format_tooth
from cuspid.screening.patient import PatientRecord, Reason, Review

ADVICE_NAMES = {
    "soon": "See a dentist soon",
    "routine": "Routine visit",
    "retake": "Retake photos",
    "no_finding": "No finding",
}
ADVICE_TONES = {"soon": "bad", "routine": "warn", "retake": "unsure", "no_finding": "good"}
CONDITION_NAMES = {
    "calculus": "Calculus",
    "caries": "Caries",
    "discoloration": "Discoloration",
    "gingivitis": "Gingivitis",
    "hypodontia": "Missing teeth",
    "ulcer": "Ulcer",
}
VIEW_NAMES = {
    "front": "Front",
    "right": "Patient's right",
    "left": "Patient's left",
    "upper": "Upper occlusal",
    "lower": "Lower occlusal",
    "other": "Other view",
}
STATUS_NAMES = {
    "ok": "Usable",
    "retake": "Retake",
    "not_a_mouth": "Not a mouth",
    "unreadable": "Unreadable",
}
DOUBT_NAMES = {
    "possible_decay": "Possible decay",
    "views_disagree": "The photos disagree",
    "biting_surface_not_seen": "Occlusal surface not seen",
    "outer_surface_not_seen": "Labial surface not seen",
    "poor_photo": "Seen only in a poor photo",
}
NOTATION_NAMES = {"fdi": "FDI", "universal": "Universal", "palmer": "Palmer"}

NOT_A_DIAGNOSIS = (
    "This is a screening of photographs by a computer program. It is not a diagnosis, "
    "and Cuspid is not a medical device. Only an examination can say what treatment is needed."
)
SYNTHETIC = "Synthetic patient. These pictures are drawings, and show no real person."


def condition_name(condition: str) -> str:
    """A user's own model may know conditions that the shipped one does not."""
    return CONDITION_NAMES.get(condition, condition)


def grade_name(grade: int, top_grade: int = 2) -> str:
    """A grader that has not learned grade 3 cannot tell it from its own top grade."""
    return f"{grade} or worse" if grade == top_grade < 3 else str(grade)


def tooth_list(teeth: Iterable[int], notation: Notation = "fdi") -> str:
    return ", ".join(format_tooth(fdi, notation) for fdi in teeth)


def counted(count: int, one: str, many: str) -> str:
    return f"{count} {one if count == 1 else many}"


def listed(items: Iterable[str]) -> str:
    """Such as "a, b and c"."""
    *most, last = items
    return f"{', '.join(most)} and {last}" if most else last


def sentence(phrase: str) -> str:
    return f"{phrase[:1].upper()}{phrase[1:].rstrip('.')}."


def reason_sentence(reason: Reason, notation: Notation) -> str:
    return teeth_sentence(reason.text, reason.teeth, reason.unnumbered, notation)


def teeth_sentence(text: str, teeth: list[int], unnumbered: int, notation: Notation) -> str:
    where = [tooth_list(teeth, notation)] if teeth else []
    if unnumbered:
        where.append(f"at least {counted(unnumbered, 'tooth', 'teeth')} without a number")
    return sentence(f"{text}: {'; '.join(where)}" if where else text)


def cautions(record: PatientRecord) -> list[str]:
    """What a dentist should know before trusting the chart."""
    child = record.dentition in ("primary", "mixed")
    unmeasured = ["The models' accuracy on primary teeth is unmeasured."] if child else []
    return [*map(sentence, record.warnings), *unmeasured]


def review_status(review: Review | None) -> str:
    if review and review.signed_by:
        day = f" on {review.signed_at[:10]}" if review.signed_at else ""
        return f"Reviewed by {review.signed_by}{day}."
    if review and (review.teeth or review.conditions or review.dismissed or review.suspects):
        return "Holds a clinician's entries, not yet signed."
    return "The findings are a model's, not reviewed by a clinician."
