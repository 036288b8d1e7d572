"""One traced program serves every extent of the axes in `dynamic_axes`."""

import numpy as np
import pytest
from numpy.testing import assert_allclose

import tuff
from tuff import ops


def make(*shape):
    return np.random.default_rng(0).standard_normal(shape, np.float32)


def check(function, axes, *calls):
    """Compares with the function run op by op, and allows one trace."""
    traces = []
    jitted = tuff.jit(lambda *a: traces.append(1) or function(*a), dynamic_axes=axes)
    for arrays in calls:
        with tuff.using(device="reference"):
            expected = function(*map(tuff.tensor, arrays))
        for a, b in zip(jitted(*arrays), expected, strict=True):
            assert_allclose(np.asarray(a), np.asarray(b), 1e-4, 1e-5, strict=True)
    assert len(traces) == 1


def test_arithmetic_on_extents(everywhere):
    def function(x):
        n, h, w = x.shape
        return (
            x.reshape(n * h, -1),
            x.reshape(n, w // 2, -1).sum(-1) / (h * 2),
            x.flatten() * w**-0.5 * h**-0.5 + 1 / n,
            ops.arange(1, h, 2) + n % 2,
            ops.cat([x, ops.ones(n, 1, w)], 1),
            ops.full((n, 2), h),
            n * h + 1,
        )

    check(function, {0: {0: "n", 1: "h"}}, [make(3, 5, 4)], [make(1, 1, 4)])


def test_indexing():
    def function(x):
        n = x.shape[0]
        return x[1:], x[: n // 2], x[::-2], x[-1], x[n - 1, 1], x[:, ::2], x[None, -2:]

    check(function, {0: 0}, [make(5, 3)], [make(1, 3)], [make(2, 3)])


def test_a_gradient_with_any_batch():
    def loss(w, x, y):
        features = ops.max_pool2d(ops.conv2d(x, w, padding=1), 2)
        return ((features.reshape(x.shape[0], -1).sum(1) - y) ** 2).sum() / y.shape[0]

    calls = ([make(2, 1, 3, 3), make(n, 1, 4, 4), make(n)] for n in (3, 1))
    check(tuff.value_and_grad(loss), {1: {0: "batch"}, 2: {0: "batch"}}, *calls)


def test_a_loop_over_a_dynamic_axis():
    def function(x):
        return [tuff.fori_loop(0, x.shape[0], lambda i, y: y / 2 + x[i], ops.zeros(3))]

    check(function, {0: 0}, [make(4, 3)], [make(0, 3)])


def test_a_saved_module_takes_any_extent(tmp_path):
    function = tuff.jit(lambda x: ops.softmax(x, -1) * 2, dynamic_axes={"x": [0, -1]})
    function.trace(make(2, 3)).save(tmp_path / "m.tuff")
    module = tuff.load(tmp_path / "m.tuff")
    for shape in [(7, 40), (0, 5), (1, 1), (7, 40)]:
        assert_allclose(np.sum(module(make(*shape)).numpy(), 1), [2] * shape[0], 1e-5)


def test_extents_that_disagree_name_their_arguments(everywhere):
    named = {"x": {0: "n"}, "y": {0: "n"}}
    with pytest.raises(tuff.Error, match="n is 2 on axis 0 of x, but 3 on axis 0 of y"):
        tuff.jit(lambda x, y: x + y, dynamic_axes=named)(make(2), make(3))
    apart = tuff.jit(lambda x, y: x + y, dynamic_axes={"x": 0, "y": 0})
    assert apart(make(2), make(2)).shape == (2,)
    with pytest.raises(tuff.Error, match=rf"^{__file__}:\d+: .* y .*(since|of) x\b"):
        apart(make(2), make(3))


def test_comparisons_that_hold_at_every_launch_are_answered():
    def function(x):
        n = x.shape[0]
        assert n >= 0 and n + 1 > n and n != -1 and n * 2 == n + n
        assert x.shape == (x + 1).shape and (n * 6) // 3 - n - n == 0
        return x

    tuff.jit(function, dynamic_axes={"x": 0}).trace(make(2))


@pytest.mark.parametrize(
    ("use", "message"),
    [
        (
            lambda x: x if x.shape[0] > 2 else -x,
            "whether n > 2 is known only at launch",
        ),
        (lambda x: x if x.shape[0] == 1 else -x, "whether n == 1"),
        (lambda x: range(x.shape[0]), "needs the value of n.*tuff.fori_loop"),
        (lambda x: len(x), "needs the value of n"),
        (lambda x: list(x), "needs the value of n"),
        (lambda x: ops.chunk(x, 2), "cannot count the pieces"),
        (lambda x: ops.topk(x, x.shape[0]), "needs k now"),
    ],
)
def test_python_cannot_know_a_dynamic_extent(use, message):
    line = use.__code__.co_firstlineno
    with pytest.raises(tuff.Error, match=rf"^{__file__}:{line}: [^/]*{message}"):
        tuff.jit(use, dynamic_axes={"x": {0: "n"}})(make(4))
