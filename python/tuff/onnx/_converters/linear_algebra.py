"""Matrix products and determinants."""

from __future__ import annotations

import math
from collections.abc import Sequence

from tuff import ops
from tuff._dtypes import is_float
from tuff._extents import are_same, is_same
from tuff._native import Error
from tuff._tensor import Tensor
from tuff.onnx._registry import converts
from tuff.onnx._types import (
    widen,
)

# A tensor, and a label for each of its axes.
type _Term = tuple[Tensor, list[str]]


@converts("MatMul")
def matmul(a: Tensor, b: Tensor) -> Tensor:
    return ops.matmul(a, b)


@converts("Gemm")
def gemm(
    a: Tensor,
    b: Tensor,
    c: Tensor | None = None,
    *,
    alpha: float = 1.0,
    beta: float = 1.0,
    transA: int = 0,
    transB: int = 0,
) -> Tensor:
    a = a.mT if transA and a.ndim > 1 else a
    if (
        transB
        and alpha == beta == 1
        and is_float(a.dtype)
        and (c is None or are_same(c.shape, b.shape[:1]))
    ):
        return ops.linear(a, b, c)

    def scale(name: str, x: Tensor, factor: float) -> Tensor:
        if is_float(x.dtype):
            return x if factor == 1 else x * factor
        if not factor.is_integer():
            raise Error(f"{name} = {factor} is not supported for integers")
        return x * int(factor)

    y = scale("alpha", widen(ops.matmul(a, b.T if transB else b)), alpha)
    if c is not None and beta != 0:
        y = y + scale("beta", widen(c), beta)
    return y.astype(a.dtype)


@converts("Det")
def determinant(x: Tensor) -> Tensor:
    return ops.det(x)


def _label(term: str, spread: int) -> list[str]:
    """Spells an ellipsis out as numbers, which count from its last axis."""
    head, dots, tail = term.partition("...")
    middle = [str(i) for i in reversed(range(spread))] if dots else []
    return [*head, *middle, *tail]


def _take_diagonals(x: Tensor, labels: list[str]) -> _Term:
    for label in dict.fromkeys(labels):
        while labels.count(label) > 1:
            first = labels.index(label)
            second = labels.index(label, first + 1)
            x = ops.diagonal(x, 0, first, second)
            labels = [
                *(s for a, s in enumerate(labels) if a not in (first, second)),
                label,
            ]
    return x, labels


def _keep(term: _Term, wanted: Sequence[str]) -> _Term:
    """Sums over the other labels."""
    x, labels = term
    if axes := [axis for axis, label in enumerate(labels) if label not in wanted]:
        x = ops.sum(x, axes, dtype=x.dtype)
    return x, [label for label in labels if label in wanted]


def _arrange(term: _Term, order: Sequence[str]) -> Tensor:
    return ops.permute(term[0], [term[1].index(label) for label in order])


def _contract(a: _Term, b: _Term, wanted: Sequence[str]) -> _Term:
    a, b = _keep(a, [*wanted, *b[1]]), _keep(b, [*wanted, *a[1]])
    # A summed axis of 1 broadcasts, so each side can sum its own.
    units = {
        s
        for x, labels in (a, b)
        for s, e in zip(labels, x.shape, strict=True)
        if is_same(e, 1) and s not in wanted
    }
    a, b = (_keep(t, [s for s in t[1] if s not in units]) for t in (a, b))
    batch = [s for s in a[1] if s in b[1] and s in wanted]
    summed = [s for s in a[1] if s in b[1] and s not in wanted]
    rows, columns = (
        [s for s in a[1] if s not in b[1]],
        [s for s in b[1] if s not in a[1]],
    )
    x, y = _arrange(a, batch + rows + summed), _arrange(b, batch + summed + columns)
    lead = len(batch)
    height, width = x.shape[lead : lead + len(rows)], y.shape[lead + len(summed) :]
    depth = math.prod(x.shape[lead + len(rows) :])
    product = ops.matmul(
        x.reshape(*x.shape[:lead], math.prod(height), depth),
        y.reshape(*y.shape[:lead], depth, math.prod(width)),
    )
    return product.reshape(
        (*product.shape[:lead], *height, *width)
    ), batch + rows + columns


@converts("Einsum")
def einsum(*operands: Tensor, equation: str) -> Tensor:
    left, arrow, right = equation.replace(" ", "").partition("->")
    terms, spread = [], 0
    for x, text in zip(operands, left.split(","), strict=True):
        own = x.ndim - len(text.replace("...", ""))
        if own < 0 or (own and "..." not in text):
            raise Error(f"{text!r} does not suit an operand of rank {x.ndim}")
        terms.append(_take_diagonals(x, _label(text, own)))
        spread = max(spread, own)
    if not arrow:
        right = "..." + "".join(
            sorted(s for s in left if s.isalpha() and left.count(s) == 1)
        )
    output = _label(right, spread)
    result, *rest = terms
    while rest:
        term, *rest = rest
        result = _contract(result, term, [*output, *(s for t in rest for s in t[1])])
    return _arrange(_keep(result, output), output)
