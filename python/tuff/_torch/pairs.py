"""Complex tensors, for which Tuff has no type.

Within a graph one is a pair of real tensors. Everywhere else it is one real tensor
with a last axis of 2, as `torch.view_as_real` gives.
"""

from dataclasses import dataclass
from typing import Any

import torch

from tuff import ops


@dataclass(frozen=True)
class Complex:
    real: Any
    imag: Any

    @staticmethod
    def of(x: Any) -> "Complex":
        """Takes any tensor or number."""
        if isinstance(x, Complex):
            return x
        if isinstance(x, complex):
            return Complex(x.real, x.imag)
        return Complex(x, ops.zeros_like(x) if hasattr(x, "dtype") else 0)

    @staticmethod
    def unstack(x: Any) -> "Complex":
        return Complex(x[..., 0], x[..., 1])

    def stack(self) -> Any:
        return ops.stack([self.real, self.imag], -1)


def is_complex(x: object) -> bool:
    """Takes a number or a tensor of PyTorch's, or anything else."""
    return x.is_complex() if isinstance(x, torch.Tensor) else isinstance(x, complex)


def get_real_shape(x: torch.Tensor) -> tuple[Any, ...]:
    return (*x.shape, 2) if x.is_complex() else tuple(x.shape)


def as_real(x: Any) -> Any:
    """Returns a value of the user's in the form that Tuff takes."""
    if isinstance(x, torch.Tensor) and x.is_complex():
        return torch.view_as_real(x.resolve_conj())
    return x


def as_complex(x: torch.Tensor) -> torch.Tensor:
    """Undoes `as_real`. A view would refuse the strides of an empty tensor."""
    return torch.complex(x[..., 0], x[..., 1])
