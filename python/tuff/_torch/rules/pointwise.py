"""Elementwise ops, activations and casts."""

import math
from typing import Any

from tuff import ops
from tuff._dtypes import is_float
from tuff._torch.rules.table import Context, rule, share

share("""
    abs acos acosh asin asinh atan atan2 atanh bitwise_and bitwise_left_shift
    bitwise_not bitwise_or bitwise_right_shift bitwise_xor ceil clamp clamp_max clamp_min
    cos cosh div eq erf erfc exp exp2 expm1 floor floor_divide fmod ge gelu gelu_backward
    gt hardsigmoid hardswish hardtanh hypot isinf isnan le leaky_relu log log1p log2
    logical_and logical_not logical_or logical_xor lt maximum minimum mish mul ne neg pow
    reciprocal relu remainder round rsqrt sigmoid sigmoid_backward sign silu sin sinh
    softplus sqrt tan tanh threshold_backward trunc where.self
""")
for _name in "abs", "neg", "where":
    rule(f"prims.{_name}")(getattr(ops, _name))


@rule("fmax")
def _fmax(x: Any, other: Any) -> Any:
    return ops.where(ops.isnan(other) | (x > other), x, other)


@rule("fmin")
def _fmin(x: Any, other: Any) -> Any:
    return ops.where(ops.isnan(other) | (x < other), x, other)


def _scale(x: Any, alpha: Any) -> Any:
    if isinstance(alpha, int | float) and alpha == 1:
        return x
    return x * alpha


@rule("add")
def _add(x: Any, other: Any, alpha: Any = 1) -> Any:
    return ops.add(x, _scale(other, alpha))


@rule("sub")
def _sub(x: Any, other: Any, alpha: Any = 1) -> Any:
    return ops.sub(x, _scale(other, alpha))


@rule("log10")
def _log10(x: Any) -> Any:
    return ops.log(x) / math.log(10)


@rule("elu")
def _elu(x: Any, alpha: float, scale: float, input_scale: float) -> Any:
    if scale == input_scale == 1:
        return ops.elu(x, alpha)
    return scale * ops.where(x > 0, x, alpha * ops.expm1(x * input_scale))


@rule("prims.signbit signbit")
def _signbit(x: Any) -> Any:
    return (
        ops.bitcast(x, f"int{8 * x.dtype.itemsize}") < 0 if is_float(x.dtype) else x < 0
    )


@rule("alias clone contiguous lift_fresh_copy _to_copy prims.convert_element_type")
def _keep(x: Any, *unused: Any, **dtype: Any) -> Any:
    return x


@rule("detach")
def _detach(x: Any) -> Any:
    return ops.detach(x)


@rule("copy fill", context=True)
def _overwrite(result: Context, x: Any, source: Any, *unused: Any) -> Any:
    if not hasattr(source, "shape"):
        return ops.full(result.shape, source, dtype=result.dtype)
    return ops.expand(source, result.shape)
