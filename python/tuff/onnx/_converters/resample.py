"""Resizing and sampling."""

from __future__ import annotations

import math
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from tuff import ops
from tuff._arrays import Array
from tuff._dtypes import is_float
from tuff._extents import is_dynamic, is_same
from tuff._native import Error
from tuff._tensor import Tensor
from tuff.onnx._graph import Node
from tuff.onnx._registry import Ints, choose, converts, expect, wrap_axis
from tuff.onnx._types import (
    widen,
)

_ROUNDINGS: dict[str, Callable[[Array], Array]] = {
    "round_prefer_floor": lambda x: np.ceil(x - 0.5),
    "round_prefer_ceil": lambda x: np.floor(x + 0.5),
    "floor": np.floor,
    "ceil": np.ceil,
}


def _locate(mode: str, n: int, m: int, scale: float, region: Sequence[float]) -> Array:
    """Returns the input coordinate of each of `m` outputs, along an axis of `n`."""
    i = np.arange(m, dtype=np.float64)
    centres, (low, high) = (i + 0.5) / scale - 0.5, region
    cropped = low + i * (high - low) / (m - 1) if m > 1 else i + (low + high) / 2
    places = {
        "half_pixel": centres,
        "half_pixel_symmetric": centres + (n - m / scale) / 2,
        "pytorch_half_pixel": centres if m > 1 else i,
        "align_corners": i * (n - 1) / max(m - 1, 1),
        "asymmetric": i / scale,
        "tf_half_pixel_for_nn": centres + 0.5,
        "tf_crop_and_resize": cropped * (n - 1),
    }
    return choose("coordinate_transformation_mode", mode, places)


def _weigh(
    places: Array, n: int, cubic: float | None, stretch: float, exclude_outside: bool
) -> tuple[Array, Array]:
    """Returns the inputs that each output blends, and their weights."""
    reach = math.ceil((1 if cubic is None else 2) / stretch)
    taps = np.floor(places)[:, None] + np.arange(1 - reach, reach + 1)
    t = np.abs(taps - places[:, None]) * stretch
    if cubic is None:
        weights = np.maximum(1 - t, 0)
    else:
        near = ((cubic + 2) * t - (cubic + 3)) * t * t + 1
        weights = np.where(t <= 1, near, cubic * (t - 1) * (t - 2) ** 2 * (t < 2))
    if exclude_outside:
        weights *= (taps >= 0) & (taps < n)
    totals = weights.sum(1, keepdims=True)
    return taps.clip(0, n - 1).astype(np.int32), weights / np.where(totals, totals, 1)


def _find_sizes(
    extents: Sequence[Any], scales: Array | None, sizes: Ints | None, policy: str
) -> tuple[Ints, list[float | None]]:
    """Returns the new extents, and each scale that they do not imply."""
    if not sizes:
        if scales is None or not scales.size:
            raise Error("expects scales or sizes")
        factors: list[Any] = scales.tolist()
        # Exporters count on the product being rounded to float32.
        return [
            n * int(s) if s.is_integer() else int(np.float32(int(n) * s))
            for n, s in zip(extents, factors, strict=True)
        ], factors
    pick = choose(
        "keep_aspect_ratio_policy",
        policy,
        {"stretch": None, "not_larger": min, "not_smaller": max},
    )
    if pick is None:
        return sizes, [None] * len(sizes)
    scale = pick(int(m) / int(n) for n, m in zip(extents, sizes, strict=True))
    return [int(scale * n + 0.5) for n in extents], [scale] * len(sizes)


def _interpolate(
    x: Tensor,
    changes: dict[int, tuple[Any, float | None]],
    mode: str,
    coordinates: str,
    nearest_mode: str,
) -> Tensor | None:
    """Resizes by Tuff's own op, which takes symbolic axes, where that means the same."""
    if x.ndim not in (3, 4, 5) or min(changes, default=0) < 2:
        return None
    size = [changes.get(a, (x.shape[a],))[0] for a in range(2, x.ndim)]
    scales = [scale for _, scale in changes.values()]
    if mode == "nearest":
        is_exact = all(
            s is not None and s >= 1 and math.log2(s).is_integer() for s in scales
        )
        if is_exact and (coordinates, nearest_mode) == ("asymmetric", "floor"):
            return ops.interpolate(x, size, mode="nearest")
    elif mode == "linear" and all(s is None or s.is_integer() for s in scales):
        is_long = all(not is_dynamic([m]) and m > 1 for m in size) or all(
            s is not None for s in scales
        )
        if coordinates in ("half_pixel", "align_corners") or (
            coordinates == "pytorch_half_pixel" and is_long
        ):
            name = ("linear", "bilinear", "trilinear")[x.ndim - 3]
            return ops.interpolate(
                x, size, mode=name, align_corners=coordinates == "align_corners"
            )
    return None


