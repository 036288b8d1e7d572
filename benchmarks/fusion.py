"""Suite `fusion`: patterns written from primitives, once for both libraries."""

import functools
import math
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np
import torch

import tuff
from rows import F32, Operand, Row, Shape, beside

# Takes `tuff.ops` or `torch`, and then the tensors.
type Pattern = Callable[..., Any]


def softmax(ops: Any, x: Any) -> Any:
    powers = ops.exp(x - ops.amax(x, -1, True))
    return powers / ops.sum(powers, -1, True)


def layer_norm(ops: Any, x: Any, weight: Any, bias: Any) -> Any:
    centred = x - ops.mean(x, -1, True)
    variance = ops.mean(centred * centred, -1, True)
    return centred * ops.rsqrt(variance + 1e-5) * weight + bias


def matmul_gelu(ops: Any, x: Any, weight: Any, bias: Any, residual: Any) -> Any:
    y = x @ weight + bias
    return 0.5 * y * (1 + ops.erf(y * math.sqrt(0.5))) + residual


def conv_norm_relu(ops: Any, x: Any, filters: Any, *statistics: Any) -> Any:
    mean, variance, weight, bias = (s.reshape(-1, 1, 1) for s in statistics)
    y = ops.conv2d(x, filters, None, 1, 1)
    return ops.relu((y - mean) * ops.rsqrt(variance + 1e-5) * weight + bias)


def adam(ops: Any, weight: Any, gradient: Any, mean: Any, square: Any) -> Any:
    """The tenth step, at a rate large enough for the check to see the update."""
    mean = 0.9 * mean + 0.1 * gradient
    square = 0.999 * square + 0.001 * gradient * gradient
    deviation = ops.sqrt(square / (1 - 0.999**10)) + 1e-8
    return weight - 0.1 / (1 - 0.9**10) * mean / deviation, mean, square


def _backward(pattern: Pattern) -> Pattern:
    """Gives each input's gradient, from the result's gradient and the inputs.

    Nothing is saved from a forward run, so both sides repeat what they need of it.
    """

    def gradients(ops: Any, gradient: Any, *inputs: Any) -> Any:
        vjp = torch.func.vjp if ops is torch else tuff.vjp
        return vjp(lambda *args: pattern(ops, *args), *inputs)[1](gradient)

    return gradients


@dataclass(frozen=True, kw_only=True)
class FusedRow(Row):
    pattern: Pattern
    # For the dynamic module: by input, the name of each open axis.
    dynamic_axes: Mapping[int, Mapping[int, str]] = field(default_factory=dict)

    def source(self, schedule: str = "default") -> str:
        if schedule != "default":
            raise tuff.Error(f"{self.name} has several ops, so it takes no schedule")
        return self.trace(dynamic=False)

    def trace(self, dynamic: bool) -> str:
        function = tuff.jit(
            lambda *inputs: self.pattern(tuff.ops, *inputs),
            dynamic_axes=self.dynamic_axes if dynamic else None,
        )
        inputs = (np.broadcast_to(np.float32(0), o.shape) for o in self.inputs)
        return function.trace(*inputs).mlir


def _row(
    name: str,
    pattern: Pattern,
    inputs: Sequence[Shape],
    outputs: Sequence[Shape],
    dynamic_axes: Mapping[int, Mapping[int, str]],
    **fields: Any,
) -> FusedRow:
    return FusedRow(
        name,
        "",
        "",
        [Operand(shape, F32) for shape in inputs],
        [Operand(shape, F32) for shape in outputs],
        functools.partial(pattern, torch),
        pattern=pattern,
        dynamic_axes=dynamic_axes,
        **fields,
    )


def _with_backward(row: FusedRow) -> list[FusedRow]:
    """Returns a row whose result has its first input's dynamic axes, and its backward."""
    shapes = [operand.shape for operand in row.inputs]
    axes = {index + 1: named for index, named in row.dynamic_axes.items()}
    backward = _row(
        f"{row.name}_backward",
        _backward(row.pattern),
        [row.outputs[0].shape, *shapes],
        shapes,
        {0: row.dynamic_axes[0], **axes},
        # The forward product, and one for each of its operands.
        flops=3 * row.flops,
        adjust={index + 1: change for index, change in row.adjust.items()},
    )
    return [row, backward]


def _make_positive(x: torch.Tensor) -> torch.Tensor:
    return x.square() + 0.5


def _normalize(terms: int) -> Callable[[torch.Tensor], torch.Tensor]:
    """Scales weights so that a sum of so many products has a deviation of 1."""
    return lambda weights: weights / math.sqrt(terms)


def _softmax(name: str, x: Shape, axes: Mapping[int, str]) -> list[FusedRow]:
    return _with_backward(_row(name, softmax, [x], [x], {0: axes}))


def _layer_norm(name: str, x: Shape) -> list[FusedRow]:
    inputs = [x, x[1:], x[1:]]
    return _with_backward(_row(name, layer_norm, inputs, [x], {0: {0: "rows"}}))


def _matmul(name: str, sizes: Shape) -> list[FusedRow]:
    m, k, n = sizes
    row = _row(
        name,
        matmul_gelu,
        [(m, k), (k, n), (n,), (m, n)],
        [(m, n)],
        {0: {0: "rows"}, 3: {0: "rows"}},
        flops=2 * m * k * n,
        adjust={1: _normalize(k)},
    )
    return _with_backward(row)


def _convolution(name: str, x: Shape) -> FusedRow:
    channels = x[1]
    return _row(
        name,
        conv_norm_relu,
        [x, (channels, channels, 3, 3), *[(channels,)] * 4],
        [x],
        {0: {0: "batch"}},
        flops=2 * math.prod(x) * channels * 9,
        adjust={1: _normalize(channels * 9), 3: _make_positive},
    )


def _adam(name: str, x: Shape) -> FusedRow:
    axes = {index: {0: "rows"} for index in range(4)}
    return _row(name, adam, [x] * 4, [x] * 3, axes, adjust={3: _make_positive})


def make_rows(shape: Callable[..., Shape]) -> list[Row]:
    return [
        *_softmax("fused_softmax", shape(8192, 4096), {0: "rows"}),
        *_layer_norm("fused_layer_norm", shape(32768, 768)),
        *_matmul("matmul_gelu", shape(8192, 1024, 4096)),
        _convolution("conv_norm_relu", shape(64, 128, 28, 28)),
        _adam("adam", shape(4096, 4096)),
        *beside(
            *_softmax("fused_softmax_odd", shape(8191, 4099), {0: "rows", 1: "width"}),
            *_layer_norm("fused_layer_norm_odd", shape(32767, 771)),
            _adam("adam_odd", shape(4095, 4099)),
        ),
    ]
