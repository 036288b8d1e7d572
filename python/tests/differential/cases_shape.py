"""Cases for constants and views, which move elements and never change them."""

import numpy as np
import torch
import torch.nn.functional as F

from differential import ALL, EXACT_SIGNS, NUMBERS, Args, case


def moves(*ops, **options):
    return case(*ops, tolerance=EXACT_SIGNS, **options)


def anything(draw, shape=None, **options):
    shape = draw.shape(**options) if shape is None else shape
    return draw.values(shape, draw.dtype(ALL), extreme=True)


def fill_value(draw, dtype):
    if dtype.is_floating_point:
        return draw.pick([0, 1.5, -3, -0.0, float("-inf"), float("nan")])
    return draw.pick([0, 1] if dtype == torch.bool else [0, 1, 100])


@moves("constant", oracle=torch.clone)
def constant(draw):
    return Args(anything(draw, large=2000))


@moves("reshape")
def reshape(draw):
    x = anything(draw)
    shape = draw.rng.permutation(x.shape).tolist() if x.ndim else [1]
    if x.numel() and draw.chance(0.5):
        shape[: draw.integer(1, len(shape))] = [-1]
    return Args(x, shape)


def coordinates(shape, dim, dtype):
    return torch.from_numpy(np.indices(shape)[dim]).to(dtype)


@case("iota", oracle=coordinates)
def iota(draw):
    shape = draw.shape(min_rank=1)
    return Args(shape, draw.axis(len(shape)), dtype=draw.dtype(NUMBERS))


def number(value, dtype):
    return torch.tensor(value).to(dtype)


@case("extent", oracle=number, widen=False, calls=0.5)
def extent(draw):
    return Args(draw.integer(0, 100_000), dtype=draw.dtype(NUMBERS))


@case("size", oracle=lambda x, dim, dtype: number(x.size(dim), dtype), widen=False)
def size(draw):
    x = draw.values(draw.shape(min_rank=1), draw.dtype(ALL))
    return Args(x, draw.axis(x.ndim), dtype=draw.dtype(NUMBERS))


@moves("bitcast", oracle=torch.Tensor.view, widen=False)
def bitcast(draw):
    x = draw.values(draw.shape(), draw.dtype(NUMBERS), extreme=True)
    others = [t for t in NUMBERS if t.itemsize == x.itemsize]
    return Args(x, draw.dtype(others))


@moves("permute")
def permute(draw):
    x = anything(draw)
    return Args(x, draw.axes(x.ndim, least=x.ndim))


@moves("expand", oracle=torch.Tensor.expand)
def expand(draw):
    shape = draw.shape()
    x = anything(draw, draw.broadcastable(shape))
    if x.ndim and draw.chance(0.3):
        shape[-1] = -1
    return Args(x, shape)


