"""The frozen encoder whose tokens the conditions and layout heads share."""

import torch
from torch import Tensor, nn

from cuspid.bundle.runtime import ENCODER_SIZE
from cuspid.networks.backbones import Normalise, create_backbone

BACKBONE = "vit_small_patch14_dinov2.lvd142m"


class Encoder(nn.Module):
    """DINOv2-small, giving the class token and then a token for each patch."""

    def __init__(self) -> None:
        super().__init__()
        self.vit = create_backbone(BACKBONE, img_size=ENCODER_SIZE[::-1])
        self.normalise = Normalise(self.vit)
        for block in self.vit.blocks:
            block.ls1 = _folded(block.ls1, block.attn.proj)
            block.ls2 = _folded(block.ls2, block.mlp.fc2)

    def forward(self, pixels: Tensor) -> dict[str, Tensor]:
        return {"tokens": self.vit.forward_features(self.normalise(pixels))}


@torch.no_grad()
def _folded(scale: nn.Module, linear: nn.Linear) -> nn.Module:
    """Move a layer scale into the linear layer before it, saving a pass over the tokens."""
    gamma = scale.get_parameter("gamma")
    linear.weight *= gamma[:, None]
    linear.bias *= gamma
    return nn.Identity()
