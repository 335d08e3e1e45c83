"""Training the tooth finder on photos with outlined or boxed teeth."""

from dataclasses import dataclass

import cv2
import numpy as np
from numpy.typing import NDArray
from pydantic import Field
from torch import Tensor, nn
from torch.nn import functional
from torchvision.ops import generalized_box_iou_loss

from cuspid.bundle import Preprocessing
from cuspid.bundle.runtime import Arrays
from cuspid.datasets.dataset import Dataset, Sample
from cuspid.datasets.grades import labelled_teeth
from cuspid.datasets.groups import photo_weights
from cuspid.errors import CuspidError
from cuspid.networks.finder import STRIDE, Finder
from cuspid.networks.stages import Stages
from cuspid.photos import Pixels, load_photo, resize
from cuspid.screening.boxes import Boxes, areas, match_boxes
from cuspid.screening.teeth import decode_teeth
from cuspid.training import augment
from cuspid.training.recipe import Recipe
from cuspid.training.task import Task, Tensors, draw, in_threads, infer

_STORED = 512  # side at which training photos are held in memory
_CLOSE_UP = 0.22  # typical tooth size, as a share of the photo, from which it is a close-up
_SPREAD = 0.17  # of a tooth's peak in the heat map, as a share of its box


class FinderRecipe(Recipe):
    size: int = Field(320, ge=64, multiple_of=32)
    window: int = Field(256, ge=64, multiple_of=32)
    """Training sees windows of this side around the teeth, at the scale of `size`."""
    patient_weight: float = Field(1, gt=0)
    """How much more often photos with a patient id, such as a clinic's own, are drawn."""

    def interpret(self, dataset: Dataset) -> Dataset:
        if not any(map(labelled_teeth, dataset.samples)):
            raise CuspidError(
                "The finder learns from teeth outlined or boxed on photos (YOLO, COCO or LabelMe), "
                'and this data has none. If their class has another name, add --map "NAME=tooth".'
            )
        return dataset


RECIPES = [
    FinderRecipe(
        name="finder",
        epochs=20,
        batch_size=16,
        learning_rate=2e-3,
        weight_decay=0.05,
        clip_norm=5,
        patient_weight=2.5,
        fractions=(0.85, 0.05, 0.1),
    )
]


@dataclass(frozen=True)
class _Example:
    pixels: Pixels
    outlines: list[augment.Matrix]

    @property
    def boxes(self) -> Boxes:
        return np.array([[*o.min(0), *o.max(0)] for o in self.outlines]).reshape(-1, 4)

    @property
    def tooth_size(self) -> float:
        return float(np.median(areas(self.boxes)) ** 0.5) if self.outlines else 0.1


