"""A program from `torch.export`, as a function that Tuff can trace."""

import contextlib
import gc
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

import torch
from torch.export import ExportedProgram
from torch.export.graph_signature import InputKind, OutputKind
from torch.utils import _pytree as pytree

from tuff._dtypes import check_type, get_dtype, get_element
from tuff._native import Error
from tuff._torch import direct, graph
from tuff._torch.pairs import as_real, get_real_shape
from tuff._torch.symbols import Symbols, bind, name_axes


@contextlib.contextmanager
def _without_collections() -> Iterator[None]:
    """Python's collector takes a quarter of PyTorch's time to trace, and frees little."""
    was_enabled = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if was_enabled:
            gc.enable()


def _get_decompositions() -> Any:
    table: Any = torch.export.default_decompositions()
    for op in list(table):
        if graph.has_rule(op):
            del table[op]
    table.update(graph.get_decompositions())
    return table


def export(model: Any, args: Any, kwargs: Any, dynamic_shapes: Any) -> ExportedProgram:
    seen = set()

    def separate(x: torch.Tensor) -> torch.Tensor:
        """PyTorch would take two examples that are one tensor to be so in every call.

        It also fails on some views, such as those from `view_as_complex`.
        """
        is_new = id(x) not in seen
        seen.add(id(x))
        return x if is_new and x._base is None else x.clone()

    args, kwargs = pytree.tree_map_only(
        torch.Tensor, separate, (tuple(args), dict(kwargs or {}))
    )
    with _without_collections():
        return torch.export.export(model, args, kwargs, dynamic_shapes=dynamic_shapes)


class Exported:
    def __init__(self, program: ExportedProgram) -> None:
        module = direct.make_functional(program.graph_module)
        if module is None:
            with _without_collections():
                program = program.run_decompositions(_get_decompositions())
            module = program.graph_module
            graph.check_ops(module.graph)
        self._program, self._module = program, module
        signature = program.graph_signature
        stored = {**program.state_dict, **program.constants}
        # Parameters, buffers and constants, by name.
        self.weights: dict[str, Any] = {}
        # For each leaf of the arguments, a fake tensor or the value that is compiled in.
        self._examples: list[Any] = []
        nodes = program.graph.find_nodes(op="placeholder")
        for spec, node in zip(signature.input_specs, nodes, strict=True):
            if spec.kind == InputKind.USER_INPUT:
                self._examples.append(getattr(spec.arg, "value", node.meta["val"]))
            elif isinstance(stored.get(str(spec.target)), torch.Tensor):
                self.weights[str(spec.target)] = stored[str(spec.target)]
            else:
                raise Error(f"cannot import the input {node.name}, a {spec.kind.name}")
        if any(isinstance(example, torch.SymInt) for example in self._examples):
            raise Error("an integer argument cannot be dynamic; pass a tensor")
        # The names of the buffers that the program changes.
        self.changed: list[str] = []
        for result in signature.output_specs:
            if result.kind == OutputKind.BUFFER_MUTATION:
                self.changed.append(str(result.target))
            elif result.kind != OutputKind.USER_OUTPUT:
                raise Error(
                    f"the model changes {result.target} in place; return it instead"
                )

    def get_dynamic_axes(self, first: int = 0) -> dict[int, dict[int, str]]:
        """For a function that takes the arguments' tensors from position `first`."""
        tensors = (each for each in self._examples if isinstance(each, torch.Tensor))
        named = enumerate((name_axes(each.shape) for each in tensors), first)
        return {index: axes for index, axes in named if axes}

    def find_used(self) -> set[str]:
        """Returns the names of the weights that some op reads."""
        nodes = self._program.graph.find_nodes(op="placeholder")
        pairs = zip(self._program.graph_signature.input_specs, nodes, strict=True)
        return {str(spec.target) for spec, node in pairs if spec.target and node.users}

    def flatten(self, args: Sequence[Any], kwargs: Mapping[str, Any]) -> list[Any]:
        """Returns the tensors among arguments that are like the examples."""
        expected = self._program.call_spec.in_spec
        names = expected.child(1).context
        ordered = {name: kwargs[name] for name in names if name in kwargs} | dict(
            kwargs
        )
        leaves, structure = pytree.tree_flatten((tuple(args), ordered))
        if structure != expected:
            raise Error("the arguments are not nested as the example's were")
        tensors = []
        symbols: Symbols = {}
        for index, (leaf, example) in enumerate(
            zip(leaves, self._examples, strict=True)
        ):
            if isinstance(example, torch.Tensor):
                tensors.append(as_real(leaf))
                _check_tensor(index, tensors[-1], example)
                bind(symbols, get_real_shape(example), tensors[-1].shape)
            elif leaf != example:
                raise Error(
                    f"argument {index} was exported as {example!r}, not {leaf!r}"
                )
        for symbol, bounds in self._program.range_constraints.items():
            size = symbols.get(str(symbol))
            # PyTorch starts every range at 2, but means its programs for 0 and 1 too.
            if size is not None and (size > bounds.upper or size < bounds.lower > 2):
                raise Error(f"an extent is {size}, but was exported for {bounds}")
        return tensors

    def trace(
        self, weights: Mapping[str, Any], tensors: Sequence[Any]
    ) -> tuple[dict[str, Any], list[Any]]:
        """Returns the buffers that have changed, and the leaves of the result."""
        given = iter(tensors)
        leaves = (
            next(given) if isinstance(e, torch.Tensor) else e for e in self._examples
        )
        inputs = [
            next(leaves)
            if spec.kind == InputKind.USER_INPUT
            else weights[str(spec.target)]
            for spec in self._program.graph_signature.input_specs
        ]
        outputs = graph.trace(self._module, inputs)
        return dict(zip(self.changed, outputs, strict=False)), outputs[
            len(self.changed) :
        ]

    def unflatten(self, leaves: Sequence[Any]) -> Any:
        return pytree.tree_unflatten(leaves, self._program.call_spec.out_spec)


def _check_tensor(index: int, value: Any, example: torch.Tensor) -> None:
    if not hasattr(value, "shape"):
        raise Error(f"argument {index} must be a tensor, not {type(value).__name__}")
    shape = [size if type(size) is int else -1 for size in get_real_shape(example)]
    expected = get_element(example.dtype.to_real()), shape
    check_type(f"argument {index}", expected, get_dtype(value.dtype), value.shape)
