"""Gives PyTorch's symbolic sizes as integers or as Tuff's extents."""

import functools
import math
from typing import Any

import sympy
import torch

from tuff._extents import at_least, is_dynamic
from tuff._native import Error

# By the name of a symbol: an int or an Extent.
type Symbols = dict[str, Any]


def get_expression(size: Any) -> Any:
    return size.node.expr if isinstance(size, torch.SymInt) else sympy.Integer(size)


def _larger(lhs: Any, rhs: Any) -> Any:
    return at_least(lhs - rhs, 0) + rhs


def _compute(expression: Any, symbols: Symbols) -> Any:
    if expression.is_Integer:
        return int(expression)
    if expression.is_Symbol:
        if expression.name not in symbols:
            raise Error("a shape or a number may not depend on the data")
        return symbols[expression.name]
    values = {each: _compute(each, symbols) for each in expression.free_symbols}
    if not is_dynamic(values.values()):
        return int(expression.subs(values))
    parts = [_compute(part, symbols) for part in expression.args]
    match type(expression).__name__:
        case "Add":
            return sum(parts)
        case "Mul":
            return math.prod(parts)
        case "Pow" | "PowByNatural" if isinstance(parts[1], int) and parts[1] >= 0:
            return parts[0] ** parts[1]
        case "FloorDiv" | "CleanDiv":
            return parts[0] // parts[1]
        case "Mod" | "PythonMod":
            return parts[0] % parts[1]
        case "Max":
            return functools.reduce(_larger, parts)
        case "Min":
            return -functools.reduce(_larger, (-part for part in parts))
    raise Error(f"cannot compute the dynamic size {expression}")


def evaluate(size: Any, symbols: Symbols) -> Any:
    return size if type(size) is int else _compute(get_expression(size), symbols)


def bind(symbols: Symbols, sizes: Any, values: Any) -> None:
    """Gives each symbol that stands alone among `sizes` its value."""
    for size, value in zip(sizes, values, strict=True):
        if isinstance(size, torch.SymInt) and (symbol := size.node.expr).is_Symbol:
            symbols.setdefault(symbol.name, value)


def name_axes(shape: Any) -> dict[int, str]:
    """Returns a name for each dynamic axis. Equal expressions get equal names."""
    sizes = enumerate(map(get_expression, shape))
    return {
        axis: size.name if size.is_Symbol else f"e{str(size).encode().hex()}"
        for axis, size in sizes
        if size.free_symbols
    }
