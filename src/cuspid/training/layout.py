"""Training the layout head, from photos with a view and boxes that carry FDI numbers."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np
import torch
from numpy.typing import NDArray
from pydantic import Field, PositiveInt
from torch import Tensor, nn
from torch.nn import functional

from cuspid.bundle import Bundle, Preprocessing
from cuspid.bundle.runtime import ENCODER_SIZE, Arrays
from cuspid.datasets import Dataset, Sample
from cuspid.datasets.dataset import Part
from cuspid.datasets.layouts import STRAY, UNNUMBERED, layout_of
from cuspid.dental.notation import ALL_TEETH, arch_of
from cuspid.dental.terms import VIEWS
from cuspid.errors import CuspidError
from cuspid.networks.encoder import BACKBONE
from cuspid.networks.layout import LayoutHead
from cuspid.screening.alignment import Floats
from cuspid.screening.boxes import intersections
from cuspid.screening.layout import LABELS, SCENES, turned_boxes
from cuspid.training.augment import placement, random_pose
from cuspid.training.poses import Pose, mirror_image, moved_boxes, poses_of
from cuspid.training.recipe import Recipe
from cuspid.training.task import Task, Tensors, in_threads, infer

_PATCH_SIDE = 14
GRID = (ENCODER_SIZE[0] // _PATCH_SIDE, ENCODER_SIZE[1] // _PATCH_SIDE)
_CORNERS = np.stack(np.meshgrid(*map(np.arange, GRID)), -1).reshape(-1, 2)
_PATCHES = np.hstack([_CORNERS, _CORNERS + 1]) / (GRID * 2)
_IS_UPPER = np.array([*(arch_of(fdi) == "upper" for fdi in ALL_TEETH), False])
_UNKNOWN = UNNUMBERED  # a target that no loss counts


class LayoutRecipe(Recipe):
    poses: PositiveInt = 4
    """Of each photo with numbered teeth, encoded once before training. Others get half as many."""
    patient_poses: PositiveInt = 10
    """The same for photos of a known patient, which are the kind that screening will meet."""
    width: int = Field(96, gt=0, multiple_of=6)
    depth: PositiveInt = 4
    dropout: float = Field(0.2, ge=0, lt=1)

    def interpret(self, dataset: Dataset) -> Dataset:
        layouts = [layout_of(sample) for sample in dataset.samples]
        numbered = [i for i, each in enumerate(layouts) if (each.classes != UNNUMBERED).any()]
        if not numbered:
            raise CuspidError(
                "A layout model learns from tooth boxes with FDI numbers, such as `tooth 36`, "
                "and this data has none."
            )
        if viewless := [dataset.samples[i].path for i in numbered if layouts[i].view is None]:
            raise CuspidError(
                f"{len(viewless)} numbered photo(s), such as {viewless[0].name}, have no view. "
                f"Draw a box of any size on each, labelled one of: {', '.join(VIEWS)}."
            )
        if all(each.is_mouth for each in layouts) and not self.start_from:
            raise CuspidError(
                "A new layout model also needs pictures labelled not_a_mouth. Add some, or go on "
                "from the shipped model with --start-from shipped."
            )
        return dataset


RECIPES = [
    LayoutRecipe(
        name="layout",
        backbone=BACKBONE,
        epochs=24,
        batch_size=32,
        learning_rate=2e-3,
        weight_decay=0.05,
        clip_norm=2,
        keep="last",
    )
]


class LayoutTask(Task[LayoutRecipe]):
    role = "layout"
    uses_encoder = True
    dynamic_axes = {"boxes": {1: "teeth"}}  # noqa: RUF012

    @property
    def labels(self) -> tuple[str, ...]:
        return LABELS

    @property
    def preprocessing(self) -> Preprocessing:
        return Preprocessing(size=ENCODER_SIZE)

    def network(self) -> nn.Module:
        return LayoutHead(GRID, self.recipe.width, self.recipe.depth, self.recipe.dropout)

    def prepare(self, network: nn.Module) -> None:
        self.poses, self.valid = self._posed("train"), self._posed("valid")
        self.knows_others = any(pose.scene == "not_a_mouth" for pose in self.poses)

    def _posed(self, part: Part) -> list[Pose]:
        def posed(sample: Sample) -> list[Pose]:
            count = self.recipe.patient_poses if sample.patient else self.recipe.poses
            if part == "valid" or (layout_of(sample).classes == UNNUMBERED).all():
                count = max(1, self.recipe.poses // 2)
            return poses_of(sample, count, ENCODER_SIZE)

        each = in_threads(posed, self.dataset.part(part), "Encoding photos")
        return [pose for poses in each for pose in poses]

    def plan(self, network: nn.Module, random: np.random.Generator) -> NDArray[np.int64]:
        """Batches of photos with about as many teeth, which wastes less on padding."""
        teeth = np.array([len(pose.layout.boxes) for pose in self.poses])
        order = np.argsort(teeth + random.normal(0, 4, len(teeth)))
        size = min(self.recipe.batch_size, len(order))
        return random.permutation(np.resize(order, (-(-len(order) // size), size))).ravel()

    def batch(self, examples: NDArray[np.int64], random: np.random.Generator) -> Arrays:
        return _stacked([_example(self.poses[index], random) for index in examples])

    def loss(self, network: nn.Module, batch: Tensors) -> Tensor:
        said = network(batch["tokens"].float(), batch["boxes"], batch["places"])
        known = (batch["toothy"] != _UNKNOWN).float()
        toothy = functional.binary_cross_entropy_with_logits(
            said["toothy"].flatten(1).float(), batch["toothy"].clamp(min=0), known
        )
        # With nothing but mouths to learn from, the knowledge of what is not one would be lost.
        weights = {"teeth": 2, "view": 0.5, "turn": 0.5, "scene": 0.5 * self.knows_others}
        return sum((w * _cross_entropy(said[n], batch[n]) for n, w in weights.items()), toothy)

    def validate(self, network: nn.Module) -> dict[str, float]:
        batch = _stacked([_example(pose) for pose in self.valid])
        said = infer(network, batch["tokens"].astype(np.float32), batch["boxes"], batch["places"])
        figures = {
            name: float((said[name].argmax(-1) == batch[name])[known].mean())
            for name in ("teeth", "view", "turn", "scene")
            if (known := batch[name] != _UNKNOWN).any()
        }
        return {"score": float(np.mean(list(figures.values()))), **figures}

    def inputs(self, bundle: Bundle, samples: Sequence[Sample]) -> Arrays:
        boxes = _padded([layout_of(sample).boxes for sample in samples], 0)
        return {**super().inputs(bundle, samples), "boxes": boxes.astype(np.float32)}


def _cross_entropy(logits: Tensor, targets: Tensor) -> Tensor:
    total = functional.cross_entropy(
        logits.flatten(0, -2).float(),
        targets.flatten(),
        ignore_index=_UNKNOWN,
        reduction="sum",
        label_smoothing=0.01,
    )
    return total / torch.count_nonzero(targets != _UNKNOWN).clamp(min=1)


def _example(pose: Pose, random: np.random.Generator | None = None) -> dict[str, Any]:
    layout = pose.layout
    toothy = (intersections(_PATCHES, layout.boxes).sum(1) * len(_PATCHES)).clip(0, 1)
    if pose.scene == "far":  # its teeth are read from a crop, never from this
        layout = replace(layout, boxes=layout.boxes[:0], classes=layout.classes[:0], view=None)
    boxes, classes = layout.boxes, layout.classes
    if random is not None and len(boxes):
        boxes, classes = _as_found(boxes, classes, random)
    layout = replace(layout, classes=classes)
    places = turned_boxes(boxes, layout.turn)
    if random is not None:
        tilt = random_pose(random, 12, 0.15)
        places = moved_boxes(places, placement(tilt, np.full(2, 0.5), 1))
        layout = mirror_image(layout) if np.linalg.det(tilt) < 0 else layout
    outlined = len(pose.layout.boxes) or not layout.is_mouth
    return {
        "tokens": pose.tokens,
        "toothy": (toothy if outlined else np.full_like(toothy, _UNKNOWN)).astype(np.float32),
        "boxes": boxes.astype(np.float32),
        "places": places.astype(np.float32),
        "teeth": layout.classes,
        "view": VIEWS.index(layout.view) if layout.view and len(boxes) else _UNKNOWN,
        "turn": _UNKNOWN if layout.rightward is None else layout.turn,
        "scene": SCENES.index(pose.scene),
    }


def _as_found(
    boxes: Floats, classes: NDArray[np.int64], random: np.random.Generator
) -> tuple[Floats, NDArray[np.int64]]:
    """True boxes as a finder might give them: a little off, some missed, now and then a false one.

    Missed boxes also stand in for the missing teeth that labelled photos seldom show.
    """
    sizes = np.tile(boxes[:, 2:] - boxes[:, :2], 2)
    slivers = sizes[:, :2].prod(1) < 0.45 * np.median(sizes[:, :2].prod(1))
    missed = random.choice([0, 0.05, 0.2]) + slivers * random.choice([0, 0.5])
    kept = random.random(len(boxes)) >= missed
    spared = random.integers(len(boxes))
    if random.random() < 0.06:  # a lip hides the other arch
        kept &= _IS_UPPER[classes] == _IS_UPPER[classes[spared]]
    kept[spared] = True
    boxes, classes = (boxes + sizes * random.normal(0, 0.05, boxes.shape))[kept], classes[kept]
    if random.random() < 0.15:
        centre, half = random.random(2), sizes[0, :2] * random.uniform(0.25, 0.6, 2)
        false = np.concatenate([centre - half, centre + half])[None]
        if intersections(false, boxes).sum() < 0.5 * half.prod() and kept.all():
            boxes, classes = np.vstack([boxes, false]), np.append(classes, STRAY)
    return boxes, classes


def _padded(rows: Sequence[NDArray[Any]], fill: int) -> NDArray[Any]:
    shape = (len(rows), max(2, *map(len, rows)), *rows[0].shape[1:])
    padded = np.full(shape, fill, rows[0].dtype)
    for index, row in enumerate(rows):
        padded[index, : len(row)] = row
    return padded


def _stacked(examples: Sequence[dict[str, Any]]) -> Arrays:
    fills = {"boxes": 0, "places": 0, "teeth": _UNKNOWN}
    columns = {name: [example[name] for example in examples] for name in examples[0]}
    return {
        name: _padded(rows, fills[name]) if name in fills else np.stack(rows)
        for name, rows in columns.items()
    }
