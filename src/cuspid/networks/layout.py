"""The layout head: from the encoder's tokens and the finder's boxes to a view and tooth numbers.

Each tooth is one token of a small transformer: how it looks, pooled from the patches under its
box, and where it lies. Attention is biased by how each two boxes lie to each other, which is what
lets the network count along an arch. Geometry is in units of the photo's mean tooth, so neither
distance nor a stretched picture changes it.
"""

import torch
from torch import Tensor, nn
from torch.nn import functional

from cuspid.bundle.runtime import ENCODER_WIDTH
from cuspid.datasets.layouts import MIRRORED
from cuspid.dental.notation import ALL_TEETH, position_of
from cuspid.dental.terms import VIEWS
from cuspid.screening.layout import LABELS, SCENES
from cuspid.screening.numbering import PLACES

_HEADS = 6
_PATCH_WIDTH = 24
_REGIONS = 4  # along each side, for telling which way up a picture is


def _two_layers(inputs: int, hidden: int, outputs: int) -> nn.Sequential:
    return nn.Sequential(nn.Linear(inputs, hidden), nn.ReLU(), nn.Linear(hidden, outputs))


def _traits() -> Tensor:
    """Which traits each tooth has, so that a rare tooth is learned from those that are like it."""
    teeth = []
    for fdi in ALL_TEETH:
        arch, slot, primary = PLACES[fdi]
        kind = f"kind {arch} {position_of(fdi)} {primary}"
        teeth.append({f"arch {arch}", f"side {slot > 7}", f"slot {slot}", f"age {primary}", kind})
    teeth.append({"stray"})
    return torch.tensor(
        [[float(t in tooth) for tooth in teeth] for t in sorted(set().union(*teeth))]
    )


class _Block(nn.Module):
    def __init__(self, width: int) -> None:
        super().__init__()
        self.project = nn.Sequential(nn.LayerNorm(width), nn.Linear(width, 3 * width))
        self.merge = nn.Linear(width + 2 * _HEADS, width)
        self.think = nn.Sequential(nn.LayerNorm(width), _two_layers(width, 2 * width, width))

    def forward(self, teeth: Tensor, bias: Tensor, offsets: Tensor) -> Tensor:
        batch, count, width = teeth.shape
        parts = self.project(teeth).reshape(batch, count, 3, _HEADS, -1).permute(2, 0, 3, 1, 4)
        attention = (parts[0] @ parts[1].transpose(2, 3) * (width / _HEADS) ** -0.5 + bias).softmax(
            3
        )
        heard = (attention @ parts[2]).transpose(1, 2).flatten(2)
        whence = (attention.transpose(1, 2) @ offsets).flatten(2)
        teeth = teeth + self.merge(torch.cat([heard, whence], 2))
        return teeth + self.think(teeth)  # type: ignore[no-any-return]


