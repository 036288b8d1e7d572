"""Checks the shapes that callers give."""

import math
import operator
from collections.abc import Sequence
from typing import Any

from tuff._extents import Extent, is_same, may_be_same
from tuff._native import Error


def check_shape(shape: Any) -> tuple[int, ...]:
    try:
        extents: Any = tuple([_accept(extent) for extent in shape])
    except TypeError:
        extents = (-1,)
    if not all(isinstance(e, Extent) or 0 <= e < 2**63 for e in extents):
        raise Error(f"expects a shape of integers in [0, 2^63), but got {shape!r}")
    return tuple(extents)


def _accept(extent: Any) -> int | Extent:
    return extent if isinstance(extent, Extent) else operator.index(extent)


def infer_shape(old: tuple[int, ...], new: Sequence[int]) -> tuple[int, ...]:
    """Returns `new`, in which one -1 takes up the rest of `old`'s elements."""
    size, extents = math.prod(old), list(new)
    holes = [axis for axis, extent in enumerate(extents) if is_same(extent, -1)]
    if len(holes) == 1:
        extents[holes[0]] = 1
        if not is_same(known := math.prod(check_shape(extents)), 0):
            extents[holes.pop()] = size // known
    # Sizes that are dynamic are compared at launch.
    if holes or not may_be_same([math.prod(check_shape(extents))], [size]):
        raise Error(f"cannot give the shape {tuple(new)} to a tensor of shape {old}")
    return check_shape(extents)
