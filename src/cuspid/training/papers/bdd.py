"""The caries paper's recipes. Values marked "ours" are not stated in the paper."""

from typing import Any

from pydantic import Field, PositiveInt

from cuspid.networks.bdd import bdd
from cuspid.networks.classifier import Classifier
from cuspid.training.papers.recipe import ClassifierRecipe


class BddRecipe(ClassifierRecipe):
    hidden: tuple[PositiveInt, ...] = (128, 128)
    """The widths of the BatchNorm-Dropout-Dense blocks before the last."""
    dropout: float = Field(0.2, ge=0, lt=1)

    def network(self, backbone: Any, classes: int) -> Classifier:
        return bdd(backbone, classes, self.hidden, self.dropout)


_PROTOCOL: dict[str, Any] = {
    "batch_size": 32,
    "optimiser": "adam",
    "learning_rate": 1e-3,
    "weight_decay": 0,
    "schedule": "constant",
    "balance": True,
    "zoom": 0.2,
    "nearest": True,
    "shear": 0.2,  # this and the rest are ours
    "epochs": 100,
    "monitor": "loss",
    "patience": 10,
    "views": 2,
}
_DENSE = _PROTOCOL | {"size": 150}
_RESIDUAL = _PROTOCOL | {"size": 256, "hidden": (256,)}

RECIPES = [
    BddRecipe(name="densenet201-bdd", backbone="densenet201.tv_in1k", **_DENSE),
    BddRecipe(name="densenet169-bdd", backbone="densenet169.tv_in1k", **_DENSE),
    BddRecipe(name="densenet121-bdd", backbone="densenet121.ra_in1k", **_DENSE),
    BddRecipe(name="resnet50v2-bdd", backbone="resnetv2_50.a1h_in1k", **_RESIDUAL),
    BddRecipe(name="resnet101v2-bdd", backbone="resnetv2_101.a1h_in1k", **_RESIDUAL),
    BddRecipe(name="resnet152-bdd", backbone="resnet152.tv_in1k", **_RESIDUAL),
]
