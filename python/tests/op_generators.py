"""Draws a valid call of each op: shapes, clauses, types, schedules and values."""

import math
import zlib
from functools import partial

import numpy as np

from dice import Dice
from op_calls import CONV_SCHEDULES, Call, count_windows
from op_oracle import expected_results

# Cases take these in turn, so that even a short sweep meets each. "large" spans
# several tiles and workgroups, and "aligned" allows the widest vectors.
SIZES = ["odd", "aligned", "large", "tiny", "empty", "odd", "large", "aligned", "odd"]

# Small enough that no order of summation overflows.
SPECIAL_VALUES = [np.nan, np.inf, -np.inf, 0.0, -0.0, 1.0, 20, -20, 100, -100, 1e-4]
EXTREME_VALUES = {np.float32: [1e30, -1e30, 1e-30], np.float16: [65504, -65504, 1e-7]}

# A matrix product's tile, and one thread's block of it.
PRODUCT_TILES = [
    ([16, 16, 4], [4, 4]),
    ([32, 64, 8], [4, 8]),
    ([64, 32, 32], [8, 4]),
    ([128, 64, 16], [8, 8]),
]


class Draw(Dice):
    """The random choices of one case, which its op and number determine."""

    def __init__(self, op, number):
        self.op = op
        self.number = number
        self.salt = zlib.crc32(op.encode())
        super().__init__([self.salt, number], SIZES[number % len(SIZES)])
        self.dtype = [np.float32, np.float16][(number + self.salt) % 2]

    def shape(self):
        least = 0 if self.size == "tiny" else 1
        rank = self.integer(least, 8 if self.chance(0.15) else 4)
        shape = self.extents(rank, 200_000 if self.size == "large" else 1500)
        if self.size == "empty":
            shape[self.integer(0, rank - 1)] = 0
        return shape

    def plain(self, shape):
        return np.asarray(self.rng.standard_normal(shape), self.dtype)

    def values(self, shape, extreme=False):
        """Returns normal values, often with ties or special values among them."""
        array = self.rng.standard_normal(shape) * self.pick([1, 1, 4])
        array = np.asarray(array + self.pick([0, 0, 0, -8, 3]))
        if self.chance(0.25):
            array = np.asarray(array.round())
        if self.chance(0.5):
            specials = SPECIAL_VALUES + (EXTREME_VALUES[self.dtype] if extreme else [])
            specials = self.pick([specials, specials, [-np.inf]])
            share = self.pick([3 / max(array.size, 3), 0.02, 0.5])
            chosen = self.rng.random(shape) < share
            array = np.where(chosen, self.rng.choice(specials, shape), array)
        return array.astype(self.dtype)

    def schedule(self, name):
        """Returns the schedule `name`, at times with sizes that any target allows."""
        if name is None or self.chance(0.6):
            return name
        if name in ("loop", "direct"):
            pinned = self.some(
                tile=[self.integer(1, 3), self.integer(1, 5)],
                workgroup=self.pick([1, 32, 128]),
                unroll=self.integer(1, 16),
            )
        elif name in ("row", "column"):
            pinned = self.some(
                team=self.pick([1, 4, 32, 128]),
                split=self.integer(1, 5),
                unroll=self.integer(1, 8),
            )
        else:
            tile, thread = self.pick(PRODUCT_TILES)
            pinned = {"tile": tile, "thread": thread} | self.some(buffers=1)
        return ", ".join([name, *(f"{key} = {v}" for key, v in pinned.items())])


def unary(draw):
    return Call(draw.op, [draw.values(draw.shape(), extreme=True)])


def binary(draw):
    shape = draw.shape()
    shapes = [draw.broadcastable(shape), draw.broadcastable(shape)]
    return Call(draw.op, [draw.values(shape, extreme=True) for shape in shapes])


def cast(draw):
    call = unary(draw)
    other = np.float16 if draw.dtype == np.float32 else np.float32
    call.result_dtype = other if draw.chance(0.9) else draw.dtype
    return call


