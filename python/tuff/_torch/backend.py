"""The back end of `torch.compile`: a program for each forward and backward graph."""

import functools
from collections.abc import Callable, Mapping, Sequence
from typing import Any

import numpy as np
import torch
from torch import fx
from torch._dynamo.backends.common import aot_autograd
from torch._functorch.partitioners import min_cut_rematerialization_partition
from torch._guards import TracingContext

from tuff._device import choose_device, using
from tuff._jit import jit
from tuff._native import Error
from tuff._torch import graph, transfer
from tuff._torch.symbols import Symbols, bind, evaluate, name_axes

_OPTIONS = ("device", "target", "fuse", "matmul_precision", "tuning", "tune")


class _Compiled:
    """One graph, as AOTAutograd calls it: with a list, which it may empty."""

    def __init__(
        self,
        module: fx.GraphModule,
        options: Mapping[str, Any],
        weights: Sequence[int] = (),
        tokens: Sequence[int] = (),
        visible: int | None = None,
    ) -> None:
        """`tokens` are inputs, and outputs after the `visible` ones, that are saved."""
        graph.check_ops(module.graph)
        # Wrappers copy only the attributes of the instance.
        self._boxed_call = True
        self._options = options
        self._weights, self._tokens = set(weights), set(tokens)
        inputs = module.graph.find_nodes(op="placeholder")
        self._inputs = [node.meta.get("val") for node in inputs]
        outputs: Any = module.graph.output_node().args[0]
        self._outputs = [
            n.meta.get("val") if isinstance(n, fx.Node) else n for n in outputs
        ]
        self._visible = len(outputs) if visible is None else visible

        def model(*values: Any) -> list[Any]:
            pairs = zip(values, self._inputs, strict=True)
            given = [x.shape[1] if isinstance(e, torch.SymInt) else x for x, e in pairs]
            results = graph.trace(module, given)
            pairs = zip(results, self._outputs, strict=True)
            return [None if isinstance(e, torch.SymInt) else x for x, e in pairs]

        axes = {
            index: names
            for index, example in enumerate(self._inputs)
            if (names := _name_axes(example))
        }
        self._for_each_shape = jit(model)
        self._for_all_shapes = jit(model, dynamic_axes=axes) if axes else None

    def __call__(self, arguments: list[Any]) -> list[Any]:
        symbols: Symbols = {}
        for value, example in zip(arguments, self._inputs, strict=True):
            if isinstance(example, torch.Tensor):
                bind(symbols, example.shape, value.shape)
            else:
                bind(symbols, [example], [value])
        with using(**self._options):
            device = choose_device(None)
            values = [self._accept(*pair, device) for pair in enumerate(arguments)]
            arguments.clear()
            results = self._run(values)
        return [self._give(*pair, symbols) for pair in enumerate(results)]

    def _accept(self, index: int, value: Any, device: str) -> Any:
        if isinstance(self._inputs[index], torch.SymInt):
            if value < 0:
                raise Error(
                    f"a dynamic integer must not be negative, but one is {value}"
                )
            # As the extent of an empty tensor, it can be part of shapes.
            return np.empty((0, value), bool)
        if not isinstance(value, torch.Tensor):
            return value
        if index in self._tokens:
            return transfer.redeem(value)
        if index in self._weights or isinstance(value, torch.nn.Parameter):
            return transfer.upload_weight(value, device)
        return value

    def _run(self, values: list[Any]) -> list[Any]:
        if self._for_all_shapes:
            try:
                self._for_all_shapes.trace(*values)
            except Error:
                # Some op needs a static extent.
                self._for_all_shapes = None
        return (self._for_all_shapes or self._for_each_shape)(*values)

    def _give(self, index: int, value: Any, symbols: Symbols) -> Any:
        example = self._outputs[index]
        if isinstance(example, torch.SymInt):
            return evaluate(example, symbols)
        if not isinstance(example, torch.Tensor):
            return value
        if index >= self._visible:
            return transfer.make_token(value, example, symbols)
        if value is None:
            raise Error(f"Tuff does not compute output {index} of this graph")
        return transfer.download(value, example, symbols)


def _name_axes(example: Any) -> dict[int, str]:
    if isinstance(example, torch.SymInt):
        return name_axes([0, example])
    return name_axes(example.shape) if isinstance(example, torch.Tensor) else {}


def _compile_forward(options: Any, module: fx.GraphModule, examples: Any) -> _Compiled:
    known = TracingContext.get().fw_metadata
    assert known
    return _Compiled(
        module, options, known.static_input_indices, visible=known.num_forward
    )


def _compile_backward(options: Any, module: fx.GraphModule, examples: Any) -> _Compiled:
    inputs = enumerate(module.graph.find_nodes(op="placeholder"))
    tokens = [index for index, node in inputs if not node.name.startswith("tangents")]
    return _Compiled(module, options, tokens=tokens)


def _partition(joint: fx.GraphModule, *args: Any, **kwargs: Any) -> Any:
    graph.check_ops(joint.graph)
    return min_cut_rematerialization_partition(joint, *args, **kwargs)


def compile_graph(
    module: fx.GraphModule,
    examples: Sequence[Any],
    options: Mapping[str, Any] | None = None,
) -> Callable[..., Any]:
    """`options` are those of `tuff.using`."""
    options = dict(options or {})
    if unknown := set(options) - set(_OPTIONS):
        raise Error(
            f"unknown options {sorted(unknown)}; there are {', '.join(_OPTIONS)}"
        )
    compiler = aot_autograd(
        fw_compiler=functools.partial(_compile_forward, options),
        bw_compiler=functools.partial(_compile_backward, options),
        partition_fn=_partition,
        decompositions=graph.get_decompositions(),
    )
    return compiler(module, examples)
