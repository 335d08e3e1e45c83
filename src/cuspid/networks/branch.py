"""An opinion on a whole photo from the encoder's last blocks, run again with adapters."""

from collections.abc import Mapping

from torch import Tensor, nn

from cuspid.bundle.runtime import ENCODER_SIZE, ENCODER_WIDTH
from cuspid.networks.adapters import adapted_vit, borrow
from cuspid.networks.encoder import BRANCH_AT

_RARE = -2.0  # the logit at the start: most conditions are absent


class Branch(nn.Module):
    """The encoder's `middle` to logits.

    It gives no map: once adapted, any patch can speak for the whole photo, even a blank one.
    """

    def __init__(self, outputs: int, encoder: Mapping[str, Tensor]) -> None:
        super().__init__()
        self.vit = adapted_vit(ENCODER_SIZE[::-1], BRANCH_AT)
        for depth in range(BRANCH_AT):
            self.vit.blocks[depth] = nn.Identity()
        borrow(self.vit, encoder)
        self.attention, self.votes, self.whole = (
            nn.Linear(ENCODER_WIDTH, outputs, bias=False) for _ in range(3)
        )
        for layer in (self.attention, self.votes, self.whole):
            nn.init.zeros_(layer.weight)

    def forward(self, middle: Tensor) -> Tensor:
        tokens = self.vit.norm(self.vit.blocks(middle.float()))
        patches = tokens[:, 1:]
        attended = (self.attention(patches).softmax(1) * self.votes(patches)).sum(1)
        logits: Tensor = (attended + self.whole(tokens[:, 0])).float() / 2 + _RARE
        return logits
