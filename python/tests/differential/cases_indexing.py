"""Cases for gathers, scatters and what is made of them."""

import functools

import torch

from differential import (
    ALL,
    EXACT_SIGNS,
    FLOATS,
    INDICES,
    NUMBERS,
    SIGNED,
    Args,
    case,
    summed,
)

MODES = ["assign", "sum", "prod", "amax", "amin"]


def wrapping(function):
    """Gives an oracle of `(x, dim, index, ...)` negative and i32 indices."""

    def oracle(x, dim, index, *args, **kwargs):
        extent = x.shape[dim] if x.ndim else 1
        return function(x, dim, index.long() % max(extent, 1), *args, **kwargs)

    return oracle


def draw_elements(draw):
    """Returns a shape, an axis of it, and an index as `gather` takes."""
    shape = draw.shape(large=6000)
    dim = draw.axis(len(shape))
    if not shape:
        return shape, dim, draw.indices([], 1, negative=True)
    extents = [n if draw.chance(0.7) else draw.integer(min(n, 1), n) for n in shape]
    extents[dim] = draw.integer(min(shape[dim], 1), 2 * shape[dim])
    return shape, dim, draw.indices(extents, shape[dim], negative=True)


def draw_slices(draw):
    """Returns a shape, an axis of it, and an index as `index_select` takes."""
    shape = draw.shape(large=6000)
    dim = draw.axis(len(shape))
    extent = shape[dim] if shape else 1
    count = draw.integer(min(extent, 1), 2 * extent) if shape else 1
    lengths = [] if count == 1 and draw.chance(0.5) else [count]
    return shape, dim, draw.indices(lengths, extent, negative=True)


def draw_operands(draw, shapes, dtype, mode):
    """Returns operands whose products stay finite."""
    if mode == "prod" and dtype.is_floating_point:
        return [draw.uniform(shape, dtype, 0.9, 1.1) for shape in shapes]
    return [draw.values(shape, dtype) for shape in shapes]


def draw_scatter(draw, mode, dtypes=ALL):
    if draw.op.startswith("scatter"):
        shape, dim, index = draw_elements(draw)
        updates = [n + draw.chance(0.2) for n in index.shape]
    else:
        shape, dim, index = draw_slices(draw)
        updates = list(shape)
        if shape:
            updates[dim] = index.numel()
    x, source = draw_operands(draw, [shape, updates], draw.dtype(dtypes), mode)
    return x, dim, index, source


@case(
    "gather",
    "index_select",
    oracle={
        "gather": wrapping(torch.gather),
        "index_select": wrapping(torch.index_select),
    },
    tolerance=EXACT_SIGNS,
)
def gathers(draw):
    shape, dim, index = (draw_elements if draw.op == "gather" else draw_slices)(draw)
    return Args(draw.values(shape, draw.dtype(ALL), extreme=True), dim, index)


def reduce_elements(x, dim, index, src, reduce, include_self=True):
    if reduce == "assign":
        return x.scatter(dim, index, src)
    return x.scatter_reduce(dim, index, src, reduce, include_self=include_self)


def reduce_slices(x, dim, index, source, reduce, include_self=True):
    spread = [1] * x.ndim
    if x.ndim:
        spread[dim] = index.numel()
    index = index.reshape(spread).expand(source.shape)
    return reduce_elements(x, dim, index, source, reduce, include_self)


REDUCERS = {
    "scatter_reduce": wrapping(reduce_elements),
    "index_reduce": wrapping(reduce_slices),
}


@case(*REDUCERS, oracle=REDUCERS, tolerance=summed(64), calls=2)
def reductions(draw):
    mode = draw.turn(MODES)
    return Args(*draw_scatter(draw, mode), mode)


@case(*REDUCERS, oracle=REDUCERS, tolerance=summed(64))
def means_and_fresh_starts(draw):
    mode = draw.turn(["mean", "mean", *MODES[1:]])
    operands = draw_scatter(draw, mode, FLOATS + SIGNED[:1])
    return Args(*operands, mode, include_self=mode == "mean" and draw.chance(0.5))


ASSIGNERS = {
    "scatter": wrapping(torch.scatter),
    "index_copy": wrapping(functools.partial(reduce_slices, reduce="assign")),
}


@case(*ASSIGNERS, oracle=ASSIGNERS, tolerance=EXACT_SIGNS)
def assignments(draw):
    x, dim, index, source = draw_scatter(draw, "assign")
    return Args(
        x, dim, index, 1 if draw.op == "scatter" and draw.chance(0.2) else source
    )


