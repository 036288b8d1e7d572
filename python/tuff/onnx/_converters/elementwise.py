"""Pointwise ops, activations and casts."""

from __future__ import annotations

import functools
from collections.abc import Callable

import tuff
from tuff import ops
from tuff._dtypes import is_float
from tuff._tensor import Tensor
from tuff.onnx._graph import Node
from tuff.onnx._narrow import decode, encode
from tuff.onnx._registry import choose, converts, expect, get_tensor
from tuff.onnx._types import (
    to_numpy_dtype,
    to_tuff_dtype,
    widen,
)
from tuff.onnx._values import Known, Value

_UNARY: dict[str, Callable[[Tensor], Tensor]] = {
    "Abs": ops.abs,
    "Acos": ops.acos,
    "Acosh": ops.acosh,
    "Asin": ops.asin,
    "Asinh": ops.asinh,
    "Atan": ops.atan,
    "Atanh": ops.atanh,
    "BitwiseNot": ops.bitwise_not,
    "Ceil": ops.ceil,
    "Cos": ops.cos,
    "Cosh": ops.cosh,
    "Erf": ops.erf,
    "Exp": ops.exp,
    "Expm1": ops.expm1,
    "Floor": ops.floor,
    "HardSwish": ops.hardswish,
    "Log": ops.log,
    "Log1p": ops.log1p,
    "Mish": ops.mish,
    "Neg": ops.neg,
    "Reciprocal": ops.reciprocal,
    "Relu": ops.relu,
    "Round": ops.round,
    "Sigmoid": ops.sigmoid,
    "Sign": ops.sign,
    "Sin": ops.sin,
    "Sinh": ops.sinh,
    "Softplus": ops.softplus,
    "Softsign": ops.softsign,
    "Sqrt": ops.sqrt,
    "Tan": ops.tan,
    "Tanh": ops.tanh,
}
_BINARY: dict[str, Callable[[Tensor, Tensor], Tensor]] = {
    "Add": ops.add,
    "And": ops.logical_and,
    "BitwiseAnd": ops.bitwise_and,
    "BitwiseOr": ops.bitwise_or,
    "BitwiseXor": ops.bitwise_xor,
    "Equal": ops.eq,
    "Greater": ops.gt,
    "GreaterOrEqual": ops.ge,
    "Less": ops.lt,
    "LessOrEqual": ops.le,
    "Max": ops.maximum,
    "Min": ops.minimum,
    "Mul": ops.mul,
    "Or": ops.logical_or,
    "Sub": ops.sub,
    "Sum": ops.add,
    "Xor": ops.logical_xor,
}


@converts(*_UNARY)
def unary(x: Tensor, *, node: Node) -> Tensor:
    y = _UNARY[node.op](x)
    return y if y.dtype == x.dtype else y.astype(x.dtype)


@converts(*_BINARY)
def binary(first: Tensor, *others: Tensor, node: Node) -> Tensor:
    return functools.reduce(_BINARY[node.op], others, first)


@converts("Mean")
def mean(first: Tensor, *others: Tensor) -> Tensor:
    total = functools.reduce(ops.add, map(widen, others), widen(first))
    return (total / (1 + len(others))).astype(first.dtype)


@converts("Not")
def logical_not(x: Tensor) -> Tensor:
    return ops.logical_not(x)


@converts("IsNaN")
def is_nan(x: Value) -> Tensor:
    return ops.isnan(decode(x))


@converts("IsInf")
def is_inf(x: Value, *, detect_negative: int = 1, detect_positive: int = 1) -> Tensor:
    y = decode(x)
    return ops.isinf(y) & ops.where(y < 0, bool(detect_negative), bool(detect_positive))


@converts("Div")
def divide(a: Tensor, b: Tensor) -> Tensor:
    return ops.div(a, b, rounding_mode=None if is_float(a.dtype) else "trunc")


@converts("Mod")
def modulo(a: Tensor, b: Tensor, *, fmod: int = 0) -> Tensor:
    return ops.fmod(a, b) if fmod else ops.remainder(a, b)


