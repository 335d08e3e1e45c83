"""Pretrained backbones from timm, and the step from bytes to what they expect."""

from pathlib import Path
from typing import Any

import timm
import torch
from torch import Tensor, nn

from cuspid.errors import CuspidError, unknown_name


def create_backbone(
    name: str, *, pretrained: bool = True, weights: Path | None = None, **options: Any
) -> Any:
    """A timm model without its classifier. Weights that cannot be had are an error."""
    architecture = name.partition(".")[0]
    if not timm.is_model(architecture):
        close = timm.list_models(f"{architecture[:4]}*")[:12] or ["resnet18"]
        raise unknown_name("timm architecture", architecture, close)
    if not pretrained:
        return timm.create_model(name, pretrained=False, num_classes=0, **options)
    if weights is not None:
        if not weights.is_file() or weights.suffix != ".safetensors":
            raise CuspidError(f"{weights} is not a .safetensors file of weights.")
        options["pretrained_cfg_overlay"] = {"file": str(weights)}
    try:
        return timm.create_model(name, pretrained=True, num_classes=0, **options)
    # The hub client and the loaders share no type of exception.
    except Exception as error:
        cause = str(error).strip().splitlines()[0]
        raise CuspidError(
            f"Cannot load the pretrained weights of {name}: {cause} Download them on a machine "
            "that can, and add --set weights=FILE.safetensors."
        ) from error


class Normalise(nn.Module):
    """uint8 NHWC pixels to the NCHW values that a backbone was pretrained on."""

    mean: Tensor
    scale: Tensor

    def __init__(self, backbone: Any) -> None:
        super().__init__()
        config = backbone.pretrained_cfg
        mean, std = (255 * torch.tensor(config[key]).view(1, 3, 1, 1) for key in ("mean", "std"))
        self.register_buffer("mean", mean, persistent=False)
        self.register_buffer("scale", 1 / std, persistent=False)

    def forward(self, pixels: Tensor) -> Tensor:
        return (pixels.permute(0, 3, 1, 2).float() - self.mean) * self.scale
