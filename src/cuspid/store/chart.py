"""A visit as it now stands: the patient record, with who said what."""

import sqlite3
from datetime import UTC, datetime, time

from cuspid.screening.patient import Patient, PatientRecord, Review, Sighting, Suspect, Verdict
from cuspid.screening.reconcile import reconcile
from cuspid.screening.records import Record
from cuspid.screening.summary import summarise
from cuspid.store import visits
from cuspid.store.edits import Edit, JudgeCondition, Mark, MarkTooth, Place
from cuspid.store.replay import Outline, Replay, Said, replay
from cuspid.store.visits import Provenance, Visit


class Word(Record):
    """A clinician's last word on a tooth."""

    mark: Mark
    author: str
    at: datetime
    accepted: bool
    shown: bool
    """Whether any photo showed the tooth."""
    model_grade: int | None
    """What the model had made of it at the time; null if it was unsure."""


class ConditionWord(Record):
    present: bool
    author: str
    at: datetime
    model_found: bool | None


class OutlineNote(Record):
    drawn: bool
    fixed: bool
    word: Word | None


class Chart(Record):
    record: PatientRecord
    """As `result.json`, with the corrections applied."""
    photo_ids: list[int]
    screenings: tuple[int, ...]
    outlines: list[list[OutlineNote]]
    """These three follow the order of `record.photos` and their teeth."""
    words: dict[int, Word]
    condition_words: dict[str, ConditionWord]

    @property
    def signed(self) -> bool:
        return self.record.review is not None and self.record.review.signed_by is not None

    def place(self, sighting: Sighting) -> Place:
        box = self.record.photos[sighting.photo].teeth[sighting.tooth].box
        return Place(photo=self.photo_ids[sighting.photo], box=box)

    def unconfirmed(self) -> list[Edit]:
        """What signing off would accept: each definite finding that only the model stands for."""
        edits: list[Edit] = []
        for fdi, entry in self.record.chart.items():
            if entry.grade is not None and not entry.confirmed:
                edits.append(MarkTooth.model_validate({"tooth": fdi, "mark": entry.grade}))
        for suspect in self.record.unnumbered:
            if suspect.grade and not self.outlines[suspect.photo][suspect.tooth].word:
                mark = {"tooth": self.place(suspect), "mark": suspect.grade}
                edits.append(MarkTooth.model_validate(mark))
        for name, found in self.record.conditions.items():
            if found.state != "uncertain" and not found.confirmed:
                judgement = {"condition": name, "present": found.state == "found"}
                edits.append(JudgeCondition.model_validate(judgement))
        return edits


def patient_of(visit: Visit) -> Patient:
    details = visit.patient
    return Patient(
        id=details.reference or f"cuspid-{details.id}",
        name=details.name,
        age=visit.age,
        groups=details.groups,
    )


def compose(db: sqlite3.Connection, visit: Visit) -> Chart:
    """Work the chart out afresh, from the latest screenings and all corrections."""
    screenings = visits.latest_screenings(db, visit.id)
    reconciled = reconcile([screening.record for screening in screenings.values()])
    photos = dict(zip(screenings, reconciled, strict=True))
    state = replay(photos, visits.corrections(db, visit.id), visit.technique)
    corrected = [state.corrected(photo) for photo in photos]

    provenance = _together([screening.provenance for screening in screenings.values()])
    review = _review(state)
    record = summarise(patient_of(visit), corrected, provenance, review=review)
    # A report is dated by its visit, however much later it was imported or screened again.
    times = (screening.at.astimezone() for screening in screenings.values())
    noon = datetime.combine(visit.day, time(12), UTC)
    taken = max((at for at in times if at.date() == visit.day), default=noon)
    record = record.model_copy(update={"screened_at": taken})
    chart = Chart(
        record=record,
        photo_ids=list(photos),
        screenings=tuple(screening.id for screening in screenings.values()),
        outlines=[[_note(outline) for outline in state.outlines[photo]] for photo in photos],
        words={fdi: _word(said) for fdi, said in state.teeth.items()},
        condition_words={name: _condition_word(said) for name, said in state.conditions.items()},
    )
    return _with_signature(chart, state)


def _with_signature(chart: Chart, state: Replay) -> Chart:
    """A signature stands only while it covers every photo and every finding."""
    said = state.sign_off
    if said is None or said.edit.screenings != chart.screenings or chart.unconfirmed():
        return chart
    signature = {
        "signed_by": said.correction.author,
        "signed_at": said.correction.at.astimezone().isoformat(),
        "note": said.edit.note or None,
    }
    review = (chart.record.review or Review()).model_copy(update=signature)
    return chart.model_copy(update={"record": chart.record.model_copy(update={"review": review})})


def _review(state: Replay) -> Review | None:
    dismissed, suspects = [], []
    for photo, outlines in enumerate(state.outlines.values()):
        for tooth, outline in enumerate(outlines):
            if outline.mark is None or outline.tooth.fdi is not None:
                continue
            verdict = _verdict(outline.mark.edit.mark)
            if verdict.state == "decayed":
                where = {"photo": photo, "tooth": tooth}
                suspects.append(
                    Suspect(**where, state="decayed", grade=verdict.grade, decay_probability=1)
                )
            else:
                dismissed.append(Sighting(photo=photo, tooth=tooth))
    review = Review(
        teeth={fdi: _verdict(said.edit.mark) for fdi, said in state.teeth.items()},
        conditions={str(name): said.edit.present for name, said in state.conditions.items()},
        dismissed=dismissed,
        suspects=suspects,
    )
    return None if review == Review() else review


def _verdict(mark: Mark) -> Verdict:
    if isinstance(mark, str):
        return Verdict(state=mark)
    return Verdict(state="decayed" if mark else "sound", grade=mark)


def _together(provenances: list[Provenance]) -> Provenance:
    """Photos of one visit may have been screened before and after a change of models."""
    versions: dict[str, dict[str, None]] = {}
    for provenance in provenances:
        for role, version in provenance.versions.items():
            versions.setdefault(role, {})[version] = None
    return Provenance(
        versions={role: ", ".join(names) for role, names in versions.items()},
        top_grade=min((provenance.top_grade for provenance in provenances), default=2),
    )


def _note(outline: Outline) -> OutlineNote:
    word = _word(outline.mark) if outline.mark else None
    return OutlineNote(drawn=outline.drawn, fixed=outline.fixed, word=word)


def _word(said: Said[MarkTooth]) -> Word:
    edit, correction = said.edit, said.correction
    return Word(
        mark=edit.mark,
        author=correction.author,
        at=correction.at,
        accepted=edit.accepted,
        shown=bool(edit.seen),
        model_grade=edit.model_grade,
    )


def _condition_word(said: Said[JudgeCondition]) -> ConditionWord:
    edit, correction = said.edit, said.correction
    return ConditionWord(
        present=edit.present,
        author=correction.author,
        at=correction.at,
        model_found=edit.model_found,
    )
