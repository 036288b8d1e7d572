"""Ops that take or give complex tensors, the Fourier transforms among them."""

import functools
import operator
from collections.abc import Callable
from typing import Any

import torch

from tuff import ops
from tuff._torch.pairs import Complex
from tuff._torch.rules.table import (
    RULES,
    Context,
    Rule,
    complex_rule,
    require,
    rule,
)


def _take_part(value: Any, part: str) -> Any:
    if isinstance(value, list):
        return [_take_part(each, part) for each in value]
    return getattr(Complex.of(value), part)


def _check_setting(value: Any) -> Any:
    require(not isinstance(value, Complex | complex), "a real factor")
    return value.to_real() if isinstance(value, torch.dtype) else value


def _apply_to_parts(
    real_rule: Rule, operands: tuple[int, ...], *args: Any, **kwargs: Any
) -> Any:
    first = 1 if real_rule.has_context else 0
    options = {key: _check_setting(x) for key, x in kwargs.items()}

    def apply(part: str) -> Any:
        values = (
            _take_part(x, part) if position in operands else _check_setting(x)
            for position, x in enumerate(args, -first)
        )
        return real_rule.function(*values, **options)

    real, imag = apply("real"), apply("imag")
    if isinstance(real, list):
        return list(map(Complex, real, imag))
    return Complex(real, imag)


def _by_parts(names: str, *operands: int) -> None:
    """Registers ops that are linear in the arguments at these positions."""
    for name in names.split():
        apply = functools.partial(_apply_to_parts, RULES[name], operands)
        complex_rule(name, RULES[name].has_context)(apply)


_by_parts(
    """
    view.default reshape _unsafe_view squeeze unsqueeze prims.view_of expand resize
    prims.broadcast_in_dim slice.Tensor select.int split_with_sizes cat diagonal flip
    permute repeat roll tril triu unfold unfold_copy gather index_select index.Tensor
    _unsafe_index alias clone contiguous lift_fresh_copy detach neg prims.neg sum mean
    cumsum scalar_tensor prims.scalar_tensor empty empty_like empty_permuted
    empty_strided zeros zeros_like _efficientzerotensor
    """,
    0,
)
_by_parts("slice_scatter select_scatter diagonal_scatter", 0, 1)
_by_parts("constant_pad_nd index_put _unsafe_index_put", 0, 2)
_by_parts("index_add index_copy scatter.src scatter.value scatter_add", 0, 3)
_by_parts("where.self prims.where", 1, 2)
_by_parts("full full_like", 1)

complex_rule("view_as_complex")(Complex.unstack)
complex_rule("view_as_real")(Complex.stack)
rule("_neg_view")(ops.neg)


@complex_rule("complex", context=True)
def _join(result: Context, *parts: Any) -> Complex:
    return Complex(*(ops.expand(part, result.shape) for part in parts))


@complex_rule("_to_copy prims.convert_element_type", context=True)
def _cast(result: Context, x: Any, *unused: Any, **dtype: Any) -> Any:
    return _differ(x, 0) if result.dtype == bool else x


@complex_rule("copy fill", context=True)
def _overwrite(result: Context, x: Any, source: Any, *unused: Any) -> Any:
    z, overwrite = Complex.of(_cast(result, source)), RULES["copy"].function
    return Complex(overwrite(result, x, z.real), overwrite(result, x, z.imag))


@complex_rule("_conj _conj_physical prims.conj_physical")
def _conjugate(z: Complex) -> Complex:
    return Complex(z.real, -z.imag)


def _is_real(x: Any) -> bool:
    return not isinstance(x, Complex | complex)


@complex_rule("mul")
def _multiply(a: Any, b: Any, times: Callable[..., Any] = operator.mul) -> Any:
    if _is_real(a) and _is_real(b):
        return times(a, b)
    x, y = Complex.of(a), Complex.of(b)
    if _is_real(a):
        return Complex(times(a, y.real), times(a, y.imag))
    if _is_real(b):
        return Complex(times(x.real, b), times(x.imag, b))
    return Complex(
        times(x.real, y.real) - times(x.imag, y.imag),
        times(x.real, y.imag) + times(x.imag, y.real),
    )


@complex_rule("mm bmm mv dot")
def _matrix_product(a: Any, b: Any) -> Any:
    return _multiply(a, b, operator.matmul)


