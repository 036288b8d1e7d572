"""Cases for the ops that make a tensor from a shape."""

import math

import torch
import torch.nn.functional as F

import tuff
from differential import ALL, FLOATS, INTEGERS, NUMBERS, Args, case, scaled


def fill_value(draw, dtype):
    if dtype.is_floating_point:
        return draw.pick([0.1, -3, math.inf, math.nan])
    return draw.pick([True, 100, 2.7, 1 if dtype == torch.bool else largest(dtype)])


def largest(dtype):
    return min(torch.iinfo(dtype).max, 2**63 - 1)


def cleared(name):
    """What is unspecified has only a shape and a type to compare."""
    function = getattr(tuff.ops, name)
    return lambda *args, **kwargs: torch.from_dlpack(function(*args, **kwargs)).zero_()


@case("zeros", "ones", "full", widen=False)
@case("empty", oracle=torch.zeros, run=cleared("empty"), widen=False)
def filled(draw):
    dtype = draw.dtype(ALL)
    if draw.op == "full":
        return Args(draw.shape(), fill_value(draw, dtype), dtype=dtype)
    return Args(*draw.pick([[draw.shape()], draw.shape(1)]), **draw.some(dtype=dtype))


@case("zeros_like", "ones_like", "full_like", widen=False)
@case("empty_like", oracle=torch.zeros_like, run=cleared("empty_like"), widen=False)
def filled_like(draw):
    x = draw.values(draw.shape(), draw.dtype(ALL))
    dtype = draw.some(dtype=draw.dtype(ALL))
    fill = fill_value(draw, dtype.get("dtype", x.dtype))
    return Args(x, *[fill][: draw.op == "full_like"], **dtype)


def through_wide_type(function):
    """PyTorch lacks some types, and in narrow floats it rounds as it goes."""

    def oracle(*args, dtype=None, **kwargs):
        if dtype is None:
            return function(*args, **kwargs)
        wide = torch.float64 if dtype.is_floating_point else torch.int64
        return function(*args, dtype=wide, **kwargs).to(dtype)

    return oracle


@case("arange", oracle=through_wide_type(torch.arange), widen=False, calls=2)
def whole_steps(draw):
    dtype = draw.dtype(NUMBERS)
    top = largest(dtype) if dtype in INTEGERS else 2000
    start = draw.pick([0, 5, top - 100])
    end = min(start + math.prod(draw.shape(max_rank=1)), top)
    step = draw.pick([1, 3])
    bounds = draw.pick([(start, end, step), (end, start, -step), (end - start,)])
    return Args(*bounds, dtype=dtype)


@case("arange", oracle=through_wide_type(torch.arange), tolerance=scaled(2))
def fractional_steps(draw):
    start, step = draw.real(-3, 3), draw.pick([0.1, -0.25, 1.7])
    end = start + step * draw.real(0, 300)
    return Args(start, end, step, **draw.some(dtype=draw.dtype(FLOATS)))


@case("eye", oracle=through_wide_type(torch.eye))
def identity(draw):
    n, m = draw.shape(2, 2)
    return Args(*draw.pick([(n, m), (min(n, 50),)]), **draw.some(dtype=draw.dtype(ALL)))


MASKS = {
    "tril_mask": lambda size, k: torch.ones(size).tril(k) == 0,
    "triu_mask": lambda size, k: torch.ones(size).triu(k) == 0,
    "diag_mask": lambda size, k: torch.ones(size).tril(k).triu(k) == 0,
}


@case(*MASKS, oracle=MASKS)
def mask(draw):
    return Args(draw.shape(2, 2), draw.pick([0, 1, -2, 2**40, -(2**40)]))


def one_hot(indices, num_classes=-1):
    return F.one_hot(indices.long(), num_classes)


@case("one_hot", oracle=one_hot)
def classes(draw):
    count = draw.integer(1, 20)
    indices = draw.indices(draw.shape(max_rank=7, large=2000), count)
    return Args(indices, **(draw.some if indices.numel() else dict)(num_classes=count))


def one_hot_fill(indices, count, on, off, dim, dtype):
    hot = one_hot(indices % count, count).movedim(-1, dim)
    return torch.tensor([off, on])[hot].to(dtype)


@case("one_hot_fill", oracle=one_hot_fill)
def filled_classes(draw):
    count, dtype = draw.integer(1, 20), draw.dtype(ALL)
    indices = draw.indices(draw.shape(max_rank=7, large=2000), count, negative=True)
    on, off = draw.pick([(5, 0), (0, 1), (2.5, 0.25)])
    return Args(indices, count, on, off, draw.axis(indices.ndim + 1), dtype=dtype)


def cartesian_grid(size, dtype=torch.int64):
    grids = torch.meshgrid([torch.arange(n) for n in size], indexing="ij")
    return torch.stack(grids, -1).to(dtype)


@case("cartesian_grid", oracle=cartesian_grid)
def grid(draw):
    return Args(draw.shape(1, 7, large=2000), **draw.some(dtype=draw.dtype(NUMBERS)))


@case("meshgrid", widen=False)
def mesh(draw):
    dtype = draw.dtype(ALL)
    shapes = [[] if n == 1 else [n] for n in draw.shape(1, 4)]
    vectors = [draw.values(shape, dtype) for shape in shapes]
    return Args(*draw.pick([vectors, [vectors]]), indexing=draw.pick(["ij", "xy"]))
