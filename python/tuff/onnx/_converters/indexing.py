"""Gathers and scatters."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

import tuff
from tuff import ops
from tuff._dtypes import is_float
from tuff._native import Error
from tuff._tensor import Tensor
from tuff.onnx._registry import choose, converts, expect, get_tensor, wrap_axis
from tuff.onnx._types import widen
from tuff.onnx._values import Computed, Value
from tuff.ops import _generated

_REDUCTIONS = {
    "none": "assign",
    "add": "sum",
    "mul": "prod",
    "max": "amax",
    "min": "amin",
    "mean": "mean",
}


def _positions(shape: Sequence[Any], axis: int) -> Tensor:
    """Returns the coordinates along one axis, shaped to broadcast over the others."""
    return ops.iota([e if a == axis else 1 for a, e in enumerate(shape)], axis)


def _count_from_end(indices: Tensor, extent: Any) -> Tensor:
    return ops.where(indices < 0, indices + extent, indices)


@converts("Gather")
def gather(x: Value, indices: Tensor, *, axis: int = 0) -> Value:
    return Computed(ops.take(x.tensor(), indices, axis), x.dtype)


@converts("GatherElements")
def gather_elements(x: Tensor, indices: Tensor, *, axis: int = 0) -> Tensor:
    return ops.gather(x, axis, _count_from_end(indices, x.shape[axis]))


@converts("GatherND")
def gather_nd(x: Tensor, indices: Tensor, *, batch_dims: int = 0) -> Tensor:
    shape = (*indices.shape[:-1], 1)
    batches = [ops.iota(shape, axis, dtype=indices.dtype) for axis in range(batch_dims)]
    return ops.gather_nd(x, ops.cat([*batches, indices], -1) if batches else indices)


@converts("ScatterElements", "Scatter")
def scatter_elements(
    x: Tensor,
    indices: Tensor,
    updates: Tensor,
    *,
    axis: int = 0,
    reduction: str = "none",
) -> Tensor:
    reduce = choose("reduction", reduction, _REDUCTIONS)
    indices = _count_from_end(indices, x.shape[axis])
    return ops.scatter_reduce(x, axis, indices, updates, reduce)


@converts("ScatterND")
def scatter_nd(
    x: Tensor, indices: Tensor, updates: Tensor, *, reduction: str = "none"
) -> Tensor:
    if reduction == "mean" and x.dtype == tuff.uint64:
        raise Error("reduction = 'mean' is not supported for the type uint64")
    if reduction != "mean":
        return ops.scatter_nd(
            x, indices, updates, choose("reduction", reduction, _REDUCTIONS)
        )
    dtype = widen(x).dtype if is_float(x.dtype) else tuff.int64
    totals = ops.scatter_nd(x.astype(dtype), indices, updates.astype(dtype), "sum")
    ones = ops.ones(x.shape, dtype=dtype), ops.ones(updates.shape, dtype=dtype)
    counts = ops.scatter_nd(ones[0], indices, ones[1], "sum")
    return (totals / counts if is_float(dtype) else totals // counts).astype(x.dtype)


@converts("TensorScatter")
def tensor_scatter(
    cache: Tensor,
    update: Tensor,
    starts: Tensor | None = None,
    *,
    axis: int = -2,
    mode: str = "linear",
) -> Tensor:
    expect("mode", mode, "linear", "circular")
    axis = wrap_axis(axis, cache.ndim)
    places = _positions(update.shape, axis)
    if starts is not None:
        places = places + starts.reshape(-1, *[1] * (cache.ndim - 1))
    if mode == "circular":
        places = places % cache.shape[axis]
    return ops.scatter(cache, axis, ops.expand(places, update.shape), update)


def _find_nonzeros(x: Value) -> Tensor:
    """Returns a row of coordinates for each element that is not zero."""
    tensor, count = get_tensor(x), x.count_nonzeros()
    rows, _ = _generated.nonzero(tensor if x.shape else tensor.reshape(1))
    # Unlike the slice's own extent, `count` is the same wherever `x` is used.
    return ops.reshape(rows[:count], [count, rows.shape[1]])


@converts("NonZero")
def nonzero(x: Value) -> Tensor:
    return ops.transpose(_find_nonzeros(x), 0, 1)[: len(x.shape)]


@converts("Compress")
def compress(x: Tensor, condition: Value, *, axis: int | None = None) -> Tensor:
    expect("the condition's rank", len(condition.shape), 1)
    return ops.take(x, _find_nonzeros(condition)[:, 0], axis)


@converts("ReverseSequence")
def reverse_sequence(
    x: Tensor, lengths: Tensor, *, batch_axis: int = 1, time_axis: int = 0
) -> Tensor:
    batch_axis, time_axis = wrap_axis(batch_axis, x.ndim), wrap_axis(time_axis, x.ndim)
    times = _positions(x.shape, time_axis)
    lengths = lengths.reshape([-1 if a == batch_axis else 1 for a in range(x.ndim)])
    sources = ops.where(times < lengths, lengths - 1 - times, times)
    return ops.gather(x, time_axis, ops.expand(sources, x.shape))
