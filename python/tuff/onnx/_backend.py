"""The interface of `onnx.backend`, which ONNX's own tests drive."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import onnx
from onnx import helper
from onnx.backend import base

from tuff._errors import make_error
from tuff.onnx._model import Model, from_onnx
from tuff.onnx._types import download


class Prepared(base.BackendRep):
    def __init__(self, model: Model) -> None:
        self.model = model

    def run(self, inputs: Any, **kwargs: Any) -> tuple[Any, ...]:
        """Takes a list, a dict or one array, and gives NumPy arrays of ONNX's types."""
        if isinstance(inputs, Mapping):
            results = self.model._run((), dict(inputs))
        else:
            arrays = inputs if isinstance(inputs, list | tuple) else [inputs]
            results = self.model._run(arrays, {})
        outputs = base.namedtupledict("Outputs", self.model.output_names)
        return outputs(*(download(tensor, dtype) for tensor, dtype in results))


class Backend(base.Backend):
    """Runs models on the device that `tuff.using` or `TUFF_DEVICE` chooses.

    ONNX names only "CPU" and "CUDA". The first stands for that device here, since the
    arrays that go in and come out are the host's.
    """

    @classmethod
    def supports_device(cls, device: str) -> bool:
        return device.partition(":")[0] == "CPU"

    @classmethod
    def prepare(
        cls, model: onnx.ModelProto, device: str = "CPU", **kwargs: Any
    ) -> Prepared:
        if not cls.supports_device(device):
            message = (
                f"expects the device 'CPU', not {device!r}; choose with tuff.using"
            )
            raise make_error("prepare", message)
        return Prepared(from_onnx(model))

    @classmethod
    def run_model(
        cls, model: onnx.ModelProto, inputs: Any, device: str = "CPU", **kwargs: Any
    ) -> tuple[Any, ...]:
        return cls.prepare(model, device).run(inputs)

    @classmethod
    def run_node(
        cls,
        node: onnx.NodeProto,
        inputs: Any,
        device: str = "CPU",
        outputs_info: Any = None,
        **kwargs: Any,
    ) -> tuple[Any, ...]:
        """Runs one node, of the newest opset unless `opset_version=` is given."""
        if not isinstance(inputs, Mapping):
            names = [name for name in node.input if name]
            if len(names) != len(inputs):
                message = f"expects the inputs {names}, but got {len(inputs)}"
                raise make_error("run_node", message)
            inputs = dict(zip(names, inputs, strict=True))
        arrays = {name: np.asarray(value) for name, value in inputs.items()}
        declared = [
            helper.make_tensor_value_info(
                name, helper.np_dtype_to_tensor_dtype(array.dtype), array.shape
            )
            for name, array in arrays.items()
        ]
        outputs = [helper.make_empty_tensor_value_info(n) for n in node.output if n]
        version = kwargs.get("opset_version", onnx.defs.onnx_opset_version())
        model = helper.make_model(
            helper.make_graph([node], node.op_type, declared, outputs),
            opset_imports=[helper.make_opsetid("", version)],
        )
        return cls.run_model(model, arrays, device)
