"""Normalization layers."""

from __future__ import annotations

import math
from typing import Any

import tuff
from tuff import ops
from tuff._extents import are_same
from tuff._native import Error
from tuff._tensor import Tensor
from tuff.onnx._graph import Node
from tuff.onnx._registry import converts, expect, wrap_axis
from tuff.onnx._types import (
    widen,
)


def _promote(*tensors: Tensor) -> list[Tensor]:
    dtype = tuff.result_type(*tensors)
    return [x if x.dtype == dtype else x.astype(dtype) for x in tensors]


@converts("BatchNormalization")
def batch_norm(
    x: Tensor,
    scale: Tensor,
    bias: Tensor,
    mean: Tensor,
    variance: Tensor,
    *,
    epsilon: float = 1e-5,
    momentum: float = 0.9,
    training_mode: int = 0,
    spatial: int = 1,
    node: Node,
) -> Any:
    expect("spatial", spatial, 1)
    if node.opset < 7:
        raise Error("the form before opset 7 is not supported")
    y, scale, bias, *running = _promote(x, scale, bias, mean, variance)
    if not training_mode:
        return ops.batch_norm(
            y, running[0], running[1], scale, bias, eps=epsilon
        ).astype(x.dtype)
    axes = [0, *range(2, x.ndim)]
    current = ops.mean(y, axes), ops.var(y, axes, correction=0)
    y = ops.batch_norm(y, *current, scale, bias, eps=epsilon)
    updated = (
        old * momentum + new * (1 - momentum)
        for old, new in zip(running, current, strict=True)
    )
    return [y.astype(x.dtype), *(value.astype(mean.dtype) for value in updated)]


@converts("InstanceNormalization")
def instance_norm(
    x: Tensor, scale: Tensor, bias: Tensor, *, epsilon: float = 1e-5
) -> Tensor:
    return ops.instance_norm(x, weight=scale, bias=bias, eps=epsilon)


@converts("GroupNormalization")
def group_norm(
    x: Tensor,
    scale: Tensor,
    bias: Tensor,
    *,
    num_groups: int,
    epsilon: float = 1e-5,
    stash_type: int = 1,
    node: Node,
) -> Any:
    if node.opset < 21 or stash_type != 1:
        return NotImplemented
    return ops.group_norm(x, num_groups, scale, bias, epsilon)


@converts("LayerNormalization")
def layer_norm(
    x: Tensor,
    scale: Tensor,
    bias: Tensor | None = None,
    *,
    axis: int = -1,
    epsilon: float = 1e-5,
    stash_type: int = 1,
    node: Node,
) -> Any:
    if stash_type != 1:
        return NotImplemented
    axis = wrap_axis(axis, x.ndim)
    shape = x.shape[axis:]
    if are_same(scale.shape, shape) and (bias is None or are_same(bias.shape, shape)):
        y = ops.layer_norm(x, shape, scale, bias, epsilon)
    else:
        y = ops.layer_norm(x, shape, eps=epsilon) * scale
        y = y if bias is None else y + bias
    if len(node.outputs) == 1:
        return y
    wide, axes = x.astype(tuff.float32), list(range(axis, x.ndim))
    variance = ops.var(wide, axes, keepdim=True, correction=0)
    return y, ops.mean(wide, axes, True), ops.rsqrt(variance + epsilon)


@converts("RMSNormalization")
def rms_norm(
    x: Tensor,
    scale: Tensor,
    *,
    axis: int = -1,
    epsilon: float = 1e-5,
    stash_type: int = 1,
) -> Any:
    if stash_type != 1:
        return NotImplemented
    shape = x.shape[wrap_axis(axis, x.ndim) :]
    if are_same(scale.shape, shape) and scale.dtype == x.dtype:
        return ops.rms_norm(x, shape, scale, epsilon)
    return ops.rms_norm(x, shape, eps=epsilon).astype(scale.dtype) * scale


@converts("LpNormalization")
def lp_norm(x: Tensor, *, axis: int = -1, p: int = 2) -> Tensor:
    expect("p", p, 1, 2)
    norm = ops.vector_norm(widen(x), p, [axis], True)
    return ops.where(norm == 0, 0.0, widen(x) / norm).astype(x.dtype)


@converts("LRN")
def local_response_norm(
    x: Tensor, *, size: int, alpha: float = 1e-4, beta: float = 0.75, bias: float = 1.0
) -> Tensor:
    squares = ops.square(widen(x)).reshape(
        x.shape[0], 1, x.shape[1], math.prod(x.shape[2:])
    )
    padded = ops.pad(squares, [0, 0, (size - 1) // 2, size // 2])
    means = ops.avg_pool2d(padded, (size, 1), (1, 1)).reshape(x.shape)
    return (widen(x) / (bias + alpha * means) ** beta).astype(x.dtype)
