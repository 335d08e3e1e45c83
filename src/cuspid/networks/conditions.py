"""Oral conditions from the encoder's tokens: DCHP's prototypes, matched patch by patch."""

import torch
from torch import Tensor, nn
from torch.nn import functional

from cuspid.bundle.runtime import ENCODER_GRID, ENCODER_WIDTH
from cuspid.networks.calibration import Calibration
from cuspid.networks.encoder import SUMMARY_WIDTH
from cuspid.networks.likeness import Likeness
from cuspid.networks.prototypes import PrototypeHead

_PATCH_SHARE = 0.25  # chosen by cross-validation: alone, the patches are the weaker judge


class ConditionsHead(nn.Module):
    """Two opinions together: a vote of the patches, and the likeness of the whole photo.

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
        self.whole = Likeness(ENCODER_WIDTH + SUMMARY_WIDTH, conditions)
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
        context = self.calibration(_PATCH_SHARE * self.bias + (1 - _PATCH_SHARE) * whole)
        share = _PATCH_SHARE * self.calibration.scale
        return {
            "probabilities": (share * evidence.sum(1) + context).sigmoid(),
            "evidence": (share * evidence).reshape(tokens.shape[0], *ENCODER_GRID, -1),
            "context": context,
            "matches": matches.reshape(tokens.shape[0], *ENCODER_GRID, -1),
            "prototype_evidence": share * votes * (matches.transpose(1, 2) @ attention),
        }
