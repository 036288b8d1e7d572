"""The variance of a long line takes one pass, and is as accurate as with two."""

import numpy as np
import pytest

import tuff
from tuff import ops
from units import need_bindings

SHAPES = [((2051, 12), 0), ((3, 33001), 1)]


def draw(shape):
    return np.random.default_rng(0).standard_normal(shape, np.float32)


def compute(x, axis):
    with tuff.using(target="native"):
        return np.asarray(ops.var(x, axis, correction=0))


@pytest.mark.parametrize(("shape", "axis"), SHAPES)
@pytest.mark.parametrize(
    ("scale", "offset", "first"),
    [(1, 0, 0), (1, 100, 0), (1, 0, 1e4), (1e15, 0, 0), (1e-15, 0, 0)],
)
def test_it_is_accurate(shape, axis, scale, offset, first):
    x = draw(shape) * np.float32(scale) + np.float32(offset)
    np.moveaxis(x, axis, 0)[0] += first
    expected = x.astype(np.float64).var(axis)
    np.testing.assert_allclose(compute(x, axis), expected, rtol=1e-5)


@pytest.mark.parametrize(("shape", "axis"), SHAPES)
def test_special_lines(shape, axis):
    x = draw(shape)
    lines = np.moveaxis(x, axis, 0)
    lines[:, 0], lines[7, 1], lines[-1, 2] = 3, np.inf, np.nan
    np.testing.assert_array_equal(compute(x, axis)[:3], [0, np.nan, np.nan])


@pytest.mark.parametrize(("shape", "axis"), SHAPES)
def test_it_takes_no_launch_of_its_own(shape, axis):
    def count_launches(function):
        module = tuff.jit(function, target="native").trace(draw(shape)).compile()
        return module.cost(draw(shape)).launches

    need_bindings()
    mean = count_launches(lambda x: ops.mean(x, axis))
    assert count_launches(lambda x: ops.var(x, axis)) == mean
