"""An opinion on a whole photo from its likeness to typical training photos: kernel regression."""

import numpy as np
import torch
from numpy.typing import NDArray
from sklearn.cluster import KMeans
from sklearn.utils.extmath import randomized_svd
from torch import Tensor, nn
from torch.nn import functional

_DIRECTIONS = 256
_ANCHORS = 768


class Likeness(nn.Module):
    """Solved exactly by `solve`. On a few hundred photos, that ranks better than descent."""

    def __init__(self, features: int, outputs: int) -> None:
        super().__init__()
        self.centre = nn.Buffer(torch.zeros(features))
        self.spread = nn.Buffer(torch.ones(features))
        self.directions = nn.Parameter(torch.zeros(_DIRECTIONS, features))
        self.anchors = nn.Parameter(torch.zeros(_ANCHORS, _DIRECTIONS))
        self.votes = nn.Linear(_ANCHORS, outputs)
        self.requires_grad_(False)

    def forward(self, features: Tensor) -> Tensor:
        # Large votes cancel, which 16 bits cannot follow.
        with torch.autocast(features.device.type, enabled=False):
            opinion: Tensor = self.votes(self._kernel(self._embed(features)))
        return opinion

    def _embed(self, features: Tensor) -> Tensor:
        return functional.normalize((features - self.centre) / self.spread @ self.directions.T)

    def _kernel(self, points: Tensor) -> Tensor:
        return (points @ self.anchors.T - 1).exp()

    def solve(
        self, views: Tensor, targets: Tensor, chances: NDArray[np.float64], penalty: float
    ) -> None:
        """Ridge regression in the space of the kernel, by Nyström's method.

        `views` are features by photo and view, and `chances` says how much each view counts.
        """
        features, weights = views.flatten(0, 1), np.tile(chances, len(views))
        self.centre.copy_(features.mean(0))
        self.spread.copy_(features.std(0) + 0.02)
        standard = ((features - self.centre) / self.spread).cpu().numpy()
        _, sizes, axes = randomized_svd(standard, min(_DIRECTIONS, *standard.shape), random_state=0)
        if len(chances) > 1:
            axes = _steadied((standard @ axes.T).reshape(*views.shape[:2], -1)) @ axes
        else:  # partly whitened, so that the few largest directions, such as the light, do not rule
            axes = axes / (sizes[:, None] + 1) ** 0.25
        self.directions[: len(axes)] = torch.tensor(axes)

        points = self._embed(features)
        count = min(_ANCHORS, len(points.unique(dim=0)))
        clusters = KMeans(count, random_state=0).fit(points.cpu().numpy())
        self.anchors[:count] = functional.normalize(torch.tensor(clusters.cluster_centers_))

        kernel = self._kernel(points)[:, :count].cpu().double().numpy()
        among = self._kernel(self.anchors)[:count, :count].cpu().double().numpy()
        wanted = targets.cpu().numpy().repeat(len(chances), axis=0)
        mean = np.average(wanted, 0, weights)
        weighed = kernel.T * weights
        votes = np.linalg.solve(
            weighed @ kernel + penalty * (among + 1e-3 * np.eye(count)), weighed @ (wanted - mean)
        )
        self.votes.weight.zero_()[:, :count] = torch.tensor(votes.T)
        self.votes.bias.copy_(torch.tensor(mean))


def _steadied(views: NDArray[np.float32]) -> NDArray[np.float32]:
    """Axes that shrink whatever differs between views of one photo: its light, tilt and framing."""
    changes = (views - views.mean(1, keepdims=True)).reshape(-1, views.shape[2])
    variances, axes = np.linalg.eigh(changes.T @ changes / len(changes))
    return np.asarray((axes / np.sqrt(variances + 0.5 * variances.mean() + 1e-6)).T)
