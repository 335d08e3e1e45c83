"""The words that every stage shares."""

from typing import Literal, get_args

Condition = Literal["calculus", "caries", "discoloration", "gingivitis", "hypodontia", "ulcer"]
CONDITIONS: tuple[Condition, ...] = get_args(Condition)

View = Literal["front", "left", "right", "upper", "lower", "other"]
"""Left and right are the patient's."""
VIEWS: tuple[View, ...] = get_args(View)
OCCLUSAL_VIEWS: tuple[View, ...] = ("upper", "lower")

Arch = Literal["upper", "lower"]
Side = Literal["left", "right"]

Occlusal = Literal["mirror", "direct"]
"""`mirror` is still reversed; a mirror shot that was flipped back is `direct`."""

GRADES = (0, 1, 2, 3)
GRADE_MEANINGS = (
    "healthy",
    "pit and fissure caries, or the start of cavitation",
    "deep cavity or structural damage",
    "total loss of tooth structure, root stump",
)
