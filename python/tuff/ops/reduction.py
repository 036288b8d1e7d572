"""Reductions, scans and sorts whose PyTorch functions do more than the ops."""

from collections.abc import Sequence
from numbers import Integral
from typing import Any

import tuff
from tuff._device import DeviceLike
from tuff._dtypes import DTypeLike, is_float
from tuff._eager import Operand, apply, as_operand
from tuff._tensor import Tensor

type _Dims = int | Sequence[int] | None


def _accumulate(
    name: str,
    input: Operand,
    clauses: dict[str, object],
    dtype: DTypeLike,
    device: DeviceLike,
) -> Tensor:
    input = as_operand(input)
    if dtype is None and not is_float(input.dtype) and input.dtype != tuff.uint64:
        dtype = tuff.int64
    return apply(name, [input], clauses, operand_dtype=dtype, device=device)


def sum(
    input: Operand,
    dim: _Dims = None,
    keepdim: bool = False,
    *,
    dtype: DTypeLike = None,
    device: DeviceLike = None,
) -> Tensor:
    """Adds the elements along `dim`, by default all of them.

    The elements are first cast to `dtype`. By default booleans and integers other
    than uint64 become int64.
    """
    return _accumulate("sum", input, {"dim": dim, "keepdim": keepdim}, dtype, device)


def prod(
    input: Operand,
    dim: _Dims = None,
    keepdim: bool = False,
    *,
    dtype: DTypeLike = None,
    device: DeviceLike = None,
) -> Tensor:
    """Multiplies the elements along `dim`, by default all of them.

    The elements are first cast to `dtype`. By default booleans and integers other
    than uint64 become int64.
    """
    return _accumulate("prod", input, {"dim": dim, "keepdim": keepdim}, dtype, device)


def cumsum(
    input: Operand, dim: int, *, dtype: DTypeLike = None, device: DeviceLike = None
) -> Tensor:
    """Running sums along `dim`.

    The elements are first cast to `dtype`. By default booleans and integers other
    than uint64 become int64.
    """
    return _accumulate("cumsum", input, {"dim": dim}, dtype, device)


def cumprod(
    input: Operand, dim: int, *, dtype: DTypeLike = None, device: DeviceLike = None
) -> Tensor:
    """Running products along `dim`.

    The elements are first cast to `dtype`. By default booleans and integers other
    than uint64 become int64.
    """
    return _accumulate("cumprod", input, {"dim": dim}, dtype, device)


def mean(
    input: Operand,
    dim: _Dims = None,
    keepdim: bool = False,
    *,
    dtype: DTypeLike = None,
    device: DeviceLike = None,
) -> Tensor:
    """The mean along `dim`, after a cast to `dtype`. That of integers truncates."""
    clauses = {"dim": dim, "keepdim": keepdim}
    return apply("mean", [input], clauses, operand_dtype=dtype, device=device)


def logsumexp(
    input: Operand,
    dim: _Dims = None,
    keepdim: bool = False,
    *,
    device: DeviceLike = None,
) -> Tensor:
    """`log(sum(exp(input)))` along `dim`, without overflow. Integers give float32."""
    clauses = {"dim": dim, "keepdim": keepdim}
    return apply("logsumexp", [input], clauses, promotes=True, device=device)


def _pick(
    name: str,
    input: Operand,
    dim: Operand | None,
    keepdim: bool,
    index_dtype: DTypeLike,
    device: DeviceLike,
) -> Any:
    if dim is None:
        return apply(name, [input], device=device)
    clauses = {"dim": dim, "keepdim": keepdim}
    return apply(
        f"{name}_with_indices", [input], clauses, index_dtype=index_dtype, device=device
    )


def max(
    input: Operand,
    dim: Operand | None = None,
    keepdim: bool = False,
    *,
    index_dtype: DTypeLike = None,
    device: DeviceLike = None,
) -> Any:
    """The largest element, or along `dim` the values and their indices.

    With a tensor in place of `dim`, it is `maximum`.
    """
    if dim is None or isinstance(dim, Integral):
        return _pick("max", input, dim, keepdim, index_dtype, device)
    return tuff.ops.maximum(input, dim, device=device)


