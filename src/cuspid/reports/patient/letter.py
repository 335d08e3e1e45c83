"""The patient's page, in words that a parent can follow."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

from cuspid.dental.notation import tooth_name
from cuspid.reports import marks
from cuspid.reports.mouth_map import drawn_teeth, mouth_map
from cuspid.reports.patient.clinical import Crop, Tooth
from cuspid.reports.wording import ADVICE_TONES, counted, listed, sentence
from cuspid.screening.patient import PatientRecord

_MOST_TEETH_NAMED = 3
_MOST_CLOSE_UPS = 5

_ADVICE = {
    "soon": (
        "Please see a dentist soon",
        "The photos show something that should not wait, even if nothing hurts. "
        "Book a visit in the next two weeks, and take this report with you.",
    ),
    "routine": (
        "Please book a dental check-up",
        "The photos show something that a dentist should look at. "
        "Book a visit in the next few months, and take this report with you.",
    ),
    "retake": (
        "The photos need to be taken again",
        "They do not show enough to check the whole mouth, so this is not an all-clear. "
        "Take new photos, or ask a dentist for a check-up.",
    ),
    "no_finding": (
        "Nothing was found that needs a visit",
        "Photos cannot show everything, so keep going to regular dental check-ups.",
    ),
}
_NO_CLEAR_FINDING = (
    "No clear sign of a problem was found",
    "The photos leave some doubt, as listed below. "
    "Keep going to regular dental check-ups, and take this report to the next one.",
)
_CONDITIONS = {
    "ulcer": ("a mouth ulcer", "Most heal by themselves within two weeks."),
    "caries": ("tooth decay", "It could not be traced to one tooth."),
    "gingivitis": ("inflamed gums", "Gentle brushing along the gums, every day, usually helps."),
    "calculus": ("tartar", "This is hardened plaque. A dentist or hygienist can clean it off."),
    "discoloration": ("stained or discoloured teeth", "A dentist can tell what caused it."),
    "hypodontia": ("missing teeth", "A photo shows a gap, but not why it is there."),
}
_GAP_IN_A_CHILD = "Gaps are normal while baby teeth give way to adult teeth."
_BABY_TEETH = "How well the program judges baby teeth has not been measured."
_LOOKALIKES = "Braces, fillings and stains can be mistaken for decay."
_VIEWS = {
    "front": "the front teeth, biting together",
    "right": "the teeth on the right side",
    "left": "the teeth on the left side",
    "upper": "the biting surfaces of the upper teeth",
    "lower": "the biting surfaces of the lower teeth",
}
_ALWAYS = (
    ("Pain, swelling or fever needs care now.", "Call a dentist or a doctor today."),
    ("An ulcer lasting over two weeks needs examining.", "Show it to a dentist or a doctor."),
    ("Photos miss decay between the teeth,", "and they do not screen for cancer."),
)


@dataclass(frozen=True)
class Point:
    """One thing that the photos showed. Its symbol is also the key to the map."""

    tone: str
    symbol: str
    title: str
    text: str


@dataclass(frozen=True)
class Letter:
    tone: str
    headline: str
    advice: str
    points: list[Point]
    mouth_map: str | None
    retakes: list[str]
    close_ups: list[Crop]
    lookalikes: str
    """To print under the list."""
    caution: str
    always: tuple[tuple[str, str], ...] = _ALWAYS


def write_letter(record: PatientRecord, suspects: Sequence[Tooth]) -> Letter:
    """`suspects` are the teeth on the dentist's pages, the worst first."""
    advice = record.referral.advice
    charted = any(entry.state != "not_seen" for entry in record.chart.values())
    doubts = record.unnumbered or _teeth_marked(record, marks.UNCERTAIN.plain_symbol)
    glimpsed = any(entry.state == "uncertain" for entry in record.conditions.values())
    hedged = advice == "no_finding" and (doubts or glimpsed or not charted)
    return Letter(
        "brand" if hedged else ADVICE_TONES[advice],
        *(_NO_CLEAR_FINDING if hedged else _ADVICE[advice]),
        points=[*_decay(record), *_conditions(record), *_other_teeth(record, charted)],
        mouth_map=mouth_map(record.chart, record.top_grade) if charted else None,
        retakes=list(_retakes(record)),
        close_ups=list(_close_ups(suspects))[:_MOST_CLOSE_UPS],
        lookalikes=_LOOKALIKES if suspects else "",
        caution=_BABY_TEETH if record.dentition in ("primary", "mixed") else "",
    )


def _teeth_marked(record: PatientRecord, plain_symbol: str) -> list[int]:
    return [
        fdi
        for fdi, entry in sorted(record.chart.items())
        if marks.chart_mark(entry, record.top_grade).plain_symbol == plain_symbol
    ]


def _teeth(count: int) -> str:
    return counted(count, "tooth", "teeth")


def _which(teeth: list[int]) -> str:
    if len(teeth) > _MOST_TEETH_NAMED:
        return "They are marked in the picture."
    return sentence(listed(f"the {_plain_name(fdi)}" for fdi in teeth))


