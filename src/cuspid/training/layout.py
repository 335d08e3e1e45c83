"""Training the layout head, from photos with a view and boxes that carry FDI numbers."""

from collections.abc import Sequence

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
from cuspid.datasets.layouts import UNNUMBERED, layout_of
from cuspid.dental.terms import VIEWS
from cuspid.errors import CuspidError
from cuspid.networks.encoder import BACKBONE
from cuspid.networks.layout import LayoutHead
from cuspid.screening.layout import LABELS
from cuspid.training.layout_examples import GRID, UNKNOWN, example, padded, stacked
from cuspid.training.poses import Pose, poses_of
from cuspid.training.recipe import Recipe
from cuspid.training.task import Task, Tensors, in_threads, infer

_FAR_REPEATS = 2  # distant mouths are rare among labelled photos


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
        scenes = np.array([pose.scene for pose in self.poses])
        order = np.repeat(np.arange(len(scenes)), np.where(scenes == "far", _FAR_REPEATS, 1))
        teeth = np.array([len(pose.layout.boxes) for pose in self.poses]) * (scenes == "close")
        order = order[np.argsort(teeth[order] + random.normal(0, 4, len(order)))]
        size = min(self.recipe.batch_size, len(order))
        return random.permutation(np.resize(order, (-(-len(order) // size), size))).ravel()

    def batch(self, examples: NDArray[np.int64], random: np.random.Generator) -> Arrays:
        return stacked([example(self.poses[index], random) for index in examples])

    def loss(self, network: nn.Module, batch: Tensors) -> Tensor:
        said = network(batch["tokens"].float(), batch["boxes"], batch["places"])
        known = (batch["toothy"] != UNKNOWN).float()
        toothy = functional.binary_cross_entropy_with_logits(
            said["toothy"].flatten(1).float(), batch["toothy"].clamp(min=0), known
        )
        # With nothing but mouths to learn from, the knowledge of what is not one would be lost.
        weights: dict[str, float] = {"teeth": 2, "view": 0.5, "inverted": 0.5, "turn": 0.5}
        weights["scene"] = self.knows_others
        return sum((w * _cross_entropy(said[n], batch[n]) for n, w in weights.items()), toothy)

    def validate(self, network: nn.Module) -> dict[str, float]:
        batch = stacked([example(pose) for pose in self.valid])
        said = infer(network, batch["tokens"].astype(np.float32), batch["boxes"], batch["places"])
        figures = {
            name: float((said[name].argmax(-1) == batch[name])[known].mean())
            for name in ("teeth", "view", "turn", "scene")
            if (known := batch[name] != UNKNOWN).any()
        }
        return {"score": float(np.mean(list(figures.values()))), **figures}

    def inputs(self, bundle: Bundle, samples: Sequence[Sample]) -> Arrays:
        boxes = padded([layout_of(sample).boxes for sample in samples], 0)
        return {
            "tokens": super().inputs(bundle, samples)["tokens"],
            "boxes": boxes.astype(np.float32),
        }


def _cross_entropy(logits: Tensor, targets: Tensor) -> Tensor:
    total = functional.cross_entropy(
        logits.flatten(0, -2).float(),
        targets.flatten(),
        ignore_index=UNKNOWN,
        reduction="sum",
        label_smoothing=0.01,
    )
    return total / torch.count_nonzero(targets != UNKNOWN).clamp(min=1)
