"""What Cuspid says of one photo: a line of `predict --json`."""

from typing import Literal

from pydantic import BaseModel, ConfigDict

from cuspid.dental.terms import View

Status = Literal["ok", "retake", "not_a_mouth", "unreadable"]


class Record(BaseModel):
    model_config = ConfigDict(frozen=True)


class ToothRecord(Record):
    box: tuple[int, int, int, int]
    """x0, y0, x1, y1, in pixels of the upright, full-size photo."""
    score: float
    fdi: int | None = None
    grade: int | None
    """None when the grader is unsure."""
    grade_probabilities: tuple[float, float, float, float]
    lesions: list[list[tuple[int, int]]] = []
    """Unless it is sound: the corners of each region in which the grader sees decay."""
    resembles: dict[int, float] = {}
    """Evidence for numbering, never a result: what the tooth looks like, were there no mirror."""

    @property
    def caries_probability(self) -> float:
        return 1 - self.grade_probabilities[0]

    @property
    def deep_probability(self) -> float:
        """Of grade 2 or worse."""
        return sum(self.grade_probabilities[2:])


class PhotoRecord(Record):
    path: str
    status: Status
    reason: str | None = None
    width: int | None = None
    height: int | None = None
    view: View | None = None
    mirrored: bool | None = False
    """Whether left and right are reversed. None when that is unknown: no tooth has a number."""
    turn: int = 0
    """Quarter turns anticlockwise that put the mouth upright. Boxes are not turned."""
    mouth: tuple[int, int, int, int] | None = None
    """The part that was screened, when the photo was cropped to the mouth."""
    notes: list[str] = []
    """What the user should know, such as why the teeth have no numbers."""
    conditions: dict[str, float] = {}
    findings: list[str] = []
    evidence: dict[str, tuple[int, int, int, int]] = {}
    """For each finding, the box of the region that counted most."""
    teeth: list[ToothRecord] = []


class ClassifiedPhoto(Record):
    """The answer of a plain classifier."""

    path: str
    status: Status
    reason: str | None = None
    label: str | None = None
    """None when the photo is unreadable, or like none of the classes."""
    probabilities: dict[str, float] = {}
