"""The phantom's teeth, and the curve that they stand on. Lengths are in millimetres."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass
from typing import Literal

import numpy as np
from numpy.typing import NDArray

Field = NDArray[np.floating]
Kind = Literal["incisor", "canine", "premolar", "molar"]

# Kind, then the crown's width, height and thickness, from the midline backwards.
_CROWNS: dict[str, list[tuple[Kind, float, float, float]]] = {
    "upper permanent": [
        ("incisor", 8.6, 10.4, 6.8),
        ("incisor", 6.6, 8.8, 6.0),
        ("canine", 7.6, 10.0, 7.8),
        ("premolar", 7.0, 8.4, 9.2),
        ("premolar", 6.7, 7.4, 9.2),
        ("molar", 10.2, 7.0, 11.2),
        ("molar", 9.4, 6.4, 10.8),
    ],
    "lower permanent": [
        ("incisor", 5.3, 9.0, 5.6),
        ("incisor", 5.9, 9.2, 6.0),
        ("canine", 6.8, 10.2, 7.2),
        ("premolar", 7.0, 8.6, 7.6),
        ("premolar", 7.1, 7.8, 8.2),
        ("molar", 11.2, 7.4, 10.4),
        ("molar", 10.5, 6.8, 10.0),
    ],
    "upper primary": [
        ("incisor", 6.5, 6.4, 5.0),
        ("incisor", 5.2, 5.8, 4.6),
        ("canine", 6.8, 6.6, 6.0),
        ("molar", 7.2, 5.4, 8.4),
        ("molar", 8.8, 5.6, 9.8),
    ],
    "lower primary": [
        ("incisor", 4.2, 6.0, 3.9),
        ("incisor", 4.7, 6.2, 4.2),
        ("canine", 5.7, 6.8, 5.4),
        ("molar", 7.8, 6.2, 7.2),
        ("molar", 9.8, 6.0, 8.8),
    ],
}
# Which set the tooth in each place belongs to.
_PLACES = {
    "permanent": ["permanent"] * 7,
    "primary": ["primary"] * 5,
    "mixed": ["permanent"] * 2 + ["primary"] * 3 + ["permanent"],
}


@dataclass(frozen=True)
class Crown:
    fdi: int
    kind: Kind
    grade: int
    along: float  # of its middle from the midline; negative on the patient's right
    width: float
    height: float
    thickness: float
    tilt: float
    shade: float


@dataclass(frozen=True)
class Arch:
    upper: bool
    crowns: list[Crown]
    length: float  # from the midline to the back of the last tooth
    bend: float  # the length over which the curve turns from across to backwards

    def heading(self, along: Field) -> Field:
        """The curve's angle in radians: 0 at the midline, nearly straight back at the molars."""
        return np.asarray(1.3 * np.tanh(along / self.bend))

    def curve(self) -> tuple[Field, Field, Field]:
        """Close points of the curve: the distance along it, to the side, and backwards."""
        along, step = np.linspace(-self.length - 9, self.length + 9, 601, retstep=True)
        side = np.cumsum(np.cos(self.heading(along))) * step
        back = np.cumsum(np.sin(self.heading(along))) * step
        return along, side - side[len(side) // 2], back - back.min()


def grow_arch(
    upper: bool,
    dentition: str,
    decay: Mapping[int, int],
    missing: Collection[int],
    random: np.random.Generator,
) -> Arch:
    crowns = []
    for side, quadrant in ((-1, 1), (1, 2)) if upper else ((-1, 4), (1, 3)):
        reach = 0.0
        for place, tooth_set in enumerate(_PLACES[dentition]):
            kind, *size = _CROWNS[f"{'upper' if upper else 'lower'} {tooth_set}"][place]
            width, height, thickness = (float(mm * random.normal(1, 0.025)) for mm in size)
            fdi = 10 * (quadrant + 4 * (tooth_set == "primary")) + place + 1
            tilt, shade = random.normal(0, 0.03), random.normal(1, 0.012)
            along, grade = side * (reach + width / 2), decay.get(fdi, 0)
            if fdi not in missing:
                crowns.append(Crown(fdi, kind, grade, along, width, height, thickness, tilt, shade))
            reach += width
    return Arch(upper, crowns, reach, bend=(24 if upper else 21) * (reach / 55) ** 0.5)
