"""What both sides of a comparison share: the machine, inputs and rotation."""

import math
import os
from collections.abc import Sequence

import torch

from rows import Operand, Row
from tuff import _native


class Machine:
    """One card, as Tuff and PyTorch each reach it."""

    def __init__(self, smoke: bool):
        if not smoke and not torch.cuda.is_available():
            raise SystemExit("error: PyTorch sees no CUDA device; try --smoke")
        try:
            self.tuff_device = _native.Device(os.environ.get("TUFF_DEVICE", "auto"))
        except _native.Error as error:
            raise SystemExit(f"error: {error}") from None
        self.cuda = not smoke
        self.torch_device = torch.device("cuda" if self.cuda else "cpu")
        self.torch_name = torch.cuda.get_device_name() if self.cuda else "the CPU"
        if self.cuda and self.tuff_device.is_cpu:
            raise SystemExit(
                f"error: PyTorch has {self.torch_name}, "
                f"but Tuff has only {self.tuff_device.name}"
            )
        self._rotation_bytes = 150_000_000 if self.cuda else 4096

    def count_sets(self, operands: Sequence[Operand]) -> int:
        """Returns how many copies of the operands no cache can hold."""
        size = sum(operand.size for operand in operands if operand.needed)
        return math.ceil(self._rotation_bytes / size)

    def count_output_sets(self, row: Row) -> int:
        """Outputs rotate too, but need no more sets than the inputs have."""
        return min(self.count_sets(row.outputs), self.count_sets(row.inputs))

    def make_inputs(self, row: Row) -> list[torch.Tensor]:
        """Returns seeded inputs as PyTorch takes them, so with i64 indices."""
        generator = torch.Generator(self.torch_device).manual_seed(0)
        inputs: list[torch.Tensor] = []
        for operand in row.inputs:
            if row.find_indices and not operand.dtype.is_floating_point:
                inputs.append(row.find_indices(inputs[-1]))
                continue
            x = torch.empty(
                operand.shape, dtype=operand.dtype, device=self.torch_device
            )
            fill = x.normal_ if x.is_floating_point() else x.random_
            inputs.append(fill(generator=generator))
        for index, change in row.adjust.items():
            inputs[index] = change(inputs[index])
        return inputs


def describe_failure(error: Exception) -> str:
    """Returns the first line of an error, to stand in a report."""
    return (str(error).splitlines() or [type(error).__name__])[0]
