"""Training the conditions head on the shipped encoder, from photos with any number of labels."""

from dataclasses import replace
from functools import cached_property

import numpy as np
import torch
from numpy.typing import NDArray
from pydantic import Field, PositiveInt
from torch import Tensor, nn
from torch.nn import functional

from cuspid.bundle import Preprocessing
from cuspid.bundle.runtime import ENCODER_SIZE, Arrays, joined
from cuspid.datasets.classes import as_conditions
from cuspid.datasets.dataset import Dataset, Part, Sample
from cuspid.datasets.groups import merge_copy_labels
from cuspid.dental.terms import CONDITIONS
from cuspid.errors import CuspidError
from cuspid.evaluation import metrics
from cuspid.networks.branch import Branch
from cuspid.networks.conditions import ConditionsHead
from cuspid.networks.encoder import BACKBONE
from cuspid.networks.likeness import Likeness
from cuspid.photos import Pixels, load_photo
from cuspid.training import augment
from cuspid.training.borrowing import encoder_weights
from cuspid.training.recipe import Recipe
from cuspid.training.task import Task, Tensors, in_threads, infer
from cuspid.training.tokens import cached_encoding

_INPUTS = ("tokens", "summary", "middle")
_SURE = 4.0  # the logit that the whole-photo layer aims at
_HEALTHY_SHARE = 0.03  # of healthy photos that any one condition may flag


class ConditionsRecipe(Recipe):
    adapters: bool = False
    """Also train low-rank terms in the encoder's last blocks, for one more opinion."""
    prototypes: PositiveInt = 128
    orthogonality: float = Field(0.01, ge=0)
    views: PositiveInt = 3
    """Of each photo, encoded once before training. The first is the photo as it is."""
    ridge: float = Field(0.1, gt=0)
    """The penalty of the whole-photo layer."""
    patches: PositiveInt = 96
    """Drawn from each view at every step."""
    dropout: float = Field(0.3, ge=0, lt=1)
    absent_weight: float = Field(0.5, ge=0, le=1)
    """How far a label that a diseased photo lacks counts as absent: most were filed under one."""

    def interpret(self, dataset: Dataset) -> Dataset:
        dataset = as_conditions(dataset)
        if not any(sample.labels for sample in dataset.samples):
            raise CuspidError(f"No photo is labelled with any of {', '.join(CONDITIONS)}.")
        return dataset


_FROZEN = ConditionsRecipe(
    name="conditions",
    backbone=BACKBONE,
    epochs=30,
    batch_size=32,
    learning_rate=2e-3,
    weight_decay=0.1,
    keep="last",
    fractions=(0.76, 0.12, 0.12),
)
RECIPES = [
    _FROZEN,
    _FROZEN.changed(
        {
            "name": "conditions-adapted",
            "adapters": True,
            "epochs": 7,
            "batch_size": 16,
            "learning_rate": 1.5e-3,
            "clip_norm": 2,
            "cpu_bfloat16": True,
            "views": 5,
            "patches": 112,
        }
    ),
]


