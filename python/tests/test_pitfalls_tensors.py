"""Faults that views, indexing, reductions and products are known to have had.

Each is a small input with its right result, on the reference and on each target.
"""

import math

import numpy as np
import pytest
from numpy.testing import assert_array_equal

import tuff
from tuff import ops

INF, NAN = math.inf, math.nan

pytestmark = pytest.mark.usefixtures("everywhere")


def floats(values):
    return np.array(values, np.float32)


def check(actual, expected):
    assert actual.shape == np.shape(expected)
    assert_array_equal(np.asarray(actual), expected)


def test_scatter_indices_may_be_smaller_than_the_target():
    index = np.array([[4, 1]])
    zeros = np.zeros((1, 5), np.float32)
    check(ops.scatter_add(zeros, 1, index, floats([[10, 20]])), [[0, 20, 0, 0, 10]])
    check(ops.gather(floats([[1, 2, 3, 4, 5]]), 1, index), [[5, 2]])


def test_the_last_of_many_writes_wins():
    source = np.arange(5000, dtype=np.float32)
    check(
        ops.scatter(floats([7, 7, 7]), 0, np.arange(5000) % 2, source), [4998, 4999, 7]
    )


@pytest.mark.parametrize("dtype", [np.float32, np.float16, np.int8, np.uint64])
def test_the_first_index_wins_however_the_reduction_is_split(dtype):
    x = np.zeros(5000, dtype)
    x[[40, 1030, 4999]] = 7
    check(ops.argmax(x), 40)
    check(ops.argmin(x), 0)
    check(ops.topk(x, 4).indices, [40, 1030, 4999, 0])


def test_the_first_nan_wins():
    x = np.zeros(5000, np.float32)
    x[[3, 4]] = INF, -INF
    x[[1030, 4999]] = NAN
    for function in (ops.max, ops.min, ops.median):
        values, indices = function(x, 0)
        check(values, NAN)
        check(indices, 1030)


def test_an_axis_of_only_infinities_has_a_real_index():
    check(ops.argmax(floats([-INF] * 300)), 0)
    check(ops.argmin(floats([INF] * 300)), 0)
    check(ops.logsumexp(floats([[-INF, -INF], [INF, 1]]), 1), [-INF, INF])


def test_every_nan_sorts_last_and_zeros_tie():
    x = floats([-NAN, 0.0, INF, -0.0, NAN, -INF])
    check(ops.argsort(x), [5, 1, 3, 2, 0, 4])
    check(ops.argsort(x, descending=True), [0, 4, 2, 1, 3, 5])


def test_unsigned_integers_order_as_unsigned():
    x = np.array([2**63, 1, 2**64 - 1, 2**63 + 1], np.uint64)
    check(ops.argsort(x), [1, 0, 3, 2])
    assert ops.max(x).item() == 2**64 - 1
    assert ops.min(x).item() == 1


def test_wide_integers_stay_exact():
    large = 2**53 + 1
    x = np.array([large, 2])
    assert ops.sum(x).item() == large + 2
    assert ops.matmul(x, np.array([3, 1])).item() == 3 * large + 2
    assert ops.pad(x, [0, 1], value=-large).tolist() == [large, 2, -large]


def test_narrow_sums_do_not_stall_or_overflow():
    x = np.full(70000, 2, np.float16)
    check(ops.mean(x), 2)
    check(ops.cumsum(x[:4096], 0)[-1], 8192)
    check(ops.mean(np.full(300, -100, np.int8)), -100)


def test_variance_is_taken_about_the_mean():
    check(ops.var(floats([1e6 + 1, 1e6 + 2, 1e6 + 3])), 1)
    check(ops.var(floats([5])), NAN)


def test_an_empty_operand_is_valid():
    x, empty = floats([[1, 2, 3], [4, 5, 6]]), np.zeros((2, 0), np.float32)
    check(ops.cat([x, empty], 1), x)
    check(ops.cat([empty, x], 1), x)
    check(ops.matmul(empty, empty.T), np.zeros((2, 2)))
    check(ops.pad(empty, [1, 0], value=3), [[3], [3]])
    check(ops.prod(empty, 1), [1, 1])
    check(ops.mean(empty, 1), [NAN, NAN])
    check(ops.all(empty, 1), [True, True])
    check(ops.nonzero(empty), np.zeros((0, 2)))


def test_a_window_longer_than_its_axis_gives_none():
    check(ops.unfold_copy(floats([1, 2]), 0, 3, 1), np.zeros((0, 3)))


def test_a_batch_may_pass_the_limit_of_a_dispatch_axis():
    batch = np.arange(70000, dtype=np.float32).reshape(-1, 1, 1)
    product = ops.matmul(np.tile(batch, (1, 2, 3)), np.ones((70000, 3, 2), np.float32))
    check(product, np.tile(3 * batch, (1, 2, 2)))


def test_a_result_may_be_fed_back():
    b = tuff.tensor(np.arange(2**20, dtype=np.int32))
    for _ in range(5):
        b = ops.cat([b[1:], np.array([-1], np.int32)])
    check(b, np.r_[5 : 2**20, [-1] * 5])


X = floats([[1, 2, 3], [4, 5, 6]])
INDEXERS = {
    "gather": lambda i: ops.gather(X, 1, np.array([[0, i]])),
    "index_select": lambda i: ops.index_select(X, 1, np.array([0, i])),
    "scatter": lambda i: ops.scatter(X, 1, np.array([[0, i]]), X),
    "scatter_add": lambda i: ops.scatter_add(X, 1, np.array([[0, i]]), X),
    "index_add": lambda i: ops.index_add(X, 1, np.array([0, 1, i]), X),
    "embedding": lambda i: ops.embedding(np.array([i]), X.T),
    # A wrong coordinate can still give an offset that lies within the tensor.
    "gather_nd": lambda i: ops.gather_nd(X, np.array([[0, i]])),
    "scatter_nd": lambda i: ops.scatter_nd(X, np.array([[0, i]]), floats([9])),
}


@pytest.mark.parametrize("name", INDEXERS)
def test_an_index_out_of_range_fails_only_its_own_call(name):
    call = INDEXERS[name]
    before = np.asarray(call(2))
    for index in (3, -4, 2**32, -(2**63)):
        with pytest.raises(tuff.Error, match="out of range"):
            np.asarray(call(index))
    check(call(-1), before)


def test_every_index_into_an_empty_axis_is_out_of_range():
    with pytest.raises(tuff.Error, match="out of range"):
        np.asarray(ops.index_select(floats([]), 0, np.array([0])))
