"""NumPy's indexing, as calls of `slice`, `index_select` and `permute`."""

from __future__ import annotations

import itertools
import math
import operator
from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

import numpy as np

import tuff
from tuff._arrays import to_array
from tuff._dtypes import describe
from tuff._errors import make_error

if TYPE_CHECKING:
    from tuff._tensor import Tensor


def _fail(x: Tensor, message: str) -> tuff.Error:
    return make_error("index", f"{message} (operand: {describe(x.dtype, x.shape)})")


def _accept(x: Tensor, entry: Any) -> Any:
    """Returns None, an Ellipsis, a slice, an int, or a tensor on `x`'s device."""
    if entry is None or entry is Ellipsis or isinstance(entry, slice):
        return entry
    if isinstance(entry, int | np.integer) and not isinstance(entry, bool):
        return operator.index(entry)
    array = entry if isinstance(entry, tuff.Tensor) else to_array(entry)
    if isinstance(entry, Sequence) and not array.size:
        array = array.astype(np.int64)
    if array.dtype.kind not in "biu":
        kind = "floats" if array.dtype.kind in "fV" else repr(entry)
        raise _fail(x, f"expects integers, slices or booleans, but got {kind}")
    index = tuff.tensor(array, device=x.device)
    usable = index.dtype in (np.bool_, np.int32, np.int64)
    return index if usable else index.astype(np.int64)


def _is_mask(entry: Any) -> bool:
    return isinstance(entry, tuff.Tensor) and entry.dtype == np.bool_


def _count_axes(entry: Any) -> int:
    if entry is None or entry is Ellipsis:
        return 0
    return entry.ndim if _is_mask(entry) else 1


def _spread(x: Tensor, entries: list[Any]) -> tuple[Tensor, list[Any]]:
    """Returns `x` with its new axes, and a slice, int or index for each axis.

    The axes under a mask are merged into one.
    """
    if sum(entry is Ellipsis for entry in entries) > 1:
        raise _fail(x, "expects at most one Ellipsis")
    rest = x.ndim - sum(map(_count_axes, entries))
    if rest < 0:
        raise _fail(x, f"expects at most {x.ndim} indices, but got {x.ndim - rest}")
    if not any(entry is Ellipsis for entry in entries):
        entries = [*entries, Ellipsis]

    extents = iter(x.shape)
    shape: list[int] = []
    spread: list[Any] = []
    for entry in entries:
        count = rest if entry is Ellipsis else _count_axes(entry)
        covered = tuple(itertools.islice(extents, count))
        if entry is Ellipsis:
            shape += covered
            spread += [slice(None)] * rest
            continue
        if _is_mask(entry):
            if entry.shape != covered:
                raise _fail(x, f"expects a mask of {covered}, but got {entry.shape}")
            entry = tuff.ops.nonzero(entry.flatten()).flatten()
        elif isinstance(entry, int) and not -covered[0] <= entry < covered[0]:
            raise _fail(x, f"{entry} is out of range for an extent of {covered[0]}")
        shape.append(math.prod(covered))
        spread.append(slice(None) if entry is None else entry)
    return x.reshape(shape), spread


def _slice(x: Tensor, entries: Sequence[Any]) -> Tensor:
    try:
        ranges = [
            range(extent)[entry if isinstance(entry, slice) else slice(None)]
            for entry, extent in zip(entries, x.shape, strict=True)
        ]
    except (TypeError, ValueError) as error:
        raise _fail(x, str(error)) from None
    if ranges == [range(extent) for extent in x.shape]:
        return x
    bounds = []
    for kept, extent in zip(ranges, x.shape, strict=True):
        if len(kept) < 2:
            kept = range(kept[0], kept[0] + 1) if kept else range(0)
        # A negative end counts from the end of the axis.
        bounds.append((kept.start, kept.stop - extent * (kept.stop < 0), kept.step))
    start, end, step = zip(*bounds, strict=True)
    clauses = {"start": start, "end": end, "step": step}
    return tuff._eager.apply("slice", [x], clauses)


def _select(x: Tensor, axis: int, index: Tensor) -> Tensor:
    """Replaces `axis` by the axes of `index`."""
    selected = tuff.ops.index_select(x, axis, index.flatten())
    return selected.reshape(x.shape[:axis] + index.shape + x.shape[axis + 1 :])


def _combine(x: Tensor, indices: dict[int, Tensor]) -> Tensor:
    """Returns row-major positions within the indexed axes taken together."""
    first, *others = indices
    if not others:
        return indices[first]
    try:
        np.broadcast_shapes(*(index.shape for index in indices.values()))
    except ValueError:
        shapes = ", ".join(str(index.shape) for index in indices.values())
        raise _fail(x, f"cannot broadcast indices of shapes {shapes}") from None

    def wrap(axis: int) -> Tensor:
        # The lookup checks each index against its own axis.
        positions = tuff.ops.arange(x.shape[axis], device=x.device)
        return _select(positions, 0, indices[axis])

    combined = wrap(first)
    for axis in others:
        combined = combined * x.shape[axis] + wrap(axis)
    return combined


def _are_adjacent(entries: Sequence[Any]) -> bool:
    places = [i for i, e in enumerate(entries) if isinstance(e, int | tuff.Tensor)]
    return places[-1] - places[0] < len(places)


def index(x: Tensor, key: Any) -> Tensor:
    """Returns `x[key]`."""
    given = [_accept(x, entry) for entry in (key if isinstance(key, tuple) else [key])]
    x, entries = _spread(x, given)
    x = _slice(x, entries)
    for axis in reversed(range(x.ndim)):
        if isinstance(entries[axis], int):
            # As an operand, the position needs no program of its own.
            x = _select(x, axis, tuff.tensor(entries.pop(axis), device=x.device))
    indices = {a: e for a, e in enumerate(entries) if isinstance(e, tuff.Tensor)}
    if not indices:
        return x

    combined = _combine(x, indices)
    # The indices' axes stand where the indices did, or first if those lie apart.
    place = min(indices) if _are_adjacent(given) else 0
    others = [axis for axis in range(x.ndim) if axis not in indices]
    x = x.transpose(*others[:place], *indices, *others[place:])
    end = place + len(indices)
    x = x.reshape(*x.shape[:place], math.prod(x.shape[place:end]), *x.shape[end:])
    return _select(x, place, combined)
