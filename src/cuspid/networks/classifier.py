"""The shape that the networks of both papers, and their baselines, share."""

from typing import Any, Self

from torch import Tensor, nn

from cuspid.networks.backbones import Normalise


class Classifier(nn.Module):
    """uint8 NHWC pixels to named outputs, in two stages, so that training can cache the first.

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

    def forward(self, inputs: Tensor) -> dict[str, Tensor]:
        """From pixels, or from what `frozen` has made of them already."""
        features = inputs if inputs.is_floating_point() else self.frozen(inputs)
        outputs: dict[str, Tensor] = self.learned(features)
        return outputs


class Answer(nn.Module):
    def forward(self, logits: Tensor) -> dict[str, Tensor]:
        return {"probabilities": logits.softmax(-1), "logits": logits}


def fine_tuned(backbone: Any, classes: int) -> Classifier:
    """Any timm model with its own linear classifier, every layer learning: a baseline."""
    backbone.reset_classifier(classes)
    return Classifier(Normalise(backbone), nn.Sequential(backbone, Answer()))
