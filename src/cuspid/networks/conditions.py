"""Oral conditions from the encoder's tokens: DCHP's prototypes, matched patch by patch."""

import torch
from torch import Tensor, nn
from torch.nn import functional

from cuspid.bundle.runtime import ENCODER_GRID, ENCODER_WIDTH
from cuspid.networks.calibration import Calibration
from cuspid.networks.encoder import SUMMARY_WIDTH
from cuspid.networks.prototypes import PrototypeHead


class ConditionsHead(nn.Module):
    """The mean of two opinions: a vote of the patches, and a linear look at the whole photo.

    Each patch votes through its prototype matches, and each condition attends to its own patches.
    A logit is exactly the sum of `evidence` (N, rows, columns, conditions) and `context`
    (N, conditions), which holds the whole photo's part.
    """

    def __init__(self, conditions: int, prototypes: int, dropout: float) -> None:
        super().__init__()
        self.dropout = dropout
        self.centre = nn.Buffer(torch.zeros(ENCODER_WIDTH))
        self.spread = nn.Buffer(torch.ones(ENCODER_WIDTH))
        self.prototypes = PrototypeHead(ENCODER_WIDTH, conditions, prototypes)
        self.attention = nn.Linear(prototypes, conditions, bias=False)
        self.bias = nn.Parameter(torch.full((conditions,), -2.0))
        # Solved exactly before training, and then left alone.
        self.whole = nn.Linear(ENCODER_WIDTH + SUMMARY_WIDTH, conditions).requires_grad_(False)
        self.calibration = Calibration(conditions)
        nn.init.zeros_(self.attention.weight)

    def forward(self, tokens: Tensor, summary: Tensor) -> dict[str, Tensor]:
        patches = (tokens[:, 1:] - self.centre) / self.spread
        if self.training:
            patches = patches * functional.dropout(torch.ones_like(patches[:, :1]), self.dropout)
        matches = self.prototypes.match(patches)
        attention, votes = self.attention(matches).softmax(1), self.prototypes.votes()
        evidence = attention * (matches @ votes)
        if self.training:
            logits = evidence.sum(1) + self.bias
            return {"logits": logits, "orthogonality": self.prototypes.orthogonality_loss()}

        whole = self.whole(torch.cat([tokens[:, 0], summary], dim=1))
        context = self.calibration((self.bias + whole) / 2)
        share = self.calibration.scale / 2
        return {
            "probabilities": (share * evidence.sum(1) + context).sigmoid(),
            "evidence": (share * evidence).reshape(tokens.shape[0], *ENCODER_GRID, -1),
            "context": context,
            "matches": matches.reshape(tokens.shape[0], *ENCODER_GRID, -1),
            "prototype_evidence": share * votes * (matches.transpose(1, 2) @ attention),
        }
