"""Elementwise ops whose PyTorch signatures do not follow from their definitions."""

from tuff._device import DeviceLike
from tuff._dtypes import DTYPES, DType, DTypeLike, is_float
from tuff._eager import Operand, apply, result_type
from tuff._errors import make_error
from tuff._tensor import Tensor

# The powers that PyTorch, too, computes with another op.
_SIMPLE_POWERS = {2: "square", 0.5: "sqrt", -0.5: "rsqrt", -1: "reciprocal"}


def _get_compute_type(dtype: DType) -> DType:
    is_narrow = is_float(dtype) and dtype != DTYPES["f64"]
    return DTYPES["f32"] if is_narrow else dtype


def _narrow(result: Tensor, dtype: DType) -> Tensor:
    return result if result.dtype == dtype else cast(result, dtype)


def _add_scaled(
    name: str, input: Operand, other: Operand, alpha: float, device: DeviceLike
) -> Tensor:
    if alpha == 1:
        return apply(name, [input, other], device=device)
    dtype = result_type(input, other)
    if isinstance(alpha, float) and not is_float(dtype):
        raise make_error(name, f"expects an integer alpha for integers, not {alpha}")
    wide = _get_compute_type(dtype)
    if device is None and isinstance(input, Tensor):
        device = input.device
    scaled = apply("mul", [other, alpha], operand_dtype=wide, device=device)
    return _narrow(apply(name, [input, scaled], operand_dtype=wide), dtype)


def cast(input: Operand, dtype: DTypeLike, *, device: DeviceLike = None) -> Tensor:
    """Converts each element to `dtype`."""
    return apply("cast", [input], dtype=dtype, device=device)


def add(
    input: Operand, other: Operand, *, alpha: float = 1, device: DeviceLike = None
) -> Tensor:
    """Computes `input + alpha * other`."""
    return _add_scaled("add", input, other, alpha, device)


def sub(
    input: Operand, other: Operand, *, alpha: float = 1, device: DeviceLike = None
) -> Tensor:
    """Computes `input - alpha * other`."""
    return _add_scaled("sub", input, other, alpha, device)


def div(
    input: Operand,
    other: Operand,
    *,
    rounding_mode: str | None = None,
    device: DeviceLike = None,
) -> Tensor:
    """Computes `input / other`, rounded by the mode "trunc" or "floor".

    With no mode, integers are divided as float32.
    """
    is_true = rounding_mode is None and not is_float(result_type(input, other))
    return apply(
        "div",
        [input, other],
        {"rounding_mode": rounding_mode},
        operand_dtype=DTYPES["f32"] if is_true else None,
        device=device,
    )


def floor_divide(
    input: Operand, other: Operand, *, device: DeviceLike = None
) -> Tensor:
    """Computes `input // other`."""
    return div(input, other, rounding_mode="floor", device=device)


def pow(input: Operand, exponent: Operand, *, device: DeviceLike = None) -> Tensor:
    """Raises `input` to `exponent`."""
    if isinstance(exponent, int | float) and exponent in list(_SIMPLE_POWERS):
        dtype = result_type(input, exponent)
        if exponent == 2 or is_float(dtype):
            name = _SIMPLE_POWERS[exponent]
            return apply(name, [input], operand_dtype=dtype, device=device)
    return apply("pow", [input, exponent], device=device)


def round(input: Operand, *, decimals: int = 0, device: DeviceLike = None) -> Tensor:
    """Rounds to `decimals` places, with halves going to the even neighbour."""
    if decimals == 0:
        return apply("round", [input], device=device)
    dtype = result_type(input)
    if not is_float(dtype):
        raise make_error("round", f"expects floats with decimals, but got {dtype}")
    unit = 10.0 ** min(abs(decimals), 308)
    first, last = ("mul", "div") if decimals > 0 else ("div", "mul")
    wide = _get_compute_type(dtype)
    scaled = apply(first, [input, unit], operand_dtype=wide, device=device)
    return _narrow(apply(last, [round(scaled), unit]), dtype)


def clamp(
    input: Operand,
    min: Operand | None = None,
    max: Operand | None = None,
    *,
    device: DeviceLike = None,
) -> Tensor:
    """Holds each element within the bounds, of which one may be left out."""
    if min is None and max is None:
        raise make_error("clamp", "expects min or max, but got neither")
    if max is None:
        return apply("clamp_min", [input, min], device=device)
    if min is None:
        return apply("clamp_max", [input, max], device=device)
    return apply("clamp", [input, min, max], device=device)


def masked_fill(
    input: Operand, mask: Operand, value: Operand, *, device: DeviceLike = None
) -> Tensor:
    """Puts `value`, in the type of `input`, where `mask` is true."""
    dtype = result_type(input)
    return apply(
        "masked_fill", [input, mask, value], operand_dtype=dtype, device=device
    )
