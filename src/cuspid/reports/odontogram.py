"""The dentist's tooth chart as SVG, with the patient's right on the viewer's left."""

from collections.abc import Mapping

from cuspid.dental.notation import (
    Notation,
    arch_teeth,
    format_tooth,
    is_back_tooth,
    is_primary,
    position_of,
    side_of,
    tooth_name,
)
from cuspid.dental.terms import Arch
from cuspid.reports.marks import chart_mark
from cuspid.reports.pages import render
from cuspid.reports.wording import NOTATION_NAMES
from cuspid.screening.patient import ChartEntry, Dentition


def tooth_shape(fdi: int) -> str:
    position = position_of(fdi)
    if not is_back_tooth(fdi):
        return "canine" if position == 3 else "incisor"
    return "molar" if position > 5 or is_primary(fdi) else "premolar"


def odontogram(
    chart: Mapping[int, ChartEntry],
    notation: Notation = "fdi",
    top_grade: int = 2,
    dentition: Dentition | None = None,
    linked: bool = False,
) -> str:
    """Each tooth is a `<g data-fdi>`, drawn without CSS.

    There are rows for the teeth in `chart`, and for those of `dentition`.
    With `linked`, a tooth that was seen links to `#tooth-<FDI number>`.
    """
    sets = {is_primary(fdi) for fdi in chart}
    sets |= {"permanent": {False}, "primary": {True}, "mixed": {False, True}, None: set()}[
        dentition
    ]
    order: list[tuple[Arch, bool]] = [
        ("upper", False),
        ("upper", True),
        ("lower", True),
        ("lower", False),
    ]
    rows = [
        {
            "upper": arch == "upper",
            "primary": primary,
            "teeth": [
                _tooth(fdi, chart.get(fdi, ChartEntry()), notation, top_grade)
                for fdi in arch_teeth(arch, primary)
            ],
        }
        for arch, primary in order
        if primary in (sets or {False})
    ]
    return render("odontogram.svg", rows=rows, notation=NOTATION_NAMES[notation], linked=linked)


def _tooth(fdi: int, entry: ChartEntry, notation: Notation, top_grade: int) -> dict[str, object]:
    surfaces = ("buccal", "occlusal", "lingual") if is_back_tooth(fdi) else ("buccal", "lingual")
    seen = [name[0].upper() if name in entry.surfaces else "·" for name in surfaces]
    return {
        "fdi": fdi,
        "number": format_tooth(fdi, notation),
        "name": tooth_name(fdi),
        "shape": tooth_shape(fdi),
        "side": -1 if side_of(fdi) == "right" else 1,
        "position": position_of(fdi),
        "entry": entry,
        "mark": chart_mark(entry, top_grade),
        "surfaces": " ".join(seen) if entry.sightings else "",
    }
