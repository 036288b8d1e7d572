"""Graphs whose shapes depend on their data."""

import numpy as np
import pytest

import tuff
from test_onnx import check, count_calls, draw, from_onnx, parse

POSITIVES = """g (float[n] x) => (float[?] y) <float zero = {0}> {
    mask = Greater(x, zero)
    [find] places = NonZero(mask)
    rows = Transpose(places)
    y = GatherND(x, rows)
}"""


@pytest.fixture
def traces(monkeypatch):
    return count_calls(monkeypatch, tuff.onnx._running, "trace_stage")


def test_two_programs_serve_every_count(everywhere, traces):
    m = from_onnx(parse(POSITIVES))
    for x in [1, -2, 3], [-1, -2], [4], [], [5, 6, -7, 8, 9]:
        assert m(np.float32(x)).tolist() == [e for e in x if e > 0]
    assert len(traces) == 2


def test_independent_counts_share_a_wait(traces):
    model = parse(
        """g (float[n] x, bool[n] a, bool[n] b) => (float[?] y) {
            p = Compress(x, a)
            q = Compress(x, b)
            y = Concat<axis = 0>(p, q)
        }"""
    )
    m = from_onnx(model)
    for n in 5, 100:
        check(m, model, draw(n), draw(n) > 0, draw(n) < 0.5)
    assert len(traces) == 2


def test_a_computed_length_stays_symbolic(everywhere, traces):
    model = parse(
        """g (int64[n] lengths) => (bool[n, ?] y)
        <int64 zero = {0}, int64 one = {1}, int64[1] last = {1}> {
            longest = ReduceMax<keepdims = 0>(lengths)
            steps = Range(zero, longest, one)
            column = Unsqueeze(lengths, last)
            y = Less(steps, column)
        }"""
    )
    m = from_onnx(model)
    for lengths in [2, 3], [7], [1, 90, 4]:
        check(m, model, np.int64(lengths))
    assert len(traces) == 2
    for lengths in [1, 0], [0], [-3]:
        check(m, model, np.int64(lengths))


def test_extents_and_weights_cross_several_waits(everywhere):
    model = parse(
        """g (float[n, 5] x) => (float[?, 5] y) <float zero = {0}, int64[1] axes = {1}> {
            twice = Concat<axis = 0>(x, x)
            shape = Shape(twice)
            a = MatMul(twice, w)
            sums = ReduceSum<keepdims = 0>(a, axes)
            mask = Greater(sums, zero)
            kept = Compress<axis = 0>(a, mask)
            b = MatMul(kept, w)
            totals = ReduceSum<keepdims = 0>(b, axes)
            again = Less(totals, zero)
            left = Compress<axis = 0>(b, again)
            same = Reshape(twice, shape)
            y = Concat<axis = 0>(left, same)
        }""",
        w=draw(5, 5),
    )
    m = from_onnx(model)
    for n in 9, 1, 4:
        check(m, model, draw(n, 5))


def test_a_computed_attribute_gets_a_program_for_each_value(traces):
    model = parse(
        """g (float[2, 3] x, int64[1] a) => (float[?] y) {
            axes = Neg(a)
            y = ReduceSum<keepdims = 0>(x, axes)
        }"""
    )
    m = from_onnx(model, device="reference")
    for a in 1, 2, 1:
        check(m, model, draw(2, 3), np.int64([a]))
    assert len(traces) == 3


def test_a_later_stage_may_need_its_extents():
    model = parse(
        """g (float[1, 1, n] x, bool[n] mask) => (float[1, 1, ?] y)
        <float[3] s = {1, 1, 1.5}> {
            kept = Compress<axis = 2>(x, mask)
            grown = Resize<mode = "cubic">(kept, , s)
            whole = Resize<mode = "cubic">(x, , s)
            y = Concat<axis = 2>(grown, whole)
        }"""
    )
    m = from_onnx(model, device="reference")
    for n, count in (6, 4), (6, 2), (8, 4):
        check(m, model, draw(1, 1, n), np.arange(n) < count)


def test_a_count_within_a_branch():
    model = parse(
        """g (float[n] x, bool[n] mask, bool c) => (float[?] y) {
            y = If(c) <then_branch = a () => (float[?] p) { p = Compress(x, mask) },
                       else_branch = b () => (float[?] q) { q = Neg(x) }>
        }"""
    )
    m = from_onnx(model)
    for choice in True, False, True:
        check(m, model, draw(7), draw(7) > 0, np.array(choice))


def test_a_large_tensor_cannot_decide_a_shape():
    model = parse(
        """g (float[n] x) => (int64[1, ?] y) <bool c = {1}> {
            y = If(c) <then_branch = a () => (int64[1, ?] p) { r = Relu(x) p = NonZero(r) },
                       else_branch = b () => (int64[1, ?] q) { q = NonZero(x) }>
        }"""
    )
    m = from_onnx(model, device="reference")
    check(m, model, draw(64))
    with pytest.raises(tuff.Error, match="'x', of more than 64 elements"):
        m(draw(65))


@pytest.mark.parametrize("method", ["save", "save_mlir"])
def test_stages_cannot_be_saved(method, tmp_path):
    m = from_onnx(parse(POSITIVES))
    with pytest.raises(tuff.Error, match="in stages, since NonZero at node 'find'"):
        getattr(m, method)(tmp_path / "g")
    assert not list(tmp_path.iterdir())
