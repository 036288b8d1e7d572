"""Shape arithmetic on the host, over integers and the extents of symbolic axes.

It is a short cut for small operands: where a rule gives up, the op's converter
runs, and reports any fault.
"""

import functools
import math
import operator
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from tuff._arrays import Array
from tuff._extents import at_least, is_dynamic
from tuff._native import Error
from tuff.onnx._graph import Node
from tuff.onnx._types import to_numpy_dtype
from tuff.onnx._values import Known, Value

_MAX_SIZE = 64
_TYPES = tuple(map(np.dtype, (np.int64, np.int32, np.bool_)))

type _Rule = Callable[..., Any]


def maximum(a: Any, b: Any) -> Any:
    return at_least(a - b, 0) + b if is_dynamic((a, b)) else max(a, b)


def minimum(a: Any, b: Any) -> Any:
    return a - at_least(a - b, 0) if is_dynamic((a, b)) else min(a, b)


def _divide(a: Any, b: Any) -> Any:
    """Rounds toward zero."""
    if not is_dynamic([b]) and b < 0:
        a, b = -a, -b
    if not b >= 0:
        raise ValueError
    return maximum(a, 0) // b - maximum(-a, 0) // b


def _each(function: _Rule) -> _Rule:
    return lambda *arrays: np.frompyfunc(function, len(arrays), 1)(*arrays)


def _pairwise(function: _Rule) -> _Rule:
    return lambda *arrays: functools.reduce(_each(function), arrays)


def _mod(a: Array, b: Array, fmod: int = 0) -> Any:
    return _each(lambda x, y: x - _divide(x, y) * y if fmod else x % y)(a, b)


def _slice(x: Array, starts: Array, ends: Array, *others: Array) -> Any:
    axes, steps = (*others, None, None)[:2]
    index = [slice(None)] * x.ndim
    for i, (start, end) in enumerate(zip(starts, ends, strict=True)):
        axis = i if axes is None else axes[i]
        step = 1 if steps is None else steps[i]
        index[axis] = slice(max(start, -x.shape[axis]), end, step)
    return x[tuple(index)]


def _squeeze(x: Array, given: Any = None, axes: Any = None) -> Any:
    axes = axes if given is None else given
    return x.squeeze(None if axes is None else tuple(axes))


def _unsqueeze(x: Array, given: Any = None, axes: Any = None) -> Any:
    return np.expand_dims(x, tuple(axes if given is None else given.flat))


def _multiply_all(x: Array, keepdims: int = 1) -> Any:
    return np.full([1] * x.ndim * keepdims, math.prod(x.flat), object)


_RULES: dict[str, _Rule] = {
    "Abs": _each(lambda a: maximum(a, -a)),
    "Add": _each(operator.add),
    "And": _each(operator.and_),
    "Cast": lambda x, **_: x,
    "Concat": lambda *parts, axis: np.concatenate(parts, axis),
    "Div": _each(_divide),
    "Equal": _each(operator.eq),
    "Gather": lambda x, indices, axis=0: np.take(x, indices.astype(np.int64), axis),
    "Greater": _each(operator.gt),
    "GreaterOrEqual": _each(operator.ge),
    "Less": _each(operator.lt),
    "LessOrEqual": _each(operator.le),
    "Max": _pairwise(maximum),
    "Min": _pairwise(minimum),
    "Mod": _mod,
    "Mul": _each(operator.mul),
    "Neg": _each(operator.neg),
    "Not": _each(operator.not_),
    "Or": _each(operator.or_),
    "ReduceProd": _multiply_all,
    "Reshape": lambda x, shape, allowzero=0: x.reshape(tuple(shape)),
    "Slice": _slice,
    "Squeeze": _squeeze,
    "Sub": _each(operator.sub),
    "Transpose": lambda x, perm=None: x.transpose(perm),
    "Unsqueeze": _unsqueeze,
    "Where": _each(lambda condition, a, b: a if condition else b),
}
_COMPARISONS = ("Equal", "Greater", "GreaterOrEqual", "Less", "LessOrEqual")


def is_small(shape: Sequence[Any]) -> bool:
    return not is_dynamic(shape) and math.prod(shape) <= _MAX_SIZE


def fold_shapes(node: Node, inputs: Sequence[Value | None]) -> list[Value] | None:
    known = [
        x
        for x in inputs
        if isinstance(x, Known) and x.dtype in _TYPES and is_small(x.shape)
    ]
    if node.op not in _RULES or not known or len(known) < len(inputs):
        return None
    try:
        dtype = known[-1 if node.op == "Where" else 0].dtype
        if node.op == "Cast":
            dtype = to_numpy_dtype(node.attributes["to"])
        elif node.op in _COMPARISONS:
            dtype = np.dtype(np.bool_)
        if dtype not in _TYPES:
            return None
        arrays = (x.entries().astype(object) for x in known)
        result = np.asarray(_RULES[node.op](*arrays, **node.attributes), object)
        if dtype == np.bool_:
            result = np.asarray(_each(bool)(result))
        return [Known(result, dtype)]
    except (Error, ArithmeticError, LookupError, TypeError, ValueError):
        return None
