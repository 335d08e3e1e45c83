"""The DCHP paper's network: a ResNet whose first layers are held still, under prototypes."""

from collections import OrderedDict
from typing import Any

from timm.models.resnet import ResNet
from torch import Tensor, nn
from torch.nn.utils import fuse_conv_bn_eval

from cuspid.errors import CuspidError
from cuspid.networks.backbones import Normalise
from cuspid.networks.classifier import Classifier
from cuspid.networks.prototypes import PrototypeHead


def dchp(resnet: Any, head: PrototypeHead, suppressed: int = 12) -> Classifier:
    still, learning = suppress_gradients(resnet, suppressed)
    return Classifier(nn.Sequential(Normalise(resnet), still), PrototypeTop(learning, head))


class PrototypeTop(nn.Module):
    """The blocks that learn, pooled and matched. Outside training it also gives its reasons."""

    def __init__(self, blocks: nn.Module, head: PrototypeHead) -> None:
        super().__init__()
        self.blocks = blocks
        self.head = head

    def forward(self, maps: Tensor) -> dict[str, Tensor]:
        head = self.head
        places = self.blocks(maps).permute(0, 2, 3, 1)
        matches = head.match(places.mean((1, 2)))
        composed = head.compose(matches)
        logits = head.classify(composed)
        if self.training:
            return {"logits": logits, "orthogonality": head.orthogonality_loss()}
        return {
            "probabilities": logits.softmax(-1),
            "logits": logits,
            "similarity": logits.amax(-1),
            "composed": composed,
            "contributions": matches[..., None] * head.votes(),
            # Pooling is a mean and alignment is linear, so these average to each active match.
            "alignments": head.align(places),
        }


def suppress_gradients(resnet: Any, layers: int) -> tuple[nn.Sequential, nn.Sequential]:
    """Equation 1: hold the first `layers` convolutions still, each with its batch norm.

    They are counted along the main path, as in the name ResNet-18; a shortcut is held once its
    block is. Returns the stages that are wholly still, and the rest.
    """
    if not isinstance(resnet, ResNet) or not isinstance(resnet.conv1, nn.Conv2d):
        raise CuspidError("DCHP needs a plain ResNet as its backbone, such as resnet18.tv_in1k.")
    stem = nn.Sequential(
        OrderedDict((name, getattr(resnet, name)) for name in ("conv1", "bn1", "act1", "maxpool"))
    )
    stages: list[Any] = [stem]
    stages += [block for number in "1234" for block in getattr(resnet, f"layer{number}")]
    left, still = layers, 0
    for stage in stages:
        numbers = [number for number in "123" if hasattr(stage, f"conv{number}")]
        for number in numbers[:left]:
            _hold(stage, f"conv{number}", f"bn{number}")
        if left < len(numbers):
            break
        if getattr(stage, "downsample", None) is not None:
            _hold(stage.downsample, "0", "1")
        left, still = left - len(numbers), still + 1
    else:
        if left:
            raise CuspidError(f"This ResNet has {layers - left} layers to suppress, not {layers}.")
    return nn.Sequential(*stages[:still]), nn.Sequential(*stages[still:])


def _hold(parent: nn.Module, convolution: str, norm: str) -> None:
    """A batch norm that no longer learns is a constant, so fold it into its convolution."""
    pair: list[Any] = [parent.get_submodule(name).eval() for name in (convolution, norm)]
    parent.set_submodule(convolution, fuse_conv_bn_eval(*pair).requires_grad_(False))
    parent.set_submodule(norm, nn.Identity())
