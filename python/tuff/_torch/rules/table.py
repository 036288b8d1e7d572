"""The register of rules.

A rule takes its op's arguments in the order of the schema, with the defaults filled
in, and without those about devices and memory layout. Its results are then cast to
the types that PyTorch gives them.
"""

from collections.abc import Callable
from typing import Any, NamedTuple

from tuff import ops
from tuff._grad import vjp
from tuff._native import Error


class Rule(NamedTuple):
    function: Callable[..., Any]
    # Whether it first takes a `Context`.
    has_context: bool


class Context(NamedTuple):
    """What PyTorch knows about an op's first operand and first result."""

    operand: Any
    shape: Any
    dtype: Any


# By an op's name, as in "add", or else by that of one overload, as in "max.dim".
RULES: dict[str, Rule] = {}
# Likewise, for an op with a complex operand or result. PyTorch decomposes no op that is
# in either table, so one that also takes real tensors needs an entry in both.
COMPLEX_RULES: dict[str, Rule] = {}
# For ops that PyTorch still decomposes whenever it decomposes a graph.
COMPOSITE_RULES: dict[str, Rule] = {}


def rule[F: Callable[..., Any]](
    names: str, context: bool = False, table: dict[str, Rule] = RULES
) -> Callable[[F], F]:
    def register(function: F) -> F:
        table.update(dict.fromkeys(names.split(), Rule(function, context)))
        return function

    return register


def complex_rule[F: Callable[..., Any]](
    names: str, context: bool = False
) -> Callable[[F], F]:
    return rule(names, context, COMPLEX_RULES)


def share(names: str) -> None:
    """Registers ops that `tuff.ops` has with the same name and parameters."""
    for name in names.split():
        rule(name)(getattr(ops, name.partition(".")[0].lstrip("_")))


def pull_back(function: Callable[..., Any], gradient: Any, *operands: Any) -> Any:
    """Returns the operands' gradients, for a backward op that Tuff has no op for."""
    return vjp(function, *operands)[1](gradient)


def require(condition: object, what: str) -> None:
    if not condition:
        raise Error(f"only {what} is supported")
