"""The dentist's pages: the chart, and the evidence for all that it says."""

from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import PureWindowsPath

from cuspid.dental.notation import (
    Notation,
    arch_teeth,
    format_tooth,
    is_back_tooth,
    tooth_name,
)
from cuspid.dental.terms import GRADE_MEANINGS, OCCLUSAL_VIEWS
from cuspid.reports import marks, wording
from cuspid.reports.odontogram import odontogram
from cuspid.reports.patient.evidence import Evidence
from cuspid.screening.patient import PatientRecord, Sighting
from cuspid.screening.referral import fewest_teeth

_CHART_ORDER = (
    *arch_teeth("upper"),
    *arch_teeth("upper", primary=True),
    *arch_teeth("lower", primary=True),
    *arch_teeth("lower"),
)
_VIEWS_OF_A_SUSPECT = 3
_LARGE_CROP, _SMALL_CROP = 360, 180
_CONDITION_STATES = {
    "found": ("Flagged", "warn"),
    "uncertain": ("Uncertain", "unsure"),
    "not_found": ("Not flagged", "plain"),
}
_NOTES = {
    "to_examine": "Under each crop is the model's decay score in that photo alone. "
    "A dotted line shows roughly where it sees decay. "
    "A score ranks teeth; it is not the chance that this tooth is decayed. "
    "Brackets, restorations, stains and shadows can be mistaken for decay.",
    "unnumbered": "Those with a grade count for referral. One tooth may appear here more than "
    "once, and may also be on the chart from another photo.",
    "conditions": "Judged on whole photos, not tooth by tooth. Each condition has its own "
    "threshold. A crop marks the region that counted most, not the extent of a lesion.",
    "no_conditions": "Not assessed: no photo could be trusted.",
    "photos": "Outlines give the model's reading of that photo alone, which the chart may "
    "overrule. Thin: no decay seen. Thick, with a grade: decay. Dashed: unsure, or a poor photo.",
    "grades": "This scale is not ICDAS, and a count of decayed teeth is not a DMFT score.",
}


@dataclass(frozen=True)
class Crop:
    picture: str | None
    photo: int
    """Counted from 1, as the report prints it."""
    caption: str


@dataclass(frozen=True)
class Tooth:
    fdi: int | None
    number: str
    name: str
    mark: marks.Mark
    facts: list[str]
    crops: list[Crop]


@dataclass(frozen=True)
class Condition:
    name: str
    result: str
    tone: str
    score: str
    photos: list[int]
    crop: Crop | None


@dataclass(frozen=True)
class PhotoFigure:
    number: int
    picture: str | None
    aspect: float
    title: str
    file_name: str
    problem: str | None
    """Why the photo was not trusted."""
    remark: str | None


@dataclass(frozen=True)
class Clinical:
    advice: str
    reasons: list[str]
    cautions: list[str]
    chart_title: str
    odontogram: str
    key: list[marks.Mark]
    chart_note: str
    corrections: list[tuple[str, str, str]]
    """The tooth, what the clinician said, and what the model had said."""
    to_examine: list[Tooth]
    unnumbered: list[Tooth]
    other_teeth: list[Tooth]
    conditions: list[Condition]
    photos: list[PhotoFigure]
    grades: list[tuple[str, str]]
    models: list[tuple[str, str]]
    notes: dict[str, str]
    """By section, how to read it."""


