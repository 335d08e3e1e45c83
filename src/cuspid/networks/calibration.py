"""A last layer that makes probabilities mean what they say."""

from collections.abc import Callable

import torch
from torch import Tensor, nn


class Calibration(nn.Module):
    """One temperature and a shift for each class. Fitted after training, on the valid part."""

    scale: Tensor
    shift: Tensor

    def __init__(self, classes: int) -> None:
        super().__init__()
        self.register_buffer("scale", torch.ones(1))
        self.register_buffer("shift", torch.zeros(classes))

    def forward(self, logits: Tensor) -> Tensor:
        return logits * self.scale + self.shift

    def refit(self, logits: Tensor, summed_loss: Callable[[Tensor], Tensor]) -> None:
        """Correct the layer, given the logits that it now puts out.

        A prior holds it near its present values, so a handful of examples cannot bend it far.
        """
        change = torch.zeros(1 + len(self.shift), requires_grad=True)
        optimiser = torch.optim.LBFGS([change], max_iter=60, line_search_fn="strong_wolfe")

        def objective() -> Tensor:
            optimiser.zero_grad()
            loss = summed_loss(logits * change[0].exp() + change[1:]) + 2 * change.square().sum()
            loss.backward()
            return loss

        optimiser.step(objective)
        fitted = change.detach().to(self.scale.device)
        self.scale *= fitted[0].exp()
        self.shift.copy_(self.shift * fitted[0].exp() + fitted[1:])
