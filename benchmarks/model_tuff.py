"""Imports a row of suite `models` into Tuff, and binds a call of its module."""

import tempfile
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import torch
from torch import Tensor, nn
from torch.utils.dlpack import from_dlpack

import tuff
from model_check import Outcome, gather_results, gather_step
from model_rows import ModelRow
from tuff import _native

_DTYPES = {
    "f16": torch.float16,
    "bf16": torch.bfloat16,
    "f32": torch.float32,
    "i64": torch.int64,
}


@dataclass(frozen=True)
class Compiled:
    file: bytes
    # The first arguments and results of a training step, by name.
    state: dict[str, Tensor]
    # The arguments after those.
    inputs: Sequence[Tensor]


def compile_model(
    row: ModelRow, model: nn.Module, inputs: Sequence[Tensor]
) -> Compiled:
    """Follows the settings of `tuff.using`."""
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "model.tuff")
        if not row.training:
            tuff.from_torch(model, inputs, freeze=True).save(path)
            return Compiled(path.read_bytes(), {}, inputs)
        optimizer = row.training.optimizer(model.parameters())
        step = tuff.training_step(model, row.training.compute_loss, optimizer, inputs)
        step.save(path)
        rates = torch.tensor([group["lr"] for group in optimizer.param_groups])
        state = {name: from_dlpack(x) for name, x in step.state.items()}
        return Compiled(path.read_bytes(), state, [rates, *inputs])


def _as_bytes(x: Tensor) -> Tensor:
    return x.contiguous().flatten().view(torch.uint8)


class BoundCall:
    """A call with buffers of its own, in which a step overwrites its state."""

    def __init__(self, device: _native.Device, compiled: Compiled) -> None:
        foreign_bytes = device.used_bytes
        module = _native.Module(device, compiled.file)
        self.native = call = _native.Call(module, "main")
        self._state = compiled.state
        buffers = []
        for index, x in enumerate([*compiled.state.values(), *compiled.inputs]):
            buffers.append(_native.Buffer(device, x.nbytes))
            buffers[index].upload(_as_bytes(x).numpy())
            call.bind_input(index, buffers[index], x.shape)

        self._outputs = []
        for index, (element, shape) in enumerate(module.signatures[0][2]):
            host = torch.empty(tuple(shape), dtype=_DTYPES[element])
            if (donor := call.output_donor(index)) is None:
                buffer = _native.Buffer(device, host.nbytes)
                # All ones is NaN, so a result that is not written cannot pass.
                buffer.upload(_as_bytes(host).fill_(0xFF).numpy())
            else:
                buffer = buffers[donor]
            call.bind_output(index, buffer)
            self._outputs.append((buffer, host))
        call.prepare()
        # The weights, arguments, results and arena.
        self.device_bytes = device.used_bytes - foreign_bytes

    def compute(self) -> Outcome:
        """Returns what one call gives. In training, that must be the first."""
        self.native.run()
        for buffer, host in self._outputs:
            buffer.download(_as_bytes(host).numpy())
        results = [host for _, host in self._outputs]
        if not self._state:
            return gather_results(results)
        after = dict(zip(self._state, results[:-1], strict=True))
        return gather_step(results[-1], self._state, after)
