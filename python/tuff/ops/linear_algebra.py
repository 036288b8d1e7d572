"""Linear algebra whose PyTorch signatures do not follow from the definitions."""

from tuff._device import DeviceLike
from tuff._eager import Operand, apply
from tuff._tensor import Tensor


def outer(input: Operand, vec2: Operand, *, device: DeviceLike = None) -> Tensor:
    """The product of each element of one vector with each of another."""
    return apply("outer", [input, vec2], promotes=True, device=device)


def cosine_similarity(
    x1: Operand,
    x2: Operand,
    dim: int = 1,
    eps: float = 1e-8,
    *,
    device: DeviceLike = None,
) -> Tensor:
    """The cosine of the angle between vectors along `dim`."""
    clauses = {"dim": dim, "eps": eps}
    return apply("cosine_similarity", [x1, x2], clauses, promotes=True, device=device)
