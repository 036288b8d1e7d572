"""Walks a graph, applying each node's converter within a trace."""

import contextvars
import functools
from collections import ChainMap
from collections.abc import Callable, Mapping, Sequence

import tuff
from tuff._arrays import Array
from tuff._device import REFERENCE
from tuff._errors import strip_caller
from tuff._native import Error
from tuff.onnx import _converters  # noqa: F401
from tuff.onnx._control import CONTROL
from tuff.onnx._folding import fold_shapes
from tuff.onnx._functions import Functions, expand, find_local, has_body
from tuff.onnx._graph import Graph, Node
from tuff.onnx._registry import CONVERTERS
from tuff.onnx._types import download
from tuff.onnx._values import Computed, Known, NeedsValues, Value

type _Scope = Mapping[str, Value | None]
type _Inputs = Sequence[Value | None]


def trace_graph(
    graph: Graph, inputs: _Inputs, functions: Functions, outer: _Scope | None = None
) -> list[Value]:
    scope = _run_nodes(graph, inputs, functions, outer or {})
    return [require(scope, name) for name in graph.outputs]


def require(scope: _Scope, name: str) -> Value:
    value = scope.get(name)
    if value is None:
        raise Error(f"nothing gives {name!r} before it is used")
    return value


def _run_nodes(
    graph: Graph, inputs: _Inputs, functions: Functions, outer: _Scope
) -> _Scope:
    # A function's optional inputs may be left out.
    own: dict[str, Value | None] = dict.fromkeys(["", *graph.inputs])
    own |= graph.constants
    own |= zip(graph.inputs, inputs, strict=False)
    scope = ChainMap(own, dict(outer))
    for node in graph.nodes:
        own |= apply_node(node, scope, functions)
    return scope


def apply_node(
    node: Node, scope: _Scope, functions: Functions
) -> dict[str, Value | None]:
    """Returns the node's outputs by name. An error names the node."""
    try:
        operands = [
            scope[name] if name in scope else require(scope, name)
            for name in node.inputs
        ]
        while operands and operands[-1] is None:
            operands.pop()
        results = _run_node(node, operands, functions, scope)
        if len(results) < len(node.outputs):
            raise Error(f"the output {node.outputs[-1]!r} is not supported")
    except NeedsValues as need:
        need.place = f"{node.op} at {node.label}"
        raise
    except (Error, ArithmeticError, LookupError, ValueError) as error:
        # The last three come from operands of a rank or a size that ONNX forbids.
        reason = strip_caller(error) if isinstance(error, Error) else repr(error)
        raise Error(f"{node.op} at {node.label}: {reason}") from error
    return {name: x for name, x in zip(node.outputs, results, strict=False) if name}


def _run_node(
    node: Node, inputs: _Inputs, functions: Functions, scope: _Scope
) -> _Inputs:
    if not find_local(node, functions):
        if node.op in CONTROL:
            run = functools.partial(trace_graph, functions=functions, outer=scope)
            return CONTROL[node.op].trace(run, *inputs, **node.attributes)
        if results := fold_shapes(node, inputs) or _convert(node, inputs):
            return results
    body = expand(node, inputs, functions)
    inner = _run_nodes(body, inputs, functions, {})
    pairs = zip(node.outputs, body.outputs, strict=False)
    return [require(inner, given) if wanted else None for wanted, given in pairs]


def _convert(node: Node, inputs: _Inputs) -> list[Value] | None:
    if node.op not in CONVERTERS:
        if not has_body(node):
            raise Error("the op is not supported")
        return None
    results = CONVERTERS[node.op](node, inputs)
    sources = frozenset[str]().union(*(x.sources for x in inputs if x))
    fold = functools.cache(lambda: _evaluate(node, inputs))

    def fold_one(index: int) -> Callable[[], Array]:
        return lambda: fold()[index]

    for index, result in enumerate(results or ()):
        if isinstance(result, Computed) and result not in inputs:
            result.sources |= sources
            result.fold = fold_one(index)
    return results


def _evaluate(node: Node, inputs: _Inputs) -> list[Array]:
    """Folds a node whose inputs are constant, by running it in the interpreter."""
    constants = [x and Known(x.array()) for x in inputs]

    def run() -> list[Array]:
        with tuff.using(device=REFERENCE):
            results = CONVERTERS[node.op](node, constants) or ()
            return [download(x.tensor(), x.dtype) for x in results]

    # A new context has no active trace.
    return contextvars.Context().run(run)
