"""PyTorch's optimizers, as updates that can be traced."""

import math
from collections.abc import Callable, Mapping
from typing import Any, NamedTuple

import torch

from tuff import ops
from tuff._native import Error

type _State = dict[str, Any]


def _descend(
    weight: Any, gradient: Any, state: _State, rate: Any, group: Mapping[str, Any]
) -> tuple[Any, _State]:
    if group["weight_decay"]:
        gradient = gradient + group["weight_decay"] * weight
    if momentum := group["momentum"]:
        # The first step takes the gradient undamped.
        share = ops.where(state["step"] > 0, 1 - group["dampening"], 1.0)
        velocity = momentum * state["momentum_buffer"] + share * gradient
        gradient = gradient + momentum * velocity if group["nesterov"] else velocity
        state = {"momentum_buffer": velocity, "step": state["step"] + 1}
    return weight - rate * gradient, state


def _start_descent(
    weight: torch.Tensor, old: _State, group: Mapping[str, Any]
) -> _State:
    velocity = old.get("momentum_buffer")
    if not group["momentum"]:
        return {}
    return {
        "momentum_buffer": torch.zeros_like(weight) if velocity is None else velocity,
        "step": torch.tensor(float(velocity is not None)),
    }


def _adapt(
    weight: Any, gradient: Any, state: _State, rate: Any, group: Mapping[str, Any]
) -> tuple[Any, _State]:
    if group["decoupled_weight_decay"]:
        weight = weight * (1 - rate * group["weight_decay"])
    elif group["weight_decay"]:
        gradient = gradient + group["weight_decay"] * weight
    first, second = map(float, group["betas"])
    step = state["step"] + 1
    mean = first * state["exp_avg"] + (1 - first) * gradient
    square = second * state["exp_avg_sq"] + (1 - second) * gradient * gradient
    # In f32, 1 - beta**step would lose most of its digits.
    shares = [-ops.expm1(step * math.log(b)) if b else 1.0 for b in (first, second)]
    change = rate / shares[0] * mean / (ops.sqrt(square / shares[1]) + group["eps"])
    return weight - change, {"step": step, "exp_avg": mean, "exp_avg_sq": square}


def _start_adapting(
    weight: torch.Tensor, old: _State, group: Mapping[str, Any]
) -> _State:
    zeros = torch.zeros_like(weight)
    return {"step": torch.tensor(0.0), "exp_avg": zeros, "exp_avg_sq": zeros} | old


class Method(NamedTuple):
    # Gives a weight's state, from what the optimizer has for it so far.
    start: Callable[..., _State]
    # Gives the new weight and state.
    update: Callable[..., tuple[Any, _State]]


def get_method(optimizer: torch.optim.Optimizer) -> Method:
    for group in optimizer.param_groups:
        for option in "amsgrad", "maximize":
            if group.get(option):
                raise Error(f"the optimizer's option {option} is not supported")
    if type(optimizer) is torch.optim.SGD:
        return Method(_start_descent, _descend)
    if type(optimizer) in (torch.optim.Adam, torch.optim.AdamW):
        return Method(_start_adapting, _adapt)
    raise Error(f"expects SGD, Adam or AdamW, but got {type(optimizer).__name__}")
