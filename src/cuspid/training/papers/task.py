"""Training a plain classifier, on whole pictures or on the teeth drawn on them."""

import logging
from collections.abc import Sequence
from functools import cached_property
from typing import Any

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor, nn
from torch.nn import functional
from torch.optim.swa_utils import update_bn

from cuspid.bundle import Preprocessing
from cuspid.bundle.runtime import Arrays
from cuspid.errors import CuspidError
from cuspid.evaluation import metrics
from cuspid.evaluation.examples import (
    Example,
    by_file,
    examples_of,
    pictures_of,
    thinned,
    weights_and_units,
)
from cuspid.photos import Pixels
from cuspid.training.papers.augment import augmented
from cuspid.training.papers.dchp import DchpRecipe
from cuspid.training.papers.features import Frozen, frozen_features
from cuspid.training.papers.recipe import ClassifierRecipe, of_teeth
from cuspid.training.task import Task, Tensors, draw, in_threads, infer

log = logging.getLogger(__name__)

_MOST_REPEATS = 4  # a rare class gets up to this many times the views of the largest


class ClassifierTask(Task[ClassifierRecipe]):
    role = "classifier"

    @cached_property
    def train(self) -> list[Example]:
        samples, teeth = self.dataset.part("train"), of_teeth(self.dataset)
        if count := self.recipe.train_examples:
            samples = thinned(samples, teeth, count, self.recipe.seed)
        return examples_of(samples, teeth)

    @cached_property
    def labels(self) -> tuple[str, ...]:
        labels = tuple(sorted({example.label for example in self.train}, key=str.casefold))
        if len(labels) < 2:
            raise CuspidError("The train part holds fewer than two classes. Add photos.")
        return labels

    @property
    def preprocessing(self) -> Preprocessing:
        return Preprocessing(size=(self.recipe.size, self.recipe.size), margin=self.recipe.margin)

    def network(self) -> nn.Module:
        backbone = self.backbone(**self.recipe.backbone_options())
        return self.recipe.network(backbone, len(self.labels))

    def prepare(self, network: nn.Module) -> None:
        self.inputs_train, self.classes = self._load(self.train)
        counts = np.bincount(self.classes)
        repeats = (counts.max() / counts if self.recipe.balance else counts**0.0)[self.classes]
        self.chances, self.epoch_size = repeats, round(repeats.sum())

        valid = examples_of(self.dataset.part("valid"), of_teeth(self.dataset))
        if not (valid := [example for example in valid if example.label in self.labels]):
            raise CuspidError("The valid part holds no labelled picture. Add photos.")
        self.inputs_valid, self.classes_valid = self._load(valid)
        self.weights_valid = weights_and_units(valid)[0]
        if self.recipe.balance:  # judge it on the task that it is set
            sizes = np.bincount(self.classes_valid, self.weights_valid)
            self.weights_valid /= sizes[self.classes_valid]
        self._run_frozen_layers_once(network)

    def _run_frozen_layers_once(self, network: nn.Module) -> None:
        frozen, recipe = network.get_submodule("frozen"), self.recipe
        if next(frozen.parameters(), None) is None:
            if recipe.views:
                raise CuspidError(
                    "views needs frozen layers, and this network has none. Set it to 0."
                )
            return
        pictures, valid = self.inputs_train, self.inputs_valid
        if not recipe.views:
            if infer(Frozen(frozen), valid[:1])["features"].nbytes <= 2 * valid[0].nbytes:
                self.inputs_valid = infer(Frozen(frozen), valid)["features"]
            return

        views = (recipe.views * self.chances.clip(max=_MOST_REPEATS)).round().astype(int)
        source = np.arange(len(views)).repeat(views)
        total = len(valid) + len(source)
        log.info("Running the frozen layers once, on %d pictures.", total)

        def chunk(indices: NDArray[np.int64]) -> Pixels:
            random = np.random.default_rng([recipe.seed, int(indices[0])])
            own = source[indices[indices >= len(valid)] - len(valid)]
            plain = valid[indices[indices < len(valid)]]
            return np.stack([*plain, *(augmented(pictures[[i]], recipe, random)[0] for i in own)])

        features = frozen_features(frozen, chunk, total)
        self.inputs_valid, self.inputs_train = np.split(features, [len(valid)])
        self.classes, self.chances = self.classes[source], (self.chances / views)[source]
        # Start batch norm from the features' own statistics, which a short run would never reach.
        spread = np.linspace(0, len(source) - 1, min(len(source), 256)).astype(int)
        first = torch.tensor(self.inputs_train[spread], device=next(frozen.parameters()).device)
        update_bn([first], network.get_submodule("learned"))

    def plan(self, network: nn.Module, random: np.random.Generator) -> NDArray[np.int64]:
        return draw(self.chances, self.epoch_size, random)

    def batch(self, examples: NDArray[np.int64], random: np.random.Generator) -> Arrays:
        inputs = self.inputs_train[examples]
        if not self.recipe.views:
            inputs = augmented(inputs, self.recipe, random)
        return {"inputs": inputs, "classes": self.classes[examples]}

    def loss(self, network: nn.Module, batch: Tensors) -> Tensor:
        outputs = network(batch["inputs"])
        mistakes = functional.cross_entropy(outputs["logits"], batch["classes"])
        return mistakes + self.recipe.penalty(outputs)

    def validate(self, network: nn.Module) -> dict[str, float]:
        logits, classes = self._valid_logits(network), self.classes_valid
        losses = functional.cross_entropy(
            torch.tensor(logits), torch.tensor(classes), reduction="none"
        )
        loss = float(metrics.mean(losses.numpy(), self.weights_valid))
        accuracy = float(metrics.mean(logits.argmax(1) == classes, self.weights_valid))
        # Among epochs of equal accuracy, which a small valid part often gives, prefer less loss.
        score = accuracy - 1e-4 * min(loss, 1) if self.recipe.monitor == "accuracy" else -loss
        return {"valid_loss": loss, "valid_accuracy": accuracy, "score": score}

    def calibrate(self, network: nn.Module) -> dict[str, float]:
        if not isinstance(self.recipe, DchpRecipe):
            return {}
        similarity, refused = self._valid_logits(network).max(1), 1 - self.recipe.acceptance
        limit = np.quantile(similarity, refused, weights=self.weights_valid, method="inverted_cdf")
        return {"similarity": float(np.floor(limit * 1000) / 1000)}

    def _valid_logits(self, network: nn.Module) -> NDArray[Any]:
        return infer(_Logits(network), self.inputs_valid)["logits"]

    def _load(self, examples: Sequence[Example]) -> tuple[NDArray[Any], NDArray[np.int64]]:
        pictures = in_threads(
            lambda run: pictures_of(run, self.preprocessing), by_file(examples), "Decoding"
        )
        classes = [self.labels.index(example.label) for example in examples]
        return np.concatenate(pictures), np.array(classes, np.int64)


class _Logits(nn.Module):
    """Leaves out the network's other outputs, which are large over a whole valid part."""

    def __init__(self, network: nn.Module) -> None:
        super().__init__()
        self.network = network

    def forward(self, inputs: Tensor) -> Tensors:
        return {"logits": self.network(inputs)["logits"]}