class FinderTask(Task[FinderRecipe]):
    role = "finder"
    labels = ("tooth",)

    @property
    def preprocessing(self) -> Preprocessing:
        return Preprocessing(size=(self.recipe.size, self.recipe.size))

    def network(self) -> nn.Module:
        return Finder(Stages(self.backbone()))

    def prepare(self, network: nn.Module) -> None:
        train = self.dataset.part("train")
        self.train = in_threads(lambda s: _load(s, _STORED), train, "Reading photos")
        valid = self.dataset.part("valid")
        self.valid = in_threads(lambda s: _load(s, self.recipe.size), valid, "Reading photos")
        self.close_ups = [example for example in self.train if example.tooth_size > _CLOSE_UP]
        # A photo of many teeth teaches more for the same cost.
        weights = np.sqrt([4 + len(each.outlines) for each in self.train]) * photo_weights(train)
        self.chances = weights * [self.recipe.patient_weight if s.patient else 1 for s in train]

    def plan(self, network: nn.Module, random: np.random.Generator) -> NDArray[np.int64]:
        return draw(self.chances, len(self.train), random)

    def batch(self, examples: NDArray[np.int64], random: np.random.Generator) -> Arrays:
        windows = [self._window(self.train[index], random) for index in examples]
        targets = [_targets(window) for window in windows]
        return {
            "pixels": np.stack([window.pixels for window in windows]),
            **{name: np.stack([each[name] for each in targets]) for name in targets[0]},
        }

    def _window(self, example: _Example, random: np.random.Generator) -> _Example:
        side = self.recipe.window
        if example.tooth_size <= _CLOSE_UP or random.random() < 0.5:
            return _view(example, side, self.recipe.size / side, random)
        # Most molars are in close-ups. Four at a time show them as small as in a whole arch.
        others = [self.close_ups[index] for index in random.integers(len(self.close_ups), size=3)]
        tiles = [_view(each, side // 2, 0.9, random) for each in (example, *others)]
        corners = [(0, 0), (0.5, 0), (0, 0.5), (0.5, 0.5)]
        return _Example(
            np.vstack([np.hstack([tile.pixels for tile in row]) for row in (tiles[:2], tiles[2:])]),
            [o / 2 + at for tile, at in zip(tiles, corners, strict=True) for o in tile.outlines],
        )

    def loss(self, network: nn.Module, batch: Tensors) -> Tensor:
        outputs = network(batch["pixels"])
        entropy = functional.binary_cross_entropy_with_logits
        miss = (outputs["centre"].sigmoid() - batch["centre"]).abs()
        centre = entropy(outputs["centre"], batch["centre"], batch["weight"], reduction="none")
        voting = batch["vote"] > 0
        box = generalized_box_iou_loss(outputs["boxes"][voting], batch["boxes"][voting])
        teeth = 10 * len(batch["pixels"])
        total: Tensor = (0.3 * (centre * miss).sum() + 3 * box @ batch["vote"][voting]) / teeth
        return total + entropy(outputs["outline"], batch["outline"])

    def validate(self, network: nn.Module) -> dict[str, float]:
        """F1 at the threshold that makes it best."""
        outputs = infer(network, np.stack([each.pixels for each in self.valid]), batch_size=16)
        scores: list[float] = []
        hits: list[bool] = []
        for example, heat, boxes in zip(self.valid, *outputs.values(), strict=True):
            found = decode_teeth(heat, boxes / self.recipe.size, 0.1)
            scores += found.scores.tolist()
            hits += (match_boxes(found.boxes, example.boxes) >= 0).tolist()
        thresholds = np.arange(0.2, 0.71, 0.01)
        kept = np.array(scores) >= thresholds[:, None]
        teeth = sum(len(example.outlines) for example in self.valid)
        f1 = 2 * (kept * np.array(hits)).sum(1) / np.maximum(kept.sum(1) + teeth, 1)
        best = np.convolve(f1, np.hanning(9), "same").argmax()
        return {"score": float(f1[best]), "threshold": float(thresholds[best])}

    def calibrate(self, network: nn.Module) -> dict[str, float]:
        return {"score": round(self.validate(network)["threshold"], 2)}


def _load(sample: Sample, side: int) -> _Example:
    pixels = resize(load_photo(sample.path, side).pixels, (side, side))
    return _Example(pixels, [tooth.outline for tooth in labelled_teeth(sample)])


def _view(example: _Example, side: int, zoom: float, random: np.random.Generator) -> _Example:
    """A random view of a photo, near its teeth."""
    zoom *= np.exp(random.uniform(-0.4, 0.25))
    if example.tooth_size < 0.07 and random.random() < 0.5:
        zoom *= random.uniform(0.07, 0.12) / max(example.tooth_size, 0.025)
    teeth = example.boxes.reshape(-1, 2).mean(0) if example.outlines else np.full(2, 0.5)
    slack = abs(0.5 - 0.5 / zoom) + 0.04
    centre = (teeth + random.normal(0, 0.12 / zoom, 2)).clip(0.5 - slack, 0.5 + slack)
    matrix = augment.placement(augment.random_pose(random, 8, 0.22, turned=0.25), centre, zoom)
    pixels = augment.relight(augment.warp(example.pixels, matrix, (side, side)), random)

    outlines = []
    for outline in (augment.moved(each, matrix) for each in example.outlines):
        inside = outline.clip(0, 1)
        if np.ptp(inside, axis=0).prod() > 0.2 * np.ptp(outline, axis=0).prod():
            outlines.append(inside)
    return _Example(augment.degrade(pixels, random), outlines)


def _targets(window: _Example) -> Arrays:
    """For each cell: how central it is to a tooth, that tooth's box, and how much each counts."""
    side = len(window.pixels)
    cells = side // STRIDE
    centre, vote = np.zeros((2, cells, cells), np.float32)
    weight = np.ones((cells, cells), np.float32)
    boxes = np.zeros((cells, cells, 4), np.float32)
    places = (np.arange(cells) + 0.5) / cells
    for box in window.boxes[np.argsort(-areas(window.boxes))]:
        middle, extent = (box[:2] + box[2:]) / 2, box[2:] - box[:2]
        spread = np.maximum(_SPREAD * extent, 0.55 / cells)
        across, down = np.exp(-0.5 * ((places - middle[:, None]) / spread[:, None]) ** 2)
        peak = np.outer(down / down.max(), across / across.max())
        own = (peak > centre) & (peak > 0.02)
        centre[own], boxes[own] = peak[own], box * side
        vote[own] = (peak**2 * (peak > 0.2) / (peak**2).sum())[own]
        # A large tooth covers many cells, and must not outweigh a small one by as much.
        weight[own] = min((12 / peak.sum()) ** 0.7, 2)

    outline = np.zeros((side, side), np.uint8)
    corners = [(each * side).round().astype(np.int32) for each in window.outlines]
    for polygon in corners:
        cv2.fillPoly(outline, [polygon], (255,))
    cv2.polylines(outline, corners, True, (0,), 2)
    filled = resize(outline, (cells, cells)).astype(np.float32) / 255
    return {"centre": centre, "weight": weight, "boxes": boxes, "vote": vote, "outline": filled}
