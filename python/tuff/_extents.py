"""Extents that a traced function learns only when it is called."""

from __future__ import annotations

import math
import operator
from collections.abc import Callable, Iterable, Sequence
from numbers import Integral, Real
from typing import Any, NoReturn

import tuff
from tuff._errors import make_error
from tuff._inference import simplify_extent

_ADVICE = "use tuff.cond or tuff.fori_loop, or leave the axis out of dynamic_axes"


def parse_extent(text: str) -> Any:
    """Returns an int or an Extent for an expression in its normal form."""
    return int(text) if text.removeprefix("-").isdecimal() else Extent(text)


def _combine(form: str, *operands: Any) -> Any:
    texts = (x if isinstance(x, Extent) else operator.index(x) for x in operands)
    return parse_extent(simplify_extent(form.format(*texts)))


def _arithmetic(
    function: Callable[[Any, Any], Any], form: str | None, reflected: bool = False
) -> Callable[[Extent, Any], Any]:
    """With an integer, the result is the extent `form`, and otherwise a tensor."""

    def method(self: Extent, other: Any) -> Any:
        if not isinstance(other, Real | Extent):
            return NotImplemented
        if form and isinstance(other, Integral | Extent):
            return _combine(form, *((other, self) if reflected else (self, other)))
        number = tuff.tensor(self, tuff.float32)
        return function(other, number) if reflected else function(number, other)

    return method


def _comparison(
    symbol: str, decide: Callable[[Any, Any], bool | None]
) -> Callable[[Extent, Any], bool]:
    def method(self: Extent, other: Any) -> Any:
        if isinstance(other, Real) and not isinstance(other, Integral):
            answer = None
        elif isinstance(other, Integral | Extent):
            answer = decide(self, other)
        else:
            return NotImplemented
        if answer is None:
            message = f"whether {self} {symbol} {other} is known only at launch"
            raise make_error("jit", f"{message}; {_ADVICE}")
        return answer

    return method


def _is_known_at_most(lhs: Any, rhs: Any) -> bool:
    return is_same(_combine("max(({}) - ({}), 0)", lhs, rhs), 0)


def _decide_at_most(lhs: Any, rhs: Any) -> bool | None:
    if _is_known_at_most(lhs, rhs):
        return True
    return False if _is_known_at_most(rhs + 1, lhs) else None


def _decide_equal(lhs: Any, rhs: Any) -> bool | None:
    if is_same(lhs, rhs):
        return True
    apart = _is_known_at_most(lhs + 1, rhs) or _is_known_at_most(rhs + 1, lhs)
    return False if apart else None


def _decide_unequal(lhs: Any, rhs: Any) -> bool | None:
    equal = _decide_equal(lhs, rhs)
    return None if equal is None else not equal


class Extent:
    """An entry of a traced tensor's shape that `dynamic_axes` leaves open.

    `+`, `-`, `*`, `//` and `%` with integers give another. Beside a tensor it acts
    as a Python integer, and other arithmetic gives a float32 tensor of rank 0. A
    comparison works only if its answer is the same at every launch.
    """

    __slots__ = ("_text",)
    # Keeps NumPy's scalars from making an array of objects.
    __array_ufunc__ = None

    def __init__(self, text: str) -> None:
        """Not for users: extents come from the shapes of traced tensors."""
        self._text = text

    __add__ = __radd__ = _arithmetic(operator.add, "({}) + ({})")
    __mul__ = __rmul__ = _arithmetic(operator.mul, "({}) * ({})")
    __sub__ = _arithmetic(operator.sub, "({}) - ({})")
    __rsub__ = _arithmetic(operator.sub, "({}) - ({})", reflected=True)
    __floordiv__ = _arithmetic(operator.floordiv, "({}) floordiv ({})")
    __rfloordiv__ = _arithmetic(operator.floordiv, "({}) floordiv ({})", reflected=True)
    __mod__ = _arithmetic(operator.mod, "({}) mod ({})")
    __rmod__ = _arithmetic(operator.mod, "({}) mod ({})", reflected=True)
    __truediv__ = _arithmetic(operator.truediv, None)
    __rtruediv__ = _arithmetic(operator.truediv, None, reflected=True)
    __rpow__ = _arithmetic(operator.pow, None, reflected=True)

    def __pow__(self, exponent: Any) -> Any:
        if isinstance(exponent, int) and exponent >= 0:
            return math.prod([self] * exponent)
        return tuff.tensor(self, tuff.float32) ** exponent

    def __neg__(self) -> Any:
        return 0 - self

    def __pos__(self) -> Extent:
        return self

    __le__ = _comparison("<=", _decide_at_most)
    __lt__ = _comparison("<", lambda lhs, rhs: _decide_at_most(lhs + 1, rhs))
    __ge__ = _comparison(">=", lambda lhs, rhs: _decide_at_most(rhs, lhs))
    __gt__ = _comparison(">", lambda lhs, rhs: _decide_at_most(rhs + 1, lhs))
    __eq__ = _comparison("==", _decide_equal)
    __ne__ = _comparison("!=", _decide_unequal)

    def __hash__(self) -> int:
        return hash(self._text)

    def __bool__(self) -> bool:
        return self != 0

    def __index__(self) -> NoReturn:
        message = f"Python needs the value of {self}, which is known only at launch"
        raise make_error("jit", f"{message}; compute with it as it is, {_ADVICE}")

    __int__ = __float__ = __index__

    def __repr__(self) -> str:
        return self._text


def at_least(extent: Any, bound: int) -> Any:
    return _combine("max({}, {})", extent, bound)


def is_same(lhs: object, rhs: object) -> bool:
    """Returns whether two extents are equal at every launch."""
    if isinstance(lhs, Extent) or isinstance(rhs, Extent):
        return repr(lhs) == repr(rhs)
    return lhs == rhs


def are_same(lhs: Sequence[object], rhs: Sequence[object]) -> bool:
    return len(lhs) == len(rhs) and all(map(is_same, lhs, rhs))


def may_be_same(lhs: Sequence[Any], rhs: Sequence[Any]) -> bool:
    """Returns whether two shapes agree wherever both are static."""
    pairs = (pair for pair in zip(lhs, rhs, strict=False) if not is_dynamic(pair))
    return len(lhs) == len(rhs) and all(a == b for a, b in pairs)


def is_dynamic(values: Iterable[object]) -> bool:
    return Extent in map(type, values)
