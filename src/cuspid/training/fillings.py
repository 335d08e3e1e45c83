"""Metal fillings painted over decay. Few photos show real ones, and dark ones pass for cavities."""

from dataclasses import replace

import cv2
import numpy as np
from numpy.typing import NDArray

from cuspid.training.augment import mask_of
from cuspid.training.tooth_crops import ToothCrop

Field = NDArray[np.float32]

_RIM = 0.055  # of the crop: the enamel that must surround a lesion
_GUM = np.array([1.25, 0.8, 0.9], np.float32)


def can_be_filled(tooth: ToothCrop) -> bool:
    """Whether all its decay lies well within it, as on a biting surface."""
    if tooth.tooth is None or not tooth.lesions or tooth.grade > 2:
        return False
    edge = tooth.tooth.astype(np.float32)
    corners = np.concatenate([outline for _, outline in tooth.lesions]).tolist()
    return all(cv2.pointPolygonTest(edge, corner, True) > _RIM for corner in corners)


def filled(tooth: ToothCrop, random: np.random.Generator) -> ToothCrop:
    """The tooth after treatment, with amalgam where its lesions were and a little beyond."""
    assert tooth.tooth is not None
    side, pixels = len(tooth.pixels), tooth.pixels.astype(np.float32)

    def noise(cells: int) -> Field:
        coarse = random.standard_normal((cells, cells), np.float32)
        return np.asarray(cv2.resize(coarse, (side, side), interpolation=cv2.INTER_CUBIC))

    lesions = mask_of([outline * side for _, outline in tooth.lesions], (side, side))
    away = cv2.distanceTransform(1 - lesions, cv2.DIST_L2, 3) / side
    inside = random.uniform(0.035, 0.075) - cv2.GaussianBlur(away, (0, 0), side / 50)
    inside += 0.006 * noise(14)
    cover = (inside * side / random.uniform(1, 2.5)).clip(0, 1)[..., None]

    # Metal has no colour of its own: it shows the light, and reflects the mouth.
    light = np.quantile(pixels[mask_of([tooth.tooth * side], (side, side)) > 0], 0.8, axis=0)
    light = light.mean() * (light / light.mean()) ** random.uniform(0.2, 1)
    tint = _GUM ** (random.uniform(0, 0.9) + 0.25 * noise(4))[..., None]
    relief = 0.25 * noise(6) + 0.2 * noise(16) + random.uniform(0, 0.12) * noise(side // 2)
    shade = np.exp(random.uniform(-1.55, -0.5) + random.uniform(0.7, 1.6) * relief)
    gleam = (noise(int(random.integers(10, 40))) + noise(5) - random.uniform(1.2, 3.5)).clip(0, 1)
    seam = 1 - random.uniform(0, 0.5) * np.exp(-inside.clip(0) * 80)
    metal = light * (tint * (shade * seam)[..., None] + gleam[..., None])
    # Amalgam greys the enamel around it.
    shadow = random.uniform(0, 0.45) * np.exp(inside.clip(max=0) * 22)[..., None]
    enamel = pixels + shadow * (0.6 * pixels.mean(2, keepdims=True) - pixels)
    painted = (enamel + cover * (metal - enamel)).clip(0, 255).astype(np.uint8)
    return replace(tooth, pixels=painted, grade=0, lesions=())