def write_clinical(record: PatientRecord, evidence: Evidence, notation: Notation) -> Clinical:
    teeth = [
        _charted(record, evidence, fdi, notation)
        for fdi in _CHART_ORDER
        if fdi in record.chart and record.chart[fdi].state != "not_seen"
    ]
    to_examine = sorted(
        (tooth for tooth in teeth if tooth.mark.concern),
        key=lambda tooth: (tooth.mark.concern, record.chart[tooth.fdi or 0].decay_probability or 0),
        reverse=True,
    )
    reasons = [wording.reason_sentence(reason, notation) for reason in record.referral.reasons]
    doubtful = [tooth.fdi for tooth in teeth if tooth.fdi and tooth.mark == marks.UNCERTAIN]
    others = fewest_teeth([one for one in record.unnumbered if one.state == "uncertain"])
    if doubtful or others:
        text = "Uncertain, and not counted for referral"
        reasons.append(wording.teeth_sentence(text, doubtful, others, notation))
    shown = [marks.SOUND, *(tooth.mark for tooth in teeth), marks.NOT_SEEN]
    dentition = f"{record.dentition} dentition" if record.dentition else "no tooth numbered"
    return Clinical(
        advice=wording.ADVICE_NAMES[record.referral.advice],
        reasons=reasons,
        cautions=wording.cautions(record),
        chart_title=f"{wording.NOTATION_NAMES[notation]} notation, {dentition}",
        odontogram=odontogram(record.chart, notation, record.top_grade, linked=True),
        key=sorted(dict.fromkeys(shown), key=lambda mark: -mark.concern),
        chart_note=_chart_note(record),
        corrections=list(_corrections(record, notation)),
        to_examine=to_examine,
        unnumbered=_unnumbered(record, evidence),
        other_teeth=[tooth for tooth in teeth if tooth.crops and not tooth.mark.concern],
        conditions=list(_conditions(record, evidence)),
        photos=[_photo(record, evidence, index) for index in range(len(record.photos))],
        grades=[
            (f"Grade {wording.grade_name(grade, record.top_grade)}", wording.sentence(meaning))
            for grade, meaning in enumerate(GRADE_MEANINGS[: record.top_grade + 1])
        ],
        models=[(role.capitalize(), name) for role, name in record.models.items()],
        notes=_NOTES,
    )


def _chart_note(record: PatientRecord) -> str:
    note = (
        "Letters give the surfaces seen, not those decayed: B buccal or labial, O occlusal, "
        "L lingual or palatal. No photo shows a proximal surface."
    )
    occlusal = [photo for photo in record.photos if photo.view in OCCLUSAL_VIEWS]
    if ways := sorted({photo.mirrored for photo in occlusal if photo.mirrored is not None}):
        taken = wording.listed("mirror images" if mirrored else "direct views" for mirrored in ways)
        note += f" Left and right hold only if the occlusal photos are {taken}, as was stated."
    if any(entry.confirmed for entry in record.chart.values()):
        return f"{note} C marks a clinician's entry; the rest is model output."
    return f"{note} The model does not chart fillings or missing teeth."


def _crop(record: PatientRecord, evidence: Evidence, sighting: Sighting, mark: marks.Mark) -> Crop:
    photo = record.photos[sighting.photo]
    tooth = photo.teeth[sighting.tooth]
    reading = _percent(tooth.caries_probability) if photo.status == "ok" else "poor photo"
    pixels = _LARGE_CROP if mark.concern else _SMALL_CROP
    lesions = tooth.lesions if mark.concern and photo.status == "ok" else []
    picture = evidence.close_up(sighting.photo, tooth.box, pixels, lesions)
    return Crop(picture, sighting.photo + 1, f"Photo {sighting.photo + 1} · {reading}")


def _percent(probability: float) -> str:
    """A model is never certain, so it never prints 0% or 100%."""
    return ">99%" if probability > 0.99 else "<1%" if probability < 0.01 else f"{probability:.0%}"


def _charted(record: PatientRecord, evidence: Evidence, fdi: int, notation: Notation) -> Tooth:
    entry = record.chart[fdi]
    mark = marks.chart_mark(entry, record.top_grade)
    facts = [wording.DOUBT_NAMES[entry.doubt]] if entry.doubt else []
    if entry.decay_probability is not None:
        facts.append(f"Decay score {_percent(entry.decay_probability)}")
    if entry.surfaces:
        outer = "buccal" if is_back_tooth(fdi) else "labial"
        facts.append(f"Seen: {', '.join(entry.surfaces).replace('buccal', outer)}")
    if entry.confirmed:
        facts.insert(0, "Clinician's entry")
    count = _VIEWS_OF_A_SUSPECT if mark.concern else 1
    crops = [_crop(record, evidence, seen, mark) for seen in entry.sightings[:count]]
    return Tooth(fdi, format_tooth(fdi, notation), tooth_name(fdi).capitalize(), mark, facts, crops)


