"""PyTorch's rules for the type in which operands of mixed types meet."""

import functools
from collections.abc import Iterable
from enum import IntEnum

import numpy as np

from tuff._dtypes import DTYPES, FLOATS, get_element, get_name
from tuff._native import Error


class Weight(IntEnum):
    """A lighter operand counts only if it is of a higher kind: bool, int, float."""

    SCALAR = 0
    RANK_ZERO = 1
    TENSOR = 2


def _get_kind(element: str) -> int:
    return 2 if element in FLOATS else int(element != "i1")


def _promote_pair(first: str, second: str) -> str:
    if _get_kind(first) != _get_kind(second) or first == second:
        return max(first, second, key=_get_kind)
    dtypes = DTYPES[first], DTYPES[second]
    if first in FLOATS:
        return "f64" if "f64" in (first, second) else "f32"
    element = get_element(np.promote_types(*dtypes))
    if element in FLOATS:
        raise Error(f"no integer type holds both {' and '.join(map(get_name, dtypes))}")
    return element


def promote(operands: Iterable[tuple[str, Weight]]) -> str:
    """Returns the common type of one or more operands."""
    groups: dict[Weight, list[str]] = {}
    for element, weight in operands:
        groups.setdefault(weight, []).append(element)
    heaviest_first = sorted(groups, reverse=True)
    merged = (functools.reduce(_promote_pair, groups[w]) for w in heaviest_first)
    return max(merged, key=_get_kind)
