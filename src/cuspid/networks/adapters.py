"""The shipped encoder's blocks, adapted to a task by low-rank terms (LoRA).

Their large weights stay the encoder's own, so a bundle holds only the adapters.
"""

from collections.abc import Mapping
from typing import Any

import torch
from torch import Tensor, nn

from cuspid.networks.backbones import create_backbone
from cuspid.networks.encoder import BACKBONE

BORROWED = ".borrowed"
"""The suffix of a weight that is the encoder's."""
_RANK = 16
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


def adapted_vit(size: int | tuple[int, int], first_adapted: int) -> Any:
    """The encoder's network, in which only adapters learn. `borrow` gives it its weights."""
    vit = create_backbone(BACKBONE, pretrained=False, img_size=size).requires_grad_(False)
    for depth, block in enumerate(vit.blocks):
        block.ls1 = block.ls2 = nn.Identity()  # the encoder has them folded in
        block.attn.fused_attn = False  # whose backward pass is slow on a CPU
        for name in _LINEAR_LAYERS:
            block.set_submodule(name, _Adapted(block.get_submodule(name), depth >= first_adapted))
    return vit


@torch.no_grad()
def borrow(vit: nn.Module, encoder: Mapping[str, Tensor]) -> None:
    for name, weight in vit.named_parameters("vit"):
        if not weight.requires_grad:
            weight.copy_(encoder[name])
