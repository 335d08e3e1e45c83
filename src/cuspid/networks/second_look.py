"""A slower and better judge of one tooth: the shipped encoder, with adapters."""

from collections.abc import Mapping

import torch
from torch import Tensor, nn
from torch.nn import functional

from cuspid.bundle.runtime import ENCODER_GRID, ENCODER_PATCH, ENCODER_WIDTH
from cuspid.dental.terms import GRADES
from cuspid.networks.adapters import adapted_vit, borrow
from cuspid.networks.backbones import Normalise

_FIRST_ADAPTED = 4  # of 12 blocks; the earlier ones are dear to train, and general


class SecondLook(nn.Module):
    """Crops, of which there may be none, to logits of grades and to features of each patch."""

    def __init__(self, size: int) -> None:
        super().__init__()
        self.cells = size // ENCODER_PATCH
        self.vit = adapted_vit(self.cells * ENCODER_PATCH, _FIRST_ADAPTED)
        self.normalise = Normalise(self.vit)
        self.attention = nn.Linear(ENCODER_WIDTH, 1)
        self.classify = nn.Linear(2 * ENCODER_WIDTH, len(GRADES))
        nn.init.zeros_(self.attention.weight)
        nn.init.zeros_(self.classify.weight)

    def borrow(self, encoder: Mapping[str, Tensor]) -> None:
        """Take the encoder's weights, with its position terms fitted to a square."""
        whole, places = encoder["vit.pos_embed"].tensor_split([1], dim=1)
        places = places.unflatten(1, ENCODER_GRID).permute(0, 3, 1, 2)
        places = functional.interpolate(places, self.cells, mode="bicubic", antialias=True)
        fitted = {**encoder, "vit.pos_embed": torch.cat([whole, places.flatten(2).mT], 1)}
        borrow(self.vit, fitted)

    def forward(self, pixels: Tensor) -> tuple[Tensor, Tensor]:
        vit = self.vit
        patches = vit.patch_embed.proj(self.normalise(pixels)).permute(0, 2, 3, 1)
        patches = patches.reshape(pixels.shape[0], self.cells**2, ENCODER_WIDTH)
        tokens = functional.pad(patches, (0, 0, 1, 0)) + vit.pos_embed
        tokens = tokens + functional.pad(vit.cls_token, (0, 0, 0, self.cells**2))
        tokens = vit.norm(vit.blocks(tokens))
        patches = tokens[:, 1:]
        attended = (self.attention(patches).softmax(1) * patches).sum(1)
        return self.classify(torch.cat([tokens[:, 0], attended], 1) / 2), patches