def draw_ranges(draw, shape):
    count = draw.integer(min(1, len(shape)), len(shape))
    step = [draw.pick([1, 1, 1, 2, 3, -1, -2, 50]) for _ in range(count)]
    start, end = [], []
    for extent, stride in zip(shape, step, strict=False):
        low, high = (
            draw.integer(0, extent // 2),
            draw.integer(extent // 2 + 1, extent + 2),
        )
        bounds = [low, high] if stride > 0 else [high - 1, low - 1 - extent]
        if draw.chance(0.15):
            bounds = [draw.integer(-extent - 2, extent + 2) for _ in range(2)]
        start.append(bounds[0])
        end.append(bounds[1])
    ranges = {"start": start, "end": end, "step": step}
    return ranges if draw.chance(0.7) else draw.some(**ranges)


def get_offsets(shape, start=None, end=None, step=None):
    """Returns the row-major offsets that a slice takes, by NumPy's indexing."""
    lists = [start, end, step]
    count = max(len(entries or ()) for entries in lists)
    key = tuple(map(slice, *(entries or [None] * count for entries in lists)))
    offsets = np.arange(np.prod(shape, dtype=int)).reshape(shape)
    return torch.from_numpy(np.array(offsets[key]))


def take_slice(x, **ranges):
    return x.take(get_offsets(x.shape, **ranges))


def assign_slice(x, values, **ranges):
    flat = x.flatten()
    flat[get_offsets(x.shape, **ranges)] = values
    return flat.reshape(x.shape)


@moves("slice", oracle=take_slice, calls=2)
def slices(draw):
    x = anything(draw)
    return Args(x, **draw_ranges(draw, x.shape))


@moves("slice_assign", "slice_fill", oracle=assign_slice)
def updates(draw):
    x = anything(draw)
    ranges = draw_ranges(draw, x.shape)
    if draw.op == "slice_fill":
        return Args(x, fill_value(draw, x.dtype), **ranges)
    return Args(x, draw.values(get_offsets(x.shape, **ranges).shape, x.dtype), **ranges)


@moves("cat")
def cat(draw):
    shape, dtype = draw.shape(min_rank=1, large=8000), draw.dtype(ALL)
    dim = draw.axis(len(shape))
    parts = [draw.values(shape, dtype)]
    for _ in range(draw.pick([0, 1, 1, 2, 6])):
        shape[dim] = draw.pick([0, 1, 3, 4, 8])
        parts.append(draw.values([0] if draw.chance(0.1) else shape, dtype))
    return Args(parts, dim)


@moves("stack")
def stack(draw):
    shape, dtype = draw.shape(max_rank=7, large=8000), draw.dtype(ALL)
    parts = [draw.values(shape, dtype) for _ in range(draw.pick([1, 2, 3, 6]))]
    return Args(parts, draw.axis(len(shape) + 1))


@moves("pad")
def constant_border(draw):
    x = anything(draw)
    extents = x.shape[::-1][: draw.integer(0, min(x.ndim, 3))]
    pad = [draw.integer(-(max(n - 1, 0) // 2), 3) for n in extents for _ in range(2)]
    return Args(x, pad, **draw.some(value=fill_value(draw, x.dtype)))


def pad_by_copying(x, pad, mode):
    # PyTorch copies borders of floats only, so it pads the offsets.
    offsets = torch.arange(x.numel(), dtype=torch.float64).reshape(x.shape)
    return x.take(F.pad(offsets, pad, mode).long())


@moves("pad", oracle=pad_by_copying)
def copied_border(draw):
    rank = draw.integer(1, 3)
    x = anything(draw, draw.shape(rank + 1, rank + 2, empty=False))
    mode = draw.turn(["reflect", "replicate", "circular"])
    pad = []
    for extent in x.shape[::-1][:rank]:
        most = {"reflect": extent - 1, "replicate": 5, "circular": extent}[mode]
        pad += [draw.integer(0, min(most, 20)), draw.integer(0, min(most, 20))]
    if x.shape[-1] > 2 and draw.chance(0.3):
        pad[:2] = draw.pick([[-1, 1], [1, -1]])
    return Args(x, pad, mode)


@moves("unfold_copy", oracle=torch.Tensor.unfold)
def unfold(draw):
    x = anything(draw, max_rank=7, large=8000)
    dim = draw.axis(x.ndim)
    extent = x.shape[dim] if x.ndim else 1
    return Args(
        x, dim, draw.integer(min(extent, 1), min(extent, 6)), draw.integer(1, 4)
    )


@moves("flatten")
def flatten(draw):
    x = anything(draw)
    first, last = sorted(draw.integer(0, max(x.ndim - 1, 0)) for _ in range(2))
    return Args(x, **draw.some(start_dim=first, end_dim=last - max(x.ndim, 1)))


@moves("squeeze")
def squeeze(draw):
    x = anything(draw, [1 if draw.chance(0.4) else n for n in draw.shape()])
    return Args(x, **draw.some(dim=draw.axes(x.ndim) or 0))


@moves("unsqueeze")
def unsqueeze(draw):
    x = anything(draw, max_rank=7)
    return Args(x, draw.axis(x.ndim + 1))


@moves("transpose")
def transpose(draw):
    x = anything(draw)
    return Args(x, draw.axis(x.ndim), draw.axis(x.ndim))


@moves("movedim")
def movedim(draw):
    x = anything(draw)
    source = draw.axes(x.ndim)
    return Args(x, source, draw.axes(x.ndim, least=x.ndim)[: len(source)])


@moves("flip")
def flip(draw):
    x = anything(draw)
    return Args(x, draw.axes(x.ndim))


@moves("roll")
def roll(draw):
    x = anything(draw)
    if not x.ndim or draw.chance(0.3):
        return Args(x, draw.integer(-700, 700))
    dims = [draw.axis(x.ndim) for _ in range(draw.integer(1, 3))]
    return Args(x, [draw.integer(-40, 40) for _ in dims], dims)


@moves("repeat", oracle=torch.Tensor.repeat)
def repeat(draw):
    x = anything(draw, elements=100, large=2000)
    count = min(x.ndim + draw.integer(0, 2), 8)
    return Args(x, [draw.pick([1, 1, 1, 2, 2, 3, 3, 0]) for _ in range(count)])


@moves("narrow")
def narrow(draw):
    x = anything(draw, min_rank=1)
    dim = draw.axis(x.ndim)
    extent = x.shape[dim]
    start = draw.integer(0, max(extent - 1, 0))
    length = draw.integer(min(extent, 1), extent - start)
    return Args(x, dim, start - extent * draw.chance(0.5), length)


@moves("chunk", "split", "split_with_sizes")
def pieces(draw):
    x = anything(draw, min_rank=1)
    dim = draw.axis(x.ndim)
    extent = x.shape[dim]
    if draw.op == "chunk":
        return Args(x, draw.integer(1, 6), dim)
    if draw.op == "split" and draw.chance(0.8):
        return Args(x, draw.integer(extent // 6 + 1, extent + 2), dim)
    cuts = sorted(draw.integer(0, extent) for _ in range(draw.integer(0, 4)))
    return Args(x, np.diff([0, *cuts, extent]).tolist(), dim)


@moves("tril", "triu")
def triangle(draw):
    diagonal = draw.pick([-1, 1, 2, -5, 2**40, -(2**40)])
    return Args(anything(draw, min_rank=2), **draw.some(diagonal=diagonal))
