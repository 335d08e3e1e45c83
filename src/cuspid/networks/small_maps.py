"""A quicker 3x3 convolution for training on a CPU, where the feature maps are small.

On a 4x4 map, 31% of a padded convolution's products are with padding, and oneDNN's backward pass
is slow besides. Here each of the nine taps is one matrix product over just the pixels it reaches.
The result is the same, to rounding.
"""

from collections.abc import Iterator
from itertools import product
from typing import Any

import torch
from torch import Tensor, nn

LARGEST_SIDE = 8

Region = tuple[slice, slice]


class SmallMapConv(nn.Conv2d):
    def forward(self, input: Tensor) -> Tensor:
        suits = input.is_cpu and max(input.shape[2:]) <= LARGEST_SIDE
        if not (self.training and suits and self.bias is None):
            return super().forward(input)
        kind = torch.get_autocast_dtype("cpu") if torch.is_autocast_enabled("cpu") else input.dtype
        output: Tensor = _Taps.apply(input.to(kind), self.weight.to(kind), self.stride[0])
        return output


def hasten_small_maps(network: nn.Module) -> None:
    """Use `SmallMapConv` for each plain, padded 3x3 convolution of the network."""
    for layer in network.modules():
        if type(layer) is nn.Conv2d:
            form = (layer.kernel_size, layer.padding, layer.dilation, layer.groups)
            if form == ((3, 3), (1, 1), (1, 1), 1):
                layer.__class__ = SmallMapConv


def _taps(inputs: Tensor, stride: int) -> Iterator[tuple[int, int, Region, Region]]:
    """Each tap's row and column, the outputs that it adds to, and the inputs that it reads."""

    def reach(tap: int, size: int) -> tuple[slice, slice]:
        first, end = int(tap == 0), min((size - 1) // stride, (size - tap) // stride) + 1
        return slice(first, end), slice(first * stride + tap - 1, (end - 1) * stride + tap, stride)

    for row, column in product(range(3), repeat=2):
        rows, columns = reach(row, inputs.shape[0]), reach(column, inputs.shape[1])
        yield row, column, (rows[0], columns[0]), (rows[1], columns[1])


class _Taps(torch.autograd.Function):
    """Works on (height, width, batch, channels), so that a region is a stack of matrices."""

    @staticmethod
    def forward(ctx: Any, maps: Tensor, weight: Tensor, stride: int) -> Tensor:
        inputs = maps.permute(2, 3, 0, 1)
        weight = weight.contiguous(memory_format=torch.channels_last)
        ctx.save_for_backward(inputs, weight)
        ctx.stride = stride
        height, width = ((side - 1) // stride + 1 for side in maps.shape[2:])
        outputs = maps.new_zeros(len(maps), height, width, len(weight)).permute(1, 2, 0, 3)
        for row, column, written, read in _taps(inputs, stride):
            added = inputs[read].flatten(0, 2) @ weight[:, :, row, column].T
            outputs[written].add_(added.view_as(outputs[written]))
        return outputs.permute(2, 3, 0, 1)

    @staticmethod
    def backward(ctx: Any, *gradients: Tensor) -> tuple[Tensor, Tensor, None]:
        inputs, weight = ctx.saved_tensors
        of_outputs = gradients[0].permute(2, 3, 0, 1)
        of_inputs, of_weight = torch.zeros_like(inputs), torch.empty_like(weight)
        for row, column, written, read in _taps(inputs, ctx.stride):
            arriving = of_outputs[written].flatten(0, 2)
            torch.mm(arriving.T, inputs[read].flatten(0, 2), out=of_weight[:, :, row, column])
            of_inputs[read].add_((arriving @ weight[:, :, row, column]).view_as(of_inputs[read]))
        return of_inputs.permute(2, 3, 0, 1), of_weight, None