@converts("Resize", "Upsample")
def resize(
    x: Tensor,
    roi: Array | None = None,
    scales: Array | None = None,
    sizes: Ints | None = None,
    *,
    antialias: int = 0,
    axes: Ints | None = None,
    coordinate_transformation_mode: str = "half_pixel",
    cubic_coeff_a: float = -0.75,
    exclude_outside: int = 0,
    extrapolation_value: float = 0.0,
    keep_aspect_ratio_policy: str = "stretch",
    mode: str = "nearest",
    nearest_mode: str = "round_prefer_floor",
    node: Node,
) -> Tensor:
    coordinates = coordinate_transformation_mode
    if node.opset < 11:
        roi, scales, coordinates, nearest_mode = None, roi, "asymmetric", "floor"
        if scales is not None and (scales < 1).any():
            raise Error("shrinking before opset 11 is not supported")
    expect("mode", mode, "nearest", "linear", "cubic")
    if mode != "nearest" and not is_float(x.dtype):
        raise Error(f"mode = {mode!r} is not supported for the type {x.dtype}")
    along = [wrap_axis(axis, x.ndim) for axis in axes or range(x.ndim)]
    extents, factors = _find_sizes(
        [x.shape[a] for a in along], scales, sizes, keep_aspect_ratio_policy
    )
    is_cropped = coordinates == "tf_crop_and_resize"
    regions = dict.fromkeys(along, (0.0, 1.0))
    if is_cropped and roi is not None and roi.size:
        regions = dict(
            zip(along, map(tuple, roi.reshape(2, -1).T.tolist()), strict=True)
        )
    changes = {
        a: (m, s)
        for a, m, s in zip(along, extents, factors, strict=True)
        if not is_same(m, x.shape[a]) or s not in (None, 1) or regions[a] != (0, 1)
    }
    if (
        not antialias
        and (y := _interpolate(x, changes, mode, coordinates, nearest_mode)) is not None
    ):
        return y

    y, outside = widen(x), []
    for axis, (extent, factor) in changes.items():
        n, m = int(x.shape[axis]), int(extent)
        scale, trailing = factor or max(m, 1) / n, [1] * (x.ndim - 1 - axis)
        places = _locate(coordinates, n, m, scale, regions[axis])
        if is_cropped:
            outside.append(((places < 0) | (places > n - 1)).reshape(m, *trailing))
        if mode == "nearest":
            nearest = choose("nearest_mode", nearest_mode, _ROUNDINGS)(places)
            y = ops.index_select(y, axis, nearest.clip(0, n - 1).astype(np.int32))
            continue
        taps, weights = _weigh(
            places,
            n,
            cubic_coeff_a if mode == "cubic" else None,
            min(scale, 1) if antialias else 1,
            bool(exclude_outside),
        )
        weights = weights.astype(y.dtype).reshape(*taps.shape, *trailing)
        y = ops.sum(ops.take(y, taps, axis) * weights, axis + 1)
    for mask in outside:
        y = ops.where(mask, extrapolation_value, y)
    return y.astype(x.dtype)


@converts("GridSample")
def grid_sample(
    x: Tensor,
    grid: Tensor,
    *,
    align_corners: int = 0,
    mode: str = "linear",
    padding_mode: str = "zeros",
) -> Tensor:
    modes = {"linear": "bilinear", "cubic": "bicubic"} | {
        name: name for name in ("bilinear", "bicubic", "nearest")
    }
    expect("padding_mode", padding_mode, "zeros", "border", "reflection")
    return ops.grid_sample(
        x, grid, choose("mode", mode, modes), padding_mode, bool(align_corners)
    )