def _combine(a: Any, b: Any, function: Callable[..., Any]) -> Complex:
    x, y = Complex.of(a), Complex.of(b)
    return Complex(function(x.real, y.real), function(x.imag, y.imag))


@complex_rule("add")
def _add(a: Any, b: Any, alpha: Any = 1) -> Any:
    return _combine(a, b if alpha == 1 else _multiply(b, alpha), operator.add)


@complex_rule("sub")
def _subtract(a: Any, b: Any, alpha: Any = 1) -> Any:
    return _combine(a, b if alpha == 1 else _multiply(b, alpha), operator.sub)


@complex_rule("addmm")
def _add_product(bias: Any, a: Any, b: Any, *, beta: Any, alpha: Any) -> Any:
    product = _multiply(_matrix_product(a, b), alpha)
    return product if beta == 0 else _add(product, bias, beta)


@complex_rule("abs prims.abs")
def _magnitude(z: Complex) -> Any:
    return ops.hypot(z.real, z.imag)


@complex_rule("div.Tensor div.Scalar")
def _divide(a: Any, b: Any) -> Any:
    if _is_real(b):
        return _multiply(a, b, operator.truediv)
    # The square of the magnitude could leave the type's range.
    size = abs(b) if isinstance(b, complex) else _magnitude(b)
    require(not isinstance(b, complex) or size, "a constant divisor other than 0")
    return _divide(_multiply(a, _conjugate(_divide(b, size))), size)


@complex_rule("reciprocal")
def _invert(z: Complex) -> Any:
    return _divide(1, z)


@complex_rule("pow.Tensor_Scalar")
def _power(z: Any, exponent: Any) -> Any:
    is_whole = isinstance(exponent, int | float) and float(exponent).is_integer()
    require(is_whole, "a whole exponent")
    if exponent < 0:
        return _invert(_power(z, -exponent))
    if exponent < 2:
        return z if exponent else ops.ones_like(z.real)
    root = _power(z, exponent // 2)
    square = _multiply(root, root)
    return _multiply(square, z) if exponent % 2 else square


@complex_rule("ne")
def _differ(a: Any, b: Any) -> Any:
    parts = _combine(a, b, operator.ne)
    return parts.real | parts.imag


@complex_rule("eq")
def _equal(a: Any, b: Any) -> Any:
    return ~_differ(a, b)


@complex_rule("angle")
def _angle(z: Complex) -> Any:
    return ops.atan2(z.imag, z.real)


@rule("angle")
def _real_angle(x: Any) -> Any:
    return ops.where(x < 0, torch.pi, ops.where(ops.isnan(x), x, 0))


@complex_rule("polar")
def _polar(size: Any, angle: Any) -> Complex:
    return Complex(size * ops.cos(angle), size * ops.sin(angle))


@complex_rule("exp")
def _exponential(z: Complex) -> Complex:
    return _polar(ops.exp(z.real), z.imag)


@complex_rule("log")
def _logarithm(z: Complex) -> Complex:
    return Complex(ops.log(_magnitude(z)), _angle(z))


def _get_norm(scaling: int, is_forward: bool) -> str:
    """ATen says whether to divide by 1, by the length's root or by the length."""
    return ("backward", "ortho", "forward")[scaling if is_forward else 2 - scaling]


@complex_rule("_fft_c2c")
def _transform(z: Complex, dims: list[int], scaling: int, is_forward: bool) -> Complex:
    transform, norm = (
        ops.fft if is_forward else ops.ifft,
        _get_norm(scaling, is_forward),
    )
    for dim in dims:
        z = Complex(*transform(z.real, z.imag, dim=dim, norm=norm))
    return z


@complex_rule("_fft_r2c")
def _transform_real(x: Any, dims: list[int], scaling: int, onesided: bool) -> Complex:
    if not onesided:
        return _transform(Complex.of(x), dims, scaling, True)
    z = Complex(*ops.rfft(x, dim=dims[-1], norm=_get_norm(scaling, True)))
    return _transform(z, dims[:-1], scaling, True)


@complex_rule("_fft_c2r")
def _invert_to_real(z: Complex, dims: list[int], scaling: int, length: Any) -> Any:
    z = _transform(z, dims[:-1], scaling, False)
    return ops.irfft(z.real, z.imag, length, dims[-1], _get_norm(scaling, False))
