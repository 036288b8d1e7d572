"""First and second derivatives of pointwise ops at kinks, ties and far out."""

import itertools

import numpy as np
import pytest
import torch
import torch.nn.functional as F

import tuff

POINTS = [-100, -6, -3, -1, -0.5, -0.25, 0, 0.25, 0.5, 1, 2, 3, 6, 21, 100]
FEW_POINTS = [-2, -0.5, 0, 1, 2, 3]

UNARY = [
    *("neg", "abs", "sign", "square", "reciprocal", "floor", "sqrt", "rsqrt", "exp"),
    *("exp2", "expm1", "log", "log2", "log1p", "erf", "erfc", "sin", "cos", "tan"),
    *("asin", "acos", "atan", "sinh", "cosh", "tanh", "asinh", "acosh", "atanh"),
    *("deg2rad", "relu", "gelu", "sigmoid", "log_sigmoid", "relu6", "leaky_relu"),
    *("hardtanh", "hardsigmoid", "hardswish", "elu", "celu", "selu", "softplus"),
    *("silu", "mish", "softsign", "tanhshrink", "hardshrink", "softshrink"),
]
BINARY = [
    *("add", "sub", "mul", "div", "remainder", "fmod", "pow", "hypot", "atan2"),
    *("maximum", "minimum", "clamp_min", "clamp_max"),
]
CALLS = [
    *((name, 1, {}) for name in UNARY),
    *((name, 2, {}) for name in BINARY),
    ("clamp", 3, {}),
    ("div", 2, {"rounding_mode": "floor"}),
    ("gelu", 1, {"approximate": "tanh"}),
    ("leaky_relu", 1, {"negative_slope": -0.5}),
    ("celu", 1, {"alpha": 0.5}),
    ("softplus", 1, {"beta": 5.0}),
    ("threshold", 1, {"threshold": 0.5, "value": 3.0}),
]


def write_program(name, count, clauses, tensor):
    """Gives the op's partial derivatives, and the gradient of their sum."""
    inputs = ", ".join(f"%x{i}" for i in range(count))
    firsts = ", ".join(f"%first#{i}" for i in range(count))
    seconds = ", ".join(f"%second#{i}" for i in range(count))
    settings = " ".join(f"{k} = {v!r}".replace("'", '"') for k, v in clauses.items())

    def types(number):
        return ", ".join([tensor] * number)

    return f"""
    func.func @main({", ".join(f"%x{i}: {tensor}" for i in range(count))})
        -> ({types(2 * count)}) {{
      %one = tuff.constant dense<1.0> : {tensor}
      %y = tuff.{name} {inputs} {settings} : {tensor}
      %first:{count} = tuff.pullback %y, %one, {inputs}
          : ({types(2 + count)}) -> ({types(count)})
      %second:{count} = tuff.pullback {firsts}, {"%one, " * count}{inputs}
          outputs = {count} : ({types(3 * count)}) -> ({types(count)})
      return {firsts}, {seconds} : {types(2 * count)}
    }}"""


def pull(outputs, inputs):
    total = sum(y.sum() for y in outputs) + sum(x.sum() * 0 for x in inputs)
    return torch.autograd.grad(total, inputs, create_graph=True)


@pytest.mark.parametrize(("name", "count", "clauses"), CALLS)
def test_derivatives_follow_pytorch(name, count, clauses):
    points = itertools.product(POINTS if count == 1 else FEW_POINTS, repeat=count)
    arrays = list(np.array(list(points), np.float64).T.copy())
    source = write_program(name, count, clauses, f"tensor<{len(arrays[0])}xf64>")
    actual = np.array(tuff.compile(source, device="reference")(*arrays))

    name = name.replace("log_sigmoid", "logsigmoid")
    function = getattr(F, name, None) or getattr(torch, name)
    inputs = [torch.tensor(array, requires_grad=True) for array in arrays]
    first = pull([function(*inputs, **clauses)], inputs)
    expected = torch.stack(first).detach().numpy()
    np.testing.assert_allclose(actual[:count], expected, rtol=1e-7, atol=1e-12)

    # PyTorch has no second derivative of hardsigmoid, which is flat.
    second = [0 * x for x in inputs] if name == "hardsigmoid" else pull(first, inputs)
    expected = torch.stack(second).detach().numpy()
    exists = np.isfinite(expected).all(0) & np.isfinite(actual[:count]).all(0)
    np.testing.assert_allclose(
        actual[count:, exists], expected[:, exists], rtol=1e-7, atol=1e-12
    )


@pytest.mark.parametrize(
    ("name", "x", "first", "second"),
    [
        ("softplus", [-100, 100], [0, 1], [0, 0]),
        ("log_sigmoid", [-100, 100], [1, 0], [0, 0]),
        ("elu", [-1e30, 1e30], [0, 1], [0, 0]),
        ("gelu", [-1e30, 1e30], [0, 1], [0, 0]),
        ("mish", [-1e30, 1e30], [0, 1], [0, 0]),
    ],
)
def test_far_out_nothing_overflows(name, x, first, second, everywhere):
    module = tuff.compile(write_program(name, 1, {}, "tensor<2xf32>"))
    np.testing.assert_allclose(module(np.float32(x)), [first, second], atol=1e-30)


def test_narrow_floats_are_differentiated_in_f32(everywhere):
    """The slope -1 / x^2 exceeds f16, and so does a running sum of gradients."""
    module = tuff.compile("""
    !t = tensor<f16>
    func.func @main(%x: !t, %small: !t, %large: !t) -> (!t, !t) {
      %y = tuff.reciprocal %x : !t
      %0 = tuff.pullback %y, %small, %x : !t
      %negated = tuff.neg %x : !t
      %1 = tuff.pullback %x, %x, %negated, %large, %large, %large, %x outputs = 3 : !t
      return %0, %1 : !t, !t
    }""")
    results = module(np.float16(2**-10), np.float16(2**-10), np.float16(60000))
    assert [float(result) for result in results] == [-1024, 60000]
