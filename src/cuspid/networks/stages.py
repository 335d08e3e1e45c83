"""The small convolutional backbone of the finder and the grader."""

from typing import Any

import torch
from timm.models import EfficientNet, MobileNetV3
from torch import Tensor, nn
from torch.nn import functional

from cuspid.errors import CuspidError
from cuspid.networks.backbones import Normalise


def conv_block(inputs: int, outputs: int, kernel: int = 1, stride: int = 1) -> nn.Sequential:
    return nn.Sequential(
        nn.Conv2d(inputs, outputs, kernel, stride, padding=(kernel - 1) // 2, bias=False),
        nn.BatchNorm2d(outputs),
        nn.ReLU(inplace=True),
    )


def enlarge(coarse: Tensor, like: Tensor) -> Tensor:
    return functional.interpolate(coarse, like.shape[2:], mode="nearest")


class Stages(nn.Module):
    """A timm MobileNet or EfficientNet: pixels to the maps at strides 4, 8, 16 and 32.

    The layers up to stride 4 stay as pretrained. They hold under 1% of the weights, and are
    dear to train.
    """

    def __init__(self, net: Any) -> None:
        super().__init__()
        if not isinstance(net, MobileNetV3 | EfficientNet):
            raise CuspidError("This recipe needs a MobileNet or an EfficientNet as its backbone.")
        self.normalise = Normalise(net)
        self.early = nn.Sequential(net.conv_stem, net.bn1, *net.blocks[:2]).requires_grad_(False)
        self.late = nn.ModuleList([net.blocks[2], nn.Sequential(*net.blocks[3:5]), net.blocks[5]])
        with torch.no_grad():
            maps = self.eval()(torch.zeros(1, 64, 64, 3))
        self.channels = [features.shape[1] for features in maps]

    def train(self, mode: bool = True) -> "Stages":
        super().train(mode)
        self.early.eval()
        return self

    def forward(self, pixels: Tensor) -> list[Tensor]:
        maps = [self.early(self.normalise(pixels))]
        for stage in self.late:
            maps.append(stage(maps[-1]))
        return maps
