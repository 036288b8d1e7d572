"""Traces a functional graph of ATen ops with Tuff's ops."""

import functools
import operator
import re
from collections.abc import Callable, Iterable, Sequence
from typing import Any

import torch
from torch import fx
from torch._decomp import core_aten_decompositions, decomposition_table
from torch._ops import OpOverload
from torch.utils._pytree import tree_leaves

from tuff import ops
from tuff._dtypes import get_dtype
from tuff._errors import mark_located, origin
from tuff._extents import are_same, may_be_same
from tuff._native import Error
from tuff._tensor import Tensor, tensor
from tuff._torch.pairs import Complex, as_real, get_real_shape, is_complex
from tuff._torch.rules import COMPLEX_RULES, COMPOSITE_RULES, RULES, Rule
from tuff._torch.rules.table import Context
from tuff._torch.symbols import Symbols, bind, evaluate

_ABOUT_MEMORY = {"device", "layout", "memory_format", "non_blocking", "pin_memory"}
_FRAME = re.compile(r'File "(.+?)", line (\d+)')
_OWN_PLACE = re.compile(r"^.*?:\d+: ")
_MAX_PLACES = 3
# Their decompositions leak real tensors, or pass by ATen's own transforms.
_KEPT = re.compile(r"lift|lift_fresh|fft_\w*fft[2n]?")


def _get_name(op: OpOverload) -> str:
    return str(op).removeprefix("aten.")


def _search(table: dict[str, Rule], op: object) -> Rule | None:
    if not isinstance(op, OpOverload) or op._schema.is_mutable:
        return None
    name = _get_name(op)
    return table.get(name) or table.get(name.rpartition(".")[0])


def has_rule(op: object) -> bool:
    return bool(_search(RULES, op) or _search(COMPLEX_RULES, op))


def _has_complex(node: fx.Node) -> bool:
    parts = tree_leaves((node, node.args, node.kwargs))
    values = [x.meta.get("val") if isinstance(x, fx.Node) else x for x in parts]
    return any(map(is_complex, tree_leaves(values)))


def _find_rule(node: fx.Node) -> Rule | None:
    if _has_complex(node):
        return _search(COMPLEX_RULES, node.target)
    return _search(RULES, node.target) or _search(COMPOSITE_RULES, node.target)


@functools.cache
def get_decompositions() -> dict[Any, Callable[..., Any]]:
    """Returns all that PyTorch has for the ops that have no rule."""
    core: Any = core_aten_decompositions()
    offered = {**decomposition_table, **dict(core.items())}
    return {
        op: function
        for op, function in offered.items()
        if isinstance(op, OpOverload)
        and op.namespace == "aten"
        and not op._schema.is_mutable
        and not has_rule(op)
        and not _KEPT.fullmatch(op.overloadpacket.__name__)
    }


def _find_origin(node: fx.Node) -> tuple[str, int] | None:
    """Returns the last line outside PyTorch that led to a node."""
    frames = _FRAME.findall(node.meta.get("stack_trace") or "")
    own = [frame for frame in frames if not frame[0].startswith(torch.__path__[0])]
    return next(((file, int(line)) for file, line in reversed(own or frames)), None)


def _locate(node: fx.Node) -> str:
    return ":".join(map(str, _find_origin(node) or [node.name]))


def _describe(faults: Iterable[tuple[fx.Node, str]]) -> str:
    places: dict[str, dict[str, None]] = {}
    for node, cause in faults:
        places.setdefault(f"{node.target}{cause and ': '}{cause}", {})[
            _locate(node)
        ] = None
    return "".join(
        f"\n  {fault}, at {', '.join(list(found)[:_MAX_PLACES])}"
        + f" and {len(found) - _MAX_PLACES} more" * (len(found) > _MAX_PLACES)
        for fault, found in places.items()
    )


def _report(faults: str) -> None:
    if faults:
        raise mark_located(Error(f"Tuff cannot run these ops:{faults}"))


def list_live(graph: fx.Graph) -> list[fx.Node]:
    """Leaves out assertions, and what only they or a size need."""
    live = {graph.output_node()}
    for node in reversed(graph.nodes):
        if node in live and not isinstance(node.meta.get("val"), torch.SymInt):
            live.update(node.all_input_nodes)
    return [node for node in graph.nodes if node in live]


def _is_python(node: fx.Node) -> bool:
    """Returns whether a node is Python's own arithmetic, or picks one of many results."""
    value = node.meta.get("val")
    is_number = isinstance(value, torch.SymFloat | torch.SymBool | int | float)
    return (
        node.target is operator.getitem
        or isinstance(value, torch.SymInt)
        or (is_number and not isinstance(node.target, OpOverload))
    )


def can_trace(node: fx.Node) -> bool:
    return node.op != "call_function" or _is_python(node) or bool(_find_rule(node))


def find_missing(graph: fx.Graph) -> list[fx.Node]:
    """Returns the nodes whose ops have no rule."""
    return [node for node in list_live(graph) if not can_trace(node)]


def describe_missing(graph: fx.Graph) -> str:
    return _describe(
        (node, "only real tensors are supported" * has_rule(node.target))
        for node in find_missing(graph)
    )


