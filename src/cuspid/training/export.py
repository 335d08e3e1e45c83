"""A trained network as an ONNX graph, and back again."""

import io
import warnings
from pathlib import Path

import numpy as np
import onnx
import torch
from onnx import TensorProto, helper, numpy_helper
from torch import nn

from cuspid.bundle import Bundle, Manifest
from cuspid.bundle.runtime import GRAPH_FILE, Arrays, file_sha256
from cuspid.errors import CuspidError
from cuspid.files import write_atomically
from cuspid.networks.adapters import BORROWED
from cuspid.training.task import infer

PARITY_TOLERANCE = 2e-3
_HALF = ".half"  # suffix of a weight that is stored in half precision


def to_onnx(
    network: nn.Module, inputs: Arrays, dynamic_axes: dict[str, dict[int, str]]
) -> onnx.ModelProto:
    """Trace a network, leaving its weights whole and under their own names."""
    tensors = tuple(torch.tensor(array) for array in inputs.values())
    with torch.no_grad():
        outputs = list(network.eval()(*tensors))
    file = io.BytesIO()
    with warnings.catch_warnings(action="ignore"):
        # The tracing exporter takes seconds where the compiling one takes minutes.
        torch.onnx.export(
            network,
            tensors,
            file,  # type: ignore[arg-type]
            dynamo=False,
            opset_version=20,
            do_constant_folding=False,
            input_names=list(inputs),
            output_names=outputs,
            dynamic_axes={name: {0: "batch", **dynamic_axes.get(name, {})} for name in inputs},
        )
    model = onnx.load_from_string(file.getvalue())
    for node in model.graph.node:
        node.doc_string = ""  # holds paths of the machine that trained it
    return model


def round_to_half(network: nn.Module) -> None:
    """Round the large weights to what half precision holds, so that storing them loses nothing."""
    with torch.no_grad():
        for name, weight in network.named_parameters():
            if weight.numel() > 4096 and not name.endswith(BORROWED):
                weight.copy_(weight.half())


def stored_in_half(model: onnx.ModelProto) -> onnx.ModelProto:
    """Halve the size of each weight that half precision holds exactly."""
    for weight in model.graph.initializer:
        values = numpy_helper.to_array(weight)
        if values.dtype != np.float32 or values.size <= 4096:
            continue
        if np.array_equal(half := values.astype(np.float16), values):
            name = weight.name
            weight.CopyFrom(numpy_helper.from_array(half, name + _HALF))
            widen = helper.make_node("Cast", [name + _HALF], [name], to=TensorProto.FLOAT)
            model.graph.node.insert(0, widen)
    return model


def save_graph(model: onnx.ModelProto, folder: Path, manifest: Manifest) -> Bundle:
    write_atomically(folder / GRAPH_FILE, model.SerializeToString())
    sha256 = file_sha256(folder / GRAPH_FILE)
    return Bundle.draft(folder, manifest.model_copy(update={"sha256": sha256}))


def load_weights(network: nn.Module, graph: Path) -> None:
    """Give a network the weights of an exported graph of the same architecture.

    Layers used only in training are not in the graph, and stay as they are.
    """
    model = onnx.load(graph, load_external_data=False)
    stored = {
        weight.name.removesuffix(_HALF): numpy_helper.to_array(weight)
        for weight in model.graph.initializer
        if not weight.external_data
    }
    for node in model.graph.node:  # the exporter stores equal weights once
        if node.op_type == "Identity" and node.input[0] in stored:
            stored[node.output[0]] = stored[node.input[0]]
    own = {name: each for name, each in network.state_dict().items() if not name.endswith(BORROWED)}
    fitting = {
        name: torch.tensor(values)
        for name, values in stored.items()
        if name in own and own[name].shape == values.shape
    }
    # One of the two may have a part more, such as the grader's second look.
    smaller = min(sum(map(torch.numel, own.values())), sum(map(np.size, stored.values())))
    if sum(map(torch.numel, fitting.values())) < 0.8 * smaller:
        raise CuspidError(f"{graph.parent} has another architecture than this recipe's network.")
    network.load_state_dict(fitting, strict=False)


def check_parity(network: nn.Module, bundle: Bundle, inputs: Arrays) -> float:
    """The largest relative gap between PyTorch and the bundle. Fails if they disagree."""
    expected, given = infer(network, *inputs.values()), bundle.run(**inputs)
    gaps = [abs(given[name] - values) / (1 + abs(values)) for name, values in expected.items()]
    gap = float(np.max([each.max(initial=0) for each in gaps]))
    if not gap <= PARITY_TOLERANCE:
        raise CuspidError(
            f"The exported model disagrees with the trained one by {gap:.2g}, so it was not saved. "
            "The trained weights are in the run's checkpoint. Try another backbone."
        )
    return gap
