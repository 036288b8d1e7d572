"""What the ops that make a tensor from a shape have in common."""

from collections.abc import Mapping, Sequence
from typing import Any

from tuff._device import DeviceLike
from tuff._dtypes import DTYPES, DTypeLike
from tuff._eager import Operand, apply
from tuff._tensor import Tensor

type Size = int | Sequence[int]


def unpack_size(size: tuple[Any, ...]) -> Any:
    """Takes `f(2, 3)` and `f((2, 3))` alike."""
    return size[0] if len(size) == 1 and isinstance(size[0], Sequence) else size


def create(
    name: str,
    size: Size,
    dtype: DTypeLike,
    device: DeviceLike,
    clauses: Mapping[str, object] | None = None,
    operands: Sequence[Operand | None] = (),
    default: str = "f32",
) -> Tensor:
    """Runs an op whose result type is given. `default` stands in for no `dtype`."""
    result: Tensor = apply(
        name,
        operands,
        clauses,
        dtype=DTYPES[default] if dtype is None else dtype,
        shape=tuple(size) if isinstance(size, Sequence) else (size,),
        device=device,
    )
    return result
