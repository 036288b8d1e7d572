"""Ops that make a tensor from a shape, with PyTorch's signatures."""

from collections.abc import Mapping, Sequence
from typing import Any

import tuff
from tuff._creating import Size, create, unpack_size
from tuff._device import DeviceLike
from tuff._dtypes import DTYPES, DTypeLike
from tuff._eager import Operand, apply, as_operand, result_type
from tuff._errors import make_error
from tuff._extents import Extent, at_least, is_dynamic
from tuff._numbers import Number
from tuff._tensor import Tensor
from tuff._trace import active


def _fill_like(
    name: str,
    input: Operand,
    dtype: DTypeLike,
    device: DeviceLike,
    clauses: Mapping[str, object] | None = None,
) -> Tensor:
    dtype = result_type(input) if dtype is None else dtype
    return apply(name, [input], clauses, dtype=dtype, device=device)


def empty(*size: Size, dtype: DTypeLike = None, device: DeviceLike = None) -> Tensor:
    """A tensor of unspecified content, by default float32."""
    return create("empty", unpack_size(size), dtype, device)


def empty_like(
    input: Operand, *, dtype: DTypeLike = None, device: DeviceLike = None
) -> Tensor:
    """A tensor of unspecified content, with the shape and by default the type of `input`."""
    return _fill_like("empty_like", input, dtype, device)


def zeros(*size: Size, dtype: DTypeLike = None, device: DeviceLike = None) -> Tensor:
    """A tensor of zeros, by default float32."""
    return create("zeros", unpack_size(size), dtype, device)


def zeros_like(
    input: Operand, *, dtype: DTypeLike = None, device: DeviceLike = None
) -> Tensor:
    """A tensor of zeros, with the shape and by default the type of `input`."""
    return _fill_like("zeros_like", input, dtype, device)


def ones(*size: Size, dtype: DTypeLike = None, device: DeviceLike = None) -> Tensor:
    """A tensor of ones, by default float32."""
    return create("ones", unpack_size(size), dtype, device)


def ones_like(
    input: Operand, *, dtype: DTypeLike = None, device: DeviceLike = None
) -> Tensor:
    """A tensor of ones, with the shape and by default the type of `input`."""
    return _fill_like("ones_like", input, dtype, device)


def full(
    size: Size, fill_value: float, *, dtype: DTypeLike = None, device: DeviceLike = None
) -> Tensor:
    """A tensor of one value, by default a bool, int64 or float32 as that is."""
    dtype = result_type(fill_value) if dtype is None else dtype
    if isinstance(fill_value, Number | Extent | Tensor):
        value = tuff.tensor(fill_value, dtype, device)
        return create("expand", size, dtype, device, None, [value])
    return create("full", size, dtype, device, {"fill_value": fill_value})


def full_like(
    input: Operand,
    fill_value: float,
    *,
    dtype: DTypeLike = None,
    device: DeviceLike = None,
) -> Tensor:
    """A tensor of one value, with the shape and by default the type of `input`."""
    if isinstance(fill_value, Number | Extent | Tensor):
        dtype = result_type(input) if dtype is None else dtype
        return full(as_operand(input).shape, fill_value, dtype=dtype, device=device)
    return _fill_like("full_like", input, dtype, device, {"fill_value": fill_value})


def arange(
    start: float = 0,
    end: float | None = None,
    step: float = 1,
    *,
    dtype: DTypeLike = None,
    device: DeviceLike = None,
) -> Tensor:
    """The numbers from `start` up to `end`; one number alone is the end.

    They are int64 by default if all three arguments are integers, else float32.
    """
    if end is None:
        start, end = 0, start
    bounds = {"start": start, "end": end, "step": step}
    dtype = result_type(start, end, step) if dtype is None else dtype
    if is_dynamic([start, end]) and isinstance(step, int) and step:
        length = (end - start if step > 0 else start - end) + abs(step) - 1
        counts = create(
            "iota", [at_least(length // abs(step), 0)], DTYPES["i64"], device
        )
        return (counts * step + start).astype(dtype)
    if all(isinstance(x, int) or float(x).is_integer() for x in bounds.values()):
        whole = {name: int(x) for name, x in bounds.items()}
        if all(abs(x) < 2**63 for x in whole.values()):
            return create("arange", (), dtype, device, whole)
    return create("arange", (), dtype, device, bounds)


def eye(
    n: int, m: int | None = None, *, dtype: DTypeLike = None, device: DeviceLike = None
) -> Tensor:
    """The identity matrix of `n` rows and `m` columns, by default `n`."""
    return create("eye", (n, n if m is None else m), dtype, device)


def tril_mask(
    size: Sequence[int], diagonal: int = 0, *, device: DeviceLike = None
) -> Tensor:
    """A matrix that is true above a diagonal."""
    return create("tril_mask", size, DTYPES["i1"], device, {"diagonal": diagonal})


def triu_mask(
    size: Sequence[int], diagonal: int = 0, *, device: DeviceLike = None
) -> Tensor:
    """A matrix that is true below a diagonal."""
    return create("triu_mask", size, DTYPES["i1"], device, {"diagonal": diagonal})


def diag_mask(
    size: Sequence[int], diagonal: int = 0, *, device: DeviceLike = None
) -> Tensor:
    """A matrix that is true off a diagonal."""
    return create("diag_mask", size, DTYPES["i1"], device, {"diagonal": diagonal})


def one_hot(
    tensor: Operand,
    num_classes: int = -1,
    *,
    dtype: DTypeLike = None,
    device: DeviceLike = None,
) -> Tensor:
    """Each index as a row with a single 1, by default int64.

    Left out, `num_classes` is one more than the largest index, which is waited for.
    """
    if num_classes == -1:
        if active.get():
            raise make_error("one_hot", "expects num_classes in a traced function")
        if as_operand(tensor).size == 0:
            raise make_error("one_hot", "expects num_classes for an empty tensor")
        num_classes = int(apply("amax", [tensor], device=device)) + 1
    clauses = {"num_classes": num_classes}
    return create("one_hot", (), dtype, device, clauses, [tensor], default="i64")


def one_hot_fill(
    input: Operand,
    num_classes: int,
    on_value: float = 1,
    off_value: float = 0,
    dim: int = -1,
    *,
    dtype: DTypeLike = None,
    device: DeviceLike = None,
) -> Tensor:
    """`one_hot` with chosen values, which give the default type, along `dim`."""
    dtype = result_type(on_value, off_value) if dtype is None else dtype
    clauses = {
        "num_classes": num_classes,
        "on_value": on_value,
        "off_value": off_value,
        "dim": dim,
    }
    return create("one_hot_fill", (), dtype, device, clauses, [input])


def cartesian_grid(
    size: Sequence[int], *, dtype: DTypeLike = None, device: DeviceLike = None
) -> Tensor:
    """The coordinates of each point of a grid along a last axis, by default int64."""
    extents = unpack_size((size,))
    return create(
        "cartesian_grid", (*extents, len(extents)), dtype, device, default="i64"
    )


def meshgrid(
    *tensors: Any, indexing: str | None = None, device: DeviceLike = None
) -> tuple[Tensor, ...]:
    """Each vector repeated over the grid of them all. `indexing` is "ij" or "xy"."""
    vectors = unpack_size(tensors)
    clauses = {"indexing": indexing}
    return apply("meshgrid", [vectors], clauses, results=len(vectors), device=device)
