"""Builds the shipped encoder from pretrained weights: `python -m cuspid.training.encoder FILE`."""

import sys
from pathlib import Path

import numpy as np
import onnx
from onnxruntime.quantization import QuantType, quant_pre_process, quantize_dynamic
from timm.layers.config import set_fused_attn

from cuspid.bundle.runtime import ENCODER_SIZE
from cuspid.networks.encoder import Encoder
from cuspid.training.export import to_onnx


def build_encoder(path: Path) -> None:
    set_fused_attn(False)
    pixels = np.zeros((1, *ENCODER_SIZE[::-1], 3), np.uint8)
    onnx.save(to_onnx(Encoder(), {"pixels": pixels}, {}), path)
    quant_pre_process(path, path, skip_symbolic_shape=True)
    # Seven-bit weights: with eight, sums overflow on processors that lack VNNI.
    quantize_dynamic(
        path,
        path,
        op_types_to_quantize=["MatMul"],
        weight_type=QuantType.QInt8,
        per_channel=True,
        reduce_range=True,
    )


if __name__ == "__main__":
    build_encoder(Path(sys.argv[1]))
