"""Ops that read shapes, or move elements about."""

from __future__ import annotations

import itertools
import math
from collections.abc import Sequence
from typing import Any

import numpy as np

import tuff
from tuff import ops
from tuff._extents import is_dynamic, is_same
from tuff._tensor import Tensor
from tuff.onnx._folding import maximum, minimum
from tuff.onnx._graph import Node
from tuff.onnx._registry import Ints, choose, converts, get_tensor, wrap_axis
from tuff.onnx._values import Computed, Known, Value

# No axis is so long, and exporters write more than this for "to the end".
_ENDLESS = 2**31 - 1


@converts("Identity")
def identity(x: Value) -> Value:
    return x


@converts("Shape")
def shape_of(x: Value, *, start: int = 0, end: int | None = None) -> Value:
    return Known(np.array(x.shape[start:end], object), np.dtype(np.int64))


@converts("Size")
def size_of(x: Value) -> Value:
    return Known(np.array(math.prod(x.shape), object), np.dtype(np.int64))


@converts("Reshape")
def reshape(x: Value, shape: Ints, *, allowzero: int = 0) -> Value:
    if not allowzero:
        shape = [x.shape[a] if is_same(e, 0) else e for a, e in enumerate(shape)]
    return Computed(ops.reshape(x.tensor(), shape), x.dtype)


@converts("Flatten")
def flatten(x: Tensor, *, axis: int = 1) -> Tensor:
    axis = axis if axis == x.ndim else wrap_axis(axis, x.ndim)
    return ops.reshape(x, [math.prod(x.shape[:axis]), math.prod(x.shape[axis:])])


@converts("Squeeze")
def squeeze(
    x: Tensor, given: Ints | None = None, *, axes: Ints | None = None
) -> Tensor:
    axes = axes if given is None else given
    if axes is None:
        axes = [axis for axis, extent in enumerate(x.shape) if extent == 1]
    dropped = {wrap_axis(axis, x.ndim) for axis in axes}
    return ops.reshape(x, [e for axis, e in enumerate(x.shape) if axis not in dropped])


@converts("Unsqueeze")
def unsqueeze(
    x: Tensor, given: Ints | None = None, *, axes: Sequence[int] = ()
) -> Tensor:
    added, shape = axes if given is None else given, list(x.shape)
    for axis in sorted(wrap_axis(axis, x.ndim + len(added)) for axis in added):
        shape.insert(axis, 1)
    return ops.reshape(x, shape)


@converts("Transpose")
def transpose(x: Value, *, perm: Ints | None = None) -> Value:
    order = list(reversed(range(len(x.shape)))) if perm is None else perm
    return Computed(ops.permute(x.tensor(), order), x.dtype)


@converts("Expand")
def expand(x: Tensor, shape: Ints) -> Tensor:
    pairs = itertools.zip_longest(x.shape[::-1], shape[::-1], fillvalue=1)
    extents = [own if is_same(wanted, 1) else wanted for own, wanted in pairs]
    return ops.expand(x, extents[::-1])


@converts("Tile")
def tile(x: Tensor, repeats: Ints) -> Tensor:
    spaced = ops.reshape(x, [e for extent in x.shape for e in (1, extent)])
    pairs = list(zip(repeats, x.shape, strict=True))
    copies = ops.expand(spaced, [e for pair in pairs for e in pair])
    return ops.reshape(copies, [count * extent for count, extent in pairs])


@converts("Concat")
def concat(*parts: Tensor, axis: int) -> Tensor:
    return ops.cat(parts, axis)


def _cut(x: Tensor, axis: int, start: Any, end: Any, step: int = 1) -> Tensor:
    return x[(slice(None),) * axis + (slice(start, end, step),)]


@converts("Split")
def split(
    x: Tensor,
    given: Ints | None = None,
    *,
    axis: int = 0,
    split: Ints | None = None,
    num_outputs: int | None = None,
    node: Node,
) -> Sequence[Tensor]:
    axis = wrap_axis(axis, x.ndim)
    extent, sizes = x.shape[axis], given or split
    if not sizes:
        count = num_outputs or len(node.proto.output)
        size = (extent + count - 1) // count
        return [_cut(x, axis, i * size, (i + 1) * size) for i in range(count)]
    if not is_dynamic([extent, *sizes]):
        return ops.split_with_sizes(x, sizes, axis)
    bounds = itertools.pairwise([0, *itertools.accumulate(sizes)])
    return [_cut(x, axis, start, end) for start, end in bounds]


def _resolve(bound: Any, extent: Any) -> Any:
    """Counts a symbolic bound from the end if it is negative, as Tuff would not."""
    if not is_dynamic([bound]):
        return bound
    return bound + extent * minimum(maximum(-bound, 0), 1)


