"""Constants, and ops that make a tensor from a shape."""

from __future__ import annotations

import math
from typing import Any

import numpy as np

import tuff
from tuff import ops
from tuff._extents import at_least, is_dynamic
from tuff._native import Error
from tuff._tensor import Tensor
from tuff.onnx._folding import is_small, maximum, minimum
from tuff.onnx._graph import Node
from tuff.onnx._narrow import encode
from tuff.onnx._registry import Ints, converts, expect, wrap_axis
from tuff.onnx._types import (
    get_holder,
    is_integer,
    to_numpy_dtype,
)
from tuff.onnx._values import Computed, Known, Value


@converts("Constant")
def constant(
    *,
    value: Value | None = None,
    sparse_value: Value | None = None,
    value_float: float | None = None,
    value_floats: list[float] | None = None,
    value_int: int | None = None,
    value_ints: list[int] | None = None,
) -> Value:
    for number, dtype in (
        (value_float, "f4"),
        (value_floats, "f4"),
        (value_int, "i8"),
        (value_ints, "i8"),
    ):
        if number is not None:
            return Known(np.array(number, dtype))
    if given := value or sparse_value:
        return given
    raise Error("expects a value")


@converts("ConstantOfShape")
def constant_of_shape(shape: Ints, *, value: Value | None = None) -> Value:
    fill = np.zeros((), np.float32) if value is None else value.array().reshape(())
    if is_small(shape):
        return Known(np.full(shape, fill))
    return Computed(ops.expand(Known(fill).tensor(), shape), fill.dtype)


def _get_bound(x: Value) -> Any:
    """Returns an extent or a number, which is an int if it can be."""
    bound = x.entries().item()
    return int(bound) if isinstance(bound, float) and bound.is_integer() else bound


@converts("Range")
def arange(start: Value, limit: Value, delta: Value, *, stash_type: int = 1) -> Tensor:
    dtype = get_holder(start.dtype)
    if is_integer(start.dtype):
        first, last = start.entries().item(), limit.entries().item()
        step = delta.array().item()
        # A step that leads away from the limit gives nothing, where Tuff refuses it.
        last = (maximum if step > 0 else minimum)(last, first)
        return ops.arange(first, last, step, dtype=dtype)
    expect("stash_type", stash_type, 1)
    step = float(delta.array().item())
    first, last = (_get_bound(x) for x in (start, limit))
    is_whole = step.is_integer() and float not in (type(first), type(last))
    if is_dynamic([first, last]) and is_whole and step > 0:
        count = at_least((last - first + int(step) - 1) // int(step), 0)
    else:
        count = max(math.ceil((float(last) - float(first)) / step), 0)
    wide = tuff.float64 if dtype == tuff.float64 else tuff.float32
    offset = first if is_dynamic([first]) else float(first)
    return (ops.iota([count], dtype=wide) * step + offset).astype(dtype)


@converts("EyeLike")
def eye_like(x: Value, *, dtype: int | None = None, k: int = 0) -> Value:
    ones = ops.iota(x.shape, 0) + k == ops.iota(x.shape, 1)
    return encode(ones, x.dtype if dtype is None else to_numpy_dtype(dtype))


@converts("OneHot")
def one_hot(
    indices: Tensor, depth: Ints, values: Tensor, *, axis: int = -1, node: Node
) -> Tensor:
    count = depth[0] if is_dynamic(depth) else int(depth[0])
    axis = wrap_axis(axis, indices.ndim + 1)
    indices = ops.unsqueeze(indices.astype(tuff.int64), axis)
    if node.opset >= 11:
        indices = ops.where(indices < 0, indices + count, indices)
    classes = ops.iota([count if a == axis else 1 for a in range(indices.ndim)], axis)
    return ops.where(indices == classes, values[1], values[0])


@converts("Trilu")
def triangle(x: Tensor, k: Tensor | None = None, *, upper: int = 1) -> Tensor:
    if k is None:
        return ops.triu(x) if upper else ops.tril(x)
    offsets = ops.iota(x.shape[-2:], 1) - ops.iota(x.shape[-2:], 0)
    kept = offsets >= k.reshape(()) if upper else offsets <= k.reshape(())
    return ops.where(kept, x, ops.zeros((), dtype=x.dtype))
