"""Linear quantization, and products of quantized operands."""

from __future__ import annotations

import math
from typing import Any

import ml_dtypes
from onnx import TensorProto

import tuff
from tuff import ops
from tuff._dtypes import DType, is_float
from tuff._extents import is_same
from tuff._native import Error
from tuff._tensor import Tensor
from tuff.onnx._converters.windows import conv
from tuff.onnx._narrow import decode, encode
from tuff.onnx._registry import Ints, converts, wrap_axis
from tuff.onnx._types import (
    is_integer,
    to_numpy_dtype,
    to_tuff_dtype,
    widen,
)
from tuff.onnx._values import Value

# float32 holds every integer up to this.
_EXACT = 2**24


def _spread(parameter: Tensor, x: Tensor, axis: int, block_size: int) -> Tensor:
    """Shapes a scale or a zero point so that it broadcasts over `x`."""
    if is_same(math.prod(parameter.shape), 1):
        return parameter.reshape(())
    axis = wrap_axis(axis, x.ndim)
    if block_size:
        return ops.index_select(
            parameter, axis, ops.iota([x.shape[axis]]) // block_size
        )
    return parameter.reshape(-1, *[1] * (x.ndim - 1 - axis))


def _round_to(x: Tensor, zero: Tensor | None, dtype: DType) -> Value:
    limits = ml_dtypes.iinfo(dtype)  # type: ignore[no-untyped-call]
    y = ops.round(widen(x))
    y = y if zero is None else y + zero.astype(y.dtype)
    return encode(ops.clamp(y, limits.min, limits.max), dtype)


@converts("QuantizeLinear")
def quantize(
    x: Tensor,
    scale: Value,
    zero_point: Value | None = None,
    *,
    axis: int = 1,
    block_size: int = 0,
    output_dtype: int = 0,
    precision: int = 0,
    saturate: int = 1,
) -> Value:
    dtype = (
        zero_point.dtype
        if zero_point
        else to_numpy_dtype(output_dtype or TensorProto.UINT8)
    )
    # Tuff's `quantize` multiplies by the reciprocal, which rounds some ties otherwise.
    divisor = _spread(decode(scale), x, axis, block_size)
    exact = (
        to_tuff_dtype(precision)
        if precision
        else divisor.dtype
        if is_float(divisor.dtype)
        else tuff.float32
    )
    y = x.astype(exact) / divisor.astype(exact)
    zero = _spread(decode(zero_point), x, axis, block_size) if zero_point else None
    if is_integer(dtype):
        return _round_to(y, zero, dtype)
    return encode(y if zero is None else widen(y) + zero, dtype, bool(saturate))


@converts("DequantizeLinear")
def dequantize(
    x: Value,
    scale: Value,
    zero_point: Value | None = None,
    *,
    axis: int = 1,
    block_size: int = 0,
    output_dtype: int = 0,
) -> Tensor:
    codes, factor = decode(x), decode(scale)
    dtype = to_tuff_dtype(output_dtype) if output_dtype else factor.dtype
    if zero_point:
        wide = tuff.int32 if is_integer(x.dtype) else tuff.float32
        zero = _spread(decode(zero_point), codes, axis, block_size)
        codes = codes.astype(wide) - zero.astype(wide)
    y = codes.astype(tuff.float32) * widen(_spread(factor, codes, axis, block_size))
    return y.astype(dtype)


def _center(x: Tensor, zero: Tensor | None, trailing: int = 0) -> Tensor:
    """Subtracts a zero point. A vector lies `trailing` axes before the last."""
    x = x.astype(tuff.int32)
    return x if zero is None else x - _align(zero, trailing).astype(tuff.int32)


def _align(parameter: Tensor, trailing: int) -> Tensor:
    if is_same(math.prod(parameter.shape), 1):
        return parameter.reshape(())
    return parameter.reshape(-1, *[1] * trailing) if parameter.ndim == 1 else parameter


@converts("MatMulInteger")
def matmul_integer(
    a: Tensor, b: Tensor, a_zero: Tensor | None = None, b_zero: Tensor | None = None
) -> Tensor:
    return ops.matmul(_center(a, a_zero, 1), _center(b, b_zero))


@converts("QLinearMatMul")
def quantized_matmul(
    a: Tensor,
    a_scale: Tensor,
    a_zero: Tensor,
    b: Tensor,
    b_scale: Tensor,
    b_zero: Tensor,
    scale: Tensor,
    zero: Tensor,
) -> Value:
    factor = (
        widen(_align(a_scale, 1)) * widen(_align(b_scale, 0)) / widen(_align(scale, 1))
    )
    sums = matmul_integer(a, b, a_zero, b_zero).astype(tuff.float32)
    return _round_to(sums * factor, _align(zero, 1), zero.dtype)


@converts("ConvInteger")
def conv_integer(
    x: Tensor,
    w: Tensor,
    x_zero: Tensor | None = None,
    w_zero: Tensor | None = None,
    *,
    auto_pad: str = "NOTSET",
    dilations: Ints | None = None,
    group: int = 1,
    kernel_shape: Ints | None = None,
    pads: Ints | None = None,
    strides: Ints | None = None,
) -> Tensor:
    x, w = _center(x, x_zero).astype(tuff.float32), _center(w, w_zero, w.ndim - 1)
    # Convolution takes floats alone, so the weights go in digits whose sums stay exact.
    bits = min((_EXACT // (255 * max(math.prod(w.shape[1:]), 1))).bit_length() - 1, 8)
    if bits < 1:
        raise Error(f"weights of shape {w.shape} are not supported")
    total: Any = 0
    for shift in range(0, 8, bits):
        digit = (ops.sign(w) * (abs(w) >> shift & 2**bits - 1)).astype(tuff.float32)
        sums = conv(
            x,
            digit,
            auto_pad=auto_pad,
            dilations=dilations,
            group=group,
            pads=pads,
            strides=strides,
        )
        total = total + ops.round(sums).astype(tuff.int32) * 2**shift
    result: Tensor = total
    return result


@converts("QLinearConv")
def quantized_conv(
    x: Tensor,
    x_scale: Tensor,
    x_zero: Tensor,
    w: Tensor,
    w_scale: Tensor,
    w_zero: Tensor,
    scale: Tensor,
    zero: Tensor,
    bias: Tensor | None = None,
    *,
    auto_pad: str = "NOTSET",
    dilations: Ints | None = None,
    group: int = 1,
    kernel_shape: Ints | None = None,
    pads: Ints | None = None,
    strides: Ints | None = None,
) -> Value:
    sums = conv_integer(
        x,
        w,
        x_zero,
        w_zero,
        auto_pad=auto_pad,
        dilations=dilations,
        group=group,
        pads=pads,
        strides=strides,
    )
    if bias is not None:
        sums = sums + _align(bias, x.ndim - 2)
    factor = x_scale.reshape(()) * _align(w_scale, x.ndim - 2) / scale.reshape(())
    return _round_to(sums.astype(tuff.float32) * factor, zero.reshape(()), zero.dtype)