class ConditionsTask(Task[ConditionsRecipe]):
    role = "conditions"
    uses_encoder = True
    preprocessing = Preprocessing(size=ENCODER_SIZE)

    def __init__(self, recipe: ConditionsRecipe, dataset: Dataset) -> None:
        # Only originals: a publisher's augmented copies differ by class, and give it away.
        originals = tuple(each for each in merge_copy_labels(dataset.samples) if each.original)
        super().__init__(recipe, replace(dataset, samples=originals))

    @property
    def labels(self) -> tuple[str, ...]:
        """A condition that the data lacks has no output, unless the starting model knows it."""
        known = {*self.dataset.classes, *(self.start.manifest.labels if self.start else ())}
        return tuple(condition for condition in CONDITIONS if condition in known)

    @cached_property
    def _has_branch(self) -> bool:
        """A starting model's branch is kept, even by a recipe that does not train it."""
        inherited = self.start is not None and "middle" in self.start.graph.input_names
        return self.recipe.adapters or (inherited and not self._learns_whole)

    def network(self) -> nn.Module:
        recipe = self.recipe
        branch = Branch(len(self.labels), encoder_weights()) if self._has_branch else None
        if branch and not recipe.adapters:
            branch.requires_grad_(False)
        return ConditionsHead(len(self.labels), recipe.prototypes, recipe.dropout, branch)

    def prepare(self, network: nn.Module) -> None:
        assert isinstance(network, ConditionsHead)
        self.train, self.truth = self._encoded("train", self.recipe.views)
        valid, self.valid_truth = self._encoded("valid", 1)
        self.valid = [valid[name].astype(np.float32) for name in _INPUTS]
        if not self.start:
            some = self.train["tokens"][:: 1 + len(self.truth) // 100, 1:]
            patches = torch.tensor(some).flatten(0, 1).float()
            network.centre.copy_(patches.mean(0))
            network.spread.copy_(patches.std(0) + 0.1)
            network.prototypes.orthogonalise(30)
        if self._learns_whole:
            self._solve_whole(network.whole, (self.train, self.truth))

    def _encoded(self, part: Part, views: int) -> tuple[Arrays, NDArray[np.bool_]]:
        """The views of each photo in turn, and each photo's labels."""

        def encoded(sample: Sample) -> Arrays:
            pixels = load_photo(sample.path, self.preprocessing.detail).pixels
            random = np.random.default_rng([self.recipe.seed, int(pixels.sum())])
            pictures = [pixels, *(_view(pixels, random) for _ in range(views - 1))]
            outputs = joined([cached_encoding(each) for each in pictures])
            if not self._has_branch:  # it would only fill memory
                outputs["middle"] = outputs["middle"][..., :1].copy()
            return outputs

        samples = self.dataset.part(part)
        truth = np.array([[label in each.labels for label in self.labels] for each in samples])
        return joined(in_threads(encoded, samples, "Encoding photos")), truth

    @property
    def _learns_whole(self) -> bool:
        """A few photos must not replace what a starting model's whole-photo layer knows."""
        return not self.start or self.start.manifest.labels != self.labels

    def _solve_whole(self, layer: Likeness, *parts: tuple[Arrays, NDArray[np.bool_]]) -> None:
        features = np.block([[own["tokens"][:, 0], own["summary"]] for own, _ in parts])
        truth = np.vstack([labels for _, labels in parts])
        views = torch.tensor(features, dtype=torch.float32, device=layer.centre.device)
        layer.solve(
            views.unflatten(0, (len(truth), -1)),
            torch.tensor(_SURE * (2 * truth - 1)),
            self._view_chances,
            self.recipe.ridge,
        )

    @property
    def _view_chances(self) -> NDArray[np.float64]:
        """The photo as it is counts as much as all its other views."""
        chances = np.array([max(self.recipe.views - 1, 1), *[1] * (self.recipe.views - 1)], float)
        return np.asarray(chances / chances.sum())

    def plan(self, network: nn.Module, random: np.random.Generator) -> NDArray[np.int64]:
        return random.permutation(len(self.truth))

    def batch(self, examples: NDArray[np.int64], random: np.random.Generator) -> Arrays:
        tokens, views = self.train["tokens"], self.recipe.views
        rows = np.append(0, 1 + random.permutation(tokens.shape[1] - 1)[: self.recipe.patches])
        drawn = examples * views + random.choice(views, len(examples), p=self._view_chances)
        return {
            "tokens": tokens[np.ix_(drawn, rows)],
            "summary": self.train["summary"][drawn],
            "middle": self.train["middle"][np.ix_(drawn, rows)],
            "truth": self.truth[examples].astype(np.float32),
        }

    def loss(self, network: nn.Module, batch: Tensors) -> Tensor:
        outputs = network(*(batch[name].float() for name in _INPUTS))
        errors = [self._error(logits, batch["truth"]) for logits in outputs["logits"]]
        overlap: Tensor = self.recipe.orthogonality * outputs["orthogonality"]
        return torch.stack(errors).sum() + overlap

    def _error(self, logits: Tensor, truth: Tensor) -> Tensor:
        diseased = truth.amax(1, keepdim=True)
        weights = 1 - (1 - self.recipe.absent_weight) * diseased * (1 - truth)
        present = functional.binary_cross_entropy_with_logits(logits, 0.01 + 0.96 * truth, weights)
        # The condition that a photo was filed under should also come first.
        shares = truth / truth.sum(1, keepdim=True).clamp(min=1)
        return 4 * present + 0.5 * functional.cross_entropy(logits, shares)

    def validate(self, network: nn.Module) -> dict[str, float]:
        probabilities, truth = infer(network, *self.valid)["probabilities"], self.valid_truth
        precisions = list(map(metrics.average_precision, truth.T, probabilities.T))
        top_is_true = truth[np.arange(len(truth)), probabilities.argmax(1)]
        return {
            "score": float(metrics.macro(np.array(precisions))),
            "top_is_true": float(metrics.mean(top_is_true, truth.any(1).astype(float))),
        }

    def calibrate(self, network: nn.Module) -> dict[str, float]:
        assert isinstance(network, ConditionsHead)
        logits = torch.tensor(infer(network, *self.valid)["probabilities"]).logit(1e-7)
        truth = torch.tensor(self.valid_truth).float()
        entropy = functional.binary_cross_entropy_with_logits
        network.calibration.refit(logits, lambda fitted: entropy(fitted, truth, reduction="sum"))
        chosen = choose_thresholds(infer(network, *self.valid)["probabilities"], self.valid_truth)
        if self._learns_whole:  # the valid part has done its work, so it is now learned from too
            valid = self._encoded("valid", self.recipe.views)
            self._solve_whole(network.whole, (self.train, self.truth), valid)
        return dict(zip(self.labels, chosen.round(2).tolist(), strict=True))


def choose_thresholds(
    probabilities: NDArray[np.float32], truth: NDArray[np.bool_]
) -> NDArray[np.float64]:
    """The level that best parts healthy from diseased photos, raised where a condition errs."""
    healthy, strongest = ~truth.any(1), probabilities.max(1)
    if healthy.all() or not healthy.any():
        return np.full(truth.shape[1], 0.5)
    levels = np.arange(0.2, 0.61, 0.01)
    flagged = strongest >= levels[:, None]
    worse_error = np.maximum(flagged[:, healthy].mean(1), 1 - flagged[:, ~healthy].mean(1))
    own = np.quantile(probabilities[healthy], 1 - _HEALTHY_SHARE, axis=0)
    return np.asarray(np.clip(own, levels[worse_error.argmin()], 0.7), float)


def _view(pixels: Pixels, random: np.random.Generator) -> Pixels:
    """The same framing, light and borders for every class, so that none is known by them."""
    pose = augment.random_pose(random, 15, 0.1, turned=0.1)
    matrix = augment.placement(pose, random.normal(0.5, 0.03, 2), random.uniform(0.95, 1.3))
    warped = augment.warp(pixels, matrix, ENCODER_SIZE)
    return augment.degrade(augment.relight(warped, random, 0.8), random, 0.25)
