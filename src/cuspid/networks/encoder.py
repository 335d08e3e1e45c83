"""The frozen encoder whose tokens the conditions and layout heads share."""

import torch
from torch import Tensor, nn
from torch.nn import functional

from cuspid.bundle.runtime import ENCODER_SIZE, ENCODER_WIDTH
from cuspid.networks.backbones import Normalise, create_backbone

BACKBONE = "vit_small_patch14_dinov2.lvd142m"
BRANCH_AT = 8
"""Of 12 blocks. A model that adapts the later ones shares the work of these."""
SUMMARISED = (3, 6, 9, 12)
SUMMARY_WIDTH = 2 * len(SUMMARISED) * ENCODER_WIDTH


class Encoder(nn.Module):
    """DINOv2-small. `tokens` are the class token and then one for each patch.

    `summary` is the mean and spread of the patches at several depths. The earlier ones keep the
    colour and texture that the last has learned to ignore.
    `middle` is the tokens after block `BRANCH_AT`.
    """

    def __init__(self) -> None:
        super().__init__()
        self.vit = create_backbone(BACKBONE, img_size=ENCODER_SIZE[::-1])
        self.normalise = Normalise(self.vit)
        for block in self.vit.blocks:
            block.ls1 = _folded(block.ls1, block.attn.proj)
            block.ls2 = _folded(block.ls2, block.mlp.fc2)

    def forward(self, pixels: Tensor) -> dict[str, Tensor]:
        vit = self.vit
        tokens = vit._pos_embed(vit.patch_embed(self.normalise(pixels)))
        depths = []
        for depth, block in enumerate(vit.blocks, start=1):
            tokens = block(tokens)
            if depth == BRANCH_AT:
                middle = tokens
            if depth in SUMMARISED:
                depths.append(functional.layer_norm(tokens[:, 1:], (ENCODER_WIDTH,)))
        summary = []
        for patches in depths:
            mean = patches.mean(1)
            summary += [mean, ((patches * patches).mean(1) - mean * mean).clamp(min=0).sqrt()]
        return {"tokens": vit.norm(tokens), "summary": torch.cat(summary, dim=1), "middle": middle}


@torch.no_grad()
def _folded(scale: nn.Module, linear: nn.Linear) -> nn.Module:
    """Move a layer scale into the linear layer before it, saving a pass over the tokens."""
    gamma = scale.get_parameter("gamma")
    linear.weight.mul_(gamma[:, None])
    linear.bias.mul_(gamma)
    return nn.Identity()
