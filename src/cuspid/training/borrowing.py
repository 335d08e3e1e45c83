"""Lending the shipped encoder's weights to another network, in PyTorch and once exported."""

import re

import onnx
import torch
from onnx import TensorProto, helper, numpy_helper
from torch import Tensor

from cuspid.bundle import shipped_encoder
from cuspid.bundle.runtime import ENCODER_FILE
from cuspid.networks.adapters import BORROWED

_QUANTISED = re.compile(r"/(blocks\.\d+)/(\w+)/(\w+)/Transpose_output_0_quantized")
_RUNTIME_OPERATORS = "com.microsoft"


def encoder_weights() -> dict[str, Tensor]:
    """As floats, under the names that `adapted_vit` has for them."""
    stored, quantised = _read(shipped_encoder().path.read_bytes())
    weights = {name: torch.tensor(numpy_helper.to_array(each)) for name, each in stored.items()}
    return weights | {
        name: weights[values.name] * weights[scales.name]
        for name, (values, scales) in quantised.items()
    }


def borrowing(model: onnx.ModelProto) -> onnx.ModelProto:
    """Make each product with a borrowed weight an INT8 one, which reads the encoder's own file."""
    content = shipped_encoder().path.read_bytes()
    _, quantised = _read(content)
    graph = model.graph
    own = [weight for weight in graph.initializer if not weight.name.endswith(BORROWED)]
    for node in graph.node:
        if node.op_type == "MatMul" and node.input[1].endswith(BORROWED):
            values, scales = quantised[node.input[1][node.input[1].index("vit.") :]]
            own += [_reference(values, content), scales]
            node.op_type, node.domain = "DynamicQuantizeMatMul", _RUNTIME_OPERATORS
            node.input[1:] = [values.name, scales.name]
    graph.ClearField("initializer")
    graph.initializer.extend(own)
    model.opset_import.append(helper.make_opsetid(_RUNTIME_OPERATORS, 1))
    return model


def _read(
    content: bytes,
) -> tuple[dict[str, TensorProto], dict[str, tuple[TensorProto, TensorProto]]]:
    """Every weight; and for each linear layer its integers and their scales (zero is zero)."""
    stored = {weight.name: weight for weight in onnx.load_from_string(content).graph.initializer}
    quantised = {
        ".".join(("vit", *found.groups())) + BORROWED: (
            weight,
            stored[name.replace("_quantized", "_scale")],
        )
        for name, weight in stored.items()
        if (found := _QUANTISED.fullmatch(name))
    }
    return stored, quantised


def _reference(weight: TensorProto, content: bytes) -> TensorProto:
    reference = TensorProto(name=weight.name, data_type=weight.data_type, dims=weight.dims)
    reference.data_location = TensorProto.EXTERNAL
    values = weight.raw_data
    place = {"location": ENCODER_FILE, "offset": content.index(values), "length": len(values)}
    for key, value in place.items():
        reference.external_data.add(key=key, value=str(value))
    return reference
