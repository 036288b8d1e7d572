"""Cases for the activations and their gradients."""

import math

import torch
import torch.nn.functional as F

from differential import FLOATS, NUMBERS, Args, case, scaled, ulps

aten = torch.ops.aten


def values(draw, **options):
    return draw.values(draw.shape(), draw.dtype(FLOATS), **options)


def size_of_input(x, *args, **kwargs):
    return x.abs()


def size_of_gradient(gradient, x, **kwargs):
    return gradient.abs() + torch.zeros_like(x)


@case("relu")
def relu(draw):
    return Args(draw.values(draw.shape(), draw.dtype(NUMBERS), extreme=True))


@case("relu6")
@case("sigmoid", "selu", "softsign", tolerance=ulps(4))
@case("log_sigmoid", "logsigmoid", oracle=F.logsigmoid, tolerance=ulps(4))
@case("silu", "mish", tolerance=scaled(4, 1e-28))
@case("hardswish", "tanhshrink", tolerance=scaled(4, size_of_input))
def plain(draw):
    return Args(values(draw, extreme=True))


def gelu(x, approximate="none"):
    """PyTorch's vector code loses infinity; the formula does not."""
    return torch.where(x == math.inf, x, F.gelu(x, approximate=approximate))


# Below zero, PyTorch's 1 + erf and 1 + tanh cancel.
@case("gelu", oracle=gelu, tolerance=scaled(4, size_of_input))
def gaussian(draw):
    return Args(values(draw, extreme=True), **draw.some(approximate="tanh"))


@case("leaky_relu", tolerance=ulps(1))
def leak(draw):
    return Args(values(draw, extreme=True), **draw.some(negative_slope=-0.3))


@case("prelu", tolerance=ulps(0))
def learned_leak(draw):
    x = values(draw)
    slopes = x.shape[1] if x.ndim > 1 and draw.chance(0.7) else 1
    return Args(x, draw.plain([slopes], x.dtype))


@case("elu", "celu", tolerance=ulps(4))
def exponential(draw):
    return Args(values(draw, extreme=True), **draw.some(alpha=draw.pick([0.5, 3.0])))


@case("hardtanh")
def bounds(draw):
    return Args(values(draw), **draw.some(min_val=-2.5, max_val=0.75))


def hardsigmoid(x, **line):
    return (line["alpha"] * x + line["beta"]).clamp(0, 1) if line else F.hardsigmoid(x)


@case("hardsigmoid", oracle=hardsigmoid, tolerance=scaled(1, 1))
def line(draw):
    return Args(values(draw), **draw.pick([{}, {"alpha": 0.2, "beta": 0.25}]))


@case("softplus", tolerance=scaled(4, 1e-28))
def softplus(draw):
    clauses = draw.some(beta=draw.pick([4.0, 0.5, -2.0]), threshold=draw.pick([1, 30]))
    return Args(values(draw, extreme=True), **clauses)


@case("threshold")
def threshold(draw):
    return Args(values(draw), draw.pick([0, 0.5, -1]), draw.pick([0, -3.5, math.inf]))


def shrink(x, lambd=0.5, bias=0.0):
    return torch.where(x.abs() <= lambd, 0, x - x.sign() * bias)


@case("hardshrink", "softshrink", tolerance=ulps(0))
@case("shrink", oracle=shrink, tolerance=ulps(0))
def shrinking(draw):
    bias = draw.some(bias=0.25) if draw.op == "shrink" else {}
    return Args(values(draw), **draw.some(lambd=draw.pick([0, 1.0])), **bias)


@case("glu", tolerance=scaled(4, 1e-28))
def halves(draw):
    shape = draw.shape(min_rank=1)
    dim = draw.axis(len(shape))
    shape[dim] *= 2
    return Args(draw.values(shape, draw.dtype(FLOATS), finite=True), dim)


def quiet_softmax(x, dim):
    flat = torch.atleast_1d(x)
    shape = list(flat.shape)
    shape[dim] = 1
    shares = torch.cat([flat, flat.new_zeros(shape)], dim).softmax(dim)
    return shares.narrow(dim, 0, flat.shape[dim]).reshape(x.shape)


# Rounding x - max(x), which is up to about 120 here, costs half as many units.
@case("softmax", "softmin", tolerance=ulps(80))
@case("quiet_softmax", oracle=quiet_softmax, tolerance=ulps(80))
@case("log_softmax", tolerance=scaled(8, 1))
def along_axis(draw):
    x = values(draw)
    return Args(x, dim=draw.axis(x.ndim))


def gradient_and_input(draw):
    dtype = draw.dtype(FLOATS)
    shapes = draw.broadcast_shapes(2)
    return draw.plain(shapes[0], dtype), draw.values(shapes[1], dtype)


def gelu_backward(gradient, x, approximate="none"):
    """PyTorch's 1 - tanh² cancels far from zero; a product of sigmoids does not."""
    theirs = aten.gelu_backward(gradient, x, approximate=approximate)
    if approximate == "none":
        return theirs
    scale = 2 * math.sqrt(2 / math.pi)
    inner, slope = scale * (x + 0.044715 * x**3), scale * (1 + 3 * 0.044715 * x**2)
    exact = gradient * inner.sigmoid() * (1 + x * slope * (-inner).sigmoid())
    return torch.where(x.abs() < 20, exact, theirs)


@case("gelu_backward", oracle=gelu_backward, tolerance=scaled(4, size_of_gradient))
def gaussian_gradient(draw):
    return Args(*gradient_and_input(draw), **draw.some(approximate="tanh"))


@case("threshold_backward")
def threshold_gradient(draw):
    return Args(*gradient_and_input(draw), draw.pick([0, 0.5]))


def log_sigmoid_backward(gradient, x):
    gradient, x = torch.broadcast_tensors(gradient, x)
    return aten.log_sigmoid_backward(gradient, x, aten.log_sigmoid_forward(x)[1])


@case("sigmoid_backward", tolerance=ulps(2))
@case("log_sigmoid_backward", oracle=log_sigmoid_backward, tolerance=scaled(4, 1e-28))
def sigmoid_gradient(draw):
    return Args(*gradient_and_input(draw))
