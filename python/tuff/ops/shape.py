"""Shape ops whose PyTorch signatures do not follow from operands and clauses."""

import math
from collections.abc import Sequence

from tuff._device import DeviceLike
from tuff._eager import Operand, apply, as_operand
from tuff._errors import make_error
from tuff._tensor import Tensor


def constant(value: Operand, *, device: DeviceLike = None) -> Tensor:
    """A tensor whose elements are compiled into the program.

    Each value is a new program, so `tuff.tensor` is the way to upload data.
    """
    value = as_operand(value)
    clauses = {"value": value}
    return apply(
        "constant", [], clauses, dtype=value.dtype, shape=value.shape, device=device
    )


def reshape(
    input: Operand, shape: Sequence[int], *, device: DeviceLike = None
) -> Tensor:
    """The same elements in another shape, of which one extent may be -1."""
    input = as_operand(input)
    extents = list(shape)
    if -1 in extents:
        known = -math.prod(extents)
        if extents.count(-1) > 1 or known <= 0 or input.size % known:
            message = f"cannot give the shape {tuple(shape)} to one of {input.shape}"
            raise make_error("reshape", message)
        extents[extents.index(-1)] = input.size // known
    return apply("reshape", [input], shape=extents, device=device)
