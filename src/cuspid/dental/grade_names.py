"""Class names that stand for caries grades."""

import re
from collections.abc import Sequence

_GRADE = re.compile(r"(?:caries)?[\W_]*(?:grade|class|g)?[\W_]*([0-3])(?:[\W_]+\D*)?", re.I)


def grade_named(label: str) -> int | None:
    """The grade in a name such as `2`, `grade_2`, `Class 2` or `2 (deep)`."""
    match = _GRADE.fullmatch(label)
    return int(match[1]) if match else None


def grades_named(labels: Sequence[str]) -> tuple[int, ...] | None:
    """The grade of each label, if they are all different grades and one of them is healthy."""
    grades = tuple(grade for label in labels if (grade := grade_named(label)) is not None)
    return grades if len(set(grades)) == len(labels) > 1 and 0 in grades else None
