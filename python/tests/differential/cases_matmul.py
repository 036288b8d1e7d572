"""Cases for matrix products and linear layers."""

import torch

from differential import FLOATS, NUMBERS, Args, case, summed


def draw_extents(draw):
    """Returns a batch shape, then the rows, inner extent and columns."""
    extents = draw.extents(3, 400_000 if draw.size == "large" else 5000)
    if draw.size == "empty":
        extents[draw.integer(0, 2)] = 0
    return [draw.integer(1, 3) for _ in range(draw.integer(0, 2))], *extents


def draw_operands(draw, dtypes, *shapes):
    dtype = draw.dtype(dtypes)
    extreme = not dtype.is_floating_point
    return Args(*(draw.values(shape, dtype, extreme=extreme) for shape in shapes))


@case("matmul", tolerance=summed(16), calls=3)
def matmul(draw):
    batch, m, k, n = draw_extents(draw)
    left = [k] if draw.chance(0.2) else [*draw.broadcastable(batch), m, k]
    right = [k] if draw.chance(0.2) else [*draw.broadcastable(batch), k, n]
    return draw_operands(draw, NUMBERS, left, right)


@case("bmm", tolerance=summed(16))
def bmm(draw):
    _, m, k, n = draw_extents(draw)
    count = draw.integer(1, 4)
    return draw_operands(draw, NUMBERS, [count, m, k], [count, k, n])


@case("linear", tolerance=summed(16))
def linear(draw):
    batch, m, k, n = draw_extents(draw)
    x = [k] if draw.chance(0.2) else [*batch, m, k]
    parameters = draw.pick(
        [[[n, k], [n]], [[n, k], [n]], [[n, k], []], [[n, k]], [[k]]]
    )
    return draw_operands(draw, FLOATS * 2 + NUMBERS, x, *parameters)


def backward_weight(grad, x):
    return torch.einsum("...o,...i->oi", grad, x)


def backward_bias(grad):
    return torch.einsum("...o->o", grad)


GRADIENTS = {
    "linear_backward_input": torch.matmul,
    "linear_backward_weight": backward_weight,
    "linear_backward_bias": backward_bias,
}


@case(*GRADIENTS, oracle=GRADIENTS, tolerance=summed(16))
def gradients(draw):
    batch, m, k, n = draw_extents(draw)
    rows = [] if draw.chance(0.15) else [*batch, m]
    others = {"input": [[n, k]], "weight": [[*rows, k]], "bias": []}
    return draw_operands(draw, FLOATS, [*rows, n], *others[draw.op.rpartition("_")[2]])
