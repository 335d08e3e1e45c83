"""One arch's biting surfaces, seen directly: the patient's right is on the left."""

import numpy as np

from cuspid.photos.phantom.arches import Arch, Crown, Field
from cuspid.photos.phantom.canvas import DENTINE, ENAMEL, GUM, MUCOSA, Canvas, bell, mix, ramp

_PALATE, _TONGUE, _STAINED_FISSURE = (0.93, 0.66, 0.60), (0.84, 0.45, 0.47), (0.45, 0.29, 0.14)


def draw_arch(canvas: Canvas, arch: Arch, complexion: float) -> None:
    along, side, back = arch.curve()
    depth = float(np.interp(arch.length, along, back))
    # Upper incisors are at the top of the picture, lower ones at the bottom.
    behind = (canvas.y if arch.upper else -canvas.y) + depth / 2 - 1
    outward = _distance_outside(canvas.x, behind, side, back)

    ridge = bell(outward, 7.5)
    colour = mix(MUCOSA, GUM, ridge) * (0.55 + 0.45 * bell(outward, 11))
    relief = 3.5 * ridge - 3
    if arch.upper:
        vault = ramp(outward, -3, -14)
        wave = np.sin(1.5 * (behind - 0.25 * abs(canvas.x)) + 0.9 * canvas.coarse)
        rugae = wave * bell(behind - 14, 7) * ramp(outward, -4, -8) * ramp(abs(canvas.x), 0, 2)
        relief += 0.28 * rugae + 0.3 * bell(canvas.x, 1.1) * vault
        palate = mix(_PALATE, MUCOSA, 0.7 * ramp(behind, 0.6 * depth, 1.4 * depth))
        colour = mix(colour, palate * (0.9 + 0.025 * rugae), ramp(outward, -1, -9))
    canvas.paint(np.ones_like(relief), colour * (1 + 0.012 * canvas.coarse), relief)
    if not arch.upper:
        inside = 9 * (1 - np.hypot(canvas.x / (0.34 * arch.length), (behind / depth - 1) / 0.72))
        dome = 5 * np.sqrt(inside.clip(0) / 9 + 0.01) - 0.5 * bell(canvas.x, 1.6) - 3
        tongue = mix(MUCOSA, _TONGUE, ramp(inside, 0, 2.5)) * (1 + 0.018 * canvas.fine)
        canvas.paint(inside, tongue, dome + 0.02 * canvas.fine, 0.35)

    for crown in arch.crowns:
        x, y = (float(np.interp(crown.along, along, values)) for values in (side, back))
        _draw_crown(canvas, arch, crown, canvas.x[0] - x, behind[:, 0] - y)
    canvas.paint_lips(0.48 * canvas.across, 0.375 * canvas.across, complexion)


def _distance_outside(x: Field, behind: Field, side: Field, back: Field) -> Field:
    """Roughly how far each pixel lies outside the curve; negative within it."""
    nearest = np.full_like(x, np.inf)
    for point_side, point_back in zip(side[300::10].tolist(), back[300::10].tolist(), strict=True):
        np.minimum(nearest, (abs(x) - point_side) ** 2 + (behind - point_back) ** 2, out=nearest)
    within = (abs(x) < np.interp(behind[:, :1], back[300:], side[300:])) & (behind > 0)
    return np.where(within, -1, 1).astype(np.float32) * np.sqrt(nearest)


def _draw_crown(canvas: Canvas, arch: Arch, crown: Crown, x: Field, behind: Field) -> None:
    rows, columns = np.flatnonzero(abs(behind) < 8), np.flatnonzero(abs(x) < 8)
    window = (slice(rows[0], rows[-1] + 1), slice(columns[0], columns[-1] + 1))
    x, behind = x[None, window[1]], behind[window[0], None]
    angle = float(arch.heading(np.array(crown.along))) + 2 * crown.tilt
    cos, sin = np.float32(np.cos(angle)), np.float32(np.sin(angle))
    along, inward = x * cos + behind * sin, behind * cos - x * sin
    u, v = along / (0.51 * crown.width), inward / (0.5 * crown.thickness)

    front = crown.kind in ("incisor", "canine")
    squareness = {"incisor": 2.8, "canine": 2.0, "premolar": 2.3, "molar": 3.0}[crown.kind]
    taper = 1 + (0.3 if front else 0.06) * v.clip(-0.4, 1)
    reach = (abs(u * taper) ** squareness + abs(v) ** squareness) ** (1 / squareness)
    if front:
        edge = bell(v + 0.3 - 0.2 * u**2, 0.24)
        relief = 0.9 * edge + 0.4 * bell(np.hypot(u, v - 0.6), 0.4)
        colour = mix(ENAMEL, DENTINE, 0.7 * ramp(v, -0.3, 0.8) * (1 - edge))
    else:
        wobble = 0.1 * canvas.coarse[window]
        groove = np.hypot(inward + wobble + 0.3 * np.cos(5 * u), 4 * (abs(u) - 0.5).clip(0))
        if crown.kind == "molar":
            cross = along + wobble + 0.7 * np.tanh(2 * inward)
            groove = np.minimum(groove, np.hypot(cross, 4 * (abs(v) - 0.62).clip(0)))
            reach += 0.04 * bell(cross, 1.0)
        relief = 1 - 1.1 * np.exp(-np.hypot(groove, 0.35) / 1.4)
        colour = mix(ENAMEL, DENTINE, 0.35 * bell(groove, 1.5) + 0.5 * ramp(reach, 0.65, 1.05))
        if crown.grade:
            colour = mix(colour, _STAINED_FISSURE, 0.8 * bell(groove, 0.25))
    relief = relief + 2.4 - 1.9 * reach.clip(0, 1.1) ** 4
    inside = (1 - reach) * crown.width / 2
    canvas.paint_crown(crown, window, inside, colour, relief, np.hypot(0.75 * along, inward))
