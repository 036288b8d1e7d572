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
from tuff._extents import Extent, is_dynamic, may_be_same
from tuff._numbers import Number

if TYPE_CHECKING:
    from tuff._tensor import Tensor

_BEFORE_ANY_AXIS = -(2**62)


def _fail(x: Tensor, message: str) -> tuff.Error:
    return make_error("index", f"{message} (operand: {describe(x.dtype, x.shape)})")


def _accept(x: Tensor, entry: Any) -> Any:
    """Returns None, an Ellipsis, a slice, an integer, or indices on `x`'s device.

    A mask stays where it is.
    """
    if entry is None or entry is Ellipsis or isinstance(entry, slice):
        return entry
    if isinstance(entry, Extent) or (type(entry) is Number and isinstance(entry, int)):
        return entry
    if isinstance(entry, int | np.integer) and not isinstance(entry, bool):
        return operator.index(entry)
    array = entry if isinstance(entry, tuff.Tensor) else to_array(entry)
    if isinstance(entry, Sequence) and not array.size:
        array = array.astype(np.int64)
    if array.dtype.kind not in "biu":
        kind = "floats" if array.dtype.kind in "fV" else repr(entry)
        raise _fail(x, f"expects integers, slices or booleans, but got {kind}")
    if array.dtype == np.bool_:
        return array
    index = tuff.tensor(array, device=x.device)
    return index if index.dtype in (np.int32, np.int64) else index.astype(np.int64)


def _is_mask(entry: Any) -> bool:
    return isinstance(entry, tuff.Tensor | np.ndarray) and entry.dtype == np.bool_


def _find_true(x: Tensor, mask: Any) -> Tensor:
    """Returns the row-major positions at which a mask is true."""
    if isinstance(mask, np.ndarray):
        return tuff.tensor(np.flatnonzero(mask), device=x.device)
    return tuff.ops.nonzero(mask.flatten(), device=x.device).flatten()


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
            if not may_be_same(entry.shape, covered):
                raise _fail(x, f"expects a mask of {covered}, but got {entry.shape}")
            entry = _find_true(x, entry)
        elif isinstance(entry, int) and not (
            is_dynamic(covered) or -covered[0] <= entry < covered[0]
        ):
            raise _fail(x, f"{entry} is out of range for an extent of {covered[0]}")
        shape.append(math.prod(covered))
        spread.append(slice(None) if entry is None else entry)
    return x.reshape(shape), spread


def _find_bounds(kept: slice, extent: Any) -> tuple[Any, Any, int] | None:
    """Returns a start, an end and a step for the op, or None to keep the whole axis."""
    if not is_dynamic((extent, kept.start, kept.stop)):
        positions = range(extent)[kept]
        if positions == range(extent):
            return None
        if len(positions) < 2:
            positions = range(positions[0], positions[0] + 1) if positions else range(0)
        # A negative end counts from the end of the axis.
        end = positions.stop - extent * (positions.stop < 0)
        return positions.start, end, positions.step
    step = range(0)[:: kept.step].step
    if kept.start is kept.stop is None and step == 1:
        return None
    defaults = (0, extent) if step > 0 else (-1, _BEFORE_ANY_AXIS)
    start, end = (
        default
        if bound is None
        else bound
        if is_dynamic([bound])
        else operator.index(bound)
        for bound, default in zip((kept.start, kept.stop), defaults, strict=True)
    )
    return start, end, step


def _is_moving(kept: Any, extent: Any) -> bool:
    """Returns whether it is a slice such as `i : i + 32`, for a traced function's `i`."""
    return (
        isinstance(kept, slice)
        and type(kept.start) is Number
        and kept.step is None
        and all(isinstance(number, int) for number in (kept.start, kept.stop, extent))
        and 0 <= kept.start <= kept.stop <= extent
    )


def _slice(x: Tensor, entries: Sequence[Any]) -> Tensor:
    found = []
    for axis, (entry, extent) in enumerate(zip(entries, x.shape, strict=True)):
        if _is_moving(entry, extent):
            # Only its length is compiled in.
            offsets = tuff.ops.iota([entry.stop - entry.start], device=x.device)
            x, entry = _select(x, axis, offsets + entry.start), None
        try:
            found.append(
                _find_bounds(entry, extent) if isinstance(entry, slice) else None
            )
        except (TypeError, ValueError) as error:
            raise _fail(x, str(error)) from None
    if not any(found):
        return x
    bounds = [b or (0, extent, 1) for b, extent in zip(found, x.shape, strict=True)]
    start, end, step = zip(*bounds, strict=True)
    clauses = {"start": start, "end": end, "step": step}
    return tuff._eager.apply("slice", [x], clauses)


def _pick(x: Tensor, axis: int, position: Any) -> Tensor:
    """Drops `axis`, keeping what lies at one position."""
    if (
        type(position) is int
        and tuff._trace.active.get()
        and type(x.shape[axis]) is int
    ):
        row = tuff.ops.narrow(x, axis, position, 1)
        return row.reshape(x.shape[:axis] + x.shape[axis + 1 :])
    # As an operand, the position needs no program of its own.
    return _select(x, axis, tuff.tensor(position, device=x.device))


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
        given = (index.shape for index in indices.values())
        np.broadcast_shapes(*(shape for shape in given if not is_dynamic(shape)))
    except ValueError:
        shapes = ", ".join(str(index.shape) for index in indices.values())
        raise _fail(x, f"cannot broadcast indices of shapes {shapes}") from None

    def wrap(axis: int) -> Tensor:
        # The lookup checks each index against its own axis.
        positions = tuff.ops.iota([x.shape[axis]], device=x.device)
        return _select(positions, 0, indices[axis])

    combined = wrap(first)
    for axis in others:
        combined = combined * x.shape[axis] + wrap(axis)
    return combined


def _are_adjacent(entries: Sequence[Any]) -> bool:
    kinds = int | Extent | tuff.Tensor | np.ndarray
    places = [i for i, e in enumerate(entries) if isinstance(e, kinds)]
    return places[-1] - places[0] < len(places)


def index(x: Tensor, key: Any) -> Tensor:
    """Returns `x[key]`."""
    given = [_accept(x, entry) for entry in (key if isinstance(key, tuple) else [key])]
    x, entries = _spread(x, given)
    x = _slice(x, entries)
    for axis in reversed(range(x.ndim)):
        if isinstance(entries[axis], int | Extent):
            x = _pick(x, axis, entries.pop(axis))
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
