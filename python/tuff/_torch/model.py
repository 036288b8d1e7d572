"""A PyTorch model as a program of Tuff's, with its weights on the device."""

import os
from collections.abc import Mapping, Sequence
from typing import Any

import torch

from tuff._device import (
    REFERENCE,
    DeviceLike,
    TargetLike,
    choose_device,
    opening_meanwhile,
)
from tuff._jit import Traced, jit
from tuff._module import Module
from tuff._native import Error
from tuff._tensor import tensor
from tuff._torch.exported import Exported, export
from tuff._torch.pairs import as_real


class Model:
    """What `tuff.from_torch` returns. It has a copy of the weights as they were then."""

    def __init__(
        self,
        model: Any,
        args: Sequence[Any] | None,
        kwargs: Mapping[str, Any] | None,
        dynamic_shapes: Any,
        device: DeviceLike,
        target: TargetLike,
        freeze: bool,
    ) -> None:
        if not isinstance(model, torch.export.ExportedProgram):
            if not isinstance(args, tuple | list):
                raise Error("expects a tuple of example arguments beside the model")
            with opening_meanwhile(device):
                model = export(model, args, kwargs, dynamic_shapes)
        elif args is None:
            args, kwargs = model.example_inputs
        self._exported = exported = Exported(model)
        if exported.changed:
            raise Error(
                f"the model changes its buffer {exported.changed[0]}; call its eval(), "
                "or train it with tuff.training_step"
            )
        copies = {id(x): x for x in exported.weights.values()}
        # A frozen program has its own copy on the device.
        place = REFERENCE if freeze else device
        copies = {key: tensor(as_real(x), device=place) for key, x in copies.items()}
        self._weights = weights = {
            name: copies[id(x)] for name, x in exported.weights.items()
        }

        def model_function(*tensors: Any) -> list[Any]:
            return exported.trace(weights, tensors)[1]

        axes = exported.get_dynamic_axes()
        self._jitted = jit(
            model_function,
            dynamic_axes=axes,
            freeze=freeze,
            device=choose_device(device),
            target=target,
        )
        self._traced: Traced = self._jitted.trace(*exported.flatten(args, kwargs or {}))

    def __call__(self, *args: Any, **kwargs: Any) -> Any:
        """Takes and gives what the model does, but gives `tuff.Tensor`s."""
        tensors = self._exported.flatten(args, kwargs)
        return self._exported.unflatten(self._jitted(*tensors))

    @property
    def mlir(self) -> str:
        """The text, with the weights as constants."""
        return self._traced.mlir

    def save_mlir(self, path: str | os.PathLike[str]) -> None:
        """Writes the text, and beside it the weights as a .safetensors file."""
        self._traced.save_mlir(path, self._weights)

    def compile(self) -> Module:
        return self._traced.compile()

    def save(self, path: str | os.PathLike[str]) -> None:
        """Writes a .tuff file, whose `main` takes and gives the tensors in order."""
        self._traced.save(path)
