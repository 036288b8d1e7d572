"""Gathers and scatters, which PyTorch gives `dim` before their indices."""

import math
from collections.abc import Callable

import tuff
from tuff._device import DeviceLike
from tuff._dtypes import DTypeLike, is_float
from tuff._eager import Operand, apply, as_operand
from tuff._tensor import Tensor, trim
from tuff.ops import _generated


def gather(
    input: Operand, dim: int, index: Operand, *, device: DeviceLike = None
) -> Tensor:
    """Picks along `dim` one element for each of `index`, which has the same rank."""
    return _generated.gather(input, index, dim, device=device)


def index_select(
    input: Operand, dim: int, index: Operand, *, device: DeviceLike = None
) -> Tensor:
    """Picks along `dim` one slice for each element of the vector `index`."""
    return _generated.index_select(input, index, dim, device=device)


def scatter(
    input: Operand,
    dim: int,
    index: Operand,
    src: Operand | None = None,
    *,
    value: float | None = None,
    device: DeviceLike = None,
) -> Tensor:
    """Writes `src`, or one number, where `gather` would read. The last write wins."""
    src = value if src is None else src
    if isinstance(src, int | float):
        shape, dtype = as_operand(index).shape, as_operand(input).dtype
        src = tuff.ops.full(shape, src, dtype=dtype, device=_get_device(input, device))
    return apply("scatter", [input, index, src], {"dim": dim}, device=device)


def scatter_add(
    input: Operand, dim: int, index: Operand, src: Operand, *, device: DeviceLike = None
) -> Tensor:
    """Adds `src` where `gather` would read. Repeated indices accumulate."""
    return _generated.scatter_add(input, index, src, dim, device=device)


def scatter_reduce(
    input: Operand,
    dim: int,
    index: Operand,
    src: Operand,
    reduce: str,
    *,
    include_self: bool = True,
    device: DeviceLike = None,
) -> Tensor:
    """Combines `src` into the places that `gather` would read.

    `reduce` is "sum", "prod", "mean", "amax", "amin" or "assign". Unless
    `include_self`, a place that is written forgets its old value.
    """
    return _reduce_into(
        _generated.scatter_reduce, input, dim, index, src, reduce, include_self, device
    )


def index_copy(
    input: Operand,
    dim: int,
    index: Operand,
    source: Operand,
    *,
    device: DeviceLike = None,
) -> Tensor:
    """Writes `source` where `index_select` would read. The last write wins."""
    return _generated.index_copy(input, index, source, dim, device=device)


def index_add(
    input: Operand,
    dim: int,
    index: Operand,
    source: Operand,
    *,
    alpha: float = 1,
    device: DeviceLike = None,
) -> Tensor:
    """Adds `alpha * source` where `index_select` would read."""
    return _generated.index_add(input, index, source, dim, alpha, device=device)


def index_reduce(
    input: Operand,
    dim: int,
    index: Operand,
    source: Operand,
    reduce: str,
    *,
    include_self: bool = True,
    device: DeviceLike = None,
) -> Tensor:
    """Combines `source` into the slices that `index_select` would read.

    `reduce` and `include_self` are as in `scatter_reduce`.
    """
    return _reduce_into(
        _generated.index_reduce, input, dim, index, source, reduce, include_self, device
    )


def _get_device(input: Operand, device: DeviceLike) -> DeviceLike:
    return input.device if device is None and isinstance(input, Tensor) else device


def _reduce_into(
    op: Callable[..., Tensor],
    input: Operand,
    dim: int,
    index: Operand,
    source: Operand,
    reduce: str,
    include_self: bool,
    device: DeviceLike,
) -> Tensor:
    """Adds "mean" and `include_self` to `op`, which has neither."""
    device, dtype = _get_device(input, device), as_operand(input).dtype

    def combine(target: Operand, updates: Operand, how: str) -> Tensor:
        return op(target, index, updates, dim, how, device=device)

    def fill(like: Operand, value: float, dtype: DTypeLike = None) -> Tensor:
        return tuff.ops.full_like(like, value, dtype=dtype, device=device)

    if not include_self:
        neutrals: dict[str, float] = {"sum": 0, "mean": 0, "prod": 1}
        # An update is a neutral start for an extreme too, but would then have two
        # shares of a tie's gradient.
        if is_float(dtype):
            neutrals |= {"amax": -math.inf, "amin": math.inf}
        neutral = neutrals.get(reduce)
        input = combine(
            input, source if neutral is None else fill(source, neutral), "assign"
        )
    if reduce != "mean":
        return combine(input, source, reduce)

    ones = fill(source, 1, tuff.int32)
    counts = combine(fill(input, include_self, tuff.int32), ones, "sum").clip(min=1)
    if not is_float(dtype):
        return (combine(input, source, "sum") // counts.astype(tuff.int64)).astype(
            dtype
        )
    wide = tuff.float64 if dtype == tuff.float64 else tuff.float32
    input, source = (tuff.ops.cast(x, wide, device=device) for x in (input, source))
    return (combine(input, source, "sum") / counts).astype(dtype)


def embedding(
    input: Operand,
    weight: Operand,
    padding_idx: int | None = None,
    *,
    device: DeviceLike = None,
) -> Tensor:
    """The row of `weight` that each element of `input` names.

    The row `padding_idx` gets a gradient of 0.
    """
    return _generated.embedding(input, weight, padding_idx, device=device)


def nonzero(
    input: Operand,
    *,
    as_tuple: bool = False,
    index_dtype: DTypeLike = None,
    device: DeviceLike = None,
) -> Tensor | tuple[Tensor, ...]:
    """A row of coordinates for each element that is not zero.

    With `as_tuple`, a vector for each axis. Waits for the device to count them.
    """
    input = as_operand(input)
    if as_tuple and not input.ndim:
        input = input.reshape(1)
    rows = trim(*_generated.nonzero(input, index_dtype=index_dtype, device=device))
    return tuple(rows[:, axis] for axis in range(input.ndim)) if as_tuple else rows


def argwhere(
    input: Operand, *, index_dtype: DTypeLike = None, device: DeviceLike = None
) -> Tensor:
    """A row of coordinates for each element that is not zero, as `nonzero` gives."""
    return trim(*_generated.argwhere(input, index_dtype=index_dtype, device=device))


def masked_select(
    input: Operand, mask: Operand, *, device: DeviceLike = None
) -> Tensor:
    """The elements where `mask` is true, after broadcasting the two together.

    Waits for the device to count them.
    """
    return trim(*_generated.masked_select(input, mask, device=device))
