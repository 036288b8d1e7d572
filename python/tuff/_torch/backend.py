"""The back end of `torch.compile`: a program for each forward and backward graph."""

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
from tuff._torch import fallback, graph, transfer
from tuff._torch.pairs import as_real
from tuff._torch.symbols import Symbols, bind, evaluate, name_axes

_OPTIONS = (
    "device",
    "target",
    "fuse",
    "matmul_precision",
    "tuning",
    "tune",
    "fallback",
)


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
        return as_real(value)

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


class _Compiler:
    """Compiles the forward and the backward graph of one function."""

    def __init__(self, options: Mapping[str, Any]) -> None:
        self._options = {k: v for k, v in options.items() if k != "fallback"}
        self._may_fall_back = bool(options.get("fallback"))
        # Both graphs must agree on where the saved tensors are.
        self._falls_back = False

    def _check(self, module: fx.GraphModule) -> None:
        if not self._may_fall_back:
            graph.check_ops(module.graph)
        elif graph.find_missing(module.graph):
            self._falls_back = True

    def _split(self, module: fx.GraphModule) -> Any:
        return fallback.split(module, lambda part: _Compiled(part, self._options))

    def partition(self, joint: fx.GraphModule, *args: Any, **kwargs: Any) -> Any:
        self._check(joint)
        return min_cut_rematerialization_partition(joint, *args, **kwargs)

    def compile_forward(self, module: fx.GraphModule, examples: Any) -> Any:
        self._check(module)
        if self._falls_back:
            return self._split(module)
        known = TracingContext.get().fw_metadata
        assert known
        weights = known.static_input_indices
        return _Compiled(module, self._options, weights, visible=known.num_forward)

    def compile_backward(self, module: fx.GraphModule, examples: Any) -> Any:
        if self._falls_back:
            return self._split(module)
        inputs = enumerate(module.graph.find_nodes(op="placeholder"))
        tokens = [i for i, node in inputs if not node.name.startswith("tangents")]
        return _Compiled(module, self._options, tokens=tokens)


def compile_graph(
    module: fx.GraphModule,
    examples: Sequence[Any],
    options: Mapping[str, Any] | None = None,
) -> Callable[..., Any]:
    """`options` are those of `tuff.using`, and `fallback`."""
    options = dict(options or {})
    if unknown := set(options) - set(_OPTIONS):
        raise Error(
            f"unknown options {sorted(unknown)}; there are {', '.join(_OPTIONS)}"
        )
    compiler = _Compiler(options)
    return aot_autograd(
        fw_compiler=compiler.compile_forward,
        bw_compiler=compiler.compile_backward,
        partition_fn=compiler.partition,
        decompositions=graph.get_decompositions(),
    )(module, examples)
