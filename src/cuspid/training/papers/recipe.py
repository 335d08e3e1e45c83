"""The settings of a plain classifier. As it stands, it fine-tunes any timm model."""

from typing import Any, Literal

import timm
from pydantic import Field, NonNegativeInt, PositiveInt
from torch import Tensor

from cuspid.datasets import Dataset
from cuspid.datasets.grades import has_grades
from cuspid.errors import CuspidError
from cuspid.evaluation.examples import examples_of
from cuspid.networks.classifier import Classifier, fine_tuned
from cuspid.training.recipe import Recipe


class ClassifierRecipe(Recipe):
    size: int = Field(ge=32, le=1024)
    margin: float = Field(0.1, ge=0, le=1)
    """The share of a tooth's box that is added on each side when it is cut from a photo."""
    train_examples: PositiveInt | None = None
    """Learn from only this many pictures, as even over classes as the data allows."""
    balance: bool = False
    """Repeat the rarer classes, augmented, until each is as large as the largest."""
    monitor: Literal["accuracy", "loss"] = "accuracy"
    """The validation score that picks the best epoch and stops training early."""
    views: NonNegativeInt = 0
    """Run the frozen layers once, on this many augmented views of each picture, and learn from
    those. 0 augments afresh in every epoch."""

    flip: bool = True
    rotation: float = Field(0, ge=0, le=180)
    """At most this many degrees either way."""
    zoom: float = Field(0, ge=0, lt=1)
    shear: float = Field(0, ge=0, le=1)
    noise: float = Field(0, ge=0, le=1)
    """The standard deviation of Gaussian noise, as a share of white."""
    nearest: bool = False
    """Sample the nearest pixel and repeat the edge, in place of bilinear sampling on black."""

    def interpret(self, dataset: Dataset) -> Dataset:
        labels = {example.label for example in examples_of(dataset.samples, of_teeth(dataset))}
        if len(labels) < 2:
            raise CuspidError(
                f"{self.name} needs at least two classes, and this data has {len(labels)}. Give "
                "a folder for each class, or photos with teeth and their decay drawn on them."
            )
        return dataset

    def network(self, backbone: Any, classes: int) -> Classifier:
        return fine_tuned(backbone, classes)

    def penalty(self, outputs: dict[str, Tensor]) -> Tensor | float:
        """What is added to the cross-entropy."""
        return 0.0

    def backbone_options(self) -> dict[str, Any]:
        config = timm.get_pretrained_cfg(self.backbone.partition(".")[0])
        return {"img_size": self.size} if config and config.fixed_input_size else {}


def of_teeth(dataset: Dataset) -> bool:
    """Whether the classes are the grades of teeth that are drawn on the photos."""
    return has_grades(dataset) and not any(sample.labels for sample in dataset.samples)
