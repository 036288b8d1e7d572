"""The benchmarks' tables, and their rows of pooling, activations and upsampling."""

import dataclasses
import math
from typing import Any

import torch
import torch.nn.functional as F

import contraction
import fusion
import general
from rows import F16, F32, I32, Operand, Row, Shape, Table, beside, with_channels_last

# Every pooling row with a fixed window has kernel 3, stride 2 and padding 1.
_WINDOW = ([3, 3], [2, 2], [1, 1])
_WINDOW_CLAUSES = "kernel_size = {} stride = {} padding = {}".format(*_WINDOW)


def _pooled(shape: Shape) -> Shape:
    return (*shape[:2], *((extent + 1) // 2 for extent in shape[2:]))


def _max_pool(suffix: str, shape: Shape, dtype: torch.dtype = F32) -> list[Row]:
    def forward(x: torch.Tensor) -> Any:
        return torch.ops.aten.max_pool2d_with_indices(x, *_WINDOW)

    def backward(dy: torch.Tensor, x: torch.Tensor, indices: torch.Tensor) -> Any:
        return torch.ops.aten.max_pool2d_with_indices_backward(
            dy, x, *_WINDOW, [1, 1], False, indices
        )

    x, y = Operand(shape, dtype), Operand(_pooled(shape), dtype)
    indices = Operand(y.shape, I32)
    op = "max_pool2d_with_indices"
    return [
        Row(f"max_pool{suffix}", op, _WINDOW_CLAUSES, [x], [y, indices], forward),
        Row(
            f"max_pool_backward{suffix}",
            f"{op}_backward",
            _WINDOW_CLAUSES,
            [y, Operand(shape, dtype, needed=False), indices],
            [x],
            backward,
            find_indices=lambda x: forward(x)[1],
        ),
    ]


def _avg_pool(suffix: str, shape: Shape) -> list[Row]:
    def forward(x: torch.Tensor) -> Any:
        return torch.ops.aten.avg_pool2d(x, *_WINDOW)

    def backward(dy: torch.Tensor, x: torch.Tensor) -> Any:
        return torch.ops.aten.avg_pool2d_backward(dy, x, *_WINDOW, False, True, None)

    x, y = Operand(shape, F32), Operand(_pooled(shape), F32)
    return [
        Row(f"avg_pool{suffix}", "avg_pool2d", _WINDOW_CLAUSES, [x], [y], forward),
        Row(
            f"avg_pool_backward{suffix}",
            "avg_pool2d_backward",
            _WINDOW_CLAUSES,
            [y, Operand(shape, F32, needed=False)],
            [x],
            backward,
        ),
    ]


def _adaptive_pool(name: str, shape: Shape, size: int) -> Row:
    return Row(
        name,
        "adaptive_avg_pool2d",
        f"output_size = [{size}, {size}]",
        [Operand(shape, F32)],
        [Operand((*shape[:2], size, size), F32)],
        lambda x: F.adaptive_avg_pool2d(x, size),
    )


def _adaptive_pool_backward(name: str, shape: Shape, size: int) -> Row:
    return Row(
        name,
        "adaptive_avg_pool2d_backward",
        "",
        [Operand((*shape[:2], size, size), F32), Operand(shape, F32, needed=False)],
        [Operand(shape, F32)],
        torch.ops.aten._adaptive_avg_pool2d_backward,
    )


def _gelu(name: str, shape: Shape) -> Row:
    x = Operand(shape, F32)
    return Row(name, "gelu", "", [x], [x], F.gelu)


def _softmax(name: str, shape: Shape, dim: int) -> Row:
    x = Operand(shape, F32)
    return Row(name, "softmax", f"dim = {dim}", [x], [x], lambda x: F.softmax(x, dim))


def _conv_transpose(
    name: str,
    x: Operand,
    weight: Operand,
    stride: int,
    padding: int = 0,
    output_padding: int = 0,
    depthwise: bool = False,
) -> Row:
    rank = len(x.shape) - 2
    groups = x.shape[1] if depthwise else 1
    settings = {"stride": stride, "padding": padding, "output_padding": output_padding}
    clauses = [f"{key} = {[value] * rank}" for key, value in settings.items() if value]
    if depthwise:
        clauses.append(f"groups = {groups}")
    extents = (
        (extent - 1) * stride - 2 * padding + kernel + output_padding
        for extent, kernel in zip(x.shape[2:], weight.shape[2:], strict=True)
    )
    y = Operand((x.shape[0], weight.shape[1] * groups, *extents), x.dtype)
    op = f"conv_transpose{rank}d"
    return Row(
        name,
        op,
        " ".join(clauses),
        [x, weight],
        [y],
        lambda x, weight: getattr(F, op)(x, weight, groups=groups, **settings),
        # Each input element meets every tap of its group's output channels.
        flops=2 * math.prod(x.shape) * math.prod(weight.shape[1:]),
    )


class Workloads:
    """All the rows: at full size, or shrunk to what a CPU runs at once."""

    def __init__(self, smoke: bool):
        self._smoke = smoke
        x = Operand(self._shape(8192, 8192), F32)
        flat = Operand((math.prod(x.shape),), F32)
        self.copy = Row(
            "copy",
            "reshape",
            "",
            [x],
            [flat],
            lambda x: x.new_empty(flat.shape).copy_(x.view(-1)),
        )
        self.tables = [
            Table("memory", "Suite `memory`", self._memory()),
            Table(
                "memory", "Suite `memory`, general ops", general.streaming(self._shape)
            ),
            Table("memory", "Suite `memory`, sorting", general.sorting(self._shape)),
            *contraction.make_tables(self._shape),
            Table(
                "conv_transpose",
                "Suite `conv_transpose`, true f32",
                self._conv_transposes("", F32),
            ),
            Table(
                "conv_transpose",
                "Suite `conv_transpose`, f16",
                self._conv_transposes("_f16", F16),
            ),
            Table(
                "conv_transpose",
                "Suite `conv_transpose`, `high` against TF32",
                self._conv_transposes("_high", F32),
            ),
            Table("fusion", "Suite `fusion`, true f32", fusion.make_rows(self._shape)),
        ]

    def _shape(self, *extents: int) -> Shape:
        """Shrinking keeps an extent's remainder by 4, and so its alignment."""
        return tuple(min(e, 8 + e % 4) for e in extents) if self._smoke else extents

    def _memory(self) -> list[Row]:
        shape = self._shape
        large, planes = shape(64, 64, 112, 112), shape(64, 256, 56, 56)
        matrix, odd = shape(8192, 4096), shape(63, 61, 111, 113)
        return [
            *_max_pool("_small", shape(32, 32, 32, 32)),
            *_max_pool("", large),
            *_max_pool("_f16", large, F16),
            *_avg_pool("", large),
            _adaptive_pool("adaptive_pool", planes, 7),
            _adaptive_pool_backward("adaptive_pool_backward", planes, 7),
            _gelu("gelu", matrix),
            _softmax("softmax_last", matrix, 1),
            _softmax("softmax_first", matrix, 0),
            *beside(
                *_max_pool("_odd", odd),
                *_avg_pool("_odd", odd),
                _adaptive_pool("adaptive_pool_odd", shape(64, 255, 57, 55), 7),
                _adaptive_pool("global_pool", shape(256, 2048, 7, 7), 1),
                _adaptive_pool("global_pool_wide", planes, 1),
                _gelu("gelu_odd", shape(8191, 4099)),
                _softmax("softmax_last_odd", shape(8191, 4099), 1),
            ),
        ]

    def _conv_transposes(self, suffix: str, dtype: torch.dtype) -> list[Row]:
        def row(name: str, x: Shape, weight: Shape, **settings: Any) -> Row:
            first, second = (Operand(self._shape(*s), dtype) for s in (x, weight))
            made = _conv_transpose(name + suffix, first, second, **settings)
            if suffix == "_high":
                made = dataclasses.replace(made, precision="high")
            # Matrix units want the channels last.
            is_dense = suffix and not settings.get("depthwise")
            return with_channels_last(made) if is_dense else made

        double = {"stride": 2, "padding": 1}
        return [
            row("dcgan", (128, 256, 8, 8), (256, 128, 4, 4), **double),
            row("rgb", (128, 64, 32, 32), (64, 3, 4, 4), **double),
            row("unet", (8, 128, 128, 128), (128, 64, 2, 2), stride=2),
            row(
                "decoder", (16, 64, 64, 64), (64, 64, 3, 3), **double, output_padding=1
            ),
            row("depthwise", (16, 64, 64, 64), (64, 1, 4, 4), **double, depthwise=True),
            row("3d", (2, 64, 32, 32, 32), (64, 32, 2, 2, 2), stride=2),
            *beside(
                row("dcgan_odd", (100, 250, 7, 9), (250, 125, 4, 4), **double),
                row("decoder_odd", (15, 67, 61, 63), (67, 59, 3, 3), **double),
                row("vocoder", (8, 256, 2048), (256, 128, 16), stride=8, padding=4),
            ),
        ]
