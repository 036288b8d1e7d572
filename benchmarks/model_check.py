"""Judges a model's results by how far PyTorch's own are from those in f32.

Errors grow with a network's depth, so no fixed tolerance suits every row.
"""

from collections.abc import Mapping, Sequence

import torch
from torch import Tensor

from tuff_side import MismatchError

# Vectors of f32 on the CPU, by name.
type Outcome = dict[str, Tensor]

# Tuff may err so many times as much as PyTorch, and by two roundings more. But in
# bf16, PyTorch's gradients are off by up to a third, so the excess is bounded too.
_MARGIN, _MAX_EXCESS = 3, 0.15
# Whatever PyTorch's error is, a result of zeros must not pass.
_MAX_ERROR = 0.75


def _join(tensors: Sequence[Tensor]) -> Tensor:
    return torch.cat([x.detach().cpu().float().flatten() for x in tensors])


def gather_results(results: Sequence[Tensor]) -> Outcome:
    return {f"result {index}": _join([x]) for index, x in enumerate(results)}


def gather_step(
    loss: Tensor, before: Mapping[str, Tensor], after: Mapping[str, Tensor]
) -> Outcome:
    """Returns the loss, and what a step has added to each kind of state.

    The states are named as in `TrainingStep.state`. What `before` lacks began as zeros.
    """
    kinds: dict[str, list[Tensor]] = {"loss": [loss]}
    for name in sorted(after):
        kind = name.partition(":")[2] or name.rpartition(".")[2]
        if kind != "step":
            change = after[name].detach().cpu() - before.get(name, 0)
            kinds.setdefault(kind, []).append(change)
    return {kind: _join(tensors) for kind, tensors in kinds.items()}


def _measure_error(actual: Tensor, exact: Tensor) -> float:
    return float((actual - exact).double().norm() / exact.double().norm())


def check(
    actual: Outcome, peer: Outcome, exact: Outcome, dtype: torch.dtype
) -> tuple[float, float]:
    """Returns the largest error of `actual` and of `peer`, or raises MismatchError."""
    ours, theirs = [], []
    for name, wanted in exact.items():
        ours.append(_measure_error(actual[name], wanted))
        theirs.append(_measure_error(peer[name], wanted))
        limit = _MARGIN * theirs[-1] + torch.finfo(dtype).eps
        limit = min(limit, theirs[-1] + _MAX_EXCESS, _MAX_ERROR)
        # NaN must fail too.
        if not ours[-1] <= limit:
            raise MismatchError(
                f"{name} is off by {ours[-1]:.2g} of its norm, "
                f"and PyTorch's by {theirs[-1]:.2g}"
            )
    return max(ours), max(theirs)
