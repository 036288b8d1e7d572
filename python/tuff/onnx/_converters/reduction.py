"""Reductions, running totals, rankings and softmax."""

from __future__ import annotations

import functools
import math
from collections.abc import Callable
from typing import Any

import numpy as np

import tuff
from tuff import ops
from tuff._dtypes import is_float
from tuff._extents import is_same
from tuff._tensor import Tensor
from tuff.onnx._graph import Node
from tuff.onnx._registry import Ints, converts, wrap_axis
from tuff.onnx._types import (
    widen,
)


def _extreme(x: Tensor, axes: list[int], keep: bool, largest: bool) -> Tensor:
    if not any(is_same(x.shape[axis], 0) for axis in axes):
        if x.dtype == tuff.bool:
            return (ops.any if largest else ops.all)(x, axes, keep)
        return (ops.amax if largest else ops.amin)(x, axes, keep)
    if x.dtype == tuff.bool:
        low: float = False
        high: float = True
    elif is_float(x.dtype):
        low, high = -math.inf, math.inf
    else:
        low, high = np.iinfo(x.dtype).min, np.iinfo(x.dtype).max
    return ops.full(
        ops.sum(x, axes, keep).shape, low if largest else high, dtype=x.dtype
    )


def _mean(x: Tensor, axes: list[int], keep: bool) -> Tensor:
    if is_float(x.dtype):
        return ops.mean(x, axes, keep)
    count = math.prod(x.shape[axis] for axis in axes)
    return ops.div(ops.sum(x, axes, keep), count, rounding_mode="trunc")


def _sum_squares(x: Tensor, axes: list[int], keep: bool) -> Tensor:
    return ops.sum(ops.square(widen(x)), axes, keep)


_REDUCERS: dict[str, Callable[[Tensor, list[int], bool], Tensor]] = {
    "ReduceL1": lambda x, *how: ops.sum(abs(x), *how),
    "ReduceL2": lambda x, *how: ops.sqrt(_sum_squares(x, *how)),
    "ReduceLogSum": lambda x, *how: ops.log(ops.sum(widen(x), *how)),
    "ReduceLogSumExp": ops.logsumexp,
    "ReduceMax": functools.partial(_extreme, largest=True),
    "ReduceMean": _mean,
    "ReduceMin": functools.partial(_extreme, largest=False),
    "ReduceProd": ops.prod,
    "ReduceSum": ops.sum,
    "ReduceSumSquare": _sum_squares,
}


@converts(*_REDUCERS)
def reduce(
    x: Tensor,
    given: Ints | None = None,
    *,
    axes: Ints | None = None,
    keepdims: int = 1,
    noop_with_empty_axes: int = 0,
    node: Node,
) -> Tensor:
    along = [wrap_axis(axis, x.ndim) for axis in given or axes or ()]
    if not along and (noop_with_empty_axes or not x.ndim):
        # The steps before and after the reduction still apply.
        y = _REDUCERS[node.op](ops.unsqueeze(x, 0), [0], False)
    else:
        y = _REDUCERS[node.op](x, along or list(range(x.ndim)), bool(keepdims))
    return y if y.dtype == x.dtype else y.astype(x.dtype)


@converts("ArgMax", "ArgMin")
def arg_extreme(
    x: Tensor,
    *,
    axis: int = 0,
    keepdims: int = 1,
    select_last_index: int = 0,
    node: Node,
) -> Tensor:
    find = ops.argmax if node.op == "ArgMax" else ops.argmin
    if select_last_index:
        return x.shape[axis] - 1 - find(ops.flip(x, [axis]), axis, bool(keepdims))
    return find(x, axis, bool(keepdims))


@converts("CumSum", "CumProd")
def accumulate(
    x: Tensor, given: Ints, *, exclusive: int = 0, reverse: int = 0, node: Node
) -> Tensor:
    axis = wrap_axis(given[0], x.ndim)
    run, unit = (ops.cumsum, 0) if node.op == "CumSum" else (ops.cumprod, 1)
    y = ops.flip(x, [axis]) if reverse else x
    if exclusive:
        y = ops.pad(y, [0, 0] * (x.ndim - 1 - axis) + [1, 0], value=unit)
        y = y[(slice(None),) * axis + (slice(x.shape[axis]),)]
    y = run(y, axis, dtype=x.dtype)
    return ops.flip(y, [axis]) if reverse else y


@converts("TopK")
def top_k(
    x: Tensor,
    given: Ints | None = None,
    *,
    k: int = 0,
    axis: int = -1,
    largest: int = 1,
    sorted: int = 1,
) -> Any:
    return tuple(ops.topk(x, given[0] if given else k, axis, bool(largest)))


def _log_softmax(x: Tensor, axis: int) -> Tensor:
    """Keeps the largest term out of the sum, so that a result near 0 keeps its digits."""
    if is_same(x.shape[axis], 0):
        return x
    shifted = widen(x) - ops.amax(widen(x), [axis], True)
    is_largest = ops.iota(x.shape, axis) == ops.argmax(x, axis, True)
    others = ops.sum(ops.where(is_largest, shifted, ops.exp(shifted)), [axis], True)
    return (shifted - ops.log1p(others)).astype(x.dtype)


def _hardmax(x: Tensor, axis: int) -> Tensor:
    return (ops.iota(x.shape, axis) == ops.argmax(x, axis, True)).astype(x.dtype)


_SOFTMAXES: dict[str, Callable[[Tensor, int], Tensor]] = {
    "Softmax": ops.softmax,
    "LogSoftmax": _log_softmax,
    "Hardmax": _hardmax,
}


@converts(*_SOFTMAXES)
def softmax(x: Tensor, *, axis: int | None = None, node: Node) -> Tensor:
    is_old = node.opset < 13
    axis = wrap_axis((1 if is_old else -1) if axis is None else axis, x.ndim)
    if is_old and axis < x.ndim - 1:
        rows = x.reshape(*x.shape[:axis], math.prod(x.shape[axis:]))
        return _SOFTMAXES[node.op](rows, axis).reshape(x.shape)
    return _SOFTMAXES[node.op](x, axis)
