"""Cases for pooling, its gradients and unpooling.

The shapes, windows and oracles of the ops that have schedules are the sweep's.
"""

import math
from functools import partial

import torch
from torch.nn import functional

from differential import INDICES, Args, case, summed
from op_generators import pooling_input_shape, pooling_window
from op_oracle import POOLS, pool_planes, split_rank


def ranks(pattern):
    return [pattern.format(rank) for rank in (1, 2, 3)]


def oracles(pattern, pool=None):
    """Returns the oracle of each rank. They take any number of channels."""

    def oracle(op, *inputs, indices=None, **clauses):
        family, rank = split_rank(op)
        inputs += () if indices is None else (indices,)
        return pool_planes(pool or POOLS[family], rank, inputs, clauses)

    return {op: partial(oracle, op) for op in ranks(pattern)}


def pooling_case(pattern, pool=None, **options):
    return case(*ranks(pattern), oracle=oracles(pattern, pool), **options)


def draw_input(draw):
    rank = split_rank(draw.op)[1]
    return rank, draw.values(pooling_input_shape(draw, rank), draw.dtype())


def draw_sizes(draw, extents):
    return [
        draw.pick([1, max(n // 2, 1), draw.integer(1, n), draw.integer(1, n + 9)])
        for n in extents
    ]


def run_forward(pattern, rank, args, pool=None):
    oracle = oracles(pattern, pool)[pattern.format(rank)]
    return args.map(torch.Tensor.double).call(oracle)


@pooling_case("max_pool{}d")
def max_pool(draw):
    rank, x = draw_input(draw)
    return Args(x, **pooling_window(draw, x.shape[-rank:], dilated=True))


@pooling_case("max_pool{}d_with_indices")
def max_pool_with_indices(draw):
    args = max_pool(draw)
    args.kwargs["index_dtype"] = draw.pick(INDICES)
    return args


@pooling_case("max_pool{}d_with_indices_backward", tolerance=summed())
def max_pool_backward(draw):
    forward = max_pool(draw)
    (x,) = forward.args
    _, indices = run_forward(
        "max_pool{}d_with_indices", split_rank(draw.op)[1], forward
    )
    gradient = draw.values(indices.shape, x.dtype)
    return Args(gradient, x, indices=indices.to(draw.pick(INDICES)), **forward.kwargs)


@pooling_case("avg_pool{}d", tolerance=summed())
def avg_pool(draw):
    rank, x = draw_input(draw)
    clauses = pooling_window(draw, x.shape[-rank:], dilated=False)
    clauses |= draw.some(count_include_pad=draw.chance(0.3))
    if draw.chance(0.2):
        clauses["divisor_override"] = draw.pick([1, 3, 7, -2])
    return Args(x, **clauses)


@pooling_case("avg_pool{}d_backward", tolerance=summed())
def avg_pool_backward(draw):
    forward = avg_pool(draw)
    (x,) = forward.args
    (pooled,) = run_forward("avg_pool{}d", split_rank(draw.op)[1], forward)
    return Args(draw.values(pooled.shape, x.dtype), x, **forward.kwargs)


def adaptive_max(rank, x, output_size):
    pool = getattr(functional, f"adaptive_max_pool{rank}d_with_indices")
    return pool(x, output_size)


@pooling_case("adaptive_avg_pool{}d", tolerance=summed())
@pooling_case("adaptive_max_pool{}d", lambda *a, **k: adaptive_max(*a, **k)[0])
def adaptive_pool(draw):
    rank, x = draw_input(draw)
    return Args(x, output_size=draw_sizes(draw, x.shape[-rank:]))


@pooling_case("adaptive_max_pool{}d_with_indices", adaptive_max)
def adaptive_max_pool_with_indices(draw):
    args = adaptive_pool(draw)
    args.kwargs["index_dtype"] = draw.pick(INDICES)
    return args


@pooling_case("adaptive_avg_pool{}d_backward", tolerance=summed())
def adaptive_avg_pool_backward(draw):
    rank, x = draw_input(draw)
    shape = [*x.shape[:-rank], *draw_sizes(draw, x.shape[-rank:])]
    return Args(draw.values(shape, x.dtype), x)


def adaptive_max_backward(rank, gradient, x, indices):
    if rank == 1:
        operands = (t.unsqueeze(2) for t in (gradient, x, indices))
        return adaptive_max_backward(2, *operands).squeeze(2)
    backward = getattr(torch.ops.aten, f"adaptive_max_pool{rank}d_backward")
    return backward(gradient, x, indices.long())


@pooling_case(
    "adaptive_max_pool{}d_backward", adaptive_max_backward, tolerance=summed()
)
def adaptive_max_pool_backward(draw):
    forward = adaptive_pool(draw)
    (x,) = forward.args
    pattern, rank = "adaptive_max_pool{}d_with_indices", split_rank(draw.op)[1]
    _, indices = run_forward(pattern, rank, forward, adaptive_max)
    return Args(draw.values(indices.shape, x.dtype), x, indices.to(draw.pick(INDICES)))


def unpool(rank, x, indices, **clauses):
    return getattr(functional, f"max_unpool{rank}d")(x, indices.long(), **clauses)


@pooling_case("max_unpool{}d", unpool)
def max_unpool(draw):
    rank, x = draw_input(draw)
    kernel = [draw.integer(2, 3) for _ in range(rank)]
    clauses = {"kernel_size": kernel} | draw.some(
        stride=[draw.integer(1, 3) for _ in kernel],
        padding=[draw.integer(0, (k - 1) // 2) for k in kernel],
    )
    stride, padding = clauses.get("stride", kernel), clauses.get("padding", [0] * rank)
    axes = zip(x.shape[-rank:], kernel, stride, padding, strict=True)
    extents = [(n - 1) * s + k - 2 * p for n, k, s, p in axes]
    if draw.chance(0.4):
        extents = [
            n + draw.integer(0, s - 1) for n, s in zip(extents, stride, strict=True)
        ]
        clauses["output_size"] = extents
    indices = draw.indices(list(x.shape), math.prod(extents))
    return Args(x, indices, **clauses)


@case("max_pool2d", "adaptive_max_pool2d", calls=0.25)
def returning_indices(draw):
    x = draw.values([2, 3, draw.integer(3, 9), draw.integer(3, 9)], draw.dtype())
    if draw.op == "max_pool2d":
        return Args(x, 3, 2, 1, 1, True, True)
    return Args(x, (None, draw.integer(1, 9)), True)
