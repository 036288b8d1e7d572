"""Cases for sorts and running extremes, whose indices show how ties are broken."""

import functools

import torch

from differential import ALL, EXACT_SIGNS, INDICES, Args, case


def with_indices(draw, x, *args, **clauses):
    index_dtype = draw.pick(INDICES)
    dtypes = [index_dtype] if draw.op.startswith("arg") else [x.dtype, index_dtype]
    return Args(x, *args, **clauses, index_dtype=index_dtype).giving(*dtypes)


def draw_keys(draw):
    return draw.values(draw.shape(), draw.dtype(ALL), extreme=True)


@case("cummax", "cummin", tolerance=EXACT_SIGNS, calls=2)
def running_extremes(draw):
    x = draw_keys(draw)
    return with_indices(draw, x, draw.axis(x.ndim))


SORTS = {
    name: functools.partial(getattr(torch, name), stable=True)
    for name in ("sort", "argsort")
}


@case(*SORTS, oracle=SORTS, tolerance=EXACT_SIGNS, calls=2)
def sorts(draw):
    x = draw_keys(draw)
    return with_indices(
        draw, x, **draw.some(dim=draw.axis(x.ndim), descending=draw.chance(0.7))
    )


def topk(x, k, dim, largest=True):
    # PyTorch's own breaks ties in no fixed way.
    results = x.sort(dim=dim, descending=largest, stable=True)
    return [result.narrow(dim, 0, k) if x.ndim else result for result in results]


def argtopk(*args, **clauses):
    return topk(*args, **clauses)[1]


@case(
    "topk",
    "argtopk",
    oracle={"topk": topk, "argtopk": argtopk},
    tolerance=EXACT_SIGNS,
    calls=2,
)
def largest(draw):
    x = draw_keys(draw)
    dim = draw.axis(x.ndim)
    k = min(x.shape[dim], draw.pick([0, 1, 1, 2, 5, 40, 300, 10**6])) if x.ndim else 1
    return with_indices(draw, x, k, dim, **draw.some(largest=draw.chance(0.3)))
