"""Oral conditions from the encoder's tokens: DCHP's prototypes, matched patch by patch."""

import torch
from torch import Tensor, nn
from torch.nn import functional

from cuspid.bundle.runtime import ENCODER_GRID, ENCODER_WIDTH
from cuspid.networks.branch import Branch
from cuspid.networks.calibration import Calibration
from cuspid.networks.encoder import SUMMARY_WIDTH
from cuspid.networks.likeness import Likeness
from cuspid.networks.prototypes import PrototypeHead

# Chosen by cross-validation: alone, the patches are the weakest judge.
_PATCH_SHARE = 0.25
_BRANCH_SHARE = 0.4


class ConditionsHead(nn.Module):
    """Opinions together: a vote of the patches, the likeness of the whole photo, and a `branch`.

    Each patch votes through its prototype matches, and each condition attends to its own patches.
    A logit is exactly the sum of `evidence` (N, rows, columns, conditions) and `context`
    (N, conditions), which holds the whole photo's part.
    In training, the learning opinions' logits are stacked.
    """

    def __init__(
        self, conditions: int, prototypes: int, dropout: float, branch: Branch | None
    ) -> None:
        super().__init__()
        self.dropout, self.branch = dropout, branch
        self.centre = nn.Buffer(torch.zeros(ENCODER_WIDTH))
        self.spread = nn.Buffer(torch.ones(ENCODER_WIDTH))
        self.prototypes = PrototypeHead(ENCODER_WIDTH, conditions, prototypes)
        self.attention = nn.Linear(prototypes, conditions, bias=False)
        self.bias = nn.Parameter(torch.full((conditions,), -2.0))
        self.whole = Likeness(ENCODER_WIDTH + SUMMARY_WIDTH, conditions)
        self.calibration = Calibration(conditions)
        nn.init.zeros_(self.attention.weight)

    def forward(self, tokens: Tensor, summary: Tensor, middle: Tensor) -> dict[str, Tensor]:
        patches = (tokens[:, 1:] - self.centre) / self.spread
        if self.training:
            patches = patches * functional.dropout(torch.ones_like(patches[:, :1]), self.dropout)
        matches = self.prototypes.match(patches)
        attention, votes = self.attention(matches).softmax(1), self.prototypes.votes()
        evidence = attention * (matches @ votes)
        if self.training:
            opinions = [evidence.sum(1).float() + self.bias]
            if self.branch and self.branch.votes.weight.requires_grad:
                opinions.append(self.branch(middle))
            overlap = self.prototypes.orthogonality_loss()
            return {"logits": torch.stack(opinions), "orthogonality": overlap}

        whole = self.whole(torch.cat([tokens[:, 0], summary], dim=1))
        rest = _PATCH_SHARE * self.bias + (1 - _PATCH_SHARE) * whole
        share = _PATCH_SHARE * self.calibration.scale
        if self.branch:
            rest = (1 - _BRANCH_SHARE) * rest + _BRANCH_SHARE * self.branch(middle)
            share = (1 - _BRANCH_SHARE) * share
        context = self.calibration(rest)
        return {
            "probabilities": (share * evidence.sum(1) + context).sigmoid(),
            "evidence": (share * evidence).reshape(tokens.shape[0], *ENCODER_GRID, -1),
            "context": context,
            "matches": matches.reshape(tokens.shape[0], *ENCODER_GRID, -1),
            "prototype_evidence": share * votes * (matches.transpose(1, 2) @ attention),
        }
