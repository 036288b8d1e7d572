"""An ONNX model as a jitted function."""

import math
import os
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
import onnx
from google.protobuf.message import DecodeError  # type: ignore[import-untyped]

import tuff
from tuff._arrays import Array
from tuff._device import DeviceLike, TargetLike, choose_device
from tuff._dtypes import DType
from tuff._errors import locate, make_error
from tuff._native import Error
from tuff._tensor import Tensor
from tuff.onnx._functions import read_functions
from tuff.onnx._graph import Graph, read_opsets
from tuff.onnx._inputs import bind, read_inputs
from tuff.onnx._support import check_support
from tuff.onnx._tracing import strip_caller, trace_graph
from tuff.onnx._types import download
from tuff.onnx._values import Computed, Known, NeedsValues, Value

_TITLE = "from_onnx"
# A larger input is data, and a program for each of its values would be of no use.
_MAX_PINNED_SIZE = 64

# The inputs whose values are compiled in: each one's position, shape and bytes.
type _Pinned = tuple[tuple[int, tuple[int, ...], bytes], ...]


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
        self._inputs = inputs
        self._pinned: frozenset[str] = frozenset()
        self._is_per_shape = not any(entry.axes for entry in inputs)

        def onnx_model(pinned: _Pinned, *tensors: Tensor) -> list[tuple[Tensor, DType]]:
            values: list[Value] = []
            for entry, tensor in zip(inputs, tensors, strict=True):
                values.append(Computed(tensor, entry.dtype))
                values[-1].sources = frozenset([entry.name])
            for index, shape, data in pinned:
                array = np.frombuffer(data, inputs[index].dtype)
                values[index] = Known(array.reshape(shape))
            return [
                (x.tensor(), x.dtype) for x in trace_graph(graph, values, functions)
            ]

        axes = {1 + index: entry.axes for index, entry in enumerate(inputs)}
        self._device = choose_device(device)
        options: Any = {"static_argnums": 0, "device": self._device, "target": target}
        self._general = tuff.jit(onnx_model, dynamic_axes=axes, **options)
        self._per_shape = tuff.jit(onnx_model, **options)

    def __call__(self, /, *arrays: Any, **by_name: Any) -> Any:
        """Returns a tensor for one output, and otherwise a tuple."""
        outputs = tuple(tensor for tensor, _ in self._run(arrays, by_name))
        return outputs[0] if len(outputs) == 1 else outputs

    @property
    def mlir(self) -> str:
        """The standalone program, with constant weights and dynamic axes."""
        return self._trace().mlir

    def save(self, path: str | os.PathLike[str]) -> None:
        """Compiles the standalone program, and writes it as a .tuff file."""
        self._trace().save(path)

    def _trace(self) -> tuff.Traced:
        try:
            examples: list[Any] = [entry.make_example() for entry in self._inputs]
            return self._general.trace((), *examples)
        except NeedsValues as need:
            reason = f"{need.place} needs the value of {_list_inputs(need.names)}"
        except Error as error:
            reason = strip_caller(error)
        raise make_error(_TITLE, f"no one program serves every call: {reason}")

    def _run(
        self, arrays: Sequence[Any], by_name: dict[str, Any]
    ) -> list[tuple[Tensor, DType]]:
        try:
            given = bind(self._inputs, arrays, by_name)
            if self._is_per_shape:
                return self._pin_and(self._per_shape, given)
            try:
                return self._pin_and(self._general, given)
            except Error:
                # Such as a symbolic axis of 1 that broadcasts, which fails at launch.
                results = self._pin_and(self._per_shape, given)
            try:
                self._pin_and(self._general.trace, given)
            except Error:
                self._is_per_shape = True
            return results
        except Error as error:
            raise locate(_TITLE, error) from error.__cause__

    def _pin_and[R](
        self, function: Callable[..., R], given: Sequence[Tensor | Array]
    ) -> R:
        """Calls `function`, with the value of each input that tracing asks for."""
        while True:
            pinned = tuple(
                (index, x.shape, _read_bytes(x, entry.dtype))
                for index, (entry, x) in enumerate(
                    zip(self._inputs, given, strict=True)
                )
                if entry.name in self._pinned
            )
            try:
                return function(pinned, *given)
            except NeedsValues as need:
                shapes = dict(
                    zip(self.input_names, (x.shape for x in given), strict=True)
                )
                if any(math.prod(shapes[n]) > _MAX_PINNED_SIZE for n in need.names):
                    raise Error(
                        f"{need.place}: a shape or an attribute that depends on the "
                        f"data in {_list_inputs(need.names)} is not supported"
                    ) from None
                self._pinned |= need.names


def _list_inputs(names: frozenset[str]) -> str:
    return f"the input{'s' * (len(names) > 1)} {', '.join(map(repr, sorted(names)))}"


def _read_bytes(x: Tensor | Array, dtype: DType) -> bytes:
    tensor = x if isinstance(x, Tensor) else tuff.tensor(x, device="reference")
    return download(tensor, dtype).tobytes()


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
