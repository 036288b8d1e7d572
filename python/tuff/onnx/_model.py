"""An ONNX model as a function, and as a standalone program."""

import os
from collections.abc import Sequence
from typing import Any

import onnx
from google.protobuf.message import DecodeError  # type: ignore[import-untyped]

import tuff
from tuff._device import REFERENCE, DeviceLike, TargetLike, choose_device
from tuff._dtypes import DType
from tuff._errors import locate, make_error, strip_caller
from tuff._native import Error
from tuff._tensor import Tensor
from tuff.onnx._functions import read_functions
from tuff.onnx._graph import Graph, read_opsets
from tuff.onnx._inputs import bind, read_inputs
from tuff.onnx._running import Runner
from tuff.onnx._support import check_support
from tuff.onnx._tracing import trace_graph
from tuff.onnx._values import RANDOM, Computed, NeedsValues, Value, freezing

_TITLE = "from_onnx"


class Model:
    """What `from_onnx` returns. Threads may share it."""

    def __init__(
        self, proto: onnx.ModelProto, device: DeviceLike, target: TargetLike
    ) -> None:
        """Not for users: it comes from `from_onnx`."""
        opsets = read_opsets(proto.opset_import)
        functions = read_functions(proto)
        check_support(proto, opsets, functions)
        graph = Graph.read(proto.graph, opsets)
        inputs = read_inputs(v for v in proto.graph.input if v.name in graph.inputs)
        self.input_names = tuple(graph.inputs)
        self.output_names = tuple(graph.outputs)
        self._inputs, self._constants = inputs, graph.constants

        def onnx_model(*tensors: Tensor) -> list[Tensor]:
            values: list[Value] = []
            for entry, tensor in zip(inputs, tensors, strict=True):
                values.append(Computed(tensor, entry.dtype))
                values[-1].sources = frozenset([entry.name])
            with freezing():
                return [x.tensor() for x in trace_graph(graph, values, functions)]

        axes = {index: entry.axes for index, entry in enumerate(inputs)}
        self._device = choose_device(device)
        self._whole = tuff.jit(
            onnx_model, dynamic_axes=axes, device=self._device, target=target
        )
        self._runner = Runner(graph, inputs, functions, self._device, target)

    def __call__(self, /, *arrays: Any, **by_name: Any) -> Any:
        """Returns a tensor for one output, and otherwise a tuple."""
        outputs = tuple(tensor for tensor, _ in self._run(arrays, by_name))
        return outputs[0] if len(outputs) == 1 else outputs

    @property
    def mlir(self) -> str:
        """The standalone program, with constant weights and dynamic axes."""
        return self._trace().mlir

    def save_mlir(self, path: str | os.PathLike[str]) -> None:
        """Writes the text, and beside it the weights as a .safetensors file."""
        traced = self._trace()
        weights = {
            name: value.weights[REFERENCE]
            for name, value in self._constants.items()
            if REFERENCE in value.weights
        }
        traced.save_mlir(path, weights)

    def save(self, path: str | os.PathLike[str]) -> None:
        """Compiles the standalone program, and writes it as a .tuff file."""
        self._trace().save(path)

    def _trace(self) -> tuff.Traced:
        try:
            examples: list[Any] = [entry.make_example() for entry in self._inputs]
            return self._whole.trace(*examples)
        except NeedsValues as need:
            reason = f"the graph runs in stages, since {need.place} {_explain(need)}"
        except Error as error:
            reason = strip_caller(error)
        raise make_error(_TITLE, f"no one program serves every call: {reason}")

    def _run(
        self, arrays: Sequence[Any], by_name: dict[str, Any]
    ) -> list[tuple[Tensor, DType]]:
        try:
            return self._runner.run(bind(self._inputs, arrays, by_name))
        except Error as error:
            raise locate(_TITLE, error) from error.__cause__


def _explain(need: NeedsValues) -> str:
    inputs = sorted(need.names - {RANDOM})
    if not inputs:
        return "needs the value of a random op"
    listed = ", ".join(map(repr, inputs))
    return f"needs the value of the input{'s' * (len(inputs) > 1)} {listed}"


def _load(model: object) -> onnx.ModelProto:
    if isinstance(model, str | os.PathLike):
        path = os.fspath(model)
        try:
            model = onnx.load(path)
        except (
            OSError,
            DecodeError,
            ValueError,
            onnx.checker.ValidationError,
        ) as error:
            raise Error(f"cannot read {path}: {error}") from None
    if not isinstance(model, onnx.ModelProto):
        raise Error(f"expects a path or a ModelProto, but got {type(model).__name__}")
    if not model.graph.output:
        raise Error("expects a model whose graph has outputs")
    return model


def from_onnx(
    model: str | os.PathLike[str] | onnx.ModelProto,
    *,
    device: DeviceLike = None,
    target: TargetLike = None,
) -> Model:
    """Imports an ONNX model from a file, with its external data, or from a message.

    One error lists every op and attribute that is not supported. The model is traced
    and compiled when it is first called, saved or asked for its text.
    """
    try:
        return Model(_load(model), device, target)
    except Error as error:
        raise locate(_TITLE, error) from None
