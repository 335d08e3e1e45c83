"""Training the caries grader, on photos with graded teeth or on folders of crops."""

from collections.abc import Sequence
from functools import cached_property, partial

import numpy as np
import torch
from numpy.typing import NDArray
from pydantic import Field
from torch import Tensor, nn
from torch.nn import functional

from cuspid.bundle import Bundle, Preprocessing
from cuspid.bundle.runtime import Arrays
from cuspid.datasets.dataset import Dataset, Part, Sample
from cuspid.datasets.grades import grade_teeth, has_grades
from cuspid.datasets.groups import photo_weights
from cuspid.dental.grade_names import grades_named
from cuspid.errors import CuspidError
from cuspid.evaluation import metrics
from cuspid.networks.calibration import Calibration
from cuspid.networks.grader import Grader
from cuspid.networks.second_look import SecondLook
from cuspid.networks.stages import Stages
from cuspid.training import augment
from cuspid.training.borrowing import encoder_weights
from cuspid.training.fillings import can_be_filled, filled
from cuspid.training.grader_thresholds import choose_band, choose_outline
from cuspid.training.recipe import Recipe
from cuspid.training.task import Task, Tensors, draw, in_threads, infer
from cuspid.training.tooth_crops import ROOM, ToothCrop, cut_teeth

_RESTORED_WEIGHT = 1.2  # how often a sound, restored tooth is drawn, against a decayed one


class GraderRecipe(Recipe):
    size: int = Field(112, ge=32, multiple_of=16)
    margin: float = Field(0.1, ge=0, le=ROOM)
    teeth_per_epoch: int = Field(6400, ge=2)
    """At most. Sound teeth that the network already gets right are drawn least."""
    top_grade: int = Field(3, ge=1, le=3)
    """Worse grades are learned, and reported as this one."""
    paint_fillings: bool = True
    """Show each tooth with decay outlined in its middle also filled with metal, as sound."""
    keep_start: float = Field(0, ge=0, lt=1)
    """With `start_from`: the share of the starting weights that is blended back in at the end."""
    second_look: bool = True
    """Train the adapted encoder too. Without it, training is five times as quick."""
    second_from: float = Field(0.08, ge=0, le=1)
    """The probability of decay, at the first look, from which a tooth gets the second."""

    def interpret(self, dataset: Dataset) -> Dataset:
        shapes = any(sample.shapes for sample in dataset.samples)
        if not (has_grades(dataset) if shapes else grades_named(dataset.classes)):
            raise CuspidError(
                "The grader learns from folders of crops named 0 to 3, or from photos whose teeth "
                f"have grades or lesions. This data has the classes {', '.join(dataset.classes)}."
            )
        return dataset


RECIPES = [
    GraderRecipe(
        name="grader",
        epochs=8,
        batch_size=32,
        learning_rate=1e-3,
        weight_decay=0.05,
        clip_norm=5,
        cpu_bfloat16=True,
        keep="last",
        fractions=(0.82, 0.08, 0.1),
    )
]


