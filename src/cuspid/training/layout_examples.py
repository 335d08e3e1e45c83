"""A posed photo as inputs and targets of the layout head, with the mistakes that finders make."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from cuspid.bundle.runtime import ENCODER_GRID, Arrays
from cuspid.datasets.layouts import STRAY, UNNUMBERED, Layout
from cuspid.dental.notation import ALL_TEETH, arch_of, is_back_tooth
from cuspid.dental.terms import OCCLUSAL_VIEWS, VIEWS
from cuspid.screening.boxes import Boxes, areas, intersections
from cuspid.screening.layout import SCENES, turned_boxes
from cuspid.training.augment import placement, random_pose
from cuspid.training.poses import Pose, mirror_image, moved_boxes

GRID = ENCODER_GRID[::-1]
UNKNOWN = UNNUMBERED
"""A target that no loss counts."""

_CORNERS = np.stack(np.meshgrid(*map(np.arange, GRID)), -1).reshape(-1, 2)
_PATCHES = np.hstack([_CORNERS, _CORNERS + 1]) / (GRID * 2)
_IS_UPPER = np.array([*(arch_of(fdi) == "upper" for fdi in ALL_TEETH), False])
_IS_FRONT = np.array([*(not is_back_tooth(fdi) for fdi in ALL_TEETH), False])


def example(pose: Pose, random: np.random.Generator | None = None) -> dict[str, Any]:
    """Without `random`, exactly as it was labelled."""
    layout = pose.layout
    toothy = (intersections(_PATCHES, layout.boxes).sum(1) * len(_PATCHES)).clip(0, 1)
    if layout.is_mouth and not len(layout.boxes):
        toothy[:] = UNKNOWN
    if pose.scene == "far":  # its teeth are read from a crop, never from this
        layout = replace(layout, boxes=layout.boxes[:0], classes=layout.classes[:0])
    has_teeth = len(layout.boxes) > 0
    inverted = 0 if has_teeth and layout.rightward is not None else UNKNOWN

    if random is None or not has_teeth:
        places = turned_boxes(layout.boxes, layout.turn)
    else:
        layout = _as_found(layout, random)
        places = turned_boxes(layout.boxes, layout.turn)
        if layout.view in OCCLUSAL_VIEWS and random.random() < 0.25:
            layout, places = _with_teeth_outside_the_mirror(layout, places, random)
        tilt = random_pose(random, 12, 0.15)
        layout = mirror_image(layout) if np.linalg.det(tilt) < 0 else layout
        if inverted == 0 and random.random() < 0.12:
            inverted, tilt = 1, -tilt
            layout = replace(layout, view=None, classes=np.full_like(layout.classes, UNKNOWN))
        places = moved_boxes(_from_aside(places, random), placement(tilt, np.full(2, 0.5), 1))
    return {
        "tokens": pose.tokens,
        "toothy": toothy.astype(np.float32),
        "boxes": layout.boxes.astype(np.float32),
        "places": places.astype(np.float32),
        "teeth": layout.classes,
        "view": VIEWS.index(layout.view) if layout.view and has_teeth else UNKNOWN,
        "inverted": inverted,
        "turn": UNKNOWN if layout.rightward is None else layout.turn,
        "scene": SCENES.index(pose.scene),
    }


def _as_found(layout: Layout, random: np.random.Generator) -> Layout:
    """True boxes as a finder might give them: a little off, some missed, some doubled or false.

    Missed boxes also stand in for the missing teeth that labelled photos seldom show.
    """
    boxes, classes = layout.boxes, layout.classes
    sizes = np.tile(boxes[:, 2:] - boxes[:, :2], 2)
    slivers = areas(boxes) < 0.45 * np.median(areas(boxes))
    missed = (0, 0.05, 0.15)[random.integers(3)] + slivers * 0.5 * random.integers(2)
    kept = random.random(len(boxes)) >= missed
    spared = random.integers(len(boxes))
    if random.random() < 0.06:  # a lip hides the other arch
        kept &= _IS_UPPER[classes] == _IS_UPPER[classes[spared]]
    kept[spared] = True
    boxes, classes = (boxes + sizes * random.normal(0, 0.05, boxes.shape))[kept], classes[kept]
    if random.random() < 0.25:  # one tooth in two overlapping parts, as two cusps or by a probe
        tooth, axis = (areas(boxes) * random.random(len(boxes))).argmax(), random.integers(2)
        boxes, classes = np.vstack([boxes, boxes[tooth]]), np.append(classes, classes[tooth])
        cuts = (boxes[tooth, axis + 2] - boxes[tooth, axis]) * random.uniform(0.15, 0.45, 2)
        boxes[tooth, axis] += cuts[0]
        boxes[-1, axis + 2] -= cuts[1]
    if random.random() < 0.15:
        centre, half = random.random(2), sizes[0, :2] * random.uniform(0.25, 0.6, 2)
        false = np.concatenate([centre - half, centre + half])[None]
        if intersections(false, layout.boxes).sum() < 0.5 * half.prod():
            boxes, classes = np.vstack([boxes, false]), np.append(classes, STRAY)
    return replace(layout, boxes=boxes, classes=classes)


def _from_aside(places: Boxes, random: np.random.Generator) -> Boxes:
    """As from a little further round the mouth, and above or below it, where the arches bow."""
    slant, bow = random.normal(0, 0.3, 2)
    sides = places[:, ::2] - places[:, ::2].mean()
    middle = sides.mean(1, keepdims=True)
    heights = (places[:, 1::2] - 0.5 + bow * middle**2) * np.exp(slant * middle)
    return np.asarray(0.5 + np.stack([sides * np.exp(slant * sides), heights], 2).reshape(-1, 4))


def _with_teeth_outside_the_mirror(
    layout: Layout, places: Boxes, random: np.random.Generator
) -> tuple[Layout, Boxes]:
    """The real front teeth often peep over a mirror's edge, in a row behind their reflection."""
    front = np.flatnonzero(_IS_FRONT[layout.classes] & (random.random(len(places)) < 0.85))
    if not len(front) or len(places) < 8:
        return layout, places
    size = (places[front, 2:] - places[front, :2]).mean(0) * random.uniform((0.9, 0.4), (1.5, 1))
    across = np.arange(len(front)) - len(front) / 2 + random.normal(0, 0.7)
    behind = random.uniform(-0.3, 1.2) * size[1]
    edge = places[:, 3].max() + behind if layout.view == "upper" else places[:, 1].min() - behind
    centres = np.column_stack([places[:, ::2].mean() + across * size[0], np.full(len(front), edge)])
    radii = size * random.uniform(0.4, 0.55, (len(front), 2))
    boxes = np.vstack([layout.boxes, layout.boxes[front]])
    classes = np.append(layout.classes, [STRAY] * len(front))
    strays = np.hstack([centres - radii, centres + radii])
    return replace(layout, boxes=boxes, classes=classes), np.vstack([places, strays])


def padded(rows: Sequence[NDArray[Any]], fill: int) -> NDArray[Any]:
    shape = (len(rows), max(2, *map(len, rows)), *rows[0].shape[1:])
    padded = np.full(shape, fill, rows[0].dtype)
    for index, row in enumerate(rows):
        padded[index, : len(row)] = row
    return padded


def stacked(examples: Sequence[dict[str, Any]]) -> Arrays:
    fills = {"boxes": 0, "places": 0, "teeth": UNKNOWN}
    columns = {name: [example[name] for example in examples] for name in examples[0]}
    return {
        name: padded(rows, fills[name]) if name in fills else np.stack(rows)
        for name, rows in columns.items()
    }
