"""Convolutions and pooling."""

from __future__ import annotations

import math
from collections.abc import Sequence
from typing import Any

import tuff
from tuff import ops
from tuff._dtypes import is_float
from tuff._extents import are_same
from tuff._native import Error
from tuff._tensor import Tensor
from tuff.onnx._graph import Node
from tuff.onnx._registry import Ints, converts, expect
from tuff.onnx._types import (
    widen,
)


def _pick(name: str, x: Tensor, suffix: str = "") -> Any:
    if x.ndim not in (3, 4, 5):
        raise Error(f"an input of rank {x.ndim} is not supported")
    return getattr(ops, f"{name}{x.ndim - 2}d{suffix}")


def _halve(totals: Sequence[Any], more_at_end: bool) -> tuple[Ints, Ints]:
    less, more = [t // 2 for t in totals], [t - t // 2 for t in totals]
    return (less, more) if more_at_end else (more, less)


class Window:
    """The attributes that place a kernel, with their defaults filled in."""

    def __init__(
        self,
        extents: Sequence[Any],
        kernel: Sequence[int],
        strides: Ints | None,
        dilations: Ints | None,
        pads: Ints | None,
        auto_pad: str = "NOTSET",
    ) -> None:
        expect("auto_pad", auto_pad, "NOTSET", "VALID", "SAME_UPPER", "SAME_LOWER")
        rank = len(kernel)
        self.kernel = list(kernel)
        self.strides = strides or [1] * rank
        self.dilations = dilations or [1] * rank
        self.spans = [
            (k - 1) * d + 1 for k, d in zip(kernel, self.dilations, strict=True)
        ]
        pads = pads if pads and auto_pad == "NOTSET" else [0] * 2 * rank
        self.before, self.after = pads[:rank], pads[rank:]
        if auto_pad.startswith("SAME"):
            totals = [
                max(span - 1 - (0 if s == 1 else (int(n) - 1) % s), 0)
                for n, span, s in zip(extents, self.spans, self.strides, strict=True)
            ]
            self.before, self.after = _halve(totals, auto_pad == "SAME_UPPER")

    def has_wide_border(self) -> bool:
        """Returns whether the padding is more than Tuff's pooling ops take."""
        sides = zip(self.before, self.after, self.kernel, strict=True)
        return any(2 * max(before, after) > k for before, after, k in sides)

    def get_options(self) -> dict[str, Any]:
        return {
            "stride": self.strides,
            "padding": self.before,
            "padding_end": self.after,
        }

    def pad(self, x: Tensor, value: float = 0) -> Tensor:
        pairs = list(zip(self.before, self.after, strict=True))
        return ops.pad(
            x, [amount for pair in pairs[::-1] for amount in pair], value=value
        )


@converts("Conv")
def conv(
    x: Tensor,
    w: Tensor,
    bias: Tensor | None = None,
    *,
    auto_pad: str = "NOTSET",
    dilations: Ints | None = None,
    group: int = 1,
    kernel_shape: Ints | None = None,
    pads: Ints | None = None,
    strides: Ints | None = None,
) -> Any:
    window = Window(x.shape[2:], w.shape[2:], strides, dilations, pads, auto_pad)
    return _pick("conv", x)(
        x, w, bias, dilation=window.dilations, groups=group, **window.get_options()
    )


@converts("ConvTranspose")
def conv_transpose(
    x: Tensor,
    w: Tensor,
    bias: Tensor | None = None,
    *,
    auto_pad: str = "NOTSET",
    dilations: Ints | None = None,
    group: int = 1,
    kernel_shape: Ints | None = None,
    output_padding: Ints | None = None,
    output_shape: Ints | None = None,
    pads: Ints | None = None,
    strides: Ints | None = None,
) -> Any:
    expect("auto_pad", auto_pad, "NOTSET", "VALID", "SAME_UPPER", "SAME_LOWER")
    extents, rank = x.shape[2:], x.ndim - 2
    window = Window(extents, w.shape[2:], strides, dilations, pads)
    extra = output_padding or [0] * rank
    if output_shape or auto_pad.startswith("SAME"):
        wanted = (
            output_shape[-rank:]
            if output_shape
            else [n * s for n, s in zip(extents, window.strides, strict=True)]
        )
        totals = [
            int((n - 1) * s + span + e - m)
            for n, s, span, e, m in zip(
                extents, window.strides, window.spans, extra, wanted, strict=True
            )
        ]
        # An output that is longer than the sums grows at its end.
        extra = [e - min(t, 0) for e, t in zip(extra, totals, strict=True)]
        window.before, window.after = _halve(
            [max(t, 0) for t in totals], auto_pad == "SAME_UPPER"
        )
    return _pick("conv_transpose", x)(
        x,
        w,
        bias,
        output_padding=extra,
        groups=group,
        dilation=window.dilations,
        **window.get_options(),
    )


@converts("DeformConv")
def deform_conv(
    x: Tensor,
    w: Tensor,
    offset: Tensor,
    bias: Tensor | None = None,
    mask: Tensor | None = None,
    *,
    dilations: Ints | None = None,
    group: int = 1,
    kernel_shape: Ints | None = None,
    offset_group: int = 1,
    pads: Ints | None = None,
    strides: Ints | None = None,
) -> Tensor:
    # The operands' shapes imply both counts of groups.
    expect("the input's rank", x.ndim, 4)
    window = Window(x.shape[2:], w.shape[2:], strides, dilations, pads)
    return ops.deform_conv2d(
        x, offset, w, bias, dilation=window.dilations, mask=mask, **window.get_options()
    )


@converts("Col2Im")
def col2im(
    x: Tensor,
    image: Ints,
    block: Ints,
    *,
    dilations: Ints | None = None,
    pads: Ints | None = None,
    strides: Ints | None = None,
) -> Tensor:
    expect("the count of spatial axes", len(image), 2)
    window = Window(image, block, strides, dilations, pads)
    return ops.fold(x, image, block, window.dilations, **window.get_options())


@converts("MaxPool")
def max_pool(
    x: Tensor,
    *,
    kernel_shape: Ints,
    auto_pad: str = "NOTSET",
    ceil_mode: int = 0,
    dilations: Ints | None = None,
    pads: Ints | None = None,
    storage_order: int = 0,
    strides: Ints | None = None,
    node: Node,
) -> Any:
    window = Window(x.shape[2:], kernel_shape, strides, dilations, pads, auto_pad)
    options = window.get_options() | {
        "dilation": window.dilations,
        "ceil_mode": bool(ceil_mode) and auto_pad == "NOTSET",
    }
    # ONNX's integers here have 8 bits.
    floats = x if is_float(x.dtype) else x.astype(tuff.float32)
    if window.has_wide_border():
        if len(node.outputs) > 1 or options["ceil_mode"]:
            raise Error(
                "pads over half the kernel are not supported with indices or ceil_mode"
            )
        floats = window.pad(floats, -math.inf)
        options |= {"padding": 0, "padding_end": None}
    if len(node.outputs) == 1:
        return _pick("max_pool", x)(floats, kernel_shape, **options).astype(x.dtype)
    y, indices = _pick("max_pool", x, "_with_indices")(floats, kernel_shape, **options)
    if storage_order:
        rest, indices = indices, 0
        for extent in x.shape[:1:-1]:
            rest, indices = rest // extent, indices * extent + rest % extent
    return y.astype(x.dtype), indices + _find_planes(x.shape)


def _find_planes(shape: Sequence[Any]) -> Tensor:
    """Returns the flat position at which each channel of each image starts."""
    planes = ops.iota([shape[0] * shape[1]]) * math.prod(shape[2:])
    return planes.reshape(*shape[:2], *[1] * (len(shape) - 2))


@converts("MaxUnpool")
def max_unpool(
    x: Tensor,
    indices: Tensor,
    wanted: Ints | None = None,
    *,
    kernel_shape: Ints,
    pads: Ints | None = None,
    strides: Ints | None = None,
) -> Tensor:
    window = Window(x.shape[2:], kernel_shape, strides, None, pads)
    extents = [
        (n - 1) * s + k - before - after
        for n, s, k, before, after in zip(
            x.shape[2:],
            window.strides,
            kernel_shape,
            window.before,
            window.after,
            strict=True,
        )
    ]
    shape = [*x.shape[:2], *extents]
    if wanted and not are_same(wanted, shape):
        # Runtimes disagree on which of the two shapes the indices refer to.
        raise Error("an output_shape other than the inferred one is not supported")
    zeros = ops.zeros(math.prod(shape), dtype=x.dtype)
    return ops.scatter(zeros, 0, indices.flatten(), x.flatten()).reshape(shape)


def _sum_windows(x: Tensor, window: Window, ceil_mode: bool) -> Tensor:
    """Adds up each window, as a convolution of each channel with ones."""
    after = list(window.after)
    if ceil_mode:
        for axis, (n, s) in enumerate(zip(x.shape[2:], window.strides, strict=True)):
            start, span = int(n) + window.before[axis], window.spans[axis]
            last = -((span - start - after[axis]) // s) * s
            # A window must start before the padding at the end.
            last -= s * (last >= start)
            after[axis] = max(last + span - start, 0)
    planes = x.reshape(x.shape[0] * x.shape[1], 1, *x.shape[2:])
    ones = ops.ones((1, 1, *window.kernel), dtype=x.dtype)
    options = window.get_options() | {"padding_end": after}
    sums: Tensor = _pick("conv", x)(planes, ones, dilation=window.dilations, **options)
    return sums.reshape(*x.shape[:2], *sums.shape[2:])


@converts("AveragePool")
def average_pool(
    x: Tensor,
    *,
    kernel_shape: Ints,
    auto_pad: str = "NOTSET",
    ceil_mode: int = 0,
    count_include_pad: int = 0,
    dilations: Ints | None = None,
    pads: Ints | None = None,
    strides: Ints | None = None,
) -> Any:
    window = Window(x.shape[2:], kernel_shape, strides, dilations, pads, auto_pad)
    ceil = bool(ceil_mode) and auto_pad == "NOTSET"
    if window.spans == window.kernel and not window.has_wide_border():
        return _pick("avg_pool", x)(
            x,
            kernel_shape,
            ceil_mode=ceil,
            count_include_pad=bool(count_include_pad),
            **window.get_options(),
        )
    sums = _sum_windows(widen(x), window, ceil)
    if count_include_pad and window.spans != window.kernel:
        # ONNX's tests count even what ceil_mode adds; PyTorch has no dilated form.
        return (sums / math.prod(kernel_shape)).astype(x.dtype)
    ones = ops.ones((1, 1, *x.shape[2:]), dtype=sums.dtype)
    if count_include_pad:
        ones = window.pad(ones, 1)
        window = Window(ones.shape[2:], kernel_shape, strides, dilations, None)
    counts = _sum_windows(ones, window, ceil)[(..., *map(slice, sums.shape[2:]))]
    return (sums / counts).astype(x.dtype)


@converts("LpPool")
def lp_pool(
    x: Tensor,
    *,
    kernel_shape: Ints,
    auto_pad: str = "NOTSET",
    ceil_mode: int = 0,
    dilations: Ints | None = None,
    p: float = 2,
    pads: Ints | None = None,
    strides: Ints | None = None,
) -> Tensor:
    window = Window(x.shape[2:], kernel_shape, strides, dilations, pads, auto_pad)
    sums = _sum_windows(
        abs(widen(x)) ** p, window, bool(ceil_mode) and auto_pad == "NOTSET"
    )
    return (sums ** (1 / p)).astype(x.dtype)


@converts("GlobalAveragePool", "GlobalMaxPool")
def global_pool(x: Tensor, *, node: Node) -> Tensor:
    axes = list(range(2, x.ndim))
    if not axes:
        return x
    return (
        ops.amax(x, axes, True)
        if node.op == "GlobalMaxPool"
        else ops.mean(x, axes, True)
    )


@converts("GlobalLpPool")
def global_lp_pool(x: Tensor, *, p: float = 2) -> Tensor:
    return ops.vector_norm(x, p, list(range(2, x.ndim)), True) if x.ndim > 2 else abs(x)
