"""Cases for the normalization layers."""

import math

import torch
from torch.nn import functional

from differential import Args, case, scaled
from differential.compare import magnitude


def largest(tensor, default=0):
    return (
        magnitude(tensor).max().item()
        if tensor is not None and tensor.numel()
        else default
    )


def conditioned(rows, weight, bias, eps=1e-5):
    """An error in the mean follows the values' size, and is divided by their spread.

    `rows` is the input with one row for each mean.
    """
    gain = 0
    if rows.numel():
        rows = rows.double()
        gain = largest(rows.abs().amax(1) / (rows.var(1, correction=0) + eps).sqrt())
    result = gain * largest(weight, 1) + largest(bias)
    # The other two are for new running statistics, of which the old are near 1.
    return scaled(8, lambda *_, **__: [result, 1 + largest(rows), 1 + largest(rows)])


def draw_shape(draw, dtype, min_rank):
    """In f64 the oracle is no wider than the op, and its long sums drift."""
    return draw.shape(min_rank, large=600 if dtype == torch.float64 else 30_000)


def draw_input(draw, shape, dtype):
    """Returns values that at times lie far from 0, where E[x^2] - E[x]^2 fails."""
    if draw.chance(0.5):
        return draw.values(shape, dtype, finite=draw.chance(0.7))
    return draw.plain(shape, dtype) + draw.pick([0, 0, 100])


def draw_affine(draw, shape, dtype):
    return [draw.plain(shape, dtype) if draw.chance(0.7) else None for _ in range(2)]


def draw_eps(draw):
    return draw.pick([{}, {"eps": 1e-3}, {"eps": 0.5}])


def as_rows(x, split):
    return x.reshape(math.prod(x.shape[:split]), math.prod(x.shape[split:]))


@case("layer_norm")
def layer_norm(draw):
    dtype, eps = draw.dtype(), draw_eps(draw)
    shape = draw_shape(draw, dtype, 1)
    split = draw.pick([len(shape) - 1, draw.integer(0, len(shape) - 1)])
    x, affine = draw_input(draw, shape, dtype), draw_affine(draw, shape[split:], dtype)
    tolerance = conditioned(as_rows(x, split), *affine, **eps)
    return Args(x, shape[split:], *affine, **eps).within(tolerance)


@case("rms_norm", tolerance=scaled(16, 0))
def root_mean_square(draw):
    shape, dtype = draw.shape(min_rank=1), draw.dtype()
    last = shape[draw.integer(0, len(shape) - 1) :]
    # The default follows the type, which the oracle does not see.
    eps = draw.pick([None if dtype == torch.float64 else 1e-6, 0.5])
    return Args(draw.values(shape, dtype), last, draw_affine(draw, last, dtype)[0], eps)


def group_norm(x, groups, weight, bias, eps=1e-5):
    """PyTorch refuses some inputs that are empty or have one element a group."""
    if x.numel() == 0:
        return x
    weight = x.new_ones(x.shape[1]) if weight is None else weight
    return torch.group_norm(x, groups, weight, bias, eps)


@case("group_norm", oracle=group_norm)
def grouped(draw):
    dtype, eps = draw.dtype(), draw_eps(draw)
    shape = draw_shape(draw, dtype, 2)
    groups = draw.integer(1, 3)
    shape[1] *= groups
    x, affine = draw_input(draw, shape, dtype), draw_affine(draw, shape[1:2], dtype)
    rows = x.reshape(shape[0] * groups, math.prod(shape[1:]) // groups)
    return Args(x, groups, *affine, **eps).within(conditioned(rows, *affine, **eps))


def updating(norm, flag):
    """Returns an oracle that gives the running statistics which PyTorch overwrites."""

    def oracle(x, mean, var, *affine, **clauses):
        clauses.setdefault(flag, True)
        y = norm(x, mean, var, *affine, **clauses) if x.numel() else x
        return (y, mean, var) if clauses[flag] and mean is not None else y

    return oracle


ORACLES = {
    f"{name}_norm{suffix}": updating(norm, flag)
    for name, norm, flag in [
        ("batch", functional.batch_norm, "training"),
        ("instance", functional.instance_norm, "use_input_stats"),
    ]
    for suffix in ("", "_with_update")
}


@case(*ORACLES, oracle=ORACLES)
def per_channel(draw):
    batch = draw.op.startswith("batch")
    dtype, eps = draw.dtype(), draw_eps(draw)
    shape = draw_shape(draw, dtype, 2 if batch else 3)
    # Statistics need more than one element.
    axis = 0 if batch else -1
    shape[axis] += shape[axis] == 1
    x, affine = draw_input(draw, shape, dtype), draw_affine(draw, shape[1:2], dtype)
    running = [draw.plain(shape[1:2], dtype), draw.uniform(shape[1:2], dtype, 0.5, 2)]
    clauses = eps | draw.some(momentum=draw.real(0, 1))
    rows = as_rows(x.transpose(0, 1), 1) if batch else as_rows(x, 2)
    own = draw.op.endswith("update") or draw.chance(0.6)
    if not draw.op.endswith("update"):
        clauses["training" if batch else "use_input_stats"] = own
        if own and draw.chance(0.6):
            running = [None, None]
    args = Args(x, *running, *affine, **clauses)
    return args.within(conditioned(rows, *affine, **eps) if own else scaled(8))