def _corrections(record: PatientRecord, notation: Notation) -> Iterator[tuple[str, str, str]]:
    for fdi, entry in record.chart.items():
        said = entry.model_state or "not_seen"
        if entry.confirmed and (said, entry.model_grade or 0) != (entry.state, entry.grade or 0):
            before = marks.state_mark(said, entry.model_grade, record.top_grade)
            after = marks.chart_mark(entry, record.top_grade)
            tooth = f"{format_tooth(fdi, notation)}, {tooth_name(fdi)}"
            yield tooth, after.name, before.short_name
    if record.review:
        verdicts = [(sighting, "Not decayed") for sighting in record.review.dismissed]
        verdicts += [(s, marks.suspect_mark(s, record).name) for s in record.review.suspects]
        for sighting, verdict in verdicts:
            score = record.photos[sighting.photo].teeth[sighting.tooth].caries_probability
            tooth = f"Without a number, in photo {sighting.photo + 1}"
            yield tooth, verdict, f"Decay score {_percent(score)}"


def _unnumbered(record: PatientRecord, evidence: Evidence) -> list[Tooth]:
    teeth = []
    for suspect in sorted(record.unnumbered, key=lambda suspect: -suspect.decay_probability):
        view = wording.VIEW_NAMES[record.photos[suspect.photo].view or "other"]
        mark = marks.suspect_mark(suspect, record)
        crop = _crop(record, evidence, suspect, mark)
        teeth.append(Tooth(None, "", view, mark, [], [crop]))
    return sorted(teeth, key=lambda tooth: -tooth.mark.concern)


def _conditions(record: PatientRecord, evidence: Evidence) -> Iterator[Condition]:
    order = list(_CONDITION_STATES)
    for condition, entry in sorted(
        record.conditions.items(), key=lambda c: order.index(c[1].state)
    ):
        name = wording.condition_name(condition)
        result, tone = _CONDITION_STATES[entry.state]
        if entry.confirmed:
            result = f"{'Found' if entry.state == 'found' else 'Ruled out'} by a clinician"
        crop = None
        if entry.state != "not_found" and entry.photos:
            index = entry.photos[0]
            if box := record.photos[index].evidence.get(condition):
                picture = evidence.close_up(index, box, _LARGE_CROP)
                crop = Crop(picture, index + 1, f"{name}, photo {index + 1}")
        photos = sorted(index + 1 for index in entry.photos)
        yield Condition(name, result, tone, _percent(entry.probability), photos, crop)


def _photo(record: PatientRecord, evidence: Evidence, index: int) -> PhotoFigure:
    photo = record.photos[index]
    picture = evidence.overview(index)
    remarks = [wording.sentence(photo.reason)] if photo.reason else []
    if photo.status == "ok" and photo.findings:
        names = ", ".join(wording.condition_name(name).lower() for name in photo.findings)
        remarks.append(f"Flagged: {names}.")
    if photo.mirrored:
        remarks.append("A mirror image: left and right are reversed.")
    remarks += map(wording.sentence, photo.notes)
    if picture is None and photo.status in ("ok", "retake"):
        remarks.append("The file could not be opened when this report was made.")
    return PhotoFigure(
        number=index + 1,
        picture=picture,
        aspect=evidence.aspect(index),
        title=wording.VIEW_NAMES[photo.view] if photo.view else "",
        # Either kind of slash ends a folder's name, and folders may say too much.
        file_name=PureWindowsPath(photo.path).name,
        problem=None if photo.status == "ok" else wording.STATUS_NAMES[photo.status],
        remark=" ".join(remarks) or None,
    )
