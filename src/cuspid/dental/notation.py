"""Tooth numbers. Cuspid holds a tooth as its FDI number and converts at the edges."""

from typing import Literal

from cuspid.dental.terms import Arch, Side

Notation = Literal["fdi", "universal", "palmer"]

_QUADRANTS: tuple[tuple[Arch, Side], ...] = (
    ("upper", "right"),
    ("upper", "left"),
    ("lower", "left"),
    ("lower", "right"),
)
_PERMANENT_NAMES = (
    "central incisor",
    "lateral incisor",
    "canine",
    "first premolar",
    "second premolar",
    "first molar",
    "second molar",
    "third molar",
)
_PRIMARY_NAMES = (*_PERMANENT_NAMES[:3], "first molar", "second molar")


def fdi_number(arch: Arch, side: Side, position: int, primary: bool = False) -> int:
    """The tooth at `position`, counted from 1 at the midline."""
    return (_QUADRANTS.index((arch, side)) + (5 if primary else 1)) * 10 + position


def arch_teeth(arch: Arch, primary: bool = False) -> tuple[int, ...]:
    """An arch as a chart draws it, from the patient's right to their left."""
    positions = range(1, 6 if primary else 9)
    right = [fdi_number(arch, "right", position, primary) for position in reversed(positions)]
    return (*right, *(fdi_number(arch, "left", position, primary) for position in positions))


# In Universal order: along the upper arch, and back along the lower.
PERMANENT_TEETH = (*arch_teeth("upper"), *reversed(arch_teeth("lower")))
PRIMARY_TEETH = (*arch_teeth("upper", True), *reversed(arch_teeth("lower", True)))
ALL_TEETH = PERMANENT_TEETH + PRIMARY_TEETH


def arch_of(fdi: int) -> Arch:
    return _QUADRANTS[(fdi // 10 - 1) % 4][0]


def side_of(fdi: int) -> Side:
    return _QUADRANTS[(fdi // 10 - 1) % 4][1]


def position_of(fdi: int) -> int:
    return fdi % 10


def is_primary(fdi: int) -> bool:
    return fdi > 50


def is_back_tooth(fdi: int) -> bool:
    """A premolar or molar: a tooth with a chewing surface."""
    return position_of(fdi) > 3


def mirrored(fdi: int) -> int:
    """The same tooth on the other side."""
    other: Side = "left" if side_of(fdi) == "right" else "right"
    return fdi_number(arch_of(fdi), other, position_of(fdi), is_primary(fdi))


def tooth_name(fdi: int) -> str:
    """Such as "upper right first molar"."""
    index = position_of(fdi) - 1
    kind = f"primary {_PRIMARY_NAMES[index]}" if is_primary(fdi) else _PERMANENT_NAMES[index]
    return f"{arch_of(fdi)} {side_of(fdi)} {kind}"


def format_tooth(fdi: int, notation: Notation = "fdi") -> str:
    """16 in FDI is 3 in Universal and UR6 in Palmer, as Palmer is typed."""
    if notation == "universal":
        if is_primary(fdi):
            return chr(ord("A") + PRIMARY_TEETH.index(fdi))
        return str(PERMANENT_TEETH.index(fdi) + 1)
    if notation == "palmer":
        position = "ABCDE"[position_of(fdi) - 1] if is_primary(fdi) else position_of(fdi)
        return f"{arch_of(fdi)[0]}{side_of(fdi)[0]}{position}".upper()
    return str(fdi)


_BY_TEXT = {
    (notation, format_tooth(fdi, notation)): fdi
    for notation in ("fdi", "universal", "palmer")
    for fdi in ALL_TEETH
}


def parse_tooth(text: str, notation: Notation = "fdi") -> int | None:
    """The FDI number of a tooth written as `format_tooth` writes it; None if there is none."""
    return _BY_TEXT.get((notation, text.strip().upper()))
