"""The caries grader: one tooth's crop to its grade, by way of a map of its lesions."""

import torch
from torch import Tensor, nn
from torch.nn import functional

from cuspid.networks.calibration import Calibration
from cuspid.networks.stages import Stages, conv_block, enlarge

MAP_STRIDE = 8
_WIDTH = 96


class Grader(nn.Module):
    """Gives `probabilities` (N, grades). In training it also maps the tooth and its lesions."""

    def __init__(self, stages: Stages, grades: int) -> None:
        super().__init__()
        self.stages = stages
        _, at_8, at_16, at_32 = stages.channels
        self.from_32 = conv_block(at_32, _WIDTH)
        self.from_16 = conv_block(at_16, _WIDTH)
        self.from_8 = conv_block(at_8, _WIDTH, 2, stride=2)
        self.merge = conv_block(_WIDTH, _WIDTH, 3)
        self.whole = conv_block(at_32, 4 * _WIDTH)
        # The maps are not exported. They start silent, so as not to jolt a fine-tuned trunk.
        self.maps = nn.Conv2d(_WIDTH, 3 * 4, 1)
        nn.init.zeros_(self.maps.weight)
        self.maps.bias = nn.Parameter(torch.tensor([0.0, -3.5, -3.5]).repeat_interleave(4))
        self.classify = nn.Linear(6 * _WIDTH, grades)
        self.calibration = Calibration(grades)

    def forward(self, pixels: Tensor) -> dict[str, Tensor]:
        _, at_8, at_16, at_32 = self.stages(pixels)
        coarse = enlarge(self.from_32(at_32), at_16)
        local = self.merge(self.from_8(at_8) + self.from_16(at_16) + coarse)
        # A lesion may be one small spot, which the maximum keeps and the mean would lose.
        pooled = [self.whole(at_32).mean((2, 3)), local.mean((2, 3)), local.amax((2, 3)) / 3]
        logits = self.classify(functional.dropout(torch.cat(pooled, 1), 0.2, self.training))
        if self.training:
            return {"logits": logits, "maps": functional.pixel_shuffle(self.maps(local), 2)}
        return {"probabilities": self.calibration(logits).softmax(1)}
