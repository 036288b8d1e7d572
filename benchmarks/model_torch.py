"""Runs a row of suite `models` in PyTorch: for its results, its times and its memory."""

import copy
import gc
from collections.abc import Sequence
from typing import Any

import torch
from torch import Tensor, nn

from harness import Machine
from model_check import Outcome, gather_results, gather_step
from model_rows import ModelRow
from torch_side import time_graph, time_host, time_replays

LAYOUTS = {
    "channels-first": torch.contiguous_format,
    "channels-last": torch.channels_last,
}


def list_layouts(model: nn.Module) -> list[str]:
    has_images = any(weight.dim() == 4 for weight in model.parameters())
    return list(LAYOUTS)[: 1 + has_images]


class Peer:
    """A copy of a row's model and inputs on PyTorch's device."""

    def __init__(
        self,
        machine: Machine,
        row: ModelRow,
        model: nn.Module,
        inputs: Sequence[Tensor],
        layout: str = "channels-first",
        is_exact: bool = False,
    ) -> None:
        """With `is_exact`, it computes in true f32."""

        def place(x: Tensor) -> Tensor:
            x = x.float() if is_exact and x.is_floating_point() else x
            form = LAYOUTS[layout] if x.dim() == 4 else torch.contiguous_format
            return x.to(machine.torch_device, memory_format=form)

        torch.backends.cudnn.benchmark = not is_exact
        torch.backends.cudnn.allow_tf32 = False
        torch.backends.cuda.matmul.allow_tf32 = False
        self._is_cuda = machine.cuda
        self._model: Any = copy.deepcopy(model)
        for tensor in (*self._model.parameters(), *self._model.buffers()):
            tensor.data = place(tensor.data)
        self._inputs = list(map(place, inputs))
        self._optimizer = None
        if training := row.training:
            self._loss = training.judge if is_exact else training.compute_loss
            self._optimizer = training.optimizer(
                self._model.parameters(), fused=machine.cuda
            )
            for group in self._optimizer.param_groups:
                if "capturable" in group:
                    group["capturable"] = machine.cuda

    def _call(self) -> Any:
        if not self._optimizer:
            with torch.no_grad():
                return self._model(*self._inputs)
        loss = self._loss(self._model, *self._inputs)
        loss.backward()  # type: ignore[no-untyped-call]
        self._optimizer.step()
        self._optimizer.zero_grad()
        return loss

    def _repeat(self, count: int) -> None:
        for _ in range(count):
            self._call()

    def compute(self) -> Outcome:
        """Returns what one call gives. In training, that must be the first."""
        if not self._optimizer:
            results = self._call()
            return gather_results(results if isinstance(results, tuple) else [results])
        before = {k: x.cpu().clone() for k, x in self._model.state_dict().items()}
        loss = self._call()
        after = self._model.state_dict()
        for name, weight in self._model.named_parameters():
            for key, value in self._optimizer.state[weight].items():
                after[f"{name}:{key}"] = value
        return gather_step(loss, before, after)

    def time_eager(self) -> float:
        return time_replays(self._call) if self._is_cuda else time_host(self._repeat)

    def time_graph(self) -> float:
        return time_graph(self._repeat) if self._is_cuda else time_host(self._repeat)

    def time_compiled(self) -> float:
        """The model stays compiled."""
        torch.compiler.reset()
        options: Any = (
            {"mode": "reduce-overhead"} if self._is_cuda else {"backend": "eager"}
        )
        self._model = torch.compile(self._model, dynamic=False, **options)
        return self.time_eager()

    def measure_memory(self) -> int | None:
        """Returns the peak of an eager call, once cuDNN has tried its algorithms."""
        if not self._is_cuda:
            return None
        self._repeat(2)
        own = [*self._model.parameters(), *self._model.buffers(), *self._inputs]
        for state in self._optimizer.state.values() if self._optimizer else ():
            own += state.values()
        gc.collect()
        foreign = torch.cuda.memory_allocated() - sum(x.nbytes for x in own)
        torch.cuda.reset_peak_memory_stats()
        self._call()
        return int(torch.cuda.max_memory_allocated() - foreign)
