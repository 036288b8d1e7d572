"""The doors to the importers, which load their frameworks only when used."""

from __future__ import annotations

import importlib.util
from collections.abc import Callable, Mapping, Sequence
from typing import TYPE_CHECKING, Any

from tuff._device import DeviceLike, TargetLike
from tuff._native import Error

if TYPE_CHECKING:
    from tuff._torch.model import Model
    from tuff._torch.training import TrainingStep
    from tuff.onnx import Model as OnnxModel


def require(package: str) -> None:
    if not importlib.util.find_spec(package):
        raise Error(f"this needs the package {package}: pip install {package}")


def from_torch(
    model: Any,
    args: Sequence[Any] | None = None,
    kwargs: Mapping[str, Any] | None = None,
    *,
    dynamic_shapes: Any = None,
    freeze: bool = True,
    device: DeviceLike = None,
    target: TargetLike = None,
) -> Model:
    """Imports a `torch.nn.Module`, or an `ExportedProgram`, for inference.

    `args`, `kwargs` and `dynamic_shapes` are those of `torch.export.export`. With
    `freeze=False` the weights are not compiled in, so it compiles sooner and runs slower.
    """
    require("torch")
    from tuff._torch.model import Model

    return Model(model, args, kwargs, dynamic_shapes, device, target, freeze)


def training_step(
    model: Any,
    loss: Callable[..., Any],
    optimizer: Any,
    args: Sequence[Any],
    *,
    dynamic_shapes: Any = None,
    device: DeviceLike = None,
    target: TargetLike = None,
) -> TrainingStep:
    """Makes one program of `loss(model, *args)`, its gradients and the update.

    `optimizer` is PyTorch's SGD, Adam or AdamW. The weights and its state move to the
    device, and stay there until `write_back()`.
    """
    require("torch")
    from tuff._torch.training import TrainingStep

    return TrainingStep(model, loss, optimizer, args, dynamic_shapes, device, target)


def from_onnx(
    model: Any, *, device: DeviceLike = None, target: TargetLike = None
) -> OnnxModel:
    """Imports an ONNX model, given as a path or a `ModelProto`."""
    require("onnx")
    from tuff import onnx

    return onnx.from_onnx(model, device=device, target=target)
