"""The view of a photo and its handedness, from the picture, its name and the user's word."""

import re
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import PureWindowsPath

from cuspid.dental.terms import Arch, Occlusal, View

OcclusalByArch = Occlusal | Mapping[Arch, Occlusal | None] | None

SIDE_UNKNOWN = (
    "The teeth have no numbers, because a mirror swaps left and right and the picture does not "
    "show whether one was used. Say whether the biting surfaces were taken by mirror or direct."
)
VIEW_UNSURE = "The teeth have no numbers, because this is not clearly one of the five views."
NAME_SAYS = "The file's name says"

_FACING: tuple[View, ...] = ("front", "left", "right")
_WORDS: dict[str, View] = {
    **dict.fromkeys(("front", "frontal", "anterior"), "front"),
    **dict.fromkeys(("upper", "maxilla", "maxillary"), "upper"),
    **dict.fromkeys(("lower", "mandible", "mandibular"), "lower"),
    "left": "left",
    "right": "right",
}
_SURE_FROM = 0.75
_PLAUSIBLE_FROM = 0.2


@dataclass(frozen=True)
class Viewing:
    view: View
    mirrored: bool | None
    notes: tuple[str, ...] = ()


def named_view(name: str) -> View | None:
    """The one view that a file's name states, as in `Upper_2.jpg`; its folders do not count."""
    words = re.findall(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])", PureWindowsPath(name).stem)
    views = {_WORDS[word] for word in map(str.lower, words) if word in _WORDS}
    return views.pop() if len(views) == 1 else None


def decide_view(chances: Mapping[View, float], name: str, occlusal: OcclusalByArch) -> Viewing:
    """A name overrules the picture. If they disagree on the arch or side, nothing is numbered."""
    seen, named = max(chances, key=chances.__getitem__), named_view(name)
    view = named or seen
    notes: tuple[str, ...] = ()
    if named and chances[named] < _PLAUSIBLE_FROM:
        looks = "none of the five views" if seen == "other" else f"the {seen} view"
        disagreement = f"{NAME_SAYS} {named}, but the picture looks like {looks}."
        if {named, seen} not in ({"front", "left"}, {"front", "right"}):
            return Viewing(view, None, (f"{disagreement} Its teeth have no numbers.",))
        notes = (disagreement,)

    alike = _FACING if view in _FACING else (view,)
    if view == "other" or (not named and sum(chances[each] for each in alike) < _SURE_FROM):
        return Viewing(view, None, (VIEW_UNSURE,))
    if view in ("upper", "lower"):
        technique = occlusal.get(view) if isinstance(occlusal, Mapping) else occlusal
        if technique is None:
            return Viewing(view, None, (SIDE_UNKNOWN,))
        return Viewing(view, technique == "mirror")
    return Viewing(view, False, notes)
