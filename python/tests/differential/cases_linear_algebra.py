"""Cases for linear algebra."""

import math

import torch

from differential import ALL, FLOATS, NUMBERS, Args, case, scaled, summed, ulps

ORDERS = [2, 1, 0, math.inf, -math.inf, 3, 0.5, -1.5]


@case("dot", "mv", tolerance=summed())
def inner(draw):
    dtype = draw.dtype(NUMBERS)
    rank = 1 if draw.op == "dot" else 2
    shape = draw.shape(rank, rank)
    return Args(draw.values(shape, dtype), draw.values(shape[-1:], dtype))


@case("outer", tolerance=ulps(1))
def outer(draw):
    dtype = draw.dtype(NUMBERS)
    return Args(*(draw.values([extent], dtype) for extent in draw.shape(2, 2)))


def largest_product(a, b, dim):
    sizes = [
        x.double().abs().nan_to_num(0, 0, 0).amax(dim, keepdim=True) for x in (a, b)
    ]
    return sizes[0] * sizes[1]


@case("cross", tolerance=scaled(2, largest_product))
def cross(draw):
    shape, dtype = draw.shape(min_rank=1), draw.dtype(NUMBERS)
    other = [draw.pick([extent, extent, 1]) for extent in shape]
    dim = draw.axis(len(shape))
    shape[dim] = other[dim] = 3
    return Args(draw.values(shape, dtype), draw.values(other, dtype), dim=dim)


@case("diagonal")
def diagonal(draw):
    shape = draw.shape(min_rank=2)
    dim1, dim2 = draw.axes(len(shape), least=2)[:2]
    return Args(draw.values(shape, draw.dtype(ALL)), draw.integer(-3, 3), dim1, dim2)


@case("diag")
def diag(draw):
    x = draw.values(draw.shape(1, 2, elements=40, large=200), draw.dtype(ALL))
    return Args(x, **draw.some(diagonal=draw.integer(-4, 4)))


@case("trace", oracle=lambda x: x.diagonal().sum(dtype=x.dtype), tolerance=summed())
def trace(draw):
    return Args(draw.values(draw.shape(2, 2), draw.dtype(NUMBERS)))


def draw_norm(draw):
    order = draw.pick(ORDERS)
    shape = draw.shape(empty=0 <= order < math.inf)
    return draw.values(shape, draw.dtype(FLOATS)), order, draw.axes(len(shape)) or [0]


@case("vector_norm", tolerance=ulps(32))
def vector_norm(draw):
    x, order, dims = draw_norm(draw)
    return Args(x, order, **draw.some(dim=dims, keepdim=draw.chance(0.5)))


@case("normalize", tolerance=ulps(32))
def normalize(draw):
    x, order, dims = draw_norm(draw)
    return Args(x, order, draw.pick([dims, dims[0]]), **draw.some(eps=0.5))


@case("cosine_similarity", tolerance=scaled(8, 1))
def cosine_similarity(draw):
    shapes, dtype = draw.broadcast_shapes(2), draw.dtype(FLOATS)
    dim = draw.axis(max(map(len, shapes)))
    x1, x2 = (draw.values(shape, dtype) for shape in shapes)
    return Args(x1, x2, dim, **draw.some(eps=2.0))


@case("cov", tolerance=scaled(32))
def cov(draw):
    variables = draw.pick([[], [1], [2], [7], [70]])
    count = draw.integer(6, 3000 if draw.size == "large" else 40)
    dtype = draw.dtype(FLOATS)
    weights = {
        "fweights": draw.uniform([count], torch.int64, 1, 4),
        "aweights": draw.uniform([count], dtype, 0.5, 2),
    }
    clauses = draw.some(correction=draw.integer(0, 2), **weights)
    return Args(draw.values([*variables, count], dtype), **clauses)


def draw_matrices(draw, square=False):
    """Returns matrices whose rows need exchanging, yet which are far from singular.

    In each column one element stands out, so that rounding cannot change a pivot.
    """
    most = {"tiny": 2, "scalar": 1, "large": 12}.get(draw.size, 5)
    shape = [
        *draw.pick([[], [3], [2, 1, 2]]),
        draw.integer(1, most),
        draw.integer(1, most),
    ]
    if draw.size == "empty":
        shape[draw.axis(len(shape))] = 0
    if square:
        shape[-1] = shape[-2]
    peaks = torch.eye(*shape[-2:])[draw.rng.permutation(shape[-2])]
    signs = draw.mask(shape, 0.5) * 2 - 1
    a = draw.uniform(shape, torch.float64, -0.3, 0.3) + 2 * peaks * signs
    if draw.chance(0.25) and shape[-1]:
        a[..., -1] = 0
    return a.to(draw.dtype(FLOATS))


@case("det", tolerance=ulps(32))
def det(draw):
    return Args(draw_matrices(draw, square=True))


@case("lu", oracle=torch.linalg.lu, tolerance=scaled(16))
def lu(draw):
    return Args(draw_matrices(draw))


@case("qr", oracle=torch.linalg.qr, tolerance=scaled(16))
def qr(draw):
    return Args(
        draw_matrices(draw), **draw.some(mode=draw.pick(["reduced", "complete"]))
    )
