"""The bite, from the front or from one side."""

import numpy as np

from cuspid.photos.phantom.arches import Arch, Crown, Field
from cuspid.photos.phantom.canvas import (
    DENTINE,
    ENAMEL,
    GUM,
    MUCOSA,
    THROAT,
    Canvas,
    bell,
    mix,
    ramp,
)

_CAMERA_DISTANCE = 190.0
_TRANSLUCENT_EDGE = (0.80, 0.81, 0.80)
_NECK_SHADOW = (0.62, 0.40, 0.30)


def draw_bite(
    canvas: Canvas, upper: Arch, lower: Arch, turn: float, gap: float, complexion: float
) -> None:
    """`turn` is the camera's angle in radians, positive towards the patient's left.

    `gap` is the distance between the jaws, in millimetres.
    """
    cheek = ramp(abs(canvas.y) + 0.5 * abs(canvas.x), 0.2 * canvas.across, 0.5 * canvas.across)
    canvas.paint(np.ones_like(cheek), mix(THROAT, MUCOSA, 0.1 + 0.8 * cheek), cheek - 1, 0.2)
    for arch in (lower, upper):
        _draw_arch(canvas, arch, upper, turn, gap)
    canvas.paint_lips(0.52 * canvas.across, 0.29 * canvas.across + 0.35 * gap, complexion)


def _project(arch: Arch, upper: Arch, turn: float, x: Field) -> tuple[Field, Field, Field]:
    """For each column: its place along the arch, the arch's magnification, and a margin."""
    along, side, back = arch.curve()
    back = back + (0 if arch.upper else 1.8) - 0.3 * upper.length
    across = side * np.cos(turn) + back * np.sin(turn)
    depth = back * np.cos(turn) - side * np.sin(turn) + 0.3 * upper.length
    zoom = _CAMERA_DISTANCE / (_CAMERA_DISTANCE + depth)
    column = across * zoom - 0.17 * upper.length * np.sin(turn)
    faces_camera = np.gradient(column) > 0
    column = column[faces_camera]
    return (
        np.interp(x, column, along[faces_camera]).astype(np.float32),
        np.interp(x, column, zoom[faces_camera]).astype(np.float32),
        np.minimum(x - column[0], column[-1] - x).astype(np.float32),
    )


def _draw_arch(canvas: Canvas, arch: Arch, upper: Arch, turn: float, gap: float) -> None:
    along, zoom, margin = _project(arch, upper, turn, canvas.x[0])
    bite = (canvas.y - 1.2) / zoom + 0.0011 * along**2
    # Distance from the biting edge towards the root. The upper teeth overlap the lower.
    rise = (-bite if arch.upper else bite) + 0.9 - gap / 2
    base = 1.2 if arch.upper else 0.0
    light = (0.42 + 0.58 * np.cos(arch.heading(along) - turn).clip(0) ** 0.6) * zoom.clip(0, 1)
    light = light * (1 - 0.5 * ramp(abs(along), arch.length - 8, arch.length + 8))

    roots = sum((bell(along - c.along, c.width * 0.36) for c in arch.crowns), np.zeros_like(along))
    gum = mix(GUM, MUCOSA, ramp(rise + 0.5 * canvas.coarse - 1.5 * roots, 10, 17)) * light
    gum_relief = base + 0.5 * roots * ramp(rise, 20, 8) + 1.2 * bell(rise - 11, 6)
    # The gum widens away from the teeth, and fades into the cheek.
    within = margin + 0.035 * (rise - 4).clip(0) ** 2
    fade = ramp(within, -0.3, 2.5) * ramp(rise, 2.6, 3.2)
    relief = canvas.relief + (gum_relief + 0.008 * canvas.fine - canvas.relief) * fade
    canvas.paint(rise - 2.6, mix(canvas.colour, gum, fade), relief, 0.35)

    for crown in arch.crowns:
        columns = np.flatnonzero((abs(along - crown.along) < 0.58 * crown.width) & (margin > 0))
        if len(columns) > 1:
            span = slice(columns[0], columns[-1] + 1)
            _draw_crown(canvas, crown, span, along[span], rise[:, span], light[span], base)


def _draw_crown(
    canvas: Canvas, crown: Crown, span: slice, along: Field, rise: Field, light: Field, base: float
) -> None:
    sideways = along - crown.along + crown.tilt * (rise - 4)
    u, v = abs(sideways) / (crown.width / 2), rise / crown.height
    if crown.kind == "incisor":
        edge = 0.11 * u**6 + (0.06 if crown.fdi % 10 == 2 else 0)
    elif crown.kind == "molar":
        edge = 0.5 * np.hypot(u - 0.45, 0.15) ** 2 - 0.02
    else:
        edge = 0.27 * np.hypot(u, 0.25) ** 1.8 - 0.05
    neck = 1 - 0.2 * u**2 - 0.3 * u**5
    inside = np.minimum(np.minimum(v - edge, neck - v) * crown.height, (1.01 - u) * crown.width / 2)
    colour = mix(ENAMEL, DENTINE, ramp(v, 0.25, 1.15) + (0.14 if crown.kind != "incisor" else 0))
    colour = mix(colour, _TRANSLUCENT_EDGE, 0.45 * ramp(v - edge, 0.22, 0))
    colour = mix(colour, _NECK_SHADOW, 0.45 * ramp(inside, 0.45, -0.1)) * light
    relief = base + 1.9 - 0.9 * u**2 - 0.5 * u**6 - 3 * (v - 0.45) ** 2
    lesion = np.hypot(sideways - 0.12 * crown.width, rise - 0.45 * crown.height)
    canvas.paint_crown(crown, (slice(None), span), inside, colour, relief, lesion)
