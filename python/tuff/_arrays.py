"""Brings what callers pass in to one form: a NumPy array in host byte order."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from tuff import _native
from tuff._dtypes import FLOATS, DType, bfloat16, get_element
from tuff._native import Error

type Array = NDArray[Any]

# DLPack's name for host memory.
DLPACK_CPU = (1, 0)


def to_array(value: object) -> Array:
    """Returns the elements of `value`, with no copy where that is possible."""
    if not isinstance(value, np.ndarray) and hasattr(value, "__dlpack__"):
        return _import_dlpack(value)
    try:
        array = np.asarray(value)
    except ValueError as error:
        raise Error(f"expects an array, but {error}") from None
    if array.dtype.kind == "V" and array.dtype.name == "bfloat16":
        return array.view(bfloat16)
    if not array.dtype.isnative:
        return array.astype(array.dtype.newbyteorder("="))
    return array


def to_operand_array(value: object) -> Array:
    """Like `to_array`, but Python's floats become float32, as in PyTorch."""
    array = to_array(value)
    if array.dtype == np.float64 and not hasattr(value, "dtype"):
        return convert(array, np.dtype(np.float32))
    return array


def _import_dlpack(value: Any) -> Array:
    if hasattr(value, "resolve_neg"):
        # PyTorch exports neither a tensor that needs a gradient nor a lazy negation.
        value = value.detach().resolve_neg()
    try:
        if tuple(value.__dlpack_device__()) != DLPACK_CPU:
            value = _Exported(
                value.__dlpack__(dl_device=DLPACK_CPU, max_version=(1, 0))
            )
        try:
            return np.from_dlpack(value)
        except (BufferError, RuntimeError):
            return _native.bfloat16_as_bits(value.__dlpack__()).view(bfloat16)
    except (BufferError, RuntimeError, TypeError) as error:
        dtype = getattr(value, "dtype", "an unknown type")
        raise Error(f"cannot read a tensor of {dtype} through DLPack") from error


class _Exported:
    """A DLPack capsule that holds host memory."""

    def __init__(self, capsule: object) -> None:
        self._capsule = capsule

    def __dlpack__(self, **options: object) -> object:
        return self._capsule


def widen_bfloat16(array: Array) -> Array:
    """Returns bfloat16 as float32, which is exact, and other arrays as they are."""
    if array.dtype != bfloat16:
        return array
    bits = array.view(np.uint16).astype(np.uint32)
    bits <<= 16
    return bits.view(np.float32)


def convert(array: Array, dtype: DType) -> Array:
    """Converts data on its way in. Floats round to nearest, and integers wrap."""
    if array.dtype == dtype:
        return array
    array = widen_bfloat16(array)
    with np.errstate(over="ignore", invalid="ignore"):
        if dtype != bfloat16:
            return array.astype(dtype)
        bits = array.astype(np.float32).view(np.uint32)
        rounded = (bits + np.uint32(0x7FFF) + (bits >> 16 & 1)) >> 16
    return np.where(np.isnan(array), 0x7FC0, rounded).astype(np.uint16).view(bfloat16)


def convert_scalar(value: float, dtype: DType) -> Array:
    """Returns a Python number as an array of rank 0."""
    if isinstance(value, int) and not -(2**63) <= value < 2**64:
        if get_element(dtype) not in FLOATS or value.bit_length() > 1023:
            raise Error(f"expects an integer that fits in 64 bits, but got {value}")
        value = float(value)
    return convert(np.asarray(value), dtype)


def as_bytes(array: Array) -> NDArray[np.uint8]:
    """Returns dense, row-major bytes: a view where it can."""
    return np.ascontiguousarray(array).reshape(-1).view(np.uint8)
