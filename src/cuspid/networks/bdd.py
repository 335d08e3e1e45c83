"""The caries paper's network: a frozen backbone, pooled, under BatchNorm-Dropout-Dense blocks."""

from collections.abc import Sequence
from itertools import pairwise
from typing import Any

from torch import nn

from cuspid.networks.backbones import Normalise
from cuspid.networks.classifier import Answer, Classifier

_KERAS_EPSILON = 1e-3


def bdd(
    backbone: Any, classes: int, hidden: Sequence[int] = (128, 128), dropout: float = 0.2
) -> Classifier:
    """One block for each `hidden` width and one for the classes, initialised as Keras does."""
    layers: list[nn.Module] = []
    for inputs, outputs in pairwise([backbone.head_hidden_size, *hidden, classes]):
        dense = nn.Linear(inputs, outputs)
        nn.init.xavier_uniform_(dense.weight)
        nn.init.zeros_(dense.bias)
        layers += [nn.BatchNorm1d(inputs, _KERAS_EPSILON), nn.Dropout(dropout), dense, nn.ReLU()]
    top = nn.Sequential(*layers[:-1], Answer())
    return Classifier(nn.Sequential(Normalise(backbone), backbone), top)
