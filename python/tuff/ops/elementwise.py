"""Elementwise ops whose PyTorch signatures do not follow from their definitions."""

from tuff._device import DeviceLike
from tuff._dtypes import DTypeLike
from tuff._eager import Operand, apply
from tuff._tensor import Tensor


def cast(input: Operand, dtype: DTypeLike, *, device: DeviceLike = None) -> Tensor:
    """Converts each element to `dtype`."""
    return apply("cast", [input], dtype=dtype, device=device)
