"""A model, its loss and its optimizer as one program, whose state stays on the device."""

import os
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
import torch
from torch.utils.dlpack import from_dlpack

from tuff._device import DeviceLike, TargetLike
from tuff._grad import value_and_grad
from tuff._jit import Traced, jit
from tuff._native import Error
from tuff._tensor import Tensor, tensor
from tuff._torch.exported import Exported, export
from tuff._torch.optimizers import get_method
from tuff._torch.pairs import as_complex, as_real


class _Objective(torch.nn.Module):
    def __init__(self, model: torch.nn.Module, loss: Callable[..., Any]) -> None:
        super().__init__()
        self.model, self.loss = model, loss

    def forward(self, *args: Any) -> Any:
        return self.loss(self.model, *args)


def _get_settings(optimizer: torch.optim.Optimizer) -> list[dict[str, Any]]:
    """Returns what is compiled in."""
    changing = "params", "lr", "initial_lr"
    groups = optimizer.param_groups
    return [{k: v for k, v in group.items() if k not in changing} for group in groups]


class TrainingStep:
    """What `tuff.training_step` returns."""

    def __init__(
        self,
        model: torch.nn.Module,
        loss: Callable[..., Any],
        optimizer: torch.optim.Optimizer,
        args: Sequence[Any],
        dynamic_shapes: Any,
        device: DeviceLike,
        target: TargetLike,
    ) -> None:
        self._optimizer, self._method = optimizer, get_method(optimizer)
        self._settings = _get_settings(optimizer)
        shapes = None if dynamic_shapes is None else (tuple(dynamic_shapes),)
        self._exported = Exported(export(_Objective(model, loss), args, None, shapes))
        weights, used = self._exported.weights, self._exported.find_used()
        # Tied weights share the first of their names.
        first = {id(weight): name for name, weight in reversed(weights.items())}
        self._names = {name: first[id(weight)] for name, weight in weights.items()}
        used = {self._names[name] for name in used}
        # For each weight that is trained, the number of its group.
        self._groups = {
            first[id(weight)]: number
            for number, group in enumerate(optimizer.param_groups)
            for weight in group["params"]
            if weight.requires_grad and first.get(id(weight)) in used
        }
        if not self._groups:
            raise Error("the loss depends on none of the optimizer's parameters")

        self._state: dict[str, dict[str, Tensor]] = {}
        for name in dict.fromkeys(self._names.values()):
            state = {"value": weights[name]}
            if name in self._groups:
                old = optimizer.state.get(weights[name], {})
                settings = self._settings[self._groups[name]]
                state |= self._method.start(weights[name], old, settings)
            self._state[name] = {
                k: tensor(as_real(x), device=device) for k, x in state.items()
            }
        self._jitted = jit(
            self._step,
            donate_argnums=0,
            dynamic_axes=self._exported.get_dynamic_axes(first=2),
            device=device,
            target=target,
        )
        self._traced: Traced = self._jitted.trace(*self._get_arguments(args))

    def _step(self, state: Any, rates: Any, *tensors: Any) -> Any:
        def get_loss(trained: dict[str, Any]) -> Any:
            weights = {
                alias: trained.get(name, state[name]["value"])
                for alias, name in self._names.items()
            }
            changed, results = self._exported.trace(weights, tensors)
            if len(results) != 1 or results[0].shape != ():
                raise Error("the loss must be one tensor of rank 0")
            return results[0], changed

        trained = {name: state[name]["value"] for name in self._groups}
        (loss, changed), gradients = value_and_grad(get_loss, has_aux=True)(trained)
        new = {name: dict(entry) for name, entry in state.items()}
        for name, value in changed.items():
            new[self._names[name]]["value"] = value
        for name, number in self._groups.items():
            weight, own = self._method.update(
                trained[name],
                gradients[name],
                state[name],
                rates[number],
                self._settings[number],
            )
            for key, value in (own | {"value": weight}).items():
                new[name][key] = value.astype(state[name][key].dtype)
        return new, loss

    def _get_arguments(self, args: Sequence[Any]) -> list[Any]:
        if _get_settings(self._optimizer) != self._settings:
            raise Error(
                "of the optimizer's settings, only the learning rate may change"
            )
        rates = [float(group["lr"]) for group in self._optimizer.param_groups]
        return [
            self._state,
            np.array(rates, np.float32),
            *self._exported.flatten(args, {}),
        ]

    def __call__(self, *args: Any) -> Tensor:
        """Takes one step, at the optimizer's present learning rates. Gives the loss."""
        self._state, loss = self._jitted(*self._get_arguments(args))
        assert isinstance(loss, Tensor)
        return loss

    @property
    def state(self) -> dict[str, Tensor]:
        """The first arguments and results of the saved program, in order."""
        return {
            name.removeprefix("model.") + f":{key}" * (key != "value"): value
            for name, entry in self._state.items()
            for key, value in entry.items()
        }

    def write_back(self) -> None:
        """Copies the weights and buffers to the model, and its state to the optimizer."""
        changed = {self._names[name] for name in self._exported.changed}
        for name in (*self._groups, *changed):
            state = {k: from_dlpack(x) for k, x in self._state[name].items()}
            weight = self._exported.weights[name]
            if weight.is_complex():
                state |= {k: as_complex(x) for k, x in state.items() if x.ndim}
            with torch.no_grad():
                weight.copy_(state.pop("value"))
            if state.get("step", 0) > 0:
                self._optimizer.state[weight].update(state)

    @property
    def mlir(self) -> str:
        return self._traced.mlir

    def save(self, path: str | os.PathLike[str]) -> None:
        """Writes a .tuff file, which holds the program but not the state."""
        self._traced.save(path)
