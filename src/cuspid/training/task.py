"""What the one training loop needs to know about a kind of model."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import cached_property
from typing import Any, ClassVar, Generic, TypeVar

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor, nn

from cuspid.bundle import Bundle, Figure, Preprocessing, Role
from cuspid.bundle.runtime import Arrays, joined
from cuspid.datasets.dataset import Dataset, Sample
from cuspid.networks.backbones import create_backbone
from cuspid.photos import load_photo
from cuspid.progress import track
from cuspid.training.recipe import Recipe

Settings = TypeVar("Settings", bound=Recipe)
Item = TypeVar("Item")
Result = TypeVar("Result")
Tensors = dict[str, Tensor]


class Task(ABC, Generic[Settings]):
    """One recipe on one split data set. Its network's `forward` gives a dict of named outputs."""

    role: Role
    uses_encoder = False
    """The network is a head on the shipped encoder's tokens, or borrows its weights."""
    dynamic_axes: ClassVar[dict[str, dict[int, str]]] = {}
    """Axes of inputs, besides the first, whose length varies."""

    def __init__(self, recipe: Settings, dataset: Dataset) -> None:
        self.recipe = recipe
        self.dataset = dataset

    @property
    @abstractmethod
    def labels(self) -> tuple[str, ...]: ...

    @property
    @abstractmethod
    def preprocessing(self) -> Preprocessing: ...

    @cached_property
    def start(self) -> Bundle | None:
        """The bundle whose weights training goes on from."""
        name = self.recipe.start_from
        if name is None:
            return None
        return Bundle.shipped(self.role) if name == "shipped" else Bundle.open(name)

    def backbone(self, **options: Any) -> Any:
        """The recipe's timm backbone. Nothing is downloaded when training starts from a bundle."""
        recipe = self.recipe
        pretrained = recipe.pretrained and recipe.start_from is None
        return create_backbone(
            recipe.backbone, pretrained=pretrained, weights=recipe.weights, **options
        )

    @abstractmethod
    def network(self) -> nn.Module: ...

    @abstractmethod
    def prepare(self, network: nn.Module) -> None:
        """Decode the photos, and compute whatever never changes in training."""

    @abstractmethod
    def plan(self, network: nn.Module, random: np.random.Generator) -> NDArray[np.int64]:
        """The examples of an epoch, in order: as many in every epoch."""

    @abstractmethod
    def batch(self, examples: NDArray[np.int64], random: np.random.Generator) -> Arrays:
        """Augmented inputs and targets. Runs on a second thread, a step ahead of `loss`."""

    @abstractmethod
    def loss(self, network: nn.Module, batch: Tensors) -> Tensor:
        """Call `network` once and do not reach inside it: it may be wrapped for many devices."""

    @abstractmethod
    def validate(self, network: nn.Module) -> dict[str, float]:
        """Figures on the valid part, with a `score` that is higher when better."""

    def calibrate(self, network: nn.Module) -> dict[str, float]:
        """After training: adjust the network on the valid part, and choose its thresholds."""
        return {}

    def measure(self, bundle: Bundle) -> dict[str, Figure]:
        """The exported model's figures on the test part."""
        from cuspid.evaluation import assess

        return assess(bundle, self.dataset.part("test")).figures

    def remember(self) -> Tensors:
        """Whatever the task learns in training, as tensors: saved and restored in place."""
        return {}

    def inputs(self, bundle: Bundle, samples: Sequence[Sample]) -> Arrays:
        """The graph's inputs, made from photo files as screening makes them."""
        detail = self.preprocessing.detail
        return bundle.inputs([load_photo(sample.path, detail).pixels for sample in samples])


def draw(chances: NDArray[Any], count: int, random: np.random.Generator) -> NDArray[np.int64]:
    """`count` examples in proportion to `chances`, shuffled, with no more repeats than need be."""
    steps = (np.arange(count) + random.random()) / count
    order = random.permutation(len(chances))
    drawn = np.searchsorted(np.cumsum(chances[order]) / chances.sum(), steps)
    return random.permutation(order[drawn.clip(max=len(order) - 1)])


def has_bfloat16() -> bool:
    """Whether this CPU has the instructions."""
    return bool(torch.cpu.get_capabilities().get("avx512_bf16"))


def in_threads(
    work: Callable[[Item], Result], items: Sequence[Item], description: str
) -> list[Result]:
    """`work` on every item, on as many cores as PyTorch uses."""
    pool = ThreadPoolExecutor(torch.get_num_threads())
    try:
        return list(track(pool.map(work, items), description, len(items)))
    finally:
        pool.shutdown(cancel_futures=True)


@torch.no_grad()
def infer(network: nn.Module, *inputs: NDArray[Any], batch_size: int = 32) -> Arrays:
    """The outputs of a network in evaluation mode, for any number of examples."""
    network.eval()
    device = next(network.parameters()).device
    batches = [
        network(*(torch.tensor(one[start : start + batch_size], device=device) for one in inputs))
        for start in range(0, len(inputs[0]), batch_size)
    ]
    return joined([{name: t.float().cpu().numpy() for name, t in b.items()} for b in batches])
