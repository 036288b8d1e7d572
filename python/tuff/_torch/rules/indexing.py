"""Ops that take tensors of indices."""

import math
from typing import Any

import numpy as np

from tuff import ops
from tuff._torch.rules.table import require, rule, share

share("index_add index_copy index_reduce index_select scatter_add scatter_reduce")


@rule("gather")
def _gather(x: Any, dim: int, index: Any, sparse_grad: bool) -> Any:
    return ops.gather(x, dim, index)


@rule("scatter.src")
def _scatter(x: Any, dim: int, index: Any, source: Any) -> Any:
    return ops.scatter(x, dim, index, source)


@rule("scatter.value")
def _scatter_value(x: Any, dim: int, index: Any, value: Any) -> Any:
    return ops.scatter(x, dim, index, ops.full(index.shape, value, dtype=x.dtype))


def _is_mask(index: Any) -> bool:
    return index is not None and index.dtype in (np.bool_, np.uint8)


@rule("index.Tensor _unsafe_index")
def _index(x: Any, indices: list[Any]) -> Any:
    require(not any(map(_is_mask, indices)), "indexing with integers")
    return x[tuple(slice(None) if index is None else index for index in indices)]


@rule("index_put _unsafe_index_put")
def _put(x: Any, indices: list[Any], values: Any, accumulate: bool) -> Any:
    values = values.astype(x.dtype)
    axes = [axis for axis, index in enumerate(indices) if index is not None]
    if any(map(_is_mask, indices)):
        require(
            len(axes) == 1 and values.shape in ((), (1,)), "one mask with one value"
        )
        mask = indices[axes[0]].astype(bool)
        mask = mask.reshape(*mask.shape, *[1] * (x.ndim - axes[0] - mask.ndim))
        return ops.where(mask, x + values if accumulate else values, x)

    # With the indexed axes first and merged, each index names one row.
    others = [axis for axis in range(x.ndim) if axis not in axes]
    extents, rest = ([x.shape[axis] for axis in part] for part in (axes, others))
    numbers = ops.iota([math.prod(extents)]).reshape(extents)
    rows = numbers[tuple(indices[axis] for axis in axes)]
    place = axes[0] if axes[-1] - axes[0] < len(axes) else 0
    shape = [*rest[:place], *rows.shape, *rest[place:]]
    values = ops.expand(
        values.reshape(values.shape[-len(shape) :] if shape else ()), shape
    )
    values = values.reshape(math.prod(rest[:place]), rows.size, math.prod(rest[place:]))
    put = ops.index_add if accumulate else ops.index_copy
    changed = put(
        x.transpose(axes + others).reshape(numbers.size, math.prod(rest)),
        0,
        rows.flatten(),
        values.transpose(1, 0, 2).reshape(rows.size, math.prod(rest)),
    )
    return changed.reshape(extents + rest).transpose(np.argsort(axes + others).tolist())


@rule("masked_scatter", context=True)
def _spread(result: Any, x: Any, mask: Any, source: Any) -> Any:
    mask = ops.expand(mask, result.shape)
    places = ops.where(mask, ops.cumsum(mask.flatten(), 0).reshape(mask.shape) - 1, 0)
    return ops.where(mask, source.flatten()[places], x) if source.size else x