def check_ops(graph: fx.Graph) -> None:
    """Raises one error for all the ops that have no rule."""
    _report(describe_missing(graph))


class _Tracer:
    def __init__(self, module: fx.GraphModule) -> None:
        self._module = module
        self._symbols: Symbols = {}
        self._values: dict[fx.Node, Any] = {}
        self._faults: list[tuple[fx.Node, str]] = []

    def run(self, inputs: Sequence[Any]) -> list[Any]:
        graph = self._module.graph
        self._values.update(
            zip(graph.find_nodes(op="placeholder"), inputs, strict=True)
        )
        for node, value in self._values.items():
            example: Any = node.meta.get("val")
            if isinstance(value, Tensor):
                bind(self._symbols, get_real_shape(example), value.shape)
            else:
                bind(self._symbols, [example], [value])
        *nodes, output = list_live(graph)
        for node in nodes:
            token = origin.set(_find_origin(node))
            try:
                self._values[node] = self._compute(node)
            except Error as error:
                # What follows may have faults of its own.
                if all(each in self._values for each in node.all_input_nodes):
                    self._faults.append((node, _OWN_PLACE.sub("", str(error))))
            finally:
                origin.reset(token)
        _report(_describe(self._faults))
        results = self._look_up(output.args[0])
        return [x.stack() if isinstance(x, Complex) else x for x in results]

    def _look_up(self, argument: Any) -> Any:
        def find(node: fx.Node) -> Any:
            if node in self._values:
                return self._values[node]
            return self._stand_in(node.meta["val"])

        value = fx.node.map_arg(argument, find)
        return list(value) if isinstance(value, list) else value

    def _stand_in(self, example: Any) -> Any:
        if isinstance(example, torch.Tensor):
            zeros = ops.zeros(self._get_shape(example), dtype=example.dtype.to_real())
            return self._conform(zeros, example)
        if isinstance(example, list | tuple):
            return [self._stand_in(each) for each in example]
        raise Error("an earlier op has failed")

    def _get_shape(self, example: torch.Tensor) -> list[Any]:
        return [evaluate(size, self._symbols) for size in example.shape]

    def _compute(self, node: fx.Node) -> Any:
        example = node.meta.get("val")
        if node.op == "placeholder":
            value = self._values[node]
            if isinstance(value, Tensor) and is_complex(example):
                value = Complex.unstack(value)
            return self._conform(value, example)
        if node.op == "get_attr":
            constant = operator.attrgetter(str(node.target))(self._module)
            value = tensor(as_real(constant))
            return Complex.unstack(value) if is_complex(constant) else value
        if isinstance(example, torch.SymInt):
            return evaluate(example, self._symbols)
        if node.target is torch.sym_float:
            return self._look_up(node.args[0]) * 1.0
        if _is_python(node):
            assert callable(node.target)
            return node.target(*map(self._look_up, node.args))
        return self._conform(self._apply(node), example)

    def _apply(self, node: fx.Node) -> Any:
        rule = _find_rule(node)
        assert rule and isinstance(node.target, OpOverload)
        args, kwargs = [], {}
        for index, declared in enumerate(node.target._schema.arguments):
            given = node.kwargs.get(declared.name, declared.default_value)
            given = self._look_up(node.args[index] if index < len(node.args) else given)
            if declared.name == "generator":
                if given is not None:
                    raise Error("only the default generator is supported")
            elif declared.name in _ABOUT_MEMORY:
                continue
            elif declared.kwarg_only:
                kwargs[declared.name] = given
            else:
                args.append(given)
        if rule.has_context:
            result, first = node.meta["val"], next(iter(node.all_input_nodes), node)
            result = result[0] if isinstance(result, list | tuple) else result
            shape = self._get_shape(result)
            dtype = get_dtype(result.dtype.to_real())
            args.insert(0, Context(first.meta["val"], shape, dtype))
        return rule.function(*args, **kwargs)

    def _conform(self, value: Any, example: Any) -> Any:
        """Gives a value the type that PyTorch has for it."""
        if isinstance(example, list | tuple):
            return [self._conform(*pair) for pair in zip(value, example, strict=True)]
        if value is None or not isinstance(example, torch.Tensor):
            return value
        if example.is_complex():
            z = Complex.of(value)
            return Complex(self._fit(z.real, example), self._fit(z.imag, example))
        return self._fit(value.real if isinstance(value, Complex) else value, example)

    def _fit(self, value: Any, example: torch.Tensor) -> Any:
        shape = self._get_shape(example)
        if not may_be_same(value.shape, shape):
            raise Error(
                f"Tuff gives the shape {value.shape}, and PyTorch {tuple(shape)}"
            )
        if not are_same(value.shape, shape):
            value = ops.reshape(value, shape)
        dtype = get_dtype(example.dtype.to_real())
        return value if value.dtype == dtype else value.astype(dtype)


def trace(module: fx.GraphModule, inputs: Sequence[Any]) -> list[Any]:
    """Adds the graph to the active trace, and returns its outputs."""
    check_ops(module.graph)
    return _Tracer(module).run(inputs)