def gelu(draw):
    call = unary(draw)
    call.clauses = [{}, {"approximate": "tanh"}][draw.number // 2 % 2]
    return call


def gelu_backward(draw):
    call = gelu(draw)
    call.inputs.insert(0, draw.plain(draw.broadcastable(call.inputs[0].shape)))
    return call


def prelu(draw):
    call = unary(draw)
    channels = call.inputs[0].shape[1:2]
    call.inputs.append(draw.plain(draw.pick([channels, channels, channels, [1], []])))
    return call


def reduction_schedule(draw):
    return draw.schedule(draw.pick([None, None, "row", "column"]))


def softmax(draw):
    shape = draw.shape()
    dim = -1 if draw.chance(0.4) else draw.axis(len(shape))
    return Call(draw.op, [draw.values(shape)], {"dim": dim}, reduction_schedule(draw))


def reduction(draw):
    shape = draw.shape()
    rank = len(shape)
    # An empty axis has a sum but no maximum.
    axes = [a for a in range(rank) if draw.op == "sum" or shape[a] > 0]
    chosen = draw.rng.permutation(axes)[: draw.integer(1, max(rank - 1, 1))]
    dims = [int(axis) - rank * draw.chance(0.5) for axis in chosen]
    clauses = draw.some(keepdim=draw.chance(0.7))
    if len(axes) < rank and not dims:
        shape, dims = [*shape, 3], [-1]
    if len(axes) < rank or draw.chance(0.85):
        clauses["dim"] = dims
    return Call(draw.op, [draw.values(shape)], clauses, reduction_schedule(draw))


def any_tensor(draw):
    shape = draw.shape()
    if draw.chance(0.6):
        return draw.values(shape)
    info = np.iinfo(draw.pick([np.int32, np.int64]))
    return draw.rng.integers(info.min, info.max, shape, info.dtype)


def constant(draw):
    value = any_tensor(draw)
    if value.size and draw.chance(0.3):
        value = np.full_like(value, value.flat[0])
    return Call(draw.op, [], {"value": value})


def reshape(draw):
    x = any_tensor(draw)
    shape = draw.rng.permutation(x.shape).tolist()
    split = draw.integer(0, len(shape))
    shape = [math.prod(shape[:split]), *shape[split:]][-8:] if x.ndim < 8 else [x.size]
    return Call(draw.op, [x], result_shape=tuple(shape))


def pooling_input_shape(draw, rank):
    leading = [draw.integer(1, 3), draw.integer(1, 9 if draw.size == "large" else 4)]
    if draw.size == "empty":
        leading[draw.integer(0, 1)] = 0
    elif draw.chance(0.2):
        del leading[0]
    return leading + draw.extents(rank, 9000 if draw.size == "large" else 300)


def pooling_window(draw, extents, dilated):
    """Returns window clauses that leave at least one output."""
    while True:
        style = draw.pick(["small", "small", "small", "common", "common", "wide"])
        if style == "common":
            kernel = [draw.integer(2, 3)] * len(extents)
            stride = [draw.integer(1, 2)] * len(extents)
        elif style == "wide":
            kernel = [draw.integer((n + 1) // 2, n) for n in extents]
            stride = [draw.integer((k + 1) // 2, k) for k in kernel]
        else:
            kernel = [draw.integer(1, 5) for _ in extents]
            stride = [draw.integer(1, 4) for _ in extents]
        clauses = {"kernel_size": kernel} | draw.some(
            stride=stride,
            padding=[draw.integer(0, k // 2) for k in kernel],
            ceil_mode=draw.chance(0.7),
        )
        if draw.chance(0.25):
            clauses["padding_end"] = [draw.integer(0, k // 2) for k in kernel]
        if dilated and draw.chance(0.35):
            clauses["dilation"] = [draw.integer(1, 3) for _ in extents]
        if min(count_windows(extents, clauses)) >= 1:
            return clauses


def forward_pool(draw, op, shape, clauses):
    schedule = draw.schedule(draw.pick([None, "loop", "row"]))
    return Call(op, [draw.values(shape)], clauses, schedule)


def max_pool(rank, draw, suffix=""):
    shape = pooling_input_shape(draw, rank)
    clauses = pooling_window(draw, shape[-rank:], dilated=True)
    return forward_pool(draw, f"max_pool{rank}d{suffix}", shape, clauses)


def max_pool_with_indices(rank, draw):
    call = max_pool(rank, draw, "_with_indices")
    call.result_dtype = draw.pick([np.int32, np.int64])
    return call


def avg_pool(rank, draw):
    shape = pooling_input_shape(draw, rank)
    clauses = pooling_window(draw, shape[-rank:], dilated=False)
    clauses |= draw.some(count_include_pad=draw.chance(0.3))
    if draw.chance(0.2):
        clauses["divisor_override"] = draw.pick([1, 3, 7, -2])
    return forward_pool(draw, f"avg_pool{rank}d", shape, clauses)


def adaptive_avg_pool(rank, draw):
    shape = pooling_input_shape(draw, rank)
    sizes = [
        draw.pick([1, max(n // 2, 1), draw.integer(1, n), draw.integer(1, n + 9)])
        for n in shape[-rank:]
    ]
    if draw.chance(0.2):
        sizes = [1] * rank
    return forward_pool(
        draw, f"adaptive_avg_pool{rank}d", shape, {"output_size": sizes}
    )


def backward(forward_generator, rank, draw):
    forward = forward_generator(rank, draw)
    x = forward.inputs[0]
    pooled, *indices = expected_results(forward)
    if indices and draw.chance(0.3):
        # Stray indices, which are in range but mostly outside their windows.
        plane = math.prod(x.shape[-rank:])
        stray = draw.rng.integers(-plane, plane, pooled.shape, indices[0].dtype)
        indices = [np.where(draw.rng.random(pooled.shape) < 0.3, stray, indices[0])]
    forward.clauses.pop("output_size", None)
    inputs = [draw.values(pooled.shape), x, *indices]
    schedule = draw.schedule(draw.pick([None, "loop"]))
    return Call(draw.op, inputs, forward.clauses, schedule)


def conv_channels(draw):
    """Returns the groups, and the input and output channels of each."""
    if draw.chance(0.15):
        return draw.pick([3, 8, 20]), 1, draw.pick([1, 1, 2])
    choices = {
        "aligned": [4, 8, 16, 32],
        "large": [3, 33, 48, 64, 70, 128, 136],
        "tiny": [1, 2],
    }.get(draw.size, [1, 2, 3, 5, 9, 17])
    groups = draw.pick([1, 1, 1, 2] if draw.size == "large" else [1, 1, 2, 3])
    return groups, draw.pick(choices), draw.pick(choices)


def conv_window(draw, extents):
    """Returns a kernel's extents, and clauses that leave at least one output."""
    rank = len(extents)
    while True:
        kernel = np.array([draw.integer(1, 7 - rank) for _ in extents])
        stride = np.array([draw.integer(1, 5 - rank) for _ in extents])
        dilation = np.array([draw.pick([1, 1, 1, 2, 3]) for _ in extents])
        if draw.chance(0.35):
            kernel[:], stride[:], dilation[:] = draw.integer(2, 4), 2, 1
        clauses = {"stride": stride, "dilation": dilation} | draw.some(
            padding=draw.rng.integers(0, kernel + 1),
            output_padding=draw.rng.integers(0, np.maximum(stride, dilation)),
        )
        if draw.chance(0.25):
            clauses["padding_end"] = draw.rng.integers(0, kernel + 1)
        padding = clauses.get("padding", 0)
        cropped = padding + clauses.get("padding_end", padding)
        full = (np.array(extents) - 1) * stride + dilation * (kernel - 1) + 1
        if (full + clauses.get("output_padding", 0) > cropped).all():
            return kernel.tolist(), {name: v.tolist() for name, v in clauses.items()}


def conv_transpose(rank, draw):
    groups, inputs, outputs = conv_channels(draw)
    batch = [0] if draw.size == "empty" else draw.pick([[], [1], [2], [3]])
    extents = draw.extents(rank, 400 // rank if draw.size == "large" else 40)
    kernel, clauses = conv_window(draw, extents)
    if groups > 1:
        clauses["groups"] = groups
    # Weights stay finite: what inf times padding gives is left to the algorithm.
    operands = [
        draw.values([*batch, groups * inputs, *extents]),
        draw.plain([groups * inputs, outputs, *kernel]),
    ]
    if draw.chance(0.6):
        operands.append(draw.values([groups * outputs]))
    schedule = [*CONV_SCHEDULES, None][(draw.number + rank) % 4]
    return Call(draw.op, operands, clauses, draw.schedule(schedule))


GENERATORS = {
    **dict.fromkeys(["add", "sub", "mul", "div"], binary),
    **dict.fromkeys(["neg", "exp", "log", "relu", "sigmoid", "log_sigmoid"], unary),
    **dict.fromkeys(["softmax", "log_softmax", "softmin"], softmax),
    **dict.fromkeys(["sum", "amax"], reduction),
    **{f.__name__: f for f in (cast, constant, reshape, gelu, gelu_backward, prelu)},
    **{
        pattern.format(rank): partial(generator, rank)
        for rank in (1, 2, 3)
        for pattern, generator in {
            "max_pool{}d": max_pool,
            "max_pool{}d_with_indices": max_pool_with_indices,
            "max_pool{}d_with_indices_backward": partial(
                backward, max_pool_with_indices
            ),
            "avg_pool{}d": avg_pool,
            "avg_pool{}d_backward": partial(backward, avg_pool),
            "adaptive_avg_pool{}d": adaptive_avg_pool,
            "adaptive_avg_pool{}d_backward": partial(backward, adaptive_avg_pool),
            "conv_transpose{}d": conv_transpose,
        }.items()
    },
}


def draw_call(op, number):
    """Returns case `number` of `op`, which is the same on every run."""
    return GENERATORS[op](Draw(op, number))
