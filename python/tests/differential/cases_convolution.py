"""Cases for convolutions, their gradients, and images as columns of patches."""

from functools import partial

import numpy as np
import torch
from torch.nn import functional

from differential import ALL, NUMBERS, Args, case, scaled, summed
from op_generators import conv_channels, conv_window
from op_oracle import conv_transpose, pad, split_rank


def pad_unequally(x, padding, padding_end):
    return pad(x, padding, padding if padding_end is None else padding_end)


def convolve(rank, x, weight, bias=None, padding=None, padding_end=None, **clauses):
    x = pad_unequally(x, padding or [0] * rank, padding_end)
    function = getattr(functional, f"conv{rank}d")
    return function(x, weight, bias, **clauses)


def pull_back(forward, gradient, *operands):
    operands = [x.clone().requires_grad_() for x in operands]
    return torch.autograd.grad(
        forward(*operands), operands, gradient, create_graph=gradient.requires_grad
    )


def draw_window(draw, extents):
    """Returns a kernel's extents, clauses, and the extents of the output."""
    while True:
        kernel = np.array([draw.integer(1, 6 - len(extents)) for _ in extents])
        clauses = draw.some(
            stride=draw.rng.integers(1, 5, len(extents)),
            dilation=np.array([draw.pick([1, 1, 2, 3]) for _ in extents]),
            padding=draw.rng.integers(0, kernel + 1),
        )
        if draw.chance(0.25):
            clauses["padding_end"] = draw.rng.integers(0, kernel + 1)
        padding = clauses.get("padding", 0)
        room = np.array(extents) + padding + clauses.get("padding_end", padding)
        room -= clauses.get("dilation", 1) * (kernel - 1) + 1
        if (room >= 0).all():
            outputs = room // clauses.get("stride", 1) + 1
            clauses = {name: value.tolist() for name, value in clauses.items()}
            return kernel.tolist(), clauses, outputs.tolist()


def draw_batch(draw):
    return [0] if draw.size == "empty" else draw.pick([[], [1], [2], [3]])