class GraderTask(Task[GraderRecipe]):
    role = "grader"

    def __init__(self, recipe: GraderRecipe, dataset: Dataset) -> None:
        super().__init__(recipe, dataset)
        self.uses_encoder = recipe.second_look

    @cached_property
    def grade_of(self) -> dict[str, int]:
        classes = self.dataset.classes
        return dict(zip(classes, grades_named(classes) or (), strict=False))

    @cached_property
    def labels(self) -> tuple[str, ...]:
        """Grades from 0 to the worst that the data has, or that the starting model knows."""
        grades = [grade for each in self.dataset.part("train") for _, grade in grade_teeth(each)]
        known = grades_named(self.start.manifest.labels) if self.start else None
        worst = max([1, *grades, *self.grade_of.values(), *(known or ())])
        return tuple(map(str, range(min(worst, self.recipe.top_grade) + 1)))

    @property
    def preprocessing(self) -> Preprocessing:
        return Preprocessing(size=(self.recipe.size,) * 2, margin=self.recipe.margin)

    def network(self) -> nn.Module:
        second = None
        if self.recipe.second_look:
            second = SecondLook(self.recipe.size)
            second.borrow(encoder_weights())
        return Grader(
            Stages(self.backbone()), len(self.labels) - 1, second, self.recipe.second_from
        )

    def prepare(self, network: nn.Module) -> None:
        kept = network.state_dict() if self.start and self.recipe.keep_start else {}
        self.at_start = {name: t.clone() for name, t in kept.items() if t.is_floating_point()}
        self.train, self.grades, self.weights = self._teeth("train", ROOM)
        valid, self.valid_grades, _ = self._teeth("valid", self.recipe.margin)
        self.valid = np.stack([tooth.pixels for tooth in valid])
        self.valid_lesions = np.stack([t.maps(self.recipe.size)[1:].max(0) >= 0.5 for t in valid])
        self.restored = np.array([tooth.restored for tooth in self.train])
        self.fillable = np.flatnonzero(
            [self.recipe.paint_fillings and can_be_filled(tooth) for tooth in self.train]
        )
        self.difficulty = torch.full((len(self.train),), 0.25)

    def _teeth(
        self, part: Part, room: float
    ) -> tuple[list[ToothCrop], NDArray[np.int64], NDArray[np.float64]]:
        samples, margin = self.dataset.part(part), self.recipe.margin
        side = round(self.recipe.size * (1 + 2 * room) / (1 + 2 * margin))
        cuts = in_threads(
            lambda sample: cut_teeth(sample, self.grade_of, side, margin, room),
            samples,
            "Cutting teeth",
        )
        if not (teeth := [tooth for cut in cuts for tooth in cut]):
            raise CuspidError(f"The {part} part has no graded tooth. Add graded photos.")
        grades = np.array([tooth.grade for tooth in teeth], np.int64)
        return teeth, grades, np.repeat(photo_weights(samples), [len(cut) for cut in cuts])

    def remember(self) -> Tensors:
        return {"difficulty": self.difficulty}

    def plan(self, network: nn.Module, random: np.random.Generator) -> NDArray[np.int64]:
        """Teeth by their index. After them come those of `fillable` again, to be shown filled."""
        sound = self.grades == 0
        # Capped, because the hardest "sound" teeth are mostly decay that nobody outlined.
        chances = self.weights * np.where(sound, 0.06 + self.difficulty.numpy().clip(max=0.15), 1)
        count = min(self.recipe.teeth_per_epoch, len(self.train))
        if sound.any() and not sound.all():
            chances[sound] *= 1.5 * chances[~sound].sum() / chances[sound].sum()
            count = min(count, 5 * int((~sound).sum()))  # a few decayed teeth, twice each at most
        restored = np.append(sound & self.restored, [True] * len(self.fillable)).astype(bool)
        weights = np.append(self.weights, self.weights[self.fillable])[restored]
        chances = np.append(chances, 0 * self.fillable)
        if restored.any() and not sound.all():  # often, but at most half as often as decay in all
            most = 0.5 * self.weights[~sound].sum() / weights.sum()
            chances[restored] = weights * min(_RESTORED_WEIGHT, most)
        return draw(chances, count, random)

    def batch(self, examples: NDArray[np.int64], random: np.random.Generator) -> Arrays:
        teeth = [
            self.train[at] if at < len(self.train) else self._filled(at, random) for at in examples
        ]
        views = [self._view(tooth, random) for tooth in teeth]
        return {
            "pixels": np.stack([pixels for pixels, _ in views]),
            "maps": np.stack([maps for _, maps in views]),
            "mapped": np.array([tooth.tooth is not None for tooth in teeth], np.float32),
            "grades": np.array([tooth.grade for tooth in teeth], np.int64),
            "examples": examples,
        }

    def _filled(self, example: int, random: np.random.Generator) -> ToothCrop:
        return filled(self.train[self.fillable[example - len(self.train)]], random)

    def _view(
        self, tooth: ToothCrop, random: np.random.Generator
    ) -> tuple[NDArray[np.uint8], NDArray[np.float32]]:
        """A random view, framed as loosely as a finder frames it, and where its lesions lie."""
        size = self.recipe.size
        zoom = (1 + 2 * ROOM) / (1 + 2 * self.recipe.margin) * np.exp(random.normal(0, 0.07))
        pose = augment.random_pose(random, 15, 0.08, turned=0.2)
        matrix = augment.placement(pose, random.normal(0.5, 0.022, 2), zoom)
        pixels = augment.relight(augment.warp(tooth.pixels, matrix, (size, size)), random, 0.8)
        return augment.degrade(pixels, random), tooth.maps(size, matrix)

    def loss(self, network: nn.Module, batch: Tensors) -> Tensor:
        outputs = network(batch["pixels"])
        looks = outputs["logits"]
        grade = functional.cross_entropy(looks[0], batch["grades"])
        if self.recipe.second_look:  # the first learns half from the labels, half from the second
            taught = functional.cross_entropy(looks[0], looks[1].detach().softmax(1))
            grade = (grade + taught) / 2 + functional.cross_entropy(looks[1], batch["grades"])
        caries = 1 - looks.detach().mean(0).softmax(1)[:, 0]
        real = batch["examples"] < len(self.train)
        seen = batch["examples"][real].cpu()
        self.difficulty[seen] = 0.3 * self.difficulty[seen] + 0.7 * caries[real].cpu()
        maps = functional.binary_cross_entropy_with_logits(
            outputs["maps"],
            batch["maps"].expand_as(outputs["maps"]),
            batch["mapped"].view(-1, 1, 1, 1),
            reduction="none",
        ).mean((1, 3, 4))
        return grade + maps[:, 0].sum() + 8 * maps[:, 1:].sum()

    def validate(self, network: nn.Module) -> dict[str, float]:
        probabilities = infer(network, self.valid)["probabilities"]
        grades = self.valid_grades.clip(max=len(self.labels) - 1)
        auroc = float(metrics.auroc(grades > 0, 1 - probabilities[:, 0]))
        matrix = metrics.confusion(grades, probabilities.argmax(1), len(self.labels))
        precisions = [
            metrics.average_precision(grades == grade, probabilities[:, grade])
            for grade in range(len(self.labels))
        ]
        return {
            "score": float(metrics.macro(np.array(precisions))),
            "caries_auroc": auroc,
            "macro_f1": float(metrics.macro(metrics.f1(matrix))),
        }

    def calibrate(self, network: nn.Module) -> dict[str, float]:
        """Undo the oversampling of decay, then choose the band in which to say "unsure"."""
        assert isinstance(network, Grader)
        learned = network.state_dict()
        for name, weight in self.at_start.items():
            learned[name].lerp_(weight, self.recipe.keep_start)
        grades = torch.tensor(self.valid_grades)

        def logits() -> Tensor:
            return torch.tensor(infer(network, self.valid)["logits"])

        def refit(layer: Calibration, said: Tensor, true: Tensor) -> None:
            layer.refit(said, partial(functional.cross_entropy, target=true, reduction="sum"))

        second, network.second = network.second, None
        refit(network.calibration, logits(), grades)
        doubted, network.second = network.is_doubtful(logits()), second
        if second:
            refit(network.second_calibration, logits()[doubted], grades[doubted])
        outputs = infer(network, self.valid)
        band = choose_band(1 - outputs["probabilities"][:, 0], self.valid_grades > 0)
        return band | choose_outline(outputs["lesions"], self.valid_lesions)

    def inputs(self, bundle: Bundle, samples: Sequence[Sample]) -> Arrays:
        size, margin = self.recipe.size, self.recipe.margin
        cuts = (cut_teeth(sample, self.grade_of, size, margin, margin) for sample in samples)
        return bundle.inputs([self.valid[0], *(tooth.pixels for cut in cuts for tooth in cut)])
