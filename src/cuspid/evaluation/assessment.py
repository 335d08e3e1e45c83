"""The result of assessing a model, whatever its role."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import TypeVar

from cuspid.bundle import Figure
from cuspid.datasets import Sample
from cuspid.datasets.grades import Box
from cuspid.errors import CuspidError
from cuspid.evaluation.bootstrap import Measure, measure_with_intervals
from cuspid.evaluation.figures import Scores
from cuspid.evaluation.metrics import Array
from cuspid.photos import UnreadablePhoto
from cuspid.progress import track
from cuspid.screening.batch import side_by_side

Item = TypeVar("Item")
Result = TypeVar("Result")


@dataclass(frozen=True)
class Case:
    """One photo or tooth, with what was true and what the model said."""

    sample: Sample
    truth: str
    answer: str
    blunder: float
    """0 when the answer was right; higher the more confidently it was wrong."""
    box: Box | None = None
    missed: Sequence[Box] = ()
    invented: Sequence[Box] = ()


@dataclass(frozen=True)
class Assessment:
    cases: Sequence[Case]
    weights: Array
    units: Array
    measure: Measure
    scores: Scores | None = None
    notes: list[str] = field(default_factory=list)

    @cached_property
    def figures(self) -> dict[str, Figure]:
        """Named `metric`, or `metric/label` for one label."""
        return measure_with_intervals(self.measure, self.units)


def answer_all(
    answer: Callable[[Item], Result], items: Sequence[Item], notes: list[str]
) -> tuple[list[Item], list[Result]]:
    """The items that could be read, with their answers. The others are named in `notes`."""

    def attempt(item: Item) -> Result | None:
        try:
            return answer(item)
        except UnreadablePhoto as error:
            notes.append(f"Left out: {error}")
            return None

    answers = list(track(side_by_side(attempt, items), "Assessing", len(items)))
    read = [item for item, result in zip(items, answers, strict=True) if result is not None]
    if not read:
        raise CuspidError(
            " ".join(["There is no labelled photo to assess the model on.", *notes[:3]])
        )
    return read, [result for result in answers if result is not None]
