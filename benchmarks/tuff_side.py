"""Compiles a row with Tuff, checks its result, and binds calls for timing."""

from collections.abc import Sequence

import torch

from harness import Machine
from rows import F16, F32, I32, I64, Operand, Row
from torch_side import compute_expected
from tuff import _native

# An element may be off by this share of its own size plus the result's typical
# size. For f16 that is two roundings; for f32, those of a long sum.
_TOLERANCES = {F32: 1e-4, F16: 2e-3, I32: 0.0, I64: 0.0}


class MismatchError(Exception):
    """Tuff's result is not PyTorch's."""


def compile_row(
    machine: Machine, row: Row, schedule: str = "default", tuning: str = ""
) -> _native.Module:
    return compile_source(machine, row, row.source(schedule), tuning)


def compile_source(
    machine: Machine, row: Row, source: str, tuning: str = ""
) -> _native.Module:
    device = machine.tuff_device
    program = _native.Program(source, row.name)
    file = program.compile([device.description], True, row.precision, tuning)
    return _native.Module(device, file)


def tune_row(machine: Machine, row: Row, tuning: str, budget: float) -> None:
    program = _native.Program(row.source(), row.name)
    program.tune(machine.tuff_device, tuning, budget, len, precision=row.precision)


class HostMemory:
    """The memory through which tensors pass between CUDA and Vulkan.

    It is pinned and reused, since fresh pages would cost more than the copies.
    """

    def __init__(self, machine: Machine, rows: Sequence[Row]):
        size = max(o.size for row in rows for o in (*row.inputs, *row.outputs))
        self._bytes = torch.empty(size, dtype=torch.uint8, pin_memory=machine.cuda)

    def as_bytes(self, operand: Operand) -> torch.Tensor:
        return self._bytes[: operand.size]

    def as_tensor(self, operand: Operand) -> torch.Tensor:
        return self.as_bytes(operand).view(operand.dtype).view(operand.shape)


class Workspace:
    """A row's buffers on Tuff's device, which all its schedules share."""

    def __init__(
        self,
        machine: Machine,
        host: HostMemory,
        row: Row,
        inputs: Sequence[torch.Tensor],
    ):
        self._host = host
        self._row = row
        self._expected = compute_expected(row, inputs)
        self._slack = [0.0] * len(self._expected)
        if row.judged_by_peer:
            theirs = row.peer(*inputs)
            pairs = zip(
                theirs if len(row.outputs) > 1 else [theirs],
                self._expected,
                strict=True,
            )
            self._slack = [2 * float((y - exact).abs().max()) for y, exact in pairs]
        self._set_count = machine.count_sets(row.inputs)

        def allocate(operand: Operand, count: int) -> list[_native.Buffer]:
            size = operand.size
            return [_native.Buffer(machine.tuff_device, size) for _ in range(count)]

        self._outputs = [
            allocate(o, machine.count_output_sets(row)) for o in row.outputs
        ]
        self._inputs = [
            allocate(o, self._set_count if o.needed else 1) for o in row.inputs
        ]
        for operand, x, buffers in zip(row.inputs, inputs, self._inputs, strict=True):
            host.as_tensor(operand).copy_(x.to(operand.dtype))
            for buffer in buffers:
                buffer.upload(host.as_bytes(operand).numpy())

    def bind(self, module: _native.Module, turn: int) -> _native.Call:
        """Returns a call on one set of the rotating buffers."""
        call = _native.Call(module, "main")
        for index, buffers in enumerate(self._inputs):
            shape = self._row.inputs[index].shape
            call.bind_input(index, buffers[turn % len(buffers)], shape)
        for index, buffers in enumerate(self._outputs):
            call.bind_output(index, buffers[turn % len(buffers)])
        return call

    def bind_checked(self, module: _native.Module) -> list[_native.Call]:
        """Returns a call for each set, once the first has given the right result."""
        calls = [self.bind(module, turn) for turn in range(self._set_count)]
        outputs = list(zip(self._row.outputs, self._outputs, strict=True))
        # All ones is NaN or -1, so that an earlier result cannot pass for this one.
        for operand, buffers in outputs:
            buffers[0].upload(self._host.as_bytes(operand).fill_(0xFF).numpy())
        calls[0].run()
        for index, (operand, buffers) in enumerate(outputs):
            buffers[0].download(self._host.as_bytes(operand).numpy())
            actual = self._host.as_tensor(operand)
            compare(index, actual, self._expected[index], self._slack[index])
        return calls


def compare(
    index: int, actual: torch.Tensor, expected: torch.Tensor, slack: float = 0
) -> None:
    """Raises MismatchError unless every element of an output is close enough."""
    tolerance = _TOLERANCES[actual.dtype]
    actual = actual.to(expected.device).to(expected.dtype)
    if tolerance:
        typical = expected.nan_to_num(0, 0, 0).square().mean().sqrt()
        right = (actual - expected).abs() <= tolerance * (
            expected.abs() + typical
        ) + slack
        right |= actual == expected
    else:
        right = actual == expected
    wrong = right.numel() - int(right.sum())
    if wrong:
        first = int(right.flatten().byte().argmin())
        raise MismatchError(
            f"output {index} has {wrong} wrong elements of {right.numel()}; element "
            f"{first} is {actual.flatten()[first]:g}, not {expected.flatten()[first]:g}"
        )
