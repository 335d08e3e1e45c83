"""Laying the clinicians' corrections over what the models said. Pure: neither is changed."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Generic, TypeVar

import numpy as np

from cuspid.dental.notation import arch_of
from cuspid.dental.terms import OCCLUSAL_VIEWS, Condition
from cuspid.screening.boxes import match_boxes
from cuspid.screening.records import PhotoRecord, ToothRecord
from cuspid.store import edits
from cuspid.store.edits import Box, Correction, JudgeCondition, MarkTooth, Place, SignOff, Technique
from cuspid.store.log import standing

SAME_TOOTH_OVERLAP = 0.5

AnyEdit = TypeVar("AnyEdit")


@dataclass(frozen=True)
class Said(Generic[AnyEdit]):
    edit: AnyEdit
    correction: Correction


@dataclass(eq=False)
class Outline:
    """A tooth in a photo, which stays itself through moves and changes of number."""

    tooth: ToothRecord
    drawn: bool = False
    fixed: bool = False
    """A clinician gave this very tooth its number."""
    mark: Said[MarkTooth] | None = None

    def change(self, **fields: object) -> None:
        self.tooth = self.tooth.model_copy(update=fields)


@dataclass
class Replay:
    """The photos as the clinicians left them, and their last word on each matter."""

    photos: dict[int, PhotoRecord]
    """By id. Their teeth are the models'; `outlines` has the corrected ones."""
    technique: Technique
    outlines: dict[int, list[Outline]] = field(default_factory=dict)
    teeth: dict[int, Said[MarkTooth]] = field(default_factory=dict)
    conditions: dict[Condition, Said[JudgeCondition]] = field(default_factory=dict)
    sign_off: Said[SignOff] | None = None

    def corrected(self, photo: int) -> PhotoRecord:
        teeth = [outline.tooth for outline in self.outlines[photo]]
        return self.photos[photo].model_copy(update={"teeth": teeth})

    def find(self, photo: int, box: Box) -> Outline | None:
        outlines = self.outlines[photo]
        boxes = [outline.tooth.box for outline in outlines]
        index = boxes.index(box) if box in boxes else same_tooth(box, boxes)
        return None if index is None else outlines[index]


def same_tooth(box: Box, boxes: Sequence[Box]) -> int | None:
    """Which of `boxes` outlines the same tooth as `box`, if any."""
    others = np.array(boxes, float).reshape(-1, 4)
    (index,) = match_boxes(np.array([box], float), others, SAME_TOOTH_OVERLAP)
    return None if index < 0 else int(index)


def replay(
    photos: Mapping[int, PhotoRecord], log: Sequence[Correction], technique: Technique
) -> Replay:
    state = Replay(dict(photos), technique)
    state.outlines = {id_: [Outline(t) for t in photo.teeth] for id_, photo in photos.items()}
    marks: list[tuple[Said[MarkTooth], list[Outline]]] = []
    for correction in standing(log):
        for edit in correction.edits:
            if isinstance(edit, MarkTooth):
                marks.append((Said(edit, correction), _pin(state, edit)))
            elif isinstance(edit, JudgeCondition):
                state.conditions[edit.condition] = Said(edit, correction)
            elif isinstance(edit, SignOff):
                state.sign_off = Said(edit, correction)
            elif edit.place.photo in photos:  # or it has been deleted since
                _edit_box(state, edit)
    present = [outline for outlines in state.outlines.values() for outline in outlines]
    for said, seen in marks:
        _settle(state, said, [outline for outline in seen if outline in present])
    for outline in present:
        if outline.tooth.fdi is not None:
            outline.mark = state.teeth.get(outline.tooth.fdi)
    return state


def _edit_box(state: Replay, edit: edits.BoxEdit) -> None:
    photo = edit.place.photo
    outline = _find_or_draw(state, edit.place)
    match edit:
        case edits.RemoveBox():
            state.outlines[photo].remove(outline)
        case edits.AddBox():
            outline.change(box=edit.place.box)
            outline.drawn = True
        case edits.MoveBox():
            outline.change(box=edit.to)
            outline.drawn = True
        case edits.Renumber():
            for box, fdi in edit.outcome:
                if follower := state.find(photo, box):
                    _number(state, photo, follower, fdi)
            _number(state, photo, outline, edit.fdi)
            outline.fixed = True
            state.photos[photo] = _as_numbered(state.photos[photo], edit)


def _as_numbered(photo: PhotoRecord, edit: edits.Renumber) -> PhotoRecord:
    """A clinician's number settles the photo's side, and the arch of an occlusal one."""
    return photo.model_copy(
        update={
            "mirrored": edit.mirrored,
            "view": arch_of(edit.fdi) if photo.view in OCCLUSAL_VIEWS else photo.view,
            # Where the side was unknown, they say why the teeth have no numbers.
            "notes": [] if photo.mirrored is None else photo.notes,
        }
    )


def _pin(state: Replay, edit: MarkTooth) -> list[Outline]:
    """The outlines that were on the screen, with the number that they had then."""
    seen = []
    for place in edit.seen:
        if place.photo not in state.photos:
            continue
        outline = _find_or_draw(state, place)
        seen.append(outline)
        sides_changed = edit.technique.differs(state.technique, state.photos[place.photo].view)
        if isinstance(edit.tooth, int) and not sides_changed:
            _number(state, place.photo, outline, edit.tooth)
    return seen


def _settle(state: Replay, said: Said[MarkTooth], seen: list[Outline]) -> None:
    """A mark stays with its number until every outline that it was made on has left it."""
    fdi = said.edit.tooth if isinstance(said.edit.tooth, int) else None
    numbers = Counter(outline.tooth.fdi for outline in seen if outline.tooth.fdi is not None)
    if seen and fdi not in numbers:
        fdi = numbers.most_common(1)[0][0] if numbers else None
    if fdi is not None:
        state.teeth[fdi] = said
    else:
        for outline in seen:
            outline.mark = said


def _number(state: Replay, photo: int, outline: Outline, fdi: int | None) -> None:
    if outline.tooth.fdi == fdi:
        return
    for other in state.outlines[photo]:
        if other is outline or (fdi is not None and other.tooth.fdi == fdi):
            other.change(fdi=fdi if other is outline else None)
            other.fixed = False


def _find_or_draw(state: Replay, place: Place) -> Outline:
    """A tooth that a clinician has spoken of is there, whether or not this model finds it."""
    outline = state.find(place.photo, place.box)
    if outline is None:
        ungraded = ToothRecord(
            box=place.box, score=1, grade=None, grade_probabilities=(0.5, 0.25, 0.25, 0)
        )
        outline = Outline(ungraded, drawn=True)
        state.outlines[place.photo].append(outline)
    return outline
