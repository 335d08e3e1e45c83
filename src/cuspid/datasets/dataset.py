"""The one type that every reader of labelled data gives."""

from dataclasses import dataclass
from pathlib import Path
from typing import Literal

Part = Literal["train", "valid", "test"]


@dataclass(frozen=True, slots=True)
class Shape:
    """A labelled region, in fractions of the upright photo's width and height."""

    label: str
    box: tuple[float, float, float, float]
    polygon: tuple[tuple[float, float], ...] = ()


@dataclass(frozen=True, slots=True)
class Sample:
    """One file. Without labels or shapes it is a photo with no finding."""

    path: Path
    labels: tuple[str, ...] = ()
    shapes: tuple[Shape, ...] = ()
    patient: str | None = None
    tooth: int | None = None
    """FDI number, when the file is a crop of one tooth."""
    group: int | None = None
    """Shared by the copies of one photo; None until audited."""
    split: Part | None = None
    scene: int | None = None
    """Shared by photos that the audit takes for copies, or for shots of one mouth."""
    original: bool = True
    """After the audit, true of one file in each group: the one least likely to be altered."""


@dataclass(frozen=True, slots=True)
class Dataset:
    root: Path
    classes: tuple[str, ...]
    samples: tuple[Sample, ...]
    notes: tuple[str, ...] = ()
    """What was left out or repaired, and why."""

    def part(self, split: Part) -> list[Sample]:
        return [sample for sample in self.samples if sample.split == split]
