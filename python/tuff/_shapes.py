"""Checks the shapes that callers give."""

import math
import operator
from collections.abc import Sequence
from typing import Any

from tuff._native import Error


def check_shape(shape: Any) -> tuple[int, ...]:
    try:
        extents = tuple(map(operator.index, shape))
    except TypeError:
        extents = (-1,)
    if not all(0 <= extent < 2**63 for extent in extents):
        raise Error(f"expects a shape of integers in [0, 2^63), but got {shape!r}")
    return extents


def infer_shape(old: tuple[int, ...], new: Sequence[int]) -> tuple[int, ...]:
    """Returns `new`, in which one -1 takes up the rest of `old`'s elements."""
    size, extents = math.prod(old), list(new)
    if extents.count(-1) == 1 and (known := -math.prod(extents)) > 0:
        extents[extents.index(-1)] = size // known
    if -1 in extents or math.prod(check_shape(extents)) != size:
        raise Error(f"cannot give the shape {tuple(new)} to a tensor of shape {old}")
    return check_shape(extents)
