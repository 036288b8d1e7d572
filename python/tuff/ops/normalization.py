"""Normalization layers, with their parameters in PyTorch's order."""

from collections.abc import Sequence
from typing import Any

from tuff._device import DeviceLike
from tuff._eager import Operand, apply
from tuff._tensor import Tensor


def layer_norm(
    input: Operand,
    normalized_shape: int | Sequence[int],
    weight: Operand | None = None,
    bias: Operand | None = None,
    eps: float = 1e-5,
    *,
    device: DeviceLike = None,
) -> Tensor:
    """Standardizes over the last axes, whose extents are `normalized_shape`."""
    clauses = {"normalized_shape": normalized_shape, "eps": eps}
    return apply("layer_norm", [input, weight, bias], clauses, device=device)


def rms_norm(
    input: Operand,
    normalized_shape: int | Sequence[int],
    weight: Operand | None = None,
    eps: float | None = None,
    *,
    device: DeviceLike = None,
) -> Tensor:
    """Divides by the root mean square of the last axes."""
    clauses = {"normalized_shape": normalized_shape, "eps": eps}
    return apply("rms_norm", [input, weight], clauses, device=device)


def group_norm(
    input: Operand,
    num_groups: int,
    weight: Operand | None = None,
    bias: Operand | None = None,
    eps: float = 1e-5,
    *,
    device: DeviceLike = None,
) -> Tensor:
    """Standardizes each group of channels in each sample."""
    clauses = {"num_groups": num_groups, "eps": eps}
    return apply("group_norm", [input, weight, bias], clauses, device=device)


def batch_norm(
    input: Operand,
    running_mean: Operand | None,
    running_var: Operand | None,
    weight: Operand | None = None,
    bias: Operand | None = None,
    training: bool = False,
    momentum: float = 0.1,
    eps: float = 1e-5,
    *,
    device: DeviceLike = None,
) -> Any:
    """Standardizes each channel across the batch.

    PyTorch overwrites running statistics that are given in `training`. Here they
    stay as they are, and the call returns `(result, new_mean, new_var)`.
    """
    operands = [input, running_mean, running_var, weight, bias]
    if training and running_mean is not None:
        clauses = {"momentum": momentum, "eps": eps}
        return apply("batch_norm_with_update", operands, clauses, device=device)
    clauses = {"training": training, "eps": eps}
    return apply("batch_norm", operands, clauses, device=device)


def instance_norm(
    input: Operand,
    running_mean: Operand | None = None,
    running_var: Operand | None = None,
    weight: Operand | None = None,
    bias: Operand | None = None,
    use_input_stats: bool = True,
    momentum: float = 0.1,
    eps: float = 1e-5,
    *,
    device: DeviceLike = None,
) -> Any:
    """Standardizes each channel of each sample.

    With both `use_input_stats` and running statistics, it returns
    `(result, new_mean, new_var)`, as `batch_norm` does.
    """
    operands = [input, running_mean, running_var, weight, bias]
    if use_input_stats and running_mean is not None:
        clauses = {"momentum": momentum, "eps": eps}
        return apply("instance_norm_with_update", operands, clauses, device=device)
    clauses = {"use_input_stats": use_input_stats, "eps": eps}
    return apply("instance_norm", operands, clauses, device=device)
