"""The hierarchical prototype head of the DCHP paper: its equations 2 to 7."""

import math

import torch
from torch import Tensor, nn


class PrototypeHead(nn.Module):
    """Features to logits, along the last dimension, so it serves a photo or each of its patches.

    It has no bias, so a logit is exactly `match(features) @ votes()`: a sum over prototypes.
    The paper's ablations are `prototypes=0` and `composition=False`.
    """

    def __init__(
        self,
        features: int,
        classes: int,
        prototypes: int = 512,
        temperature: float = 1.0,
        composition: bool = True,
    ) -> None:
        super().__init__()
        self.temperature = temperature
        self.components = (
            nn.Parameter(torch.randn(prototypes, features) * math.sqrt(2 / features))  # equation 2
            if prototypes
            else None
        )
        matches = prototypes or features
        self.projection = nn.Linear(matches, features, bias=False) if composition else nn.Identity()
        self.categories = nn.Linear(features if composition else matches, classes, bias=False)

    def align(self, features: Tensor) -> Tensor:
        """The inner product with each componential prototype."""
        return features if self.components is None else features @ self.components.T

    def match(self, features: Tensor) -> Tensor:
        """Equation 3: how strongly each componential prototype is present."""
        return features if self.components is None else self.align(features).relu()

    def compose(self, matches: Tensor) -> Tensor:
        """Equations 4 to 6. On the canonical basis, equation 5's sum is `matches` itself."""
        composed: Tensor = self.projection(matches)
        return composed

    def classify(self, composed: Tensor) -> Tensor:
        """Equation 7 before its softmax. Cross-entropy on these logits is equation 8."""
        logits: Tensor = self.categories(composed) / self.temperature
        return logits

    def forward(self, features: Tensor) -> Tensor:
        return self.classify(self.compose(self.match(features)))

    def votes(self) -> Tensor:
        """What a unit of each match adds to each logit, as (prototypes, classes)."""
        votes = self.categories.weight / self.temperature
        if isinstance(self.projection, nn.Linear):
            votes = votes @ self.projection.weight
        return votes.T

    def orthogonality_loss(self) -> Tensor:
        """|PPᵀ - I|², less the K - d that more prototypes than dimensions can never shed.

        The smaller of PPᵀ and PᵀP gives just that, with the same gradient.
        """
        if self.components is None:
            return self.categories.weight.new_zeros(())
        prototypes, features = self.components.shape
        rows = self.components if prototypes <= features else self.components.T
        with torch.autocast(rows.device.type, enabled=False):  # 16 bits would swamp a small loss
            return (rows @ rows.T - torch.eye(len(rows), device=rows.device)).square().sum()

    def orthogonalise(self, steps: int) -> None:
        """Section 3.2: train the prototypes alone on that loss, by SGD with momentum."""
        if self.components is None:
            return
        # The loss is quartic, so the largest stable step shrinks with the initial spread.
        spread = float(torch.linalg.matrix_norm(self.components.detach(), 2)) ** 2
        optimizer = torch.optim.SGD([self.components], lr=0.2 / max(spread, 2), momentum=0.7)
        for _ in range(steps):
            self.orthogonality_loss().backward()
            optimizer.step()
            optimizer.zero_grad()
