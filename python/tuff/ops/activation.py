"""Activations whose PyTorch names do not follow from their definitions."""

from tuff._device import DeviceLike
from tuff._eager import Operand, apply
from tuff._tensor import Tensor


def logsigmoid(input: Operand, *, device: DeviceLike = None) -> Tensor:
    """`log_sigmoid`, as `torch.nn.functional` spells it."""
    return apply("log_sigmoid", [input], device=device)
