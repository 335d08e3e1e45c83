"""Oral conditions from the encoder's tokens: DCHP's prototypes, matched patch by patch."""

import torch
from torch import Tensor, nn
from torch.nn import functional

from cuspid.bundle.runtime import ENCODER_GRID, ENCODER_WIDTH
from cuspid.networks.calibration import Calibration
from cuspid.networks.prototypes import PrototypeHead


class ConditionsHead(nn.Module):
    """Each patch votes through its prototype matches, and each condition attends to its own votes.

    A logit is exactly the sum of `evidence` (N, rows, columns, conditions) and `context`
    (N, conditions), which is the vote of the whole-photo token and the bias.
    """

    def __init__(self, conditions: int, prototypes: int, dropout: float) -> None:
        super().__init__()
        self.dropout = dropout
        self.centre = nn.Buffer(torch.zeros(2, ENCODER_WIDTH))
        self.spread = nn.Buffer(torch.ones(2, ENCODER_WIDTH))
        self.prototypes = PrototypeHead(ENCODER_WIDTH, conditions, prototypes)
        self.attention = nn.Linear(prototypes, conditions, bias=False)
        self.whole = nn.Linear(ENCODER_WIDTH, conditions)
        self.calibration = Calibration(conditions)
        nn.init.zeros_(self.attention.weight)
        nn.init.zeros_(self.whole.weight)
        nn.init.constant_(self.whole.bias, -2)

    def standardise(self, tokens: Tensor) -> None:
        """Take the mean and spread of each feature from a sample of the training photos."""
        for row, kind in enumerate((tokens[:, 0], tokens[:, 1:].flatten(0, 1))):
            self.centre[row], self.spread[row] = kind.mean(0), kind.std(0, correction=0) + 0.1

    def forward(self, tokens: Tensor) -> dict[str, Tensor]:
        whole = (tokens[:, 0] - self.centre[0]) / self.spread[0]
        patches = (tokens[:, 1:] - self.centre[1]) / self.spread[1]
        whole = functional.dropout(whole, self.dropout, self.training)
        if self.training:
            patches = patches * functional.dropout(torch.ones_like(patches[:, :1]), self.dropout)
        matches = self.prototypes.match(patches)
        attention = self.attention(matches).softmax(1)
        evidence = attention * (matches @ self.prototypes.votes())
        context = self.whole(whole)
        logits = evidence.sum(1) + context
        if self.training:
            return {"logits": logits, "orthogonality": self.prototypes.orthogonality_loss()}
        scale = self.calibration.scale
        return {
            "probabilities": self.calibration(logits).sigmoid(),
            "evidence": (scale * evidence).reshape(tokens.shape[0], *ENCODER_GRID, -1),
            "context": self.calibration(context),
            "matches": matches.reshape(tokens.shape[0], *ENCODER_GRID, -1),
            "prototype_evidence": scale
            * self.prototypes.votes()
            * (matches.transpose(1, 2) @ attention),
        }
