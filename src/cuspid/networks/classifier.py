"""The shape that the networks of both papers, and their baselines, share."""

from typing import Any, Self

from torch import Tensor, nn

from cuspid.networks.backbones import Normalise


class Classifier(nn.Module):
    """uint8 NHWC pixels to logits, in two stages, so that training can hasten or cache the first.

    `frozen` gets no gradient and keeps its batch-norm statistics; `learned` takes its output.
    """

    def __init__(self, frozen: nn.Module, learned: nn.Module) -> None:
        super().__init__()
        self.frozen = frozen.requires_grad_(False).eval()
        self.learned = learned

    def train(self, mode: bool = True) -> Self:
        super().train(mode)
        self.frozen.eval()
        return self

    def forward(self, pixels: Tensor) -> Tensor:
        logits: Tensor = self.learned(self.frozen(pixels))
        return logits

    def penalty(self) -> Tensor | float:
        """What the network adds to its cross-entropy."""
        return 0.0

    def outputs(self, pixels: Tensor) -> dict[str, Tensor]:
        """What the exported graph gives."""
        return {"probabilities": self(pixels).softmax(-1)}


def fine_tuned(backbone: Any, classes: int) -> Classifier:
    """Any timm model with its own linear classifier, every layer learning: a baseline."""
    backbone.reset_classifier(classes)
    return Classifier(Normalise(backbone), backbone)
