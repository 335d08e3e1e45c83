"""The frozen encoder whose tokens the conditions and layout heads share."""

import torch
from torch import Tensor, nn
from torch.nn import functional

from cuspid.networks.backbones import Normalise, create_backbone

BACKBONE = "vit_small_patch14_dinov2.lvd142m"
PATCH = 14


class Encoder(nn.Module):
    """DINOv2-small for any size in multiples of `PATCH`: the class token, then the patches."""

    def __init__(self) -> None:
        super().__init__()
        self.vit = create_backbone(BACKBONE, img_size=16 * PATCH)
        self.normalise = Normalise(self.vit)
        for block in self.vit.blocks:
            block.attn.fused_attn = False

    def forward(self, pixels: Tensor) -> dict[str, Tensor]:
        vit = self.vit
        patches = vit.patch_embed.proj(self.normalise(pixels))
        places = vit.pos_embed[:, 1:].transpose(1, 2).reshape(1, -1, 16, 16)
        patches = patches + functional.interpolate(places, patches.shape[2:], mode="bicubic")
        whole = (vit.cls_token + vit.pos_embed[:, :1]).expand(pixels.shape[0], -1, -1)
        tokens = torch.cat([whole, patches.flatten(2).transpose(1, 2)], dim=1)
        return {"tokens": vit.norm(vit.blocks(tokens))}