def draw_convolution(draw, rank, transposed, finite=False):
    """Weights stay finite: what inf times padding gives is left to the schedule."""
    dtype = draw.dtype()
    groups, inputs, outputs = conv_channels(draw)
    extents = draw.extents(rank, 200 // rank if draw.size == "large" else 60)
    if transposed:
        kernel, clauses = conv_window(draw, extents)
        channels = [groups * inputs, outputs]
    else:
        kernel, clauses, _ = draw_window(draw, extents)
        channels = [groups * outputs, inputs]
    shape = [*draw_batch(draw), groups * inputs, *extents]
    x = draw.values(shape, dtype, finite=finite)
    bias = draw.values([groups * outputs], dtype) if draw.chance(0.6) else None
    return Args(x, draw.plain(channels + kernel, dtype), bias, groups=groups, **clauses)


CONVOLUTIONS = {f"conv{rank}d": partial(convolve, rank) for rank in (1, 2, 3)}
TRANSPOSED = {
    f"conv_transpose{rank}d": partial(conv_transpose, rank) for rank in (1, 2, 3)
}


@case(
    *CONVOLUTIONS, *TRANSPOSED, oracle=CONVOLUTIONS | TRANSPOSED, tolerance=summed(16)
)
def convolution(draw):
    return draw_convolution(draw, split_rank(draw.op)[1], draw.op in TRANSPOSED)


@case(*CONVOLUTIONS, tolerance=summed(), calls=0.25)
def named_padding(draw):
    rank, dtype = split_rank(draw.op)[1], draw.dtype()
    x = draw.plain([2, 3] + [draw.integer(5, 7) for _ in range(rank)], dtype)
    weight = draw.plain([4, 3] + [draw.integer(1, 3) for _ in range(rank)], dtype)
    return Args(x, weight, None, 1, draw.turn(["same", "valid"]), draw.integer(1, 2))


def convolution_gradients(gradient, x, weight, transposed, **clauses):
    rank = weight.ndim - 2
    forward = partial(conv_transpose if transposed else convolve, rank, **clauses)
    return pull_back(
        forward,
        gradient,
        x,
        weight,
        torch.zeros(gradient.shape[-rank - 1], dtype=x.dtype),
    )


@case(
    "convolution_backward", oracle=convolution_gradients, tolerance=summed(16), calls=2
)
def convolution_backward(draw):
    rank, transposed = draw.turn([1, 2, 3]), draw.chance(0.5)
    # Each operand is the weight of one of the gradients' convolutions.
    forward = draw_convolution(draw, rank, transposed, finite=True)
    x, weight, _ = forward.args
    oracle = partial(conv_transpose if transposed else convolve, rank)
    shape = forward.map(torch.Tensor.double).call(oracle).shape
    gradient = draw.plain(shape, x.dtype)
    return Args(gradient, x, weight, transposed=transposed, **forward.kwargs)


def in_floats(function):
    """Lets PyTorch's patch ops, which take floats alone, take small integers."""
    return lambda x, *args, **clauses: function(x.double(), *args, **clauses).to(
        x.dtype
    )


@in_floats
def unfold(x, kernel_size, padding=(0, 0), padding_end=None, **clauses):
    return functional.unfold(
        pad_unequally(x, padding, padding_end), kernel_size, **clauses
    )


@in_floats
def fold(x, output_size, kernel_size, padding=(0, 0), padding_end=None, **clauses):
    before, after = np.array(padding), np.array(padding_end or padding)
    size = (output_size + before + after).tolist()
    return pad(
        functional.fold(x, size, kernel_size, **clauses),
        (-before).tolist(),
        (-after).tolist(),
    )


def draw_image(draw):
    extents = draw.extents(2, 1500 if draw.size == "large" else 100)
    return [*draw_batch(draw), draw.integer(1, 4)], extents


@case("unfold", oracle=unfold)
def patches(draw):
    leading, extents = draw_image(draw)
    kernel, clauses, _ = draw_window(draw, extents)
    return Args(draw.values(leading + extents, draw.dtype(ALL)), kernel, **clauses)


@case("fold", oracle=fold, tolerance=summed())
def folded_patches(draw):
    (*batch, channels), extents = draw_image(draw)
    kernel, clauses, outputs = draw_window(draw, extents)
    shape = [*batch, channels * kernel[0] * kernel[1], outputs[0] * outputs[1]]
    dtype = draw.dtype(NUMBERS)
    x = (
        draw.values(shape, dtype)
        if dtype.is_floating_point
        else draw.uniform(shape, dtype, 0, 7)
    )
    return Args(x, extents, kernel, **clauses)


def deform_conv2d(
    x,
    offset,
    weight,
    bias=None,
    mask=None,
    stride=(1, 1),
    padding=(0, 0),
    padding_end=None,
    dilation=(1, 1),
):
    """Reads each tap with `grid_sample`, and sums the taps with a 1x1 convolution."""
    batch, channels, *extents = x.shape
    kernel, outputs = weight.shape[2:], offset.shape[2:]
    taps = kernel.numel()
    groups = offset.shape[1] // (2 * taps)
    offset = offset.reshape(batch * groups, *kernel, 2, *outputs)
    usual = torch.meshgrid(*map(torch.arange, (*kernel, *outputs)), indexing="ij")
    coordinates = [
        usual[a] * dilation[a]
        + usual[a + 2] * stride[a]
        - padding[a]
        + offset[:, :, :, a]
        for a in (0, 1)
    ]
    grid = torch.stack([(2 * coordinates[a] + 1) / extents[a] - 1 for a in (1, 0)], -1)
    images = x.reshape(batch * groups, channels // groups, *extents)
    samples = functional.grid_sample(images, grid.flatten(1, 3), align_corners=False)
    if mask is not None:
        samples = samples * mask.reshape(batch * groups, 1, *samples.shape[2:])
    return functional.conv2d(
        samples.reshape(batch, channels * taps, *outputs),
        weight.flatten(1)[..., None, None],
        bias,
        groups=channels // weight.shape[1],
    )


def deform_conv2d_gradients(gradient, x, offset, weight, mask=None, **clauses):
    mask = torch.ones_like(offset[:, ::2]) if mask is None else mask
    bias = x.new_zeros(len(weight))
    return pull_back(
        partial(deform_conv2d, **clauses), gradient, x, offset, weight, bias, mask
    )


# A coordinate below 16 is rounded by up to 4 units, which the slopes magnify.
@case("deform_conv2d", oracle=deform_conv2d, tolerance=scaled(32))
def deformable(draw):
    dtype = draw.dtype()
    groups, offset_groups = draw.pick([1, 1, 2, 3]), draw.pick([1, 1, 2, 3])
    batch = 0 if draw.size == "empty" else draw.integer(1, 2)
    channels = (
        groups * offset_groups * draw.integer(1, 6 if draw.size == "large" else 2)
    )
    extents = [min(extent, 9) for extent in draw.extents(2, 60)]
    kernel, clauses, outputs = draw_window(draw, extents)
    taps = offset_groups * kernel[0] * kernel[1]
    # The offsets' gradient jumps at whole coordinates, so these keep away from them.
    shape = [batch, 2 * taps, *outputs]
    offset = draw.plain(shape, dtype).round() + draw.uniform(shape, dtype, 0.05, 0.95)
    weight = draw.plain(
        [groups * draw.integer(1, 5), channels // groups, *kernel], dtype
    )
    optional = draw.some(
        bias=draw.plain([len(weight)], dtype),
        mask=draw.uniform([batch, taps, *outputs], dtype, 0, 1),
    )
    x = draw.plain([batch, channels, *extents], dtype)
    return Args(x, offset, weight, **optional, **clauses)


@case("deform_conv2d_backward", oracle=deform_conv2d_gradients, tolerance=scaled(32))
def deformable_backward(draw):
    forward = deformable(draw)
    x, offset, weight = forward.args
    forward.kwargs.pop("bias", None)
    gradient = draw.plain([len(x), len(weight), *offset.shape[2:]], x.dtype)
    return Args(gradient, *forward.args, **forward.kwargs)
