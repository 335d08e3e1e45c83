"""The patient's picture of their teeth: an open mouth, with no numbers to learn."""

from collections.abc import Mapping

import numpy as np

from cuspid.dental.notation import arch_of, is_primary, position_of, side_of
from cuspid.reports.marks import NOT_SEEN, chart_mark
from cuspid.reports.odontogram import tooth_shape
from cuspid.reports.pages import render
from cuspid.screening.patient import ChartEntry

# Along the arch and across it.
_SIZES = {"incisor": (19, 17), "canine": (19, 19), "premolar": (20, 22), "molar": (27, 26)}
_HALF_WIDTH, _DEPTH = 82, 126


def mouth_map(chart: Mapping[int, ChartEntry], top_grade: int) -> str:
    angles = np.linspace(0, np.pi / 2, 90)
    xs, ys = _HALF_WIDTH * np.sin(angles), _DEPTH * np.cos(angles)
    distances = np.append(0, np.cumsum(np.hypot(np.diff(xs), np.diff(ys))))
    headings = np.degrees(np.arctan2(-np.gradient(ys), np.gradient(xs)))
    teeth = []
    for (arch, side), numbers in drawn_teeth(chart, top_grade).items():
        sizes = np.array([_SIZES[tooth_shape(fdi)] for fdi in numbers])
        zoom = distances[-1] / sizes[:, 0].sum()
        middles = (np.cumsum(sizes[:, 0]) - sizes[:, 0] / 2) * zoom
        right, down = (-1 if side == "right" else 1), (-1 if arch == "upper" else 1)
        for fdi, (width, thickness), middle in zip(numbers, sizes, middles, strict=True):
            x, y, heading = (np.interp(middle, distances, values) for values in (xs, ys, headings))
            teeth.append(
                {
                    "x": right * x,
                    "y": down * (y + 7),
                    "angle": -right * down * heading,
                    "width": width * zoom - 2,
                    "thickness": thickness * min(zoom, 1.2),
                    "mark": chart_mark(chart[fdi], top_grade),
                }
            )
    return render("mouth_map.svg", teeth=teeth, half_width=_HALF_WIDTH, depth=_DEPTH)


def drawn_teeth(
    chart: Mapping[int, ChartEntry], top_grade: int
) -> dict[tuple[str, str], list[int]]:
    """Each quadrant from the midline: all teeth that were seen, and one for each other place."""
    seen = {fdi for fdi, entry in chart.items() if chart_mark(entry, top_grade) != NOT_SEEN}
    # A child has no second or third permanent molars to miss, and an adult often no third.
    last = 6 if any(map(is_primary, chart)) else 7
    places: dict[tuple[str, str, int], list[int]] = {}
    for fdi in sorted(chart, key=lambda fdi: (position_of(fdi), -fdi)):
        if fdi in seen or position_of(fdi) <= last:
            places.setdefault((arch_of(fdi), side_of(fdi), position_of(fdi)), []).append(fdi)
    quadrants: dict[tuple[str, str], list[int]] = {}
    for (arch, side, _), numbers in places.items():
        drawn = [fdi for fdi in numbers if fdi in seen] or numbers[:1]
        quadrants.setdefault((arch, side), []).extend(drawn)
    return quadrants