def min(
    input: Operand,
    dim: Operand | None = None,
    keepdim: bool = False,
    *,
    index_dtype: DTypeLike = None,
    device: DeviceLike = None,
) -> Any:
    """The smallest element, or along `dim` the values and their indices.

    With a tensor in place of `dim`, it is `minimum`.
    """
    if dim is None or isinstance(dim, Integral):
        return _pick("min", input, dim, keepdim, index_dtype, device)
    return tuff.ops.minimum(input, dim, device=device)


def median(
    input: Operand,
    dim: int | None = None,
    keepdim: bool = False,
    *,
    index_dtype: DTypeLike = None,
    device: DeviceLike = None,
) -> Any:
    """The lower middle element, or along `dim` the values and their indices."""
    return _pick("median", input, dim, keepdim, index_dtype, device)


def _spread(
    name: str,
    input: Operand,
    dim: _Dims,
    unbiased: bool | None,
    keepdim: bool,
    correction: float | None,
    device: DeviceLike,
) -> Any:
    # PyTorch also takes `unbiased` as the second argument.
    if isinstance(dim, bool):
        dim, unbiased = None, dim
    if correction is None:
        correction = unbiased
    clauses = {"dim": dim, "correction": correction, "keepdim": keepdim}
    return apply(name, [input], clauses, device=device)


def var(
    input: Operand,
    dim: _Dims = None,
    unbiased: bool | None = None,
    keepdim: bool = False,
    *,
    correction: float | None = None,
    device: DeviceLike = None,
) -> Tensor:
    """The variance along `dim`, whose divisor is `n - correction`, by default n - 1."""
    return _spread("var", input, dim, unbiased, keepdim, correction, device)


def std(
    input: Operand,
    dim: _Dims = None,
    unbiased: bool | None = None,
    keepdim: bool = False,
    *,
    correction: float | None = None,
    device: DeviceLike = None,
) -> Tensor:
    """The square root of `var`."""
    return _spread("std", input, dim, unbiased, keepdim, correction, device)


def var_mean(
    input: Operand,
    dim: _Dims = None,
    unbiased: bool | None = None,
    keepdim: bool = False,
    *,
    correction: float | None = None,
    device: DeviceLike = None,
) -> tuple[Tensor, Tensor]:
    """`var` and `mean` together."""
    return _spread("var_mean", input, dim, unbiased, keepdim, correction, device)


def std_mean(
    input: Operand,
    dim: _Dims = None,
    unbiased: bool | None = None,
    keepdim: bool = False,
    *,
    correction: float | None = None,
    device: DeviceLike = None,
) -> tuple[Tensor, Tensor]:
    """`std` and `mean` together."""
    return _spread("std_mean", input, dim, unbiased, keepdim, correction, device)


def sort(
    input: Operand,
    dim: int = -1,
    descending: bool = False,
    stable: bool = False,
    *,
    index_dtype: DTypeLike = None,
    device: DeviceLike = None,
) -> tuple[Tensor, Tensor]:
    """The values in order along `dim`, and their indices. It is always stable."""
    clauses = {"dim": dim, "descending": descending}
    return apply("sort", [input], clauses, index_dtype=index_dtype, device=device)


def argsort(
    input: Operand,
    dim: int = -1,
    descending: bool = False,
    stable: bool = False,
    *,
    index_dtype: DTypeLike = None,
    device: DeviceLike = None,
) -> Tensor:
    """The indices that put the values in order along `dim`. It is always stable."""
    clauses = {"dim": dim, "descending": descending}
    return apply("argsort", [input], clauses, index_dtype=index_dtype, device=device)


def topk(
    input: Operand,
    k: int,
    dim: int | None = None,
    largest: bool = True,
    sorted: bool = True,
    *,
    index_dtype: DTypeLike = None,
    device: DeviceLike = None,
) -> tuple[Tensor, Tensor]:
    """The `k` largest or smallest values along `dim`, and their indices.

    They are always sorted, and equal values keep their order.
    """
    clauses = {"k": k, "dim": dim, "largest": largest}
    return apply("topk", [input], clauses, index_dtype=index_dtype, device=device)