@converts("Slice")
def take_slice(
    x: Tensor,
    first: Ints | None = None,
    last: Ints | None = None,
    given: Ints | None = None,
    steps: Ints | None = None,
    *,
    starts: Sequence[int] = (),
    ends: Sequence[int] = (),
    axes: Ints | None = None,
) -> Tensor:
    lower, upper = first or starts, last or ends
    along = given or axes or range(len(lower))
    for start, end, axis, step in zip(
        lower, upper, along, steps or [1] * len(lower), strict=True
    ):
        axis = wrap_axis(axis, x.ndim)
        extent = x.shape[axis]
        if step < 0:
            # Unlike Python, ONNX moves a start before the axis onto its first element.
            start, end = int(start), int(end)
            if start < -1:
                start = max(start, -int(extent))
        elif is_dynamic([extent]) and not is_dynamic([end]) and end >= _ENDLESS:
            end = None
        start = None if step > 0 and is_same(start, 0) else _resolve(start, extent)
        x = _cut(x, axis, start, _resolve(end, extent), step)
    return x


def _pad_by_lookup(x: Tensor, axis: int, before: int, after: int, mode: str) -> Tensor:
    positions: Any = np.arange(int(x.shape[axis]))
    kind: Any = mode
    return ops.index_select(x, axis, np.pad(positions, (before, after), kind))


@converts("Pad")
def pad(
    x: Tensor,
    given: Ints | None = None,
    fill: Value | None = None,
    axes: Ints | None = None,
    *,
    mode: str = "constant",
    pads: Sequence[int] = (),
    value: float = 0,
) -> Tensor:
    modes = {
        "constant": "constant",
        "reflect": "reflect",
        "edge": "replicate",
        "wrap": "circular",
    }
    own, amounts = choose("mode", mode, modes), given or pads
    along = [
        wrap_axis(axis, x.ndim) for axis in (range(x.ndim) if axes is None else axes)
    ]
    borders = [(0, 0)] * x.ndim
    for axis, before, after in zip(
        along, amounts[: len(along)], amounts[len(along) :], strict=True
    ):
        borders[axis] = before, after

    def flatten_borders() -> list[Any]:
        return [amount for border in reversed(borders) for amount in border]

    if mode == "constant":
        for axis, (before, after) in enumerate(borders):
            extent = x.shape[axis]
            if not is_dynamic([extent, before, after]) and -min(before, after) > extent:
                # One side crops all of the axis, and some of the other's border.
                x, borders[axis] = _cut(x, axis, 0, 0), (0, extent + before + after)
        if fill is None or not math.prod(fill.shape):
            return ops.pad(x, flatten_borders(), value=value)
        if isinstance(fill, Known):
            return ops.pad(x, flatten_borders(), value=fill.array().item())
        inside = ops.pad(ops.ones(x.shape, dtype=tuff.bool), flatten_borders())
        return ops.where(
            inside, ops.pad(x, flatten_borders()), get_tensor(fill).reshape(())
        )
    for axis, (before, after) in enumerate(borders):
        if before < 0 or after < 0:
            x = _cut(x, axis, -min(before, 0), min(after, 0) or None)
            borders[axis] = before, after = max(before, 0), max(after, 0)
        # Tuff's own op goes round an axis only once.
        if not is_dynamic([x.shape[axis]]) and max(before, after) >= max(
            x.shape[axis], 1
        ):
            x, borders[axis] = _pad_by_lookup(x, axis, before, after, mode), (0, 0)
    return ops.pad(x, flatten_borders(), own)


@converts("DepthToSpace")
def depth_to_space(x: Tensor, *, blocksize: int, mode: str = "DCR") -> Tensor:
    (n, c, h, w), b = x.shape, blocksize
    c //= b * b
    depth, order = choose(
        "mode",
        mode,
        {
            "DCR": ((b, b, c), (0, 3, 4, 1, 5, 2)),
            "CRD": ((c, b, b), (0, 1, 4, 2, 5, 3)),
        },
    )
    return ops.permute(x.reshape(n, *depth, h, w), order).reshape(n, c, h * b, w * b)


@converts("SpaceToDepth")
def space_to_depth(x: Tensor, *, blocksize: int, mode: str = "DCR") -> Tensor:
    (n, c, h, w), b = x.shape, blocksize
    order = choose("mode", mode, {"DCR": (0, 3, 5, 1, 2, 4), "CRD": (0, 1, 3, 5, 2, 4)})
    blocks = ops.permute(x.reshape(n, c, h // b, b, w // b, b), order)
    return blocks.reshape(n, c * b * b, h // b, w // b)