class LayoutHead(nn.Module):
    """Gives logits in training, and probabilities otherwise. An empty box is padding."""

    traits: Tensor

    def __init__(self, grid: tuple[int, int], width: int, depth: int, dropout: float) -> None:
        super().__init__()
        self.columns, self.rows = grid
        self.dropout = nn.Dropout(dropout)
        self.patch = nn.Sequential(nn.Linear(ENCODER_WIDTH, _PATCH_WIDTH), nn.ReLU())
        self.toothy = nn.Linear(_PATCH_WIDTH, 1)
        self.scene = _two_layers(ENCODER_WIDTH + 2, 64, len(SCENES))
        self.turn = _two_layers(ENCODER_WIDTH + _PATCH_WIDTH * _REGIONS**2, 96, 4)

        self.look = nn.Linear(ENCODER_WIDTH, width)
        self.whole = nn.Linear(2 * ENCODER_WIDTH, width)
        self.place = _two_layers(8, width, width)
        self.relate = _two_layers(6, 24, depth * _HEADS)
        self.blocks = nn.ModuleList(_Block(width) for _ in range(depth))
        self.norm = nn.LayerNorm(width)
        self.register_buffer("traits", _traits())
        self.other_side = nn.Buffer(torch.tensor(MIRRORED[: len(LABELS)]), persistent=False)
        self.tooth = nn.Linear(width, len(self.traits))
        self.view = _two_layers(2 * width, width, len(VIEWS))
        self.inverted = _two_layers(width, width, 2)

    def forward(
        self, tokens: Tensor, boxes: Tensor, places: Tensor | None = None
    ) -> dict[str, Tensor]:
        """In training, `places` are the boxes as they would lie in another, upright, photo."""
        whole, patches = self.dropout(tokens[:, 0]) / 2, tokens[:, 1:] / 2
        features = self.patch(patches).reshape(-1, self.rows, self.columns, _PATCH_WIDTH)
        toothy = self.toothy(features)[..., 0]
        cover = toothy.sigmoid().flatten(1).detach()
        extent = torch.stack([cover.mean(1).sqrt() * 4, cover.amax(1)], 1)
        step = (self.rows // _REGIONS, self.columns // _REGIONS)
        regions = functional.avg_pool2d(features.permute(0, 3, 1, 2), step).flatten(1)

        places = boxes if places is None else places
        of_teeth = self._read_teeth(whole, patches, boxes, places)
        if not self.training:  # a second count from the other side, as mouths are symmetrical
            left, top, right, bottom = places.unbind(2)
            mirror = torch.stack([-right, top, -left, bottom], 2)
            recounted = self._read_teeth(whole, patches, boxes, mirror)["teeth"]
            of_teeth["teeth"] = (of_teeth["teeth"] + recounted[..., self.other_side]) / 2
        logits = {
            "scene": self.scene(torch.cat([whole, extent], 1)),
            "turn": self.turn(torch.cat([whole, self.dropout(regions)], 1)),
            **of_teeth,
        }
        if self.training:
            return {**logits, "toothy": toothy}
        return {name: each.softmax(-1) for name, each in logits.items()} | {
            "toothy": toothy.sigmoid()
        }

    def _pool(self, patches: Tensor, boxes: Tensor) -> Tensor:
        """The patches under each box, weighted towards its centre."""
        weights = []
        for axis, count in enumerate((self.columns, self.rows)):
            low, high = boxes[..., axis, None] * count, boxes[..., axis + 2, None] * count
            away = torch.arange(count, device=boxes.device) + 0.5 - (low + high) / 2
            weights.append((-(away**2) / (0.2 + (high - low) ** 2 / 8)).softmax(2))
        return (weights[1][..., None] * weights[0][:, :, None]).flatten(2) @ patches

    def _read_teeth(
        self, whole: Tensor, patches: Tensor, boxes: Tensor, places: Tensor
    ) -> dict[str, Tensor]:
        real = (boxes[..., 2:3] > boxes[..., :1]).to(boxes.dtype)
        count = real.sum(1, keepdim=True).clamp(min=1)

        def mean(values: Tensor) -> Tensor:
            return (values * real).sum(1, keepdim=True) / count

        sizes = (places[..., 2:] - places[..., :2]).clamp(min=1e-3)
        unit = mean(sizes).clamp(min=1e-3)
        centres = (places[..., 2:] + places[..., :2]) / 2
        centres, sizes = (centres - mean(centres)) / unit * real, sizes / unit
        spread = (mean(centres**2) + 0.1).sqrt()
        own = [centres / 3, centres / spread, 2 * sizes.log(), spread.log().expand_as(sizes)]

        apart = centres[:, None] - centres[:, :, None]
        offsets = torch.tanh(apart / (sizes[:, None] + sizes[:, :, None]))
        biases = self.relate(torch.cat([2 * offsets, 2 * offsets.abs(), apart / 4], 3))
        biases = 3 * biases.permute(0, 3, 1, 2) + 1e4 * (real[:, None, None, :, 0] - 1)

        looks = self.look(self.dropout(self._pool(patches, boxes)))
        context = self.whole(torch.cat([whole, self.dropout(patches.mean(1))], 1))[:, None]
        if self.training:
            # Now and then a tooth, or a whole photo, must be numbered from geometry alone.
            looks = looks * (torch.rand_like(real) > 0.15) * (torch.rand_like(count) > 0.15)
            context = context * (torch.rand_like(count) > 0.4)
        teeth = looks + self.place(torch.cat(own, 2)) + 0.3 * context
        for index, block in enumerate(self.blocks):
            teeth = block(teeth, biases[:, index * _HEADS : (index + 1) * _HEADS], offsets)
        teeth = self.norm(teeth)
        return {
            "view": self.view(torch.cat([mean(teeth), context], 2))[:, 0],
            "inverted": self.inverted(mean(teeth))[:, 0],
            "teeth": self.tooth(teeth) @ self.traits,
        }
