"""The softmax ops, to which PyTorch gives a `dtype` for the operand to be cast to."""

from tuff._device import DeviceLike
from tuff._dtypes import DTypeLike
from tuff._eager import Operand, apply
from tuff._tensor import Tensor


def softmax(
    input: Operand, dim: int, dtype: DTypeLike = None, *, device: DeviceLike = None
) -> Tensor:
    """Exponentials scaled to sum to one along `dim`."""
    return apply("softmax", [input], {"dim": dim}, operand_dtype=dtype, device=device)


def log_softmax(
    input: Operand, dim: int, dtype: DTypeLike = None, *, device: DeviceLike = None
) -> Tensor:
    """The logarithm of `softmax`."""
    return apply(
        "log_softmax", [input], {"dim": dim}, operand_dtype=dtype, device=device
    )


def softmin(
    input: Operand, dim: int, dtype: DTypeLike = None, *, device: DeviceLike = None
) -> Tensor:
    """`softmax` of the negated input."""
    return apply("softmin", [input], {"dim": dim}, operand_dtype=dtype, device=device)