ADDERS = {
    "scatter_add": wrapping(torch.scatter_add),
    "index_add": wrapping(torch.index_add),
}


@case(*ADDERS, oracle=ADDERS, tolerance=summed(64))
def additions(draw):
    x, dim, index, source = draw_scatter(draw, "sum")
    scales = draw.op == "index_add" and x.dtype in NUMBERS and draw.chance(0.5)
    return Args(x, dim, index, source, **({"alpha": 3} if scales else {}))


def take(x, index, dim=None):
    if dim is None:
        return x.take(index.long())
    return x[(slice(None),) * (dim % x.ndim) + (index,)]


@case("take", oracle=take, tolerance=EXACT_SIGNS)
def takes(draw):
    x = draw.values(draw.shape(max_rank=4, empty=False, large=600), draw.dtype(ALL))
    shape = draw.shape(max_rank=3, elements=30, large=300)
    if not x.ndim or draw.chance(0.4):
        return Args(x, draw.indices(shape, x.numel(), negative=True))
    dim = draw.axis(x.ndim)
    return Args(x, draw.indices(shape, x.shape[dim], negative=True), dim)


def draw_coordinates(draw):
    """Returns a shape, coordinates along its first axes, and the slices' shape."""
    shape = draw.shape(1, 4, empty=False, large=600)
    batch = draw.shape(max_rank=3, elements=30, large=300)
    depth, dtype = draw.integer(1, len(shape)), draw.pick(INDICES)
    columns = [draw.indices(batch, n, dtype, negative=True) for n in shape[:depth]]
    return shape, torch.stack(columns, -1), batch + shape[depth:]


def gather_nd(x, indices):
    return x[indices.unbind(-1)]


@case("gather_nd", oracle=gather_nd, tolerance=EXACT_SIGNS)
def gathers_nd(draw):
    shape, indices, _ = draw_coordinates(draw)
    return Args(draw.values(shape, draw.dtype(ALL)), indices)


def scatter_nd(x, indices, values, reduce):
    offsets = gather_nd(torch.arange(x.numel()).reshape(x.shape), indices).flatten()
    return reduce_elements(x.flatten(), 0, offsets, values.flatten(), reduce).view_as(x)


@case("scatter_nd", oracle=scatter_nd, tolerance=summed(64), calls=2)
def scatters_nd(draw):
    shape, indices, slices = draw_coordinates(draw)
    mode = draw.turn(MODES)
    x, values = draw_operands(draw, [shape, slices], draw.dtype(ALL), mode)
    return Args(x, indices, values, mode)


@case("embedding", tolerance=EXACT_SIGNS)
def embedding(draw):
    weight = draw.values(draw.extents(2, 600), draw.dtype(FLOATS))
    shape = draw.shape(max_rank=3, elements=30, large=600)
    return Args(draw.indices(shape, len(weight)), weight)


def embedding_backward(grad, indices, count, padding_idx=-1, scale_grad_by_freq=False):
    return torch.ops.aten.embedding_dense_backward(
        grad, indices, count, padding_idx, scale_grad_by_freq
    )


@case("embedding_backward", oracle=embedding_backward, tolerance=summed(32))
def embedding_gradient(draw):
    count, width = draw.extents(2, 600)
    shape = draw.shape(max_rank=3, elements=30, large=600)
    grad = draw.values([*shape, width], draw.dtype(FLOATS))
    clauses = draw.some(
        padding_idx=draw.integer(-1, min(count - 1, 2)),
        scale_grad_by_freq=draw.chance(0.7),
    )
    return Args(grad, draw.indices(shape, count), count, **clauses)


@case("nonzero", "argwhere")
def nonzero(draw):
    shape, dtype = draw.shape(), draw.dtype(ALL)
    x = draw.values(shape, dtype)
    x = torch.where(draw.mask(shape), x.double(), 0).to(dtype)
    if draw.op == "nonzero" and draw.chance(0.2):
        return Args(x, as_tuple=True)
    index_dtype = draw.pick(INDICES)
    return Args(x, index_dtype=index_dtype).giving(index_dtype)


@case("masked_select", tolerance=EXACT_SIGNS)
def masked_select(draw):
    shape, mask = draw.broadcast_shapes(2)
    return Args(draw.values(shape, draw.dtype(ALL)), draw.mask(mask))
