"""Checking an edit against the chart that it was made on, and noting what that chart showed."""

from cuspid.errors import CuspidError
from cuspid.screening.numbering import renumber
from cuspid.screening.patient import ChartEntry, Sighting
from cuspid.store import edits
from cuspid.store.chart import Chart
from cuspid.store.edits import Box, Edit, JudgeCondition, MarkTooth, Place, SignOff, Technique
from cuspid.store.errors import Conflict, NotFound
from cuspid.store.replay import same_tooth

SMALLEST_BOX = 8
_NOT_THERE = ("missing", "absent")


def complete(edit: Edit, chart: Chart, technique: Technique) -> list[Edit]:
    """The edits to store for one that was sent."""
    match edit:
        case MarkTooth():
            return [_mark(edit, chart, technique)]
        case JudgeCondition():
            return [_judgement(edit, chart)]
        case SignOff():
            return _sign_off(edit, chart, technique)
        case edits.Renumber():
            return [_renumbering(edit, chart)]
        case edits.AddBox():
            _check_room(chart, edit.place.photo, edit.place.box)
        case edits.MoveBox():
            _check_room(chart, edit.place.photo, edit.to, moved=_locate(chart, edit.place).tooth)
        case edits.RemoveBox():
            _locate(chart, edit.place)
    return [edit]


def _mark(edit: MarkTooth, chart: Chart, technique: Technique) -> MarkTooth:
    tooth: int | Place | None = edit.tooth
    if isinstance(tooth, Place):
        sighting = _locate(chart, tooth)
        outlined = chart.record.photos[sighting.photo].teeth[sighting.tooth]
        tooth, sightings, model_grade = outlined.fdi, [sighting], outlined.grade
    if tooth is not None:
        entry = chart.record.chart.get(tooth, ChartEntry())
        # An outline that bears the number of a tooth which is not there is some other tooth.
        sightings = [] if edit.mark in _NOT_THERE else entry.sightings
        model_grade = entry.model_grade if entry.confirmed else entry.grade
    elif edit.mark in _NOT_THERE:
        raise CuspidError("An outlined tooth is there. Choose the missing one on the chart.")
    seen = tuple(map(chart.place, sightings))
    return MarkTooth(
        tooth=tooth or seen[0],
        mark=edit.mark,
        seen=seen,
        technique=technique,
        model_grade=model_grade,
    )


def _judgement(edit: JudgeCondition, chart: Chart) -> JudgeCondition:
    entry = chart.record.conditions.get(edit.condition)
    if earlier := chart.condition_words.get(edit.condition):
        found = earlier.model_found
    else:
        found = None if entry is None or entry.state == "uncertain" else entry.state == "found"
    return JudgeCondition(condition=edit.condition, present=edit.present, model_found=found)


def _sign_off(edit: SignOff, chart: Chart, technique: Technique) -> list[Edit]:
    if not chart.photo_ids and not chart.words:
        raise CuspidError("There is nothing to sign off yet. Add photos first.")
    accepted = [
        completed.model_copy(update={"accepted": True})
        for finding in chart.unconfirmed()
        for completed in complete(finding, chart, technique)
    ]
    return [*accepted, SignOff(note=edit.note, screenings=chart.screenings)]


def _renumbering(edit: edits.Renumber, chart: Chart) -> edits.Renumber:
    at = _locate(chart, edit.place)
    photo = chart.record.photos[at.photo]
    fixed = {
        index: tooth.fdi
        for index, (tooth, note) in enumerate(
            zip(photo.teeth, chart.outlines[at.photo], strict=True)
        )
        if note.fixed and tooth.fdi is not None and tooth.fdi != edit.fdi
    }
    renumbered = renumber(photo, {**fixed, at.tooth: edit.fdi})
    outcome = tuple((tooth.box, tooth.fdi) for tooth in renumbered.teeth)
    return edits.Renumber(
        place=chart.place(at), fdi=edit.fdi, outcome=outcome, mirrored=renumbered.mirrored
    )


def _photo_index(chart: Chart, photo: int) -> int:
    if photo not in chart.photo_ids:
        raise NotFound("photo", photo)
    return chart.photo_ids.index(photo)


def _locate(chart: Chart, place: Place) -> Sighting:
    photo = _photo_index(chart, place.photo)
    tooth = same_tooth(place.box, [tooth.box for tooth in chart.record.photos[photo].teeth])
    if tooth is None:
        raise Conflict("No tooth is outlined there any more. Look at the photo again.")
    return Sighting(photo=photo, tooth=tooth)


def _check_room(chart: Chart, photo_id: int, box: Box, moved: int | None = None) -> None:
    photo = chart.record.photos[_photo_index(chart, photo_id)]
    x0, y0, x1, y1 = box
    if photo.status == "not_a_mouth":
        raise CuspidError("This photo is not of a mouth, so it cannot be charted. Take another.")
    if min(x0, y0) < 0 or x1 > (photo.width or 0) or y1 > (photo.height or 0):
        raise CuspidError(f"The box must lie within the photo, {photo.width} by {photo.height}.")
    if min(x1 - x0, y1 - y0) < SMALLEST_BOX:
        raise CuspidError(f"Make the box at least {SMALLEST_BOX} pixels each way.")
    others = [tooth.box for index, tooth in enumerate(photo.teeth) if index != moved]
    if same_tooth(box, others) is not None:
        raise CuspidError("That tooth already has a box. Move that one instead.")
