"""Python numbers that a traced function takes, and what it does with them.

Their arithmetic stays on the host, in Python's precision: a tape records it, and
each call replays the tape. A number that meets a tensor becomes an input of the
program. Whatever Python learns about one, such as the answer to `step > 10` or
the value itself, becomes a guard on the tape, and a call that fails a guard is
traced anew.
"""

from __future__ import annotations

import math
import operator
from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

import numpy as np

from tuff._errors import find_caller

_KINDS = (bool, int, float)


class _Step(NamedTuple):
    function: Callable[..., Any]
    # Positions on the tape.
    operands: tuple[int, ...]
    kind: type
    # The `repr` of the value that it must give, which tells 0.0 from -0.0.
    guard: str | None


def _evaluate(function: Callable[..., Any], values: Sequence[Any]) -> Any:
    result = function(*values)
    return result.item() if isinstance(result, np.generic) else result


def _itself(value: Any) -> Any:
    return value


class Tape:
    """Holds the arguments, and then constants and results in the order of use."""

    def __init__(self) -> None:
        self.values: list[Any] = []
        self.is_open = True
        # Where Python last asked for a number's value.
        self.pinned_at: tuple[str, int] | None = None
        self._arguments: list[int] = []
        self._steps: dict[int, _Step] = {}
        self._known: dict[object, int] = {}

    def add_argument(self, value: float) -> Number:
        self._arguments.append(len(self.values))
        self.values.append(value)
        return Number(self, self._arguments[-1])

    def holds(self, value: object) -> bool:
        return type(value) is Number and value._tape is self

    def find(self, value: Any) -> int:
        """Returns the position of one of this tape's numbers, or of a constant."""
        if self.holds(value):
            position: int = value._position
            return position
        value = settle(value)
        key = type(value), repr(value)
        if key not in self._known:
            self._known[key] = len(self.values)
            self.values.append(value)
        return self._known[key]

    def record(
        self, function: Callable[..., Any], operands: Sequence[Any], guard: bool
    ) -> Any:
        """Returns the result as a Number, or with `guard` as a plain value."""
        positions = tuple(map(self.find, operands))
        key = function, positions, guard
        if key not in self._known:
            value = _evaluate(function, [self.values[p] for p in positions])
            guard |= type(value) not in _KINDS
            step = _Step(
                function, positions, type(value), repr(value) if guard else None
            )
            self._steps[len(self.values)] = step
            self._known[key] = len(self.values)
            self.values.append(value)
        position = self._known[key]
        if self._steps[position].guard is None:
            return Number(self, position)
        return self.values[position]

    def replay(self, arguments: Sequence[float]) -> list[Any] | None:
        """Returns all values for other arguments, or None if a guard fails."""
        values = self.values.copy()
        for position, value in zip(self._arguments, arguments, strict=True):
            values[position] = value
        for position, (function, operands, kind, guard) in self._steps.items():
            try:
                value = _evaluate(function, [values[p] for p in operands])
            except (ArithmeticError, ValueError):
                # The function may catch this, or will raise it at its own line.
                return None
            if type(value) is not kind or (guard and guard != repr(value)):
                return None
            values[position] = value
        return values


def _compute(
    function: Callable[..., Any], operands: Sequence[Any], guard: bool = False
) -> Any:
    if not all(isinstance(x, int | float | np.number) for x in operands):
        return NotImplemented
    for operand in operands:
        if type(operand) is Number and operand._tape.is_open:
            return operand._tape.record(function, operands, guard)
    return function(*map(settle, operands))


def _forward(function: Callable[..., Any], guard: bool = False) -> Callable[..., Any]:
    return lambda *operands: _compute(function, operands, guard)


def _both_ways(function: Callable[..., Any]) -> tuple[Callable[..., Any], ...]:
    return _forward(function), lambda self, other: _compute(function, (other, self))


def _settling(function: Callable[..., Any]) -> Callable[..., Any]:
    return lambda self, *rest: function(settle(self), *rest)


class Number:
    """Stands for an int or a float, and passes for one with `isinstance`.

    It cannot derive from them, since C code would then read it with no guard.
    """

    __slots__ = ("_position", "_tape")

    def __init__(self, tape: Tape, position: int) -> None:
        self._tape = tape
        self._position = position

    @property  # type: ignore[misc]
    def __class__(self) -> type:
        return type(self._tape.values[self._position])

    __add__, __radd__ = _both_ways(operator.add)
    __sub__, __rsub__ = _both_ways(operator.sub)
    __mul__, __rmul__ = _both_ways(operator.mul)
    __truediv__, __rtruediv__ = _both_ways(operator.truediv)
    __floordiv__, __rfloordiv__ = _both_ways(operator.floordiv)
    __mod__, __rmod__ = _both_ways(operator.mod)
    __pow__, __rpow__ = _both_ways(pow)
    __and__, __rand__ = _both_ways(operator.and_)
    __or__, __ror__ = _both_ways(operator.or_)
    __xor__, __rxor__ = _both_ways(operator.xor)
    __lshift__, __rlshift__ = _both_ways(operator.lshift)
    __rshift__, __rrshift__ = _both_ways(operator.rshift)
    __neg__ = _forward(operator.neg)
    __pos__ = _forward(operator.pos)
    __abs__ = _forward(abs)
    __invert__ = _forward(operator.invert)
    __round__ = _forward(round)
    __floor__ = _forward(math.floor)
    __ceil__ = _forward(math.ceil)
    __trunc__ = _forward(math.trunc)

    def __divmod__(self, other: Any) -> Any:
        return self // other, self % other

    def __rdivmod__(self, other: Any) -> Any:
        return other // self, other % self

    __bool__ = _forward(bool, guard=True)
    __lt__ = _forward(operator.lt, guard=True)
    __le__ = _forward(operator.le, guard=True)
    __gt__ = _forward(operator.gt, guard=True)
    __ge__ = _forward(operator.ge, guard=True)
    __eq__ = _forward(operator.eq, guard=True)
    __ne__ = _forward(operator.ne, guard=True)

    __index__ = _settling(operator.index)
    __int__ = _settling(int)
    __float__ = _settling(float)
    __hash__ = _settling(hash)
    __str__ = _settling(str)
    __format__ = _settling(format)

    def __repr__(self) -> str:
        return repr(self._tape.values[self._position])

    def __reduce_ex__(self, protocol: Any) -> tuple[Any, ...]:
        return self.__class__, (settle(self),)

    def __getattr__(self, name: str) -> Any:
        if not hasattr(self.__class__, name):
            raise AttributeError(f"{self.__class__.__name__!r} has no {name!r}")
        return getattr(settle(self), name)

    def __array__(self, dtype: Any = None, copy: bool | None = None) -> Any:
        return np.asarray(settle(self), dtype)

    def __array_ufunc__(
        self, ufunc: np.ufunc, method: str, *operands: Any, **options: Any
    ) -> Any:
        if method == "__call__" and not options:
            result = _compute(ufunc, operands)
            if result is not NotImplemented:
                return result
        return getattr(ufunc, method)(*map(settle, operands), **options)


def settle(value: Any) -> Any:
    """Returns a Number's value, on which the trace then depends, or else `value`."""
    if type(value) is not Number:
        return value
    tape = value._tape
    if not tape.is_open:
        return tape.values[value._position]
    tape.pinned_at = find_caller()
    return tape.record(_itself, [value], guard=True)