def _plain_name(fdi: int) -> str:
    return tooth_name(fdi).replace("primary", "baby")


def _close_ups(suspects: Sequence[Tooth]) -> Iterator[Crop]:
    for tooth in suspects:
        if tooth.mark.concern > marks.UNCERTAIN.concern and tooth.crops and tooth.crops[0].picture:
            name = _plain_name(tooth.fdi) if tooth.fdi else f"in photo {tooth.crops[0].photo}"
            yield replace(tooth.crops[0], caption=name.capitalize())


def _decay(record: PatientRecord) -> Iterator[Point]:
    for tone, symbol, finding in (("bad", "!!", "a deep cavity"), ("warn", "!", "decay")):
        teeth = _teeth_marked(record, symbol)
        confirmed = [fdi for fdi in teeth if record.chart[fdi].confirmed]
        if confirmed:
            title = f"A clinician saw {finding} in {_teeth(len(confirmed))}"
            yield Point(tone, symbol, title, _which(confirmed))
        if suspected := [fdi for fdi in teeth if fdi not in confirmed]:
            title = f"{_teeth(len(suspected))} may have {finding}"
            yield Point(tone, symbol, title, _which(suspected))
    unclear = _teeth_marked(record, marks.UNCERTAIN.plain_symbol)
    if any(suspect.state == "decayed" or not unclear for suspect in record.unnumbered):
        worst = max(
            (marks.suspect_mark(suspect, record) for suspect in record.unnumbered),
            key=lambda mark: mark.concern,
        )
        finding = "a deep cavity" if worst.tone == "bad" else "decay"
        text = "The dentist's pages show the photos."
        if any(entry.state == "decayed" for entry in record.chart.values()):
            text = f"These may be the same teeth as above. {text}"
        title = f"There may be {finding} in teeth that could not be named"
        yield Point(worst.tone, worst.plain_symbol, title, text)
    if unclear:
        title = f"{_teeth(len(unclear))} could not be judged"
        yield Point("unsure", "?", title, "The photos leave doubt about decay there.")


def _conditions(record: PatientRecord) -> Iterator[Point]:
    decay_is_told = any(r.cause in ("decay", "deep_decay") for r in record.referral.reasons)
    for condition, entry in record.conditions.items():
        if entry.state != "found" or (condition == "caries" and decay_is_told):
            continue
        name, text = _CONDITIONS.get(condition, (condition, "A dentist can explain this."))
        if condition == "hypodontia" and record.dentition in ("primary", "mixed"):
            text = _GAP_IN_A_CHILD
        title = f"A clinician saw {name}" if entry.confirmed else f"There may be {name}"
        yield Point("brand", "i", title, text)
    glimpsed = [
        _CONDITIONS.get(condition, (condition,))[0]
        for condition, entry in record.conditions.items()
        if entry.state == "uncertain"
    ]
    if glimpsed and record.referral.advice == "no_finding":
        text = "The other photos do not confirm it. Mention it at the next check-up."
        yield Point("unsure", "?", f"A photo hints at {listed(glimpsed)}", text)


def _other_teeth(record: PatientRecord, charted: bool) -> Iterator[Point]:
    if not charted:
        usable = any(photo.status == "ok" for photo in record.photos)
        title = "No tooth could be named" if usable else "No photo could be used"
        yield Point("plain", "", title, "No tooth has been passed as healthy.")
        return
    for mark, title, text in (
        (marks.SOUND, "showed no decay", "This holds only for the surfaces in the photos."),
        (marks.FILLED, "filled", "As marked by a clinician."),
        (marks.MISSING, "lost to decay", "As marked by a clinician."),
        (marks.ABSENT, "absent", "As marked by a clinician."),
        (marks.PARTLY_SEEN, "could be seen only in part", "Decay there could have been missed."),
    ):
        if teeth := _teeth_marked(record, mark.plain_symbol):
            yield Point(mark.tone, mark.plain_symbol, f"{_teeth(len(teeth))} {title}", text)
    quadrants = drawn_teeth(record.chart, record.top_grade).values()
    if any(record.chart[fdi].state == "not_seen" for teeth in quadrants for fdi in teeth):
        text = "They are hidden, missing or not yet grown, or could not be named."
        yield Point("plain", "", "Dotted teeth were not checked", text)


def _retakes(record: PatientRecord) -> Iterator[str]:
    views = [view for reason in record.referral.reasons for view in reason.views]
    if views:
        yield f"Still needed: {'; '.join(_VIEWS[view] for view in dict.fromkeys(views))}."
    by_reason: dict[str, list[str]] = {}
    for number, photo in enumerate(record.photos, 1):
        if photo.status != "ok":
            by_reason.setdefault(photo.reason or "could not be used", []).append(str(number))
    for reason, numbers in by_reason.items():
        yield f"{'Photo' if len(numbers) == 1 else 'Photos'} {listed(numbers)}: {sentence(reason)}"
