"""Branches and loops in traced functions."""

import numpy as np
import pytest
from numpy.testing import assert_array_equal

import tuff
from tuff import ops

X = np.arange(6, dtype=np.float32).reshape(2, 3)
both_ways = pytest.mark.parametrize(
    "wrap", [lambda f: f, tuff.jit], ids=["eager", "traced"]
)


@both_ways
def test_only_the_chosen_branch_runs(everywhere, wrap):
    @wrap
    def function(x, index):
        return tuff.cond(
            index < 2,
            lambda y: {"row": y[index] * 2, "found": True},
            lambda y: {"found": False, "row": ops.zeros_like(x[0])},
            x + 1,
        )

    x = tuff.tensor(X)
    hit, miss = function(x, tuff.tensor(1)), function(x, tuff.tensor(9))
    assert (hit["row"].tolist(), bool(hit["found"])) == ([8, 10, 12], True)
    assert (miss["row"].tolist(), bool(miss["found"])) == ([0, 0, 0], False)


@both_ways
def test_loops_nest_and_take_any_bounds(everywhere, wrap):
    @wrap
    def function(x, count):
        def outer(i, state):
            total, turns = state
            total = tuff.fori_loop(0, i, lambda j, t: t + x * j, total)
            return tuff.cond(i % 2 == 1, ops.neg, lambda t: t, total), turns + 1

        return tuff.fori_loop(1, count, outer, (x, 0))

    for count in (0, 4, 5, tuff.tensor(4)):
        expected = X
        for i in range(1, count):
            expected = (expected + X * sum(range(i))) * (-1) ** i
        total, turns = function(tuff.tensor(X), count)
        assert_array_equal(total, expected)
        assert turns.item() == len(range(1, count))


def test_each_turn_draws_other_numbers():
    def draw(i, rows):
        return ops.cat([rows[1:], ops.rand(1, 4)])

    def function():
        return tuff.fori_loop(
            0, 2, lambda i, rows: tuff.fori_loop(0, 3, draw, rows), ops.zeros(6, 4)
        )

    jitted = tuff.jit(function)
    assert len(np.unique([jitted(), jitted()])) == 48


def test_gradients_pass_through_loops_and_branches():
    def function(x, count):
        power = tuff.fori_loop(0, count, lambda i, y: y * x, 1.0)
        return tuff.cond(power > 0, lambda: power, lambda: power * -2)

    gradient = tuff.grad(function)
    assert [gradient(x, 3).item() for x in (2.0, -2.0)] == [12, -24]


def escape(x):
    kept = []
    tuff.fori_loop(0, 2, lambda i, y: kept.append(y) or y, x)
    return kept[0] + 1


@pytest.mark.parametrize(
    ("function", "message"),
    [
        (lambda x: tuff.cond(x > 0, ops.neg, ops.abs, x), "one element for the pred"),
        (lambda x: tuff.cond(x.any(), ops.neg, ops.sum, x), r"\(2, 3\) for the second"),
        (lambda x: tuff.cond(x.any(), lambda: [x], lambda: x), "a sequence of 1"),
        (lambda x: tuff.fori_loop(0, 2, lambda i, y: y + 0.5, 0), "int64 .* float32"),
        (lambda x: tuff.fori_loop(0, x.sum(), min, x), "an integer for the upper"),
        (lambda x: tuff.fori_loop(0, 2**31, min, x), "fit in int32"),
        (escape, "escaped from its loop"),
    ],
)
def test_errors(function, message):
    with pytest.raises(tuff.Error, match=rf"^{__file__}:\d+: [^/]*{message}"):
        tuff.jit(function)(X)
