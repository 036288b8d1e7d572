"""ONNX's element types, and the types of Tuff that hold them."""

import numpy as np
from onnx import TensorProto, helper

import tuff
from tuff._arrays import Array, to_array
from tuff._dtypes import DTYPES, DType
from tuff._native import Error

# The width of each integer that is narrower than a byte.
NARROW_INTEGERS = {"int2": 2, "uint2": 2, "int4": 4, "uint4": 4}
_REFUSED = ("UNDEFINED", "STRING", "COMPLEX64", "COMPLEX128")


def to_numpy_dtype(code: int) -> DType:
    """Returns the dtype of NumPy or ml_dtypes for one of `TensorProto.DataType`."""
    known = code in TensorProto.DataType.values()
    name = TensorProto.DataType.Name(code) if known else code
    if not known or name in _REFUSED:
        raise Error(f"the type {name} is not supported")
    return np.dtype(helper.tensor_dtype_to_np_dtype(code))


BFLOAT16 = to_numpy_dtype(TensorProto.BFLOAT16)


def is_narrow(dtype: DType) -> bool:
    """Returns whether Tuff lacks the type, and holds each element in a byte."""
    return dtype != BFLOAT16 and dtype not in DTYPES.values()


def is_integer(dtype: DType) -> bool:
    return dtype.name.startswith(("int", "uint"))


def get_holder(dtype: DType) -> DType:
    """Returns the dtype of the tensors that hold this type."""
    if dtype == BFLOAT16:
        return tuff.bfloat16
    if is_narrow(dtype):
        return np.dtype(np.int8 if dtype.name.startswith("int") else np.uint8)
    return dtype


def to_tuff_dtype(code: int) -> DType:
    dtype = to_numpy_dtype(code)
    if is_narrow(dtype):
        raise Error(f"the type {dtype.name} is not supported here")
    return get_holder(dtype)


def from_tuff_dtype(dtype: DType) -> DType:
    return BFLOAT16 if dtype == tuff.bfloat16 else dtype


def to_held(array: Array) -> Array:
    """Narrow integers keep their values, and narrow floats their bits."""
    if array.dtype.name in NARROW_INTEGERS:
        return array.astype(get_holder(array.dtype))
    if array.dtype.name.startswith(("float4_", "float6_", "float8_")):
        return array.view(np.uint8)
    return to_array(array)


def download(tensor: tuff.Tensor, dtype: DType) -> Array:
    """Returns the elements of type `dtype` that a tensor holds."""
    held = np.asarray(tensor, tensor.dtype)
    return held.astype(dtype) if dtype.name in NARROW_INTEGERS else held.view(dtype)


def widen(x: tuff.Tensor) -> tuff.Tensor:
    """Returns floats of 16 bits as float32, for an op that takes several steps."""
    return x.astype(tuff.float32) if x.dtype in (tuff.float16, tuff.bfloat16) else x
