"""ONNX's random ops, whose distributions it specifies, but not their generator."""

import numpy as np
import pytest

import tuff
from test_onnx import draw, from_onnx, parse

COUNT = 20000


def make(op, kind="float"):
    return from_onnx(parse(f"g (float[n] x) => ({kind}[?] y) {{ y = {op} }}"))


@pytest.mark.parametrize(
    ("op", "mean", "deviation"),
    [
        (f"RandomNormal<shape = [{COUNT}], mean = 3.0, scale = 2.0>()", 3, 2),
        ("RandomNormalLike(x)", 0, 1),
        (f"RandomUniform<shape = [{COUNT}]>()", 0.5, 12**-0.5),
        ("RandomUniformLike<low = -4.0, high = 2.0>(x)", -1, 3**0.5),
        ("Bernoulli(x)", 0.2, 0.4),
    ],
)
def test_the_moments_are_right_and_each_call_draws_anew(op, mean, deviation):
    m, x = make(op), np.full(COUNT, 0.2, np.float32)
    first, second = np.asarray(m(x)), np.asarray(m(x))
    assert (first.shape, first.dtype) == (x.shape, x.dtype)
    found = first.mean(), first.std()
    np.testing.assert_allclose(found, (mean, deviation), atol=0.04 * deviation)
    assert abs(np.corrcoef(first, second)[0, 1]) < 0.04


def test_a_seed_fixes_the_numbers():
    x = draw(50)
    m, other = (make(f"RandomNormalLike<seed = {seed}>(x)") for seed in (1.0, 1.5))
    assert m(x).tolist() == m(x).tolist() != other(x).tolist()


def test_manual_seed_fixes_those_of_a_node_with_none():
    m, draws = make("RandomUniformLike(x)"), []
    for seed in 1, 1, 2:
        tuff.manual_seed(seed)
        draws.append(m(draw(50)).tolist())
    assert draws[0] == draws[1] != draws[2]


def test_two_nodes_draw_different_numbers():
    text = """g (float[n] x) => (float[n] a, float[n] b) {
        a = RandomNormalLike(x)
        b = RandomNormalLike(x)
    }"""
    assert abs(np.corrcoef(*from_onnx(parse(text))(draw(COUNT)))[0, 1]) < 0.04


def test_the_type_to_draw():
    x = draw(3)
    assert make("RandomUniformLike<dtype = 10>(x)", "float16")(x).dtype == np.float16
    with pytest.raises(tuff.Error, match="expects a float type to draw, but got int64"):
        make("RandomNormalLike<dtype = 7>(x)", "int64")(x)


def test_dropout_in_training():
    text = """g (float[n] x, float ratio, bool training) => (float[n] y, bool[n] mask) {
        y, mask = Dropout(x, ratio, training)
    }"""
    m, x = from_onnx(parse(text)), draw(COUNT)
    y, mask = map(np.asarray, m(x, 0.75, True))
    assert mask.mean() == pytest.approx(0.25, abs=0.02)
    np.testing.assert_allclose(y, x * mask * 4, 1e-6)
    assert m(x, 0.75, False)[0].tolist() == x.tolist()


def test_a_later_stage_sees_the_same_draw():
    text = """g () => (float[100] x, float[?] y) <float zero = {0}> {
        x = RandomNormal<shape = [100]>()
        mask = Greater(x, zero)
        y = Compress(x, mask)
    }"""
    m = from_onnx(parse(text))
    x, y = map(np.asarray, m())
    assert y.tolist() == x[x > 0].tolist()
    with pytest.raises(tuff.Error, match="needs the value of a random op"):
        _ = m.mlir


def test_a_saved_program_takes_a_key():
    module, x = tuff.compile(make("RandomNormalLike(x)").mlir), draw(50)
    draws = [module(x, np.uint32([seed, 0])).tolist() for seed in (1, 1, 2)]
    assert draws[0] == draws[1] != draws[2]