@converts("Pow")
def power(x: Tensor, exponent: Value) -> Tensor:
    is_single = isinstance(exponent, Known) and exponent.shape == ()
    if is_single and exponent.entries().dtype != object and exponent.array() == 2:
        return x * x
    y = get_tensor(exponent)
    if is_float(y.dtype) and not is_float(x.dtype):
        # float32 would lose the low bits of an integer.
        return ops.pow(x.astype(tuff.float64), y.astype(tuff.float64)).astype(x.dtype)
    if not is_float(x.dtype):
        return ops.pow(x, y.astype(x.dtype))
    return (
        ops.pow(x, y) if x.dtype == y.dtype else ops.pow(widen(x), widen(y))
    ).astype(x.dtype)


@converts("BitShift")
def shift(x: Tensor, count: Tensor, *, direction: str) -> Tensor:
    shifts = {"LEFT": ops.bitwise_left_shift, "RIGHT": ops.bitwise_right_shift}
    return choose("direction", direction, shifts)(x, count)


@converts("Where")
def where(condition: Tensor, a: Tensor, b: Tensor) -> Tensor:
    return ops.where(condition, a, b)


@converts("Clip")
def clip(
    x: Tensor,
    low: Tensor | None = None,
    high: Tensor | None = None,
    *,
    min: float | None = None,
    max: float | None = None,
) -> Tensor:
    for attribute, given, limit in (min, low, ops.maximum), (max, high, ops.minimum):
        if given is not None:
            x = limit(x, given.reshape(()))
        elif attribute is not None:
            x = limit(x, attribute)
    return x


@converts("Cast")
def cast(x: Value, *, to: int, saturate: int = 1, round_mode: str = "up") -> Value:
    dtype = to_numpy_dtype(to)
    is_symbolic = isinstance(x, Known) and x.entries().dtype == object
    if is_symbolic and dtype in (tuff.float32, tuff.float64):
        # It stays an extent, which a Range of floats can count up to.
        return Known(x.entries(), dtype)
    return (
        x if x.dtype == dtype else encode(decode(x), dtype, bool(saturate), round_mode)
    )


@converts("CastLike")
def cast_like(
    x: Value, like: Value, *, saturate: int = 1, round_mode: str = "up"
) -> Value:
    return (
        x
        if x.dtype == like.dtype
        else encode(decode(x), like.dtype, bool(saturate), round_mode)
    )


@converts("BitCast")
def bitcast(x: Tensor, *, to: int) -> Tensor:
    dtype = to_tuff_dtype(to)
    if x.dtype == tuff.bool:
        x = x.astype(tuff.uint8)
    return (
        ops.bitcast(x, tuff.uint8) != 0 if dtype == tuff.bool else ops.bitcast(x, dtype)
    )


@converts("Celu")
def celu(x: Tensor, *, alpha: float = 1.0) -> Tensor:
    return ops.celu(x, alpha)


@converts("Elu")
def elu(x: Tensor, *, alpha: float = 1.0) -> Tensor:
    return ops.elu(x, alpha)


@converts("Selu")
def selu(
    x: Tensor, *, alpha: float = 1.6732631921768188, gamma: float = 1.0507010221481323
) -> Tensor:
    return (ops.elu(widen(x), alpha) * gamma).astype(x.dtype)


@converts("Gelu")
def gelu(x: Tensor, *, approximate: str = "none") -> Tensor:
    expect("approximate", approximate, "none", "tanh")
    return ops.gelu(x, approximate)


@converts("HardSigmoid")
def hard_sigmoid(x: Tensor, *, alpha: float = 0.2, beta: float = 0.5) -> Tensor:
    return ops.hardsigmoid(x, alpha, beta)


@converts("LeakyRelu")
def leaky_relu(x: Tensor, *, alpha: float = 0.01) -> Tensor:
    return ops.leaky_relu(x, alpha)


@converts("PRelu")
def prelu(x: Tensor, slope: Tensor) -> Tensor:
    return ops.where(x < 0, x * slope, x)
