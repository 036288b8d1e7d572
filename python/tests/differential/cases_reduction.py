"""Cases for reductions, statistics, and running sums and products."""

import warnings

import torch

from differential import (
    ALL,
    BOOL,
    FLOATS,
    INDICES,
    INTEGERS,
    NUMBERS,
    SIGNED,
    Args,
    case,
    scaled,
    summed,
    ulps,
)


def draw_axes(draw, rank):
    return draw.some(dim=draw.axes(rank) or 0, keepdim=draw.chance(0.7))


def along_axes(function):
    """Gives an oracle that needs `dim` the default of all axes."""

    def oracle(x, dim=None, keepdim=False, **clauses):
        dim = list(range(x.ndim)) if dim is None else dim
        with warnings.catch_warnings(action="ignore"):
            return function(x, dim, keepdim=keepdim, **clauses)

    return oracle


@case("sum", oracle=along_axes(torch.sum), tolerance=summed(16), calls=2)
def sums(draw):
    dtype = draw.dtype(ALL)
    x = draw.values(draw.shape(), dtype, extreme=not dtype.is_floating_point)
    # The op itself wraps in the operand's type.
    own = {"dtype": dtype} if dtype in SIGNED and draw.chance(0.6) else {}
    return Args(x, **draw_axes(draw, x.ndim), **own)


def prod(x, dim, keepdim, **clauses):
    axes = sorted({axis % max(x.ndim, 1) for axis in ([dim] if dim == 0 else dim)})
    for axis in reversed(axes or [0]):
        x = x.prod(axis, keepdim, **clauses)
    return x


def draw_factors(draw, shape, dtype):
    """Returns values of which no product overflows or, if integers, vanishes."""
    if dtype == torch.bool:
        return draw.mask(shape, 0.95)
    if not dtype.is_floating_point:
        return (draw.plain(shape, dtype).long() * 2 + 1).to(dtype)
    x = draw.uniform(shape, dtype, 0.9, 1.1) * (1 - 2 * draw.mask(shape))
    special = draw.pick([1, 1, 0, torch.inf, torch.nan])
    return x.masked_fill(draw.mask(shape, 0.01), special)


@case("prod", oracle=along_axes(prod), tolerance=ulps(256), calls=2)
def products(draw):
    x = draw_factors(draw, draw.shape(large=5000), draw.dtype(ALL))
    own = {"dtype": x.dtype} if x.dtype in SIGNED and draw.chance(0.6) else {}
    return Args(x, **draw_axes(draw, x.ndim), **own)


def max_abs(x, dim, keepdim):
    return x.abs().amax(dim, keepdim)


@case("amax", "amin", "max_abs", oracle={"max_abs": along_axes(max_abs)})
def extremes(draw):
    dtype = draw.dtype(NUMBERS if draw.op == "max_abs" else ALL)
    x = draw.values(draw.shape(empty=False), dtype, extreme=True)
    return Args(x, **draw_axes(draw, x.ndim))


@case("max", "min", "median")
def of_all_elements(draw):
    dtype = draw.dtype(NUMBERS if draw.op == "median" else ALL)
    shape = draw.shape(empty=draw.op == "median" and dtype.is_floating_point)
    return Args(draw.values(shape, dtype, extreme=True))


WITH_INDICES = {
    "max_with_indices": torch.max,
    "min_with_indices": torch.min,
    "median_with_indices": torch.median,
}


@case(*WITH_INDICES, "max", "min", "median", oracle=WITH_INDICES)
def along_one_axis(draw):
    dtype = draw.dtype(NUMBERS if "median" in draw.op else ALL)
    x = draw.values(draw.shape(empty=False), dtype, extreme=True)
    index_dtype = draw.pick(INDICES)
    arguments = Args(x, draw.axis(x.ndim), draw.chance(0.5), index_dtype=index_dtype)
    return arguments.giving(dtype, index_dtype)


@case("argmax", "argmin")
def positions(draw):
    x = draw.values(draw.shape(empty=False), draw.dtype(NUMBERS), extreme=True)
    clauses = draw.some(dim=draw.axis(x.ndim), keepdim=draw.chance(0.7))
    index_dtype = draw.pick(INDICES)
    return Args(x, **clauses, index_dtype=index_dtype).giving(index_dtype)


@case("any", "all", oracle={"any": along_axes(torch.any), "all": along_axes(torch.all)})
def truth(draw):
    shape, dtype = draw.shape(), draw.dtype(ALL + BOOL)
    kept = draw.mask(shape, draw.pick([0, 0.02, 0.5, 0.98, 1]))
    x = torch.where(kept, draw.values(shape, dtype).double(), 0).to(dtype)
    return Args(x, **draw_axes(draw, x.ndim)).giving(torch.bool)


@case("mean", oracle=along_axes(torch.mean), tolerance=summed(16))
def float_mean(draw):
    x = draw.values(draw.shape(), draw.dtype(FLOATS))
    return Args(x, **draw_axes(draw, x.ndim))


def truncated_mean(x, dim, keepdim):
    total = x.sum(dim, keepdim)
    return total.div(x.numel() // total.numel(), rounding_mode="trunc")


@case("mean", oracle=along_axes(truncated_mean))
def integer_mean(draw):
    dtype = draw.dtype(INTEGERS)
    x = draw.values(draw.shape(empty=False), dtype, extreme=dtype.itemsize < 8)
    return Args(x, **draw_axes(draw, x.ndim)).giving(dtype)


def with_mean(spread):
    # PyTorch's own pair makes NaN of a mean that is infinite.
    return lambda x, dim, keepdim, **clauses: (
        spread(x, dim, keepdim=keepdim, **clauses),
        x.mean(dim, keepdim),
    )


SPREADS = {
    "var": along_axes(torch.var),
    "std": along_axes(torch.std),
    "var_mean": along_axes(with_mean(torch.var)),
    "std_mean": along_axes(with_mean(torch.std)),
}


def mean_magnitude(x, dim=None, keepdim=False, correction=1):
    return along_axes(torch.mean)(x.abs(), dim, keepdim)


@case(*SPREADS, oracle=SPREADS, tolerance=scaled(16, mean_magnitude))
def spreads(draw):
    x = draw.values(draw.shape(), draw.dtype(FLOATS))
    correction = draw.some(correction=draw.pick([0, 0, 1, 0.5]))
    return Args(x, **draw_axes(draw, x.ndim), **correction)


@case("logsumexp", oracle=along_axes(torch.logsumexp), tolerance=scaled(16, 1))
def logsumexp(draw):
    x = draw.values(draw.shape(), draw.dtype(FLOATS), extreme=True)
    return Args(x, **draw_axes(draw, x.ndim))


@case("cumsum", tolerance=summed(32), calls=2)
def running_sums(draw):
    dtype = draw.dtype(ALL)
    x = draw.values(draw.shape(), dtype, extreme=not dtype.is_floating_point)
    own = {"dtype": dtype} if dtype in SIGNED and draw.chance(0.6) else {}
    return Args(x, draw.axis(x.ndim), **own)


@case("cumprod", tolerance=ulps(256))
def running_products(draw):
    x = draw_factors(draw, draw.shape(large=5000), draw.dtype(ALL))
    own = {"dtype": x.dtype} if x.dtype in SIGNED and draw.chance(0.6) else {}
    return Args(x, draw.axis(x.ndim), **own)
