"""Translates between Tuff's element types and the dtypes of NumPy and PyTorch.

Inside the package, an element type is its name as MLIR spells it.
"""

import re
from collections.abc import Sequence
from typing import Any

import numpy as np

from tuff._native import Error

type DType = np.dtype[Any]
# A dtype of Tuff, NumPy, ml_dtypes or PyTorch, or the name of one.
type DTypeLike = object
# An element type, and the extents.
type Type = tuple[str, Sequence[int]]

# NumPy has no such type, so it is a record that holds the bits.
bfloat16: DType = np.dtype([("bfloat16", np.uint16)])

DTYPES: dict[str, DType] = {
    "i1": np.dtype(np.bool_),
    "bf16": bfloat16,
    **{f"f{bits}": np.dtype(f"float{bits}") for bits in (16, 32, 64)},
    **{f"i{bits}": np.dtype(f"int{bits}") for bits in (8, 16, 32, 64)},
    **{f"ui{bits}": np.dtype(f"uint{bits}") for bits in (8, 16, 32, 64)},
}
FLOATS = frozenset({"f16", "bf16", "f32", "f64"})
# The element types that PyTorch gives to Python's numbers.
SCALAR_ELEMENTS: dict[object, str] = {bool: "i1", int: "i64", float: "f32"}

_DYNAMIC = -1
_NAMES = {element: dtype.name for element, dtype in DTYPES.items()} | {
    "bf16": "bfloat16"
}
_ELEMENTS: dict[object, str] = {
    **{dtype: element for element, dtype in DTYPES.items()},
    **{name: element for element, name in _NAMES.items()},
}


def get_element(dtype: DTypeLike) -> str:
    """Returns the element type that `dtype` stands for."""
    if isinstance(dtype, np.dtype | str) and dtype in _ELEMENTS:
        return _ELEMENTS[dtype]
    name = str(dtype).removeprefix("torch.")
    if isinstance(dtype, np.dtype | type):
        name = np.dtype(dtype).name
    if name not in _ELEMENTS:
        raise Error(f"expects one of {', '.join(_NAMES.values())}, but got {name}")
    return _ELEMENTS[name]


def get_dtype(dtype: DTypeLike) -> DType:
    """Returns Tuff's own form of `dtype`."""
    return DTYPES[get_element(dtype)]


def is_float(dtype: DTypeLike) -> bool:
    return get_element(dtype) in FLOATS


def get_name(dtype: DType) -> str:
    return "bfloat16" if dtype == bfloat16 else dtype.name


def check_type(name: str, expected: Type, dtype: DType, shape: Sequence[int]) -> None:
    """Raises unless the value called `name` is of the expected type."""
    element, extents = expected
    if (
        dtype != DTYPES[element]
        or len(shape) != len(extents)
        or any(e not in (_DYNAMIC, s) for e, s in zip(extents, shape, strict=True))
    ):
        raise Error(
            f"{name} expects {describe(DTYPES[element], extents)}, "
            f"but got {describe(dtype, shape)}"
        )


def describe(dtype: DType, extents: Sequence[int]) -> str:
    shape = re.sub(rf"(?<=[( ]){_DYNAMIC}(?=[,)])", "?", str(tuple(extents)))
    return f"{get_name(dtype)} of shape {shape}"
