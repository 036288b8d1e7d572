"""Shape ops whose PyTorch signatures do not follow from operands and clauses."""

from collections.abc import Sequence

import numpy as np

from tuff._arrays import Array
from tuff._device import DeviceLike
from tuff._dtypes import DTypeLike
from tuff._eager import Operand, apply, as_operand
from tuff._errors import locate
from tuff._extents import are_same, is_dynamic, is_same
from tuff._native import Error
from tuff._shapes import infer_shape
from tuff._tensor import Tensor, is_traced
from tuff.ops import _generated

# The ops refuse to give more results than this.
_MAX_PIECES = 2**16


def constant(value: Operand, *, device: DeviceLike = None) -> Tensor:
    """A tensor whose elements are compiled into the program.

    Each value is a new program, so `tuff.tensor` is the way to upload data.
    """
    value = as_operand(value)
    if isinstance(value, Tensor) and is_traced(value):
        return value
    clauses = {"value": value}
    return apply(
        "constant", [], clauses, dtype=value.dtype, shape=value.shape, device=device
    )


def reshape(
    input: Operand, shape: Sequence[int], *, device: DeviceLike = None
) -> Tensor:
    """The same elements in another shape, of which one extent may be -1."""
    input = as_operand(input)
    try:
        extents = infer_shape(input.shape, shape)
    except Error as error:
        raise locate("reshape", error) from None
    return apply("reshape", [input], shape=extents, device=device)


def iota(
    shape: Sequence[int],
    dim: int = 0,
    *,
    dtype: DTypeLike = np.int64,
    device: DeviceLike = None,
) -> Tensor:
    """A tensor whose every element is its own coordinate along `dim`."""
    return apply("iota", [], {"dim": dim}, dtype=dtype, shape=shape, device=device)


def extent(
    value: int, *, dtype: DTypeLike = np.int64, device: DeviceLike = None
) -> Tensor:
    """A scalar with `value`, which in a traced function may be made of extents."""
    return apply("extent", [], {"value": [value]}, dtype=dtype, shape=(), device=device)


def size(
    input: Operand, dim: int, *, dtype: DTypeLike = np.int64, device: DeviceLike = None
) -> Tensor:
    """The extent of `input` along `dim`, as a scalar."""
    return apply("size", [input], {"dim": dim}, dtype=dtype, device=device)


def bitcast(input: Operand, dtype: DTypeLike, *, device: DeviceLike = None) -> Tensor:
    """The same bits as another type of the same width."""
    return apply("bitcast", [input], dtype=dtype, device=device)


def expand(input: Operand, size: Sequence[int], *, device: DeviceLike = None) -> Tensor:
    """Broadcasts to the shape `size`, in which -1 keeps the input's extent."""
    input = as_operand(input)
    extents = list(size)
    for axis in range(-min(input.ndim, len(extents)), 0):
        if is_same(extents[axis], -1):
            extents[axis] = input.shape[axis]
    return apply("expand", [input], shape=extents, device=device)


def _is_blank(part: Tensor | Array) -> bool:
    return are_same(part.shape, (0,))


def _widen_blank(
    part: Tensor | Array, shape: list[int], device: DeviceLike
) -> Tensor | Array:
    return (
        reshape(part, shape, device=device)
        if is_dynamic(shape)
        else part.reshape(shape)
    )


def cat(
    tensors: Sequence[Operand], dim: int = 0, *, device: DeviceLike = None
) -> Tensor:
    """Joins tensors along `dim`, in their promoted type.

    An empty vector goes with tensors of any shape.
    """
    if isinstance(tensors, list | tuple):
        parts = [as_operand(tensor) for tensor in tensors]
        like = next((part.shape for part in parts if not _is_blank(part)), ())
        if dim in range(-len(like), len(like)):
            empty = list(like)
            empty[dim] = 0
            parts = [
                _widen_blank(p, empty, device) if _is_blank(p) else p for p in parts
            ]
        tensors = parts
    return apply("cat", [tensors], {"dim": dim}, promotes=True, device=device)


def stack(
    tensors: Sequence[Operand], dim: int = 0, *, device: DeviceLike = None
) -> Tensor:
    """Joins tensors of one shape along a new axis `dim`, in their promoted type."""
    return apply("stack", [tensors], {"dim": dim}, promotes=True, device=device)


def pad(
    input: Operand,
    pad: Sequence[int],
    mode: str = "constant",
    value: float | None = None,
    *,
    device: DeviceLike = None,
) -> Tensor:
    """Adds a border before and after the last axis, the one before it, and so on.

    `mode` is "constant", "reflect", "replicate" or "circular". A negative amount
    crops.
    """
    if mode == "circular" and min(pad, default=0) < 0:
        input = _generated.pad(input, [min(amount, 0) for amount in pad], device=device)
        pad = [max(amount, 0) for amount in pad]
    clauses = {"pad": pad, "mode": mode, "value": value}
    return apply("pad", [input], clauses, device=device)


def _get_extent(input: Operand, dim: int) -> int:
    """Returns the extent along `dim`, or 0 for a `dim` that the op will refuse."""
    shape = as_operand(input).shape
    extent = shape[dim] if dim in range(-len(shape), len(shape)) else 0
    if is_dynamic([extent]):
        raise Error(f"cannot count the pieces of the dynamic axis {extent}; slice it")
    return extent


def _cut(
    name: str,
    input: Operand,
    clauses: dict[str, object],
    count: int,
    device: DeviceLike,
) -> tuple[Tensor, ...]:
    results = count if 0 < count <= _MAX_PIECES else 1
    return apply(name, [input], clauses, results=results, device=device)


def _divide_up(total: int, part: int) -> int:
    return -(-total // part) if isinstance(part, int | np.integer) and part else 1


def chunk(
    input: Operand, chunks: int, dim: int = 0, *, device: DeviceLike = None
) -> tuple[Tensor, ...]:
    """Cuts an axis of `n` into pieces of `ceil(n / chunks)`, or less for the last."""
    extent = _get_extent(input, dim)
    count = _divide_up(extent, _divide_up(extent, chunks)) if extent else chunks
    return _cut("chunk", input, {"chunks": chunks, "dim": dim}, count, device)


def split(
    tensor: Operand,
    split_size_or_sections: int | Sequence[int],
    dim: int = 0,
    *,
    device: DeviceLike = None,
) -> tuple[Tensor, ...]:
    """Cuts an axis into pieces of one size, or of each size in a list."""
    size = split_size_or_sections
    if isinstance(size, Sequence):
        return split_with_sizes(tensor, size, dim, device=device)
    count = _divide_up(_get_extent(tensor, dim), size)
    return _cut("split", tensor, {"split_size": size, "dim": dim}, count, device)


def split_with_sizes(
    input: Operand,
    split_sizes: Sequence[int],
    dim: int = 0,
    *,
    device: DeviceLike = None,
) -> tuple[Tensor, ...]:
    """Cuts an axis into pieces whose sizes add up to its extent."""
    clauses = {"split_sizes": split_sizes, "dim": dim}
    return _cut("split_with_sizes", input, clauses, np.size(split_sizes), device)
