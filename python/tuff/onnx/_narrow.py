"""Converts to and from the floats of 4 to 8 bits and the integers of 2 and 4."""

import ml_dtypes
import numpy as np

import tuff
from tuff import ops
from tuff._dtypes import DType, is_float
from tuff._native import Error
from tuff._tensor import Tensor
from tuff.onnx._registry import expect
from tuff.onnx._types import NARROW_INTEGERS, get_holder, is_narrow
from tuff.onnx._values import Computed, Value

_F32_MANTISSA = 23
_F32_BIAS = 127


def decode(value: Value) -> Tensor:
    """Returns the numbers that a value holds, in a type of Tuff's."""
    if not is_narrow(value.dtype) or value.dtype.name in NARROW_INTEGERS:
        return value.tensor()
    codes = np.arange(2 ** ml_dtypes.finfo(value.dtype).bits, dtype=np.uint8)  # type: ignore[no-untyped-call]
    table = codes.view(value.dtype).astype(np.float32)
    return ops.take(table, value.tensor().astype(tuff.int32))


def encode(
    x: Tensor, dtype: DType, saturate: bool = True, round_mode: str = "up"
) -> Value:
    """Casts to any of ONNX's types."""
    if not is_narrow(dtype):
        return Computed(
            x if x.dtype == get_holder(dtype) else x.astype(get_holder(dtype))
        )
    if dtype.name in NARROW_INTEGERS:
        low, count = ml_dtypes.iinfo(dtype).min, 2 ** NARROW_INTEGERS[dtype.name]  # type: ignore[no-untyped-call]
        whole = x.astype(tuff.int32)
        codes = ((whole - low) & (count - 1)) + low
        if is_float(x.dtype):
            # ONNX leaves a float out of range undefined, and ml_dtypes gives 0.
            codes = ops.where(codes == whole, codes, 0)
    elif x.dtype == tuff.float64:
        # Going through float32 would round twice.
        raise Error(f"a cast from float64 to {dtype.name} is not supported")
    elif dtype == ml_dtypes.float8_e8m0fnu:
        codes = _encode_power(x.astype(tuff.float32), saturate, round_mode)
    else:
        codes = _encode_float(x.astype(tuff.float32), dtype, saturate)
    return Computed(codes.astype(get_holder(dtype)), dtype)


def _encode_float(x: Tensor, dtype: DType, saturate: bool) -> Tensor:
    def get_code(number: float) -> int:
        return int(np.array(number, np.float32).astype(dtype).view(np.uint8))

    info = ml_dtypes.finfo(dtype)  # type: ignore[no-untyped-call]
    sign, largest = 1 << info.bits - 1, get_code(float(info.max))
    dropped = _F32_MANTISSA - info.nmant
    bits = ops.bitcast(x, tuff.int32)
    magnitude = ops.clamp_max(bits & 0x7FFFFFFF, 0x7F800000)
    rounded = (
        magnitude + ((1 << dropped - 1) - 1) + (magnitude >> dropped & 1)
    ) >> dropped
    normal = rounded - (_F32_BIAS + info.minexp - 1 << info.nmant)
    steps = ops.round(abs(x) * (1 / float(info.smallest_subnormal))).astype(tuff.int32)
    codes = ops.where(abs(x) < float(info.smallest_normal), steps, normal)
    # Below 8 bits there is neither an infinity nor a NaN to overflow to.
    beyond = largest if saturate or info.bits < 8 else get_code(np.inf)
    codes = ops.where(codes > largest, beyond, codes)
    negative = bits < 0 if get_code(-0.0) else (bits < 0) & (codes != 0)
    return ops.where(
        ops.isnan(x), get_code(np.nan), ops.where(negative, codes | sign, codes)
    )


def _encode_power(x: Tensor, saturate: bool, round_mode: str) -> Tensor:
    """Rounds to float8e8m0, whose code is the exponent field of a float32."""
    expect("round_mode", round_mode, "up", "down", "nearest")
    unit = 1 << _F32_MANTISSA
    magnitude = ops.clamp_max(ops.bitcast(x, tuff.int32) & 0x7FFFFFFF, 0x7F800000)
    carry = {"up": unit - 1, "down": 0, "nearest": unit // 2}[round_mode]
    codes = (magnitude + carry) >> _F32_MANTISSA
    # Code 0 is 2^-127, which is a subnormal float32.
    first = {"up": unit // 2 + 1, "down": unit, "nearest": unit * 3 // 4}[round_mode]
    codes = ops.where(magnitude < first, 0, codes)
    if saturate:
        codes = ops.clamp_max(codes, 254)
    else:
        codes = ops.where(magnitude < unit // 2, 255, codes)
    return ops.where(ops.isnan(x), 255, codes)
