"""Scans, sorts, scatters and the CTC recursion, with every extent left to the launch.

Each module is compiled once, and meets sizes on both sides of its variants' bounds.
"""

import numpy as np
import pytest

import tuff
from tuff import ops


@pytest.fixture(params=["native", "portable"])
def build(request):
    """Compiles a function of one op, from that op's text and its types."""

    def compile_op(op, operands, results):
        operands, results = (
            [f"tensor<{kind}>" for kind in kinds.split()]
            for kinds in (operands, results)
        )
        arguments = ", ".join(f"%{i}: {kind}" for i, kind in enumerate(operands))
        names = ", ".join(f"%y{i}" for i in range(len(results)))
        operands, results = ", ".join(operands), ", ".join(results)
        source = f"""func.func @main({arguments}) -> ({results}) {{
          {names} = tuff.{op} : ({operands}) -> ({results})
          return {names} : {results}
        }}"""
        return tuff.compile(source, target=request.param)

    return compile_op


def draw(shape, high=100, dtype=np.float32):
    """Returns whole numbers, whose sums are exact and which have ties."""
    return np.random.default_rng(0).integers(-high, high, shape).astype(dtype)


def check(actual, expected):
    np.testing.assert_array_equal(np.asarray(actual), expected, strict=True)


def test_sums_along_rows(build):
    scan = build("cumsum %0 dim = 1", "?x?xf32", "?x?xf32")
    short = [(0, 3), (3, 0), (1, 1), (70, 32), (5, 33), (3, 256), (3, 257), (2, 2048)]
    for shape in [*short, (40, 2049), (1, 70_001), (3, 20_000)]:
        x = draw(shape)
        check(scan(x), x.cumsum(1))


def test_maxima_along_columns(build):
    scan = build("cummax %0 dim = 1", "?x?x?xf32", "?x?x?xf32 ?x?x?xi64")
    for shape in [(2, 0, 3), (1, 1, 1), (2, 9, 4), (1, 9001, 3), (7, 3, 9001)]:
        x = draw(shape, high=9999)
        for actual, expected in zip(
            scan(x), ops.cummax(tuff.tensor(x, device="reference"), 1), strict=True
        ):
            check(actual, np.asarray(expected))


def test_sorts_take_any_number_of_rounds(build):
    sort = build("sort %0 dim = 1", "?x?xf32", "?x?xf32 ?x?xi64")
    # The largest tiles hold 1920 records on `portable`, and elsewhere up to 4352.
    lengths = [0, 1, 15, 16, 18, 100, 1920, 1921, 3840, 3841, 4352, 4353, 8705, 40_000]
    for shape in [(0, 5), (700, 3), *((2, length) for length in lengths)]:
        x = draw(shape)
        values, indices = sort(x)
        check(values, np.sort(x, 1))
        check(indices, np.argsort(x, 1, kind="stable"))


def test_wide_keys_sort_along_an_outer_axis(build):
    sort = build("sort %0 dim = 0 descending = true", "?x?xi64", "?x?xi64 ?x?xi64")
    for shape in [(1, 1), (37, 1), (37, 50), (5000, 3)]:
        x = draw(shape, dtype=np.int64) << 33
        check(sort(x)[1], np.argsort(-x, 0, kind="stable"))


@pytest.mark.parametrize("k", [3, 400, 5000])
def test_top_k(build, k):
    top = build(f"topk %0 k = {k} dim = 1", "?x?xf32", f"?x{k}xf32 ?x{k}xi64")
    for length in [k, k + 500, k + 4400, 60_001]:
        x = draw((2, length), high=9999)
        check(top(x)[1], np.argsort(-x, 1, kind="stable")[:, :k])
    with pytest.raises(tuff.Error, match="topk"):
        top(draw((2, k - 1)))


def test_slices_are_added_at_any_number_of_indices(build):
    add = build("index_add %0, %1, %2 dim = 0", "?x?xf32 ?xi32 ?x?xf32", "?x?xf32")
    for rows, count, width in [(3, 0, 2), (1, 1, 1), (9, 40, 8), (50, 9000, 3)]:
        x, source = draw((rows, width)), draw((count, width))
        index = draw(count, high=rows, dtype=np.int32)
        actual = add(x, index, source)
        np.add.at(x, index, source)
        check(actual, x)
    with pytest.raises(tuff.Error, match="out of range"):
        add(draw((2, 2)), np.int32([2]), draw((1, 2)))


def test_indices_may_be_smaller_than_the_target(build):
    add = build("scatter_add %0, %1, %2 dim = 1", "?x?xf32 ?x?xi64 ?x?xf32", "?x?xf32")
    for shape in [(0, 4), (2, 0), (1, 1), (3, 30), (2, 5000)]:
        x, source = draw((3, 7)), draw(shape)
        index = draw(shape, high=7, dtype=np.int64)
        actual = add(x, index, source)
        np.add.at(x, (np.arange(shape[0])[:, None], index), source)
        check(actual, x)


def test_the_ctc_recursion_takes_any_number_of_states(build):
    recurse = build("ctc_alpha %0, %1", "?x?x?xf32 ?x?xi1", "?x?x?xf32")
    for shape in [(2, 0, 3), (1, 1, 1), (2, 70, 128), (1, 80, 129), (1, 300, 513)]:
        emissions, skips = -abs(draw(shape)) / 50, draw(shape[::2]) > -90
        with tuff.using(device="reference"):
            expected = ops.ctc_alpha(emissions, skips)
        np.testing.assert_allclose(recurse(emissions, skips), expected, 1e-5, 1e-5)
