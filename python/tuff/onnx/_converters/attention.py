"""Attention, as Tuff's own op wherever the scores are not an output."""

from __future__ import annotations

import functools
import math
from typing import Any

from onnx import TensorProto

import tuff
from tuff import ops
from tuff._extents import is_same
from tuff._native import Error
from tuff._tensor import Tensor
from tuff.onnx._graph import Node
from tuff.onnx._registry import converts


def _split_heads(x: Tensor, heads: int) -> Tensor:
    if not heads:
        raise Error("expects q_num_heads and kv_num_heads for inputs of rank 3")
    return ops.transpose(x.reshape(*x.shape[:2], heads, x.shape[2] // heads), 1, 2)


@converts("Attention")
def attention(
    query: Tensor,
    key: Tensor,
    value: Tensor,
    mask: Tensor | None = None,
    past_key: Tensor | None = None,
    past_value: Tensor | None = None,
    lengths: Tensor | None = None,
    *,
    is_causal: int = 0,
    kv_num_heads: int = 0,
    q_num_heads: int = 0,
    qk_matmul_output_mode: int = 0,
    scale: float | None = None,
    softcap: float = 0.0,
    softmax_precision: int = 0,
    left_window_size: int = -1,
    right_window_size: int = -1,
    node: Node,
) -> Any:
    is_mixed = value.dtype != query.dtype or (
        mask is not None and mask.dtype not in (tuff.bool, query.dtype)
    )
    if (
        len(node.outputs) > 3
        or is_mixed
        or softcap < 0
        or softmax_precision == TensorProto.DOUBLE
    ):
        return NotImplemented
    is_flat = query.ndim == 3
    if is_flat:
        query = _split_heads(query, q_num_heads)
        key, value = _split_heads(key, kv_num_heads), _split_heads(value, kv_num_heads)
    # How many keys come before the first query.
    offset: Any = 0
    if past_key is not None and past_value is not None:
        offset = past_key.shape[2]
        key, value = ops.cat([past_key, key], 2), ops.cat([past_value, value], 2)
    elif lengths is not None:
        offset = lengths.reshape(-1, 1, 1, 1) - query.shape[2]
    count = key.shape[2]
    if mask is not None and not is_same(mask.shape[-1], count):
        hidden = False if mask.dtype == tuff.bool else -math.inf
        mask = ops.pad(mask, [0, count - mask.shape[-1]], value=hidden)

    keys, queries = ops.iota([1, count], 1), ops.iota([query.shape[2], 1]) + offset
    is_plain = isinstance(offset, int) and offset == 0
    seen = [mask] if mask is not None and mask.dtype == tuff.bool else []
    bias = None if seen else mask
    if is_causal and not is_plain:
        seen.append(keys <= queries)
    if left_window_size >= 0:
        seen.append(keys >= queries - left_window_size)
    if right_window_size >= 0:
        seen.append(keys <= queries + right_window_size)
    if lengths is not None:
        seen.append(keys < lengths.reshape(-1, 1, 1, 1))
    y = ops.scaled_dot_product_attention(
        query,
        key,
        value,
        functools.reduce(ops.logical_and, seen) if seen else None,
        is_causal=bool(is_causal) and is_plain,
        scale=scale,
        enable_gqa=not is_same(query.shape[1], key.shape[1]),
        bias=bias,
        softcap=softcap or None,
    )
    if is_flat:
        batch, heads, length, width = y.shape
        y = ops.transpose(y, 1, 2).reshape(batch, length, heads * width)
    return y, key, value
