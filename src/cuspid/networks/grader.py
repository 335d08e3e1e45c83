"""The caries grader: one tooth's crop to its grade, by way of a map of its lesions.

A small network looks at every tooth. The few that it does not find plainly sound get a second look.
"""

import torch
from torch import Tensor, nn
from torch.nn import functional

from cuspid.bundle.runtime import ENCODER_WIDTH
from cuspid.dental.terms import GRADES
from cuspid.networks.calibration import Calibration
from cuspid.networks.second_look import SecondLook
from cuspid.networks.stages import Stages, conv_block, enlarge

MAP_STRIDE = 8
_WIDTH = 96
_SECOND_SHARE = 0.75
_EMPTY_MAPS = torch.tensor([0.0, -3.5, -3.5])  # logits of tooth, caries and cavity


class Grader(nn.Module):
    """Gives `logits` of every grade, and `probabilities` whose last means `top_grade` or worse.

    `lesions` is the first look's map of decay. In training, each look gives logits and maps.
    """

    def __init__(
        self, stages: Stages, top_grade: int, second: SecondLook | None, second_from: float
    ) -> None:
        super().__init__()
        self.stages, self.top_grade, grades = stages, top_grade, len(GRADES)
        _, at_8, at_16, at_32 = stages.channels
        self.from_32 = conv_block(at_32, _WIDTH)
        self.from_16 = conv_block(at_16, _WIDTH)
        self.from_8 = conv_block(at_8, _WIDTH, 2, stride=2)
        self.merge = conv_block(_WIDTH, _WIDTH, 3)
        self.whole = conv_block(at_32, 4 * _WIDTH)
        self.maps = _map_layer(_WIDTH)
        self.classify = nn.Linear(6 * _WIDTH, grades)
        self.calibration = Calibration(grades)
        self.second, self.second_from = second, second_from
        if second:
            self.second_maps = _map_layer(ENCODER_WIDTH)
            self.second_calibration = Calibration(grades)

    def forward(self, pixels: Tensor) -> dict[str, Tensor]:
        with torch.autocast("cpu", enabled=False):  # depthwise layers are slower in 16 bits
            logits, local = self.first_look(pixels)
        if self.training:
            return self._for_training(pixels, logits, local)
        logits = self.calibration(logits.float())
        if self.second:
            doubted = self.is_doubtful(logits).nonzero()[:, 0]
            closer, _ = self.second(pixels[doubted])
            both = (1 - _SECOND_SHARE) * logits[doubted] + _SECOND_SHARE * closer.float()
            logits = logits.index_put((doubted,), self.second_calibration(both))
        chances = logits.softmax(1)
        worst = chances[:, self.top_grade :].sum(1, keepdim=True)
        return {
            "probabilities": torch.cat([chances[:, : self.top_grade], worst], 1),
            "logits": logits,
            "lesions": self.maps(local)[:, 1:].sigmoid().amax(1),
        }

    def first_look(self, pixels: Tensor) -> tuple[Tensor, Tensor]:
        _, at_8, at_16, at_32 = self.stages(pixels)
        coarse = enlarge(self.from_32(at_32), at_16)
        local = self.merge(self.from_8(at_8) + self.from_16(at_16) + coarse)
        # A lesion may be one small spot, which the maximum keeps and the mean would lose.
        pooled = [self.whole(at_32).mean((2, 3)), local.mean((2, 3)), local.amax((2, 3)) / 3]
        return self.classify(functional.dropout(torch.cat(pooled, 1), 0.2, self.training)), local

    def is_doubtful(self, logits: Tensor) -> Tensor:
        return 1 - logits.softmax(1)[:, 0] > self.second_from

    def _for_training(self, pixels: Tensor, logits: Tensor, local: Tensor) -> dict[str, Tensor]:
        """The looks are stacked along a first axis."""
        looks, maps = [logits.float()], [self.maps(local).float()]
        if self.second:
            closer, patches = self.second(pixels)
            grid = patches.mT.unflatten(2, (self.second.cells,) * 2)
            drawn = self.second_maps(grid).float()
            looks.append(closer.float())
            maps.append(functional.interpolate(drawn, maps[0].shape[2:], mode="bilinear"))
        return {"logits": torch.stack(looks), "maps": torch.stack(maps)}


def _map_layer(features: int) -> nn.Module:
    """It starts silent, so as not to jolt a fine-tuned trunk."""
    layer = nn.Conv2d(features, 3 * 4, 1)
    nn.init.zeros_(layer.weight)
    layer.bias = nn.Parameter(_EMPTY_MAPS.repeat_interleave(4))
    return nn.Sequential(layer, nn.PixelShuffle(2))
