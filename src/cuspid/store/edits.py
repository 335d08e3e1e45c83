"""What a clinician can say about a visit.

An edit points at a region of a photo, never at a position in a model's output, so it keeps its
meaning when other models screen the photo. Fields marked read-only record what was on the screen;
the server fills them.
"""

from datetime import datetime
from typing import Annotated, Any, Literal

from pydantic import AfterValidator, Field

from cuspid.dental.terms import Condition, Occlusal, View
from cuspid.store.fields import Entry, Fdi, Note

Mark = Literal[0, 1, 2, 3, "filled", "missing", "absent"]
"""A caries grade; filled, with no decay; missing through caries; or absent for another cause."""


def _has_area(box: tuple[int, int, int, int]) -> tuple[int, int, int, int]:
    if box[2] <= box[0] or box[3] <= box[1]:
        raise ValueError("a box is x0, y0, x1, y1, with x0 < x1 and y0 < y1")
    return box


_Pixel = Annotated[int, Field(ge=-(10**9), le=10**9)]
Box = Annotated[tuple[_Pixel, _Pixel, _Pixel, _Pixel], AfterValidator(_has_area)]


def _filled_in(default: Any) -> Any:
    return Field(default, json_schema_extra={"readOnly": True})


class Technique(Entry):
    """How the biting surfaces of each arch were photographed; null while unknown."""

    upper: Occlusal | None = None
    lower: Occlusal | None = None

    def differs(self, other: "Technique", view: View | None) -> bool:
        """Whether a photo of this view would have other sides under `other`."""
        return (view == "upper" and self.upper != other.upper) or (
            view == "lower" and self.lower != other.lower
        )


class Place(Entry):
    """A tooth in a photo, in pixels of the upright, full-size photo."""

    photo: int
    box: Box


class MarkTooth(Entry):
    """Grade or mark the tooth with this number, or the unnumbered one at this place."""

    kind: Literal["mark"] = "mark"
    tooth: Fdi | Place
    mark: Mark
    seen: tuple[Place, ...] = _filled_in(())
    technique: Technique = _filled_in(Technique())
    model_grade: int | None = _filled_in(None)
    accepted: bool = _filled_in(False)
    """Taken over from the model at sign-off, with the rest."""


class Renumber(Entry):
    """Give a tooth its number. The rest of its arch, in this photo, follows."""

    kind: Literal["number"] = "number"
    place: Place
    fdi: Fdi
    outcome: tuple[tuple[Box, int | None], ...] = _filled_in(())
    mirrored: bool | None = _filled_in(None)


class AddBox(Entry):
    """Outline a tooth that the model missed."""

    kind: Literal["add_box"] = "add_box"
    place: Place


class MoveBox(Entry):
    """Move or resize an outline."""

    kind: Literal["move_box"] = "move_box"
    place: Place
    to: Box


class RemoveBox(Entry):
    """Remove an outline that is not a tooth."""

    kind: Literal["remove_box"] = "remove_box"
    place: Place


class JudgeCondition(Entry):
    """Confirm or dismiss an oral condition."""

    kind: Literal["condition"] = "condition"
    condition: Condition
    present: bool
    model_found: bool | None = _filled_in(None)
    accepted: bool = _filled_in(False)


class SignOff(Entry):
    """Finish the review, accepting each finding of the model that is left and is not uncertain."""

    kind: Literal["sign_off"] = "sign_off"
    note: Note = ""
    screenings: tuple[int, ...] = _filled_in(())


BoxEdit = Renumber | AddBox | MoveBox | RemoveBox
Edit = Annotated[MarkTooth | BoxEdit | JudgeCondition | SignOff, Field(discriminator="kind")]


class Correction(Entry):
    """One action by one clinician: some edits, or the undoing of an earlier correction."""

    revision: int
    author: str
    at: datetime
    edits: tuple[Edit, ...] = ()
    undoes: int | None = None
