"""Translates between Tuff's element types and NumPy's."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from tuff._native import Error

# An element type as MLIR spells it, and the extents.
type Type = tuple[str, Sequence[int]]

_DYNAMIC = -1
_DTYPES: dict[str, np.dtype[Any]] = {
    "i1": np.dtype(np.bool_),
    **{f"f{bits}": np.dtype(f"float{bits}") for bits in (16, 32, 64)},
    **{f"i{bits}": np.dtype(f"int{bits}") for bits in (8, 16, 32, 64)},
    **{f"ui{bits}": np.dtype(f"uint{bits}") for bits in (8, 16, 32, 64)},
}


def get_dtype(element: str) -> np.dtype[Any]:
    if element not in _DTYPES:
        raise Error(f"NumPy has no type for {element}")
    return _DTYPES[element]


def check_type(
    name: str, expected: Type, dtype: np.dtype[Any], shape: Sequence[int]
) -> None:
    """Raises unless the value called `name` is of the expected type."""
    element, extents = expected
    if (
        dtype.newbyteorder("=") != get_dtype(element)
        or len(shape) != len(extents)
        or any(e not in (_DYNAMIC, s) for e, s in zip(extents, shape, strict=True))
    ):
        raise Error(
            f"{name} expects {_describe(get_dtype(element), extents)}, "
            f"but got {_describe(dtype, shape)}"
        )


def _describe(dtype: np.dtype[Any], extents: Sequence[int]) -> str:
    shape = str(tuple(extents)).replace(str(_DYNAMIC), "?")
    return f"{dtype.name} of shape {shape}"
