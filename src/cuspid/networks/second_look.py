"""A slower and better judge of one tooth: the shipped encoder, adapted by low-rank terms (LoRA).

Its large weights stay the encoder's own, so a bundle holds only the adapters.
"""

from collections.abc import Mapping

import torch
from torch import Tensor, nn
from torch.nn import functional

from cuspid.bundle.runtime import ENCODER_GRID, ENCODER_PATCH, ENCODER_WIDTH
from cuspid.dental.terms import GRADES
from cuspid.networks.backbones import Normalise, create_backbone
from cuspid.networks.encoder import BACKBONE

BORROWED = ".borrowed"
"""The suffix of a weight that is the encoder's."""
_RANK = 16
_FIRST_ADAPTED = 4  # of 12 blocks; the earlier ones are dear to train, and general
_LINEAR_LAYERS = ("attn.qkv", "attn.proj", "mlp.fc1", "mlp.fc2")


class _Adapted(nn.Module):
    def __init__(self, linear: nn.Linear, learns: bool) -> None:
        super().__init__()
        self.borrowed = nn.Parameter(linear.weight.T.contiguous(), requires_grad=False)
        self.bias = linear.bias
        self.adapter = None
        if learns:
            up = nn.Linear(_RANK, linear.out_features, bias=False)
            nn.init.zeros_(up.weight)
            self.adapter = nn.Sequential(nn.Linear(linear.in_features, _RANK, bias=False), up)

    def forward(self, tokens: Tensor) -> Tensor:
        output = tokens @ self.borrowed
        output = output + self.bias.to(output.dtype)
        return output if self.adapter is None else output + self.adapter(tokens)


class SecondLook(nn.Module):
    """Crops, of which there may be none, to logits of grades and to features of each patch."""

    def __init__(self, size: int) -> None:
        super().__init__()
        self.cells = size // ENCODER_PATCH
        self.vit = create_backbone(BACKBONE, pretrained=False, img_size=self.cells * ENCODER_PATCH)
        self.vit.requires_grad_(False)
        self.normalise = Normalise(self.vit)
        for depth, block in enumerate(self.vit.blocks):
            block.ls1 = block.ls2 = nn.Identity()  # the encoder has them folded in
            block.attn.fused_attn = False  # whose backward pass is slow on a CPU
            for name in _LINEAR_LAYERS:
                linear = block.get_submodule(name)
                block.set_submodule(name, _Adapted(linear, depth >= _FIRST_ADAPTED))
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
        with torch.no_grad():
            for name, weight in self.vit.named_parameters("vit"):
                if not weight.requires_grad:
                    weight.copy_(fitted[name])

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
