"""The tooth finder: a feature pyramid with a heat map of centres and a box for every cell."""

import torch
from torch import Tensor, nn
from torch.nn import functional

from cuspid.networks.stages import Stages, conv_block, enlarge

STRIDE = 4
_WIDTH = 64
_USUAL_REACH = 20.0  # pixels from a tooth's centre to its edge


class Finder(nn.Module):
    """Gives `scores` (N, H/4, W/4) and `boxes` (N, H/4, W/4, 4), in pixels of the input."""

    def __init__(self, stages: Stages) -> None:
        super().__init__()
        self.stages = stages
        at_4, at_8, at_16, at_32 = stages.channels
        self.from_32 = conv_block(at_32, _WIDTH, 3)
        self.from_16 = conv_block(at_16, _WIDTH)
        self.from_8 = conv_block(at_8, _WIDTH)
        self.from_4 = conv_block(at_4, _WIDTH, 2, stride=2)
        self.merge_16 = conv_block(_WIDTH, _WIDTH, 3)
        self.merge_8 = nn.Sequential(conv_block(_WIDTH, _WIDTH, 3), conv_block(_WIDTH, _WIDTH, 3))
        # Each cell at stride 8 answers for four at stride 4: centre, outline and four distances.
        self.head = nn.Conv2d(_WIDTH, 6 * 4, 1)
        assert self.head.bias is not None
        nn.init.normal_(self.head.weight, std=0.01)
        nn.init.zeros_(self.head.bias)
        nn.init.constant_(self.head.bias[:4], -2.5)

    def forward(self, pixels: Tensor) -> dict[str, Tensor]:
        at_4, at_8, at_16, at_32 = self.stages(pixels)
        merged = self.merge_16(self.from_16(at_16) + enlarge(self.from_32(at_32), at_16))
        merged = self.merge_8(self.from_8(at_8) + self.from_4(at_4) + enlarge(merged, at_8))
        cells = functional.pixel_shuffle(self.head(merged), 2).permute(0, 2, 3, 1).float()

        y, x = torch.meshgrid(
            torch.arange(cells.shape[1], device=cells.device),
            torch.arange(cells.shape[2], device=cells.device),
            indexing="ij",
        )
        centres = STRIDE * (torch.stack([x, y], dim=-1) + 0.5)
        reach = _USUAL_REACH * cells[..., 2:].clamp(max=4).exp()
        boxes = torch.cat([centres - reach[..., :2], centres + reach[..., 2:]], dim=-1)
        if self.training:
            return {"centre": cells[..., 0], "outline": cells[..., 1], "boxes": boxes}
        return {"scores": cells[..., 0].sigmoid(), "boxes": boxes}
