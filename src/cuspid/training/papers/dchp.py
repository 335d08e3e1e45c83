"""The DCHP paper's recipe and its baselines. Values marked "ours" are not stated in the paper."""

from typing import Any

from pydantic import Field, NonNegativeFloat, NonNegativeInt, PositiveFloat
from torch import Tensor

from cuspid.networks.classifier import Classifier
from cuspid.networks.dchp import dchp
from cuspid.networks.prototypes import PrototypeHead
from cuspid.networks.small_maps import hasten_small_maps
from cuspid.training.papers.recipe import ClassifierRecipe


class DchpRecipe(ClassifierRecipe):
    suppressed: NonNegativeInt = 12
    """L: how many of the first convolutions get no gradient."""
    prototypes: int = Field(512, ge=0, le=8192)
    """K. With 0, the features go straight to the projection."""
    composition: bool = True
    """Without it there is no projection W: category prototypes meet the matches themselves."""
    temperature: PositiveFloat = 1.0
    orthogonality: NonNegativeFloat = 1.0
    """The weight of the orthogonality loss (ours)."""
    prototype_steps: NonNegativeInt = 30
    """Steps of SGD on that loss alone, before training (ours)."""
    acceptance: float = Field(0.95, gt=0, le=1)
    """The share of validation photos that the open-set threshold accepts (ours)."""

    def network(self, backbone: Any, classes: int) -> Classifier:
        head = PrototypeHead(
            backbone.num_features, classes, self.prototypes, self.temperature, self.composition
        )
        head.orthogonalise(self.prototype_steps)
        network = dchp(backbone, head, self.suppressed)
        hasten_small_maps(network.learned)
        return network

    def penalty(self, outputs: dict[str, Tensor]) -> Tensor:
        return self.orthogonality * outputs["orthogonality"]


_PROTOCOL: dict[str, Any] = {
    "size": 128,
    "epochs": 50,
    "batch_size": 16,
    "optimiser": "adamw",
    "schedule": "one-cycle",
    "learning_rate": 0.01,
    "peak_at": 0.3,
    "fractions": (0.65, 0.2, 0.15),
    "clip_norm": 1,  # this and the rest are ours
    "rotation": 15,
    "zoom": 0.15,
    "noise": 0.02,
    "cpu_bfloat16": True,
}

# The paper names families, so the member and its weights are ours.
COMPARED = {
    "densenet121": "densenet121.ra_in1k",
    "mobilenet-v2": "mobilenetv2_100.ra_in1k",
    "resnet50": "resnet50.tv_in1k",
    "vgg16": "vgg16.tv_in1k",
    "vgg19": "vgg19.tv_in1k",
    "efficientnet-b0": "efficientnet_b0.ra_in1k",
    "efficientnet-b5": "efficientnet_b5.sw_in12k_ft_in1k",
    "efficientvit-b3": "efficientvit_b3.r224_in1k",
    "efficientvit-l3": "efficientvit_l3.r224_in1k",
    "efficientvit-m3": "efficientvit_m3.r224_in1k",
    "inception-resnet-v2": "inception_resnet_v2.tf_in1k",
    "inception-v3": "inception_v3.tv_in1k",
    "crossvit": "crossvit_small_240.in1k",
    "deit": "deit_small_patch16_224.fb_in1k",
    "tnt": "tnt_s_patch16_224.in1k",
    "vit": "vit_base_patch16_224.augreg_in21k_ft_in1k",
}
# timm cannot fit the position weights of these two to another size.
_OWN_SIZE = {"crossvit": 240, "efficientvit-m3": 224}

RECIPES = [
    DchpRecipe(name="dchp", backbone="resnet18.tv_in1k", **_PROTOCOL),
    *(
        ClassifierRecipe(
            name=f"baseline-{name}",
            backbone=backbone,
            **_PROTOCOL | {"size": _OWN_SIZE.get(name, _PROTOCOL["size"])},
        )
        for name, backbone in {"resnet18": "resnet18.tv_in1k", **COMPARED}.items()
    ),
]
