"""Random ops. A node with a `seed` draws the same numbers at every call."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

import numpy as np
from onnx import TensorProto

import tuff
from tuff import ops
from tuff._arrays import Array
from tuff._dtypes import DType, is_float
from tuff._native import Error
from tuff._tensor import Tensor
from tuff.onnx._graph import Node
from tuff.onnx._registry import converts, get_tensor
from tuff.onnx._types import get_holder, to_tuff_dtype, widen
from tuff.onnx._values import RANDOM, Computed, Value


def _make_key(seed: float | None) -> int | None:
    """A seed may be a float, whose fraction counts too."""
    return None if seed is None else int(np.float64(seed).view(np.uint64))


def _mark(x: Tensor) -> Value:
    """Keeps the numbers from being folded, which would draw others."""
    value = Computed(x)
    value.sources = frozenset([RANDOM])
    return value


def _choose_float(code: int | None, like: Value | None = None) -> DType:
    if code is None and like is not None:
        dtype = get_holder(like.dtype)
    else:
        dtype = to_tuff_dtype(TensorProto.FLOAT if code is None else code)
    if not is_float(dtype):
        raise Error(f"expects a float type to draw, but got {dtype.name}")
    return dtype


@converts("RandomNormal", "RandomNormalLike")
def normal(
    like: Value | None = None,
    *,
    shape: Sequence[int] = (),
    dtype: int | None = None,
    mean: float = 0.0,
    scale: float = 1.0,
    seed: float | None = None,
) -> Value:
    size, kind = tuple(like.shape if like else shape), _choose_float(dtype, like)
    return _mark(ops.normal(mean, scale, size, key=_make_key(seed), dtype=kind))


@converts("RandomUniform", "RandomUniformLike")
def uniform(
    like: Value | None = None,
    *,
    shape: Sequence[int] = (),
    dtype: int | None = None,
    low: float = 0.0,
    high: float = 1.0,
    seed: float | None = None,
) -> Value:
    size, kind = tuple(like.shape if like else shape), _choose_float(dtype, like)
    return _mark(ops.uniform(low, high, size, key=_make_key(seed), dtype=kind))


@converts("Bernoulli")
def bernoulli(
    p: Tensor, *, dtype: int | None = None, seed: float | None = None
) -> Value:
    kind = p.dtype if dtype is None else to_tuff_dtype(dtype)
    return _mark(ops.bernoulli(p, key=_make_key(seed), dtype=kind))


@converts("Dropout")
def dropout(
    x: Value,
    given: Value | None = None,
    training: Array | None = None,
    *,
    ratio: float = 0.5,
    seed: int | None = None,
    node: Node,
) -> list[Any]:
    if node.opset < 7:
        raise Error("the form before opset 7 is not supported")
    if training is not None and training.item():
        data = widen(get_tensor(x))
        share = ratio if given is None else widen(get_tensor(given)).reshape(())
        kept = ops.rand(x.shape, key=_make_key(seed)) >= share
        scaled = ops.where(kept, data / (1 - share), 0)
        return [_mark(scaled.astype(get_holder(x.dtype))), _mark(kept)]
    if len(node.outputs) == 1:
        return [x]
    mask = tuff.bool if node.opset >= 10 else get_holder(x.dtype)
    return [x, ops.ones(x.shape, dtype=mask)]
