"""Ops that move elements without looking at them."""

import math
from typing import Any

from tuff import ops
from tuff._extents import is_dynamic, is_same
from tuff._torch.rules.table import Context, pull_back, require, rule, share

share("cat diagonal flip permute repeat roll tril triu unfold_copy")
rule("unfold")(ops.unfold_copy)

# A slice to the end of an axis has a bound of at least this.
_ENDLESS = 2**62


@rule("view.default reshape _unsafe_view squeeze unsqueeze prims.view_of", context=True)
def _reshape(result: Context, x: Any, *unused: Any) -> Any:
    return x.reshape(result.shape)


@rule("resize", context=True)
def _resize(result: Context, x: Any, *unused: Any) -> Any:
    laid = result.operand
    require(laid.is_contiguous() and not laid.storage_offset(), "a contiguous operand")
    growth = math.prod(result.shape) - x.size
    return ops.pad(x.flatten(), [0, growth]).reshape(result.shape)


@rule("view.dtype")
def _bitcast(x: Any, dtype: Any) -> Any:
    return ops.bitcast(x, dtype)


@rule("expand", context=True)
def _expand(result: Context, x: Any, *unused: Any, implicit: bool) -> Any:
    return ops.expand(x, result.shape)


@rule("prims.broadcast_in_dim")
def _broadcast(x: Any, shape: list[Any], axes: list[int]) -> Any:
    extents = dict(zip(axes, x.shape, strict=True))
    return ops.expand(x.reshape([extents.get(a, 1) for a in range(len(shape))]), shape)


def _along(x: Any, dim: int, entry: Any) -> Any:
    return x[(*[slice(None)] * (dim % x.ndim), entry)]


def _get_end(end: Any) -> Any:
    return None if isinstance(end, int) and end >= _ENDLESS else end


@rule("slice.Tensor", context=True)
def _slice(result: Context, x: Any, dim: int, start: Any, end: Any, step: int) -> Any:
    part = _along(x, dim, slice(start, _get_end(end), step))
    # PyTorch has often proved more about a dynamic length.
    return part.reshape(result.shape)


@rule("select.int")
def _select(x: Any, dim: int, index: Any) -> Any:
    return _along(x, dim, index)


@rule("split_with_sizes")
def _split(x: Any, sizes: list[Any], dim: int) -> Any:
    ends = [sum(sizes[: count + 1]) for count in range(len(sizes))]
    return [_along(x, dim, slice(e - s, e)) for s, e in zip(sizes, ends, strict=True)]


@rule("slice_scatter")
def _assign(x: Any, source: Any, dim: int, start: Any, end: Any, step: int) -> Any:
    starts, ends, steps = [0] * x.ndim, list(x.shape), [1] * x.ndim
    starts[dim], steps[dim] = 0 if start is None else start, step
    if _get_end(end) is not None:
        ends[dim] = end
    return ops.slice_assign(x, source.astype(x.dtype), starts, ends, steps)


@rule("select_scatter")
def _assign_one(x: Any, source: Any, dim: int, index: Any) -> Any:
    end = None if is_same(index, -1) else index + 1
    return _assign(x, ops.unsqueeze(source, dim % x.ndim), dim, index, end, 1)


@rule("diagonal_scatter")
def _assign_diagonal(x: Any, source: Any, *diagonal: int) -> Any:
    places = ops.diagonal(ops.iota([x.size]).reshape(x.shape), *diagonal)
    flat = ops.index_copy(x.flatten(), 0, places.flatten(), source.flatten())
    return flat.reshape(x.shape)


@rule("as_strided", context=True)
def _restride(
    result: Context, x: Any, shape: list[int], strides: list[int], offset: int | None
) -> Any:
    laid = result.operand
    require(not is_dynamic([*x.shape, *shape, *strides]), "a static shape")
    order = sorted(range(x.ndim), key=lambda axis: -laid.stride(axis))
    require(
        laid.storage_offset() == 0
        and laid.permute(order).is_contiguous()
        and laid.untyped_storage().nbytes() == x.size * x.dtype.itemsize,
        "an operand that fills its storage",
    )
    places = ops.full(shape, offset or 0)
    for axis, stride in enumerate(strides):
        places = places + ops.iota(shape, axis) * stride
    return x.transpose(order).flatten()[places]


@rule("constant_pad_nd")
def _pad(x: Any, pad: list[Any], value: float) -> Any:
    return ops.pad(x, pad, value=value)


@rule("reflection_pad1d reflection_pad2d reflection_pad3d")
def _reflect(x: Any, pad: list[int]) -> Any:
    return ops.pad(x, pad, "reflect")


@rule("replication_pad1d replication_pad2d replication_pad3d")
def _replicate(x: Any, pad: list[int]) -> Any:
    return ops.pad(x, pad, "replicate")


@rule(
    "replication_pad1d_backward replication_pad2d_backward replication_pad3d_backward"
)
def _replicate_back(gradient: Any, x: Any, pad: list[int]) -> Any:
    return pull_back(lambda x: _replicate(x, pad), gradient, x)[0]
