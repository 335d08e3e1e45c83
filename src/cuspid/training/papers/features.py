"""Running a network's frozen layers once, and keeping the result for runs on the same pictures."""

import copy
import hashlib
import tempfile
from collections.abc import Callable
from pathlib import Path

import numpy as np
import torch
from torch import Tensor, nn

from cuspid.bundle import Graph
from cuspid.bundle.runtime import Arrays
from cuspid.datasets.cache import cache_folder
from cuspid.evaluation.metrics import Array
from cuspid.files import replacing
from cuspid.photos import Pixels
from cuspid.training.export import to_onnx
from cuspid.training.task import has_bfloat16, in_threads, infer

_CHUNK = 32


class Frozen(nn.Module):
    def __init__(self, layers: nn.Module) -> None:
        super().__init__()
        self.layers = layers

    def forward(self, pixels: Tensor) -> dict[str, Tensor]:
        return {"features": self.layers(pixels)}


def frozen_features(layers: nn.Module, pictures: Callable[[Array], Pixels], count: int) -> Array:
    """The features of `count` pictures, which `pictures` makes a few at a time from their indices.

    On a CPU they run in bfloat16 if it has that, and otherwise through ONNX Runtime: either is
    about twice as quick. Each chunk is cached under its precision, weights and pixels, so a killed
    run, or a variant, goes on from it.
    """
    network = Frozen(layers)
    weights = hashlib.sha256(b"bfloat16" * has_bfloat16())
    for tensor in (*network.parameters(), *network.buffers()):
        weights.update(tensor.cpu().numpy().tobytes())

    with tempfile.TemporaryDirectory() as folder:
        run = _runner(network, pictures(np.arange(1)), Path(folder) / "frozen.onnx")

        def chunk(start: int) -> Array:
            pixels, key = pictures(np.arange(start, min(start + _CHUNK, count))), weights.copy()
            key.update(pixels.tobytes())
            path = cache_folder() / "features" / f"{key.hexdigest()}.npy"
            if not path.exists():
                with replacing(path) as partial:
                    np.save(partial, run(pixels)["features"])
            return np.asarray(np.load(path))

        return np.concatenate(in_threads(chunk, range(0, count, _CHUNK), "Frozen layers"))


def _runner(network: Frozen, example: Pixels, path: Path) -> Callable[[Pixels], Arrays]:
    if not all(weight.is_cpu for weight in network.parameters()):
        return lambda pixels: infer(network, pixels)
    if has_bfloat16():
        narrow = copy.deepcopy(network).bfloat16()

        def run_narrow(pixels: Pixels) -> Arrays:
            with torch.autocast("cpu"):
                return infer(narrow, pixels, batch_size=8)

        return run_narrow
    path.write_bytes(to_onnx(network, {"pixels": example}, {}).SerializeToString())
    graph = Graph(path)

    def run(pixels: Pixels) -> Arrays:
        # One at a time keeps the maps in the processor's cache, and memory small.
        each = [graph.run(pixels=one[None])["features"] for one in pixels]
        return {"features": np.concatenate(each)}

    return run
