"""Gradients that libraries have got wrong, and the conventions at ties and kinks."""

import math

import numpy as np
import pytest

import tuff
from tuff import ops

pytestmark = pytest.mark.usefixtures("everywhere")

INF, NAN = math.inf, math.nan


def check(function, operands, expected, upstream=None):
    """Checks the gradient of each operand, under `upstream` or under ones."""
    operands = [np.array(x, np.float32) for x in operands]

    def gradients(*operands):
        y, pull = tuff.vjp(function, *operands)
        return pull(ops.ones_like(y) if upstream is None else np.float32(upstream))

    for actual, wanted in zip(tuff.jit(gradients)(*operands), expected, strict=True):
        wanted = np.array(wanted, np.float32)
        np.testing.assert_allclose(actual, wanted, 1e-5, 1e-6, strict=True)


def test_a_window_of_only_minus_infinity_has_a_gradient():
    check(lambda x: ops.max_pool1d(x, 2, 2, 1), [[[-INF] * 4]], [[[1, 1, 0, 1]]])


def test_adaptive_windows_overlap():
    shares = [1 / 2, 5 / 6, 1 / 3, 5 / 6, 1 / 2]
    check(lambda x: ops.adaptive_avg_pool1d(x, 3), [[[1, 2, 3, 4, 5]]], [[shares]])


def test_inputs_that_a_stride_skips_get_zero():
    check(
        lambda x, weight: ops.conv1d(x, weight, stride=4),
        [[[[1, 2, 3, 4, 5, 6, 7]]], [[[1, 2, 3, 4]]]],
        [[[[1, 2, 3, 4, 0, 0, 0]]], [[[1, 2, 3, 4]]]],
    )


def test_scatter_indices_may_be_smaller_than_the_target():
    check(
        lambda x, values: ops.scatter_add(x, 1, np.array([[4, 1]]), values),
        [[[0] * 5], [[10, 20]]],
        [[[1, 2, 3, 4, 5]], [[5, 2]]],
        upstream=[[1, 2, 3, 4, 5]],
    )


def test_the_log_of_an_exp_does_not_overflow():
    check(ops.softplus, [[100]], [[1]])
    check(lambda x: ops.softplus(x, 5), [[20]], [[1]])
    check(ops.log_sigmoid, [[-100, 100]], [[1, 0]])
    check(lambda x: ops.logsumexp(x, 0), [[1e30, 1e30, -INF]], [[0.5, 0.5, 0]])


def test_the_gradient_of_dropout_is_its_output():
    def dropped(x):
        return ops.dropout(ops.transpose(x, -1, -2), 0.5, key=7)

    ones = np.ones((8, 64, 256), np.float32)
    check(dropped, [ones], [np.asarray(dropped(ones)).swapaxes(-1, -2)])


def test_only_the_last_write_to_a_place_has_a_gradient():
    check(
        lambda x, values: ops.scatter(x, 0, np.array([1, 1, 0]), values),
        [[0, 0, 0], [1, 2, 3]],
        [[0, 0, 7], [0, 6, 5]],
        upstream=[5, 6, 7],
    )


def test_the_padding_row_of_an_embedding_learns_nothing():
    rows = np.array([2, 0, 2, 1])
    for padding, expected in [(0, [0, 1, 2]), (-1, [1, 1, 0]), (None, [1, 1, 2])]:
        check(
            lambda weight, padding=padding: ops.embedding(rows, weight, padding),
            [[[1], [2], [3]]],
            [np.array(expected)[:, None]],
        )


def test_ties_share_unless_an_index_names_one():
    x = [1, 3, 3, 2]
    check(ops.amax, [x], [[0, 0.5, 0.5, 0]])
    check(ops.median, [[1, 2, 2, 5]], [[0, 0.5, 0.5, 0]])
    check(lambda x: ops.max(x, 0)[0], [x], [[0, 1, 0, 0]])
    check(ops.max, [[1, NAN, NAN]], [[0, 0.5, 0.5]])


def test_products_with_zeros():
    check(ops.prod, [[2, 0, 3]], [[0, 6, 0]])
    check(ops.prod, [[2, 0, 0]], [[0, 0, 0]])
    check(lambda x: ops.cumprod(x, 0), [[2, 0, 3, 0, 5]], [[1, 8, 0, 0, 0]])


def test_second_derivatives_of_products_with_zeros():
    def slopes(function):
        return tuff.grad(lambda x: ops.sum(function(x)))

    check(slopes(ops.prod), [[2, 0, 3]], [[3, 5, 2]])
    check(slopes(ops.prod), [[2, 0, 0]], [[0, 2, 2]])
    check(slopes(lambda x: ops.cumprod(x, 0)), [[2, 0, 0, 5]], [[1, 13, 12, 0]])


@pytest.mark.parametrize("order", [0.5, 1, 2, 3, INF])
def test_a_norm_of_zeros_has_a_gradient_of_zero(order):
    check(lambda x: ops.vector_norm(x, order), [[0, 0]], [[0, 0]])


def test_what_divides_by_a_norm_of_zeros_stays_finite():
    check(lambda x: ops.normalize(x, dim=0, eps=0.5), [[0, 0]], [[2, 2]])
    check(ops.std, [[3, 3]], [[0, 0]])


def test_a_hidden_row_of_attention_has_a_gradient_of_zero():
    def attend(query, key, value):
        mask = np.array([[False, False], [True, False]])
        return ops.scaled_dot_product_attention(query, key, value, mask)

    x, zeros = [[1], [2]], [[0], [0]]
    check(attend, [x, x, x], [zeros, zeros, [[1], [0]]])


def test_a_singular_matrix_has_cofactors():
    check(ops.det, [[[0, 1], [0, 2]]], [[[2, 0], [-1, 0]]])


def test_qr_of_a_matrix_that_is_already_triangular():
    check(lambda a: ops.qr(a)[0], [np.eye(2)], [[[0, 0], [1, 0]]], [[0, 0], [1, 0]])


def test_a_coordinate_on_the_border_has_no_slope():
    def sample(grid):
        image = np.arange(4, dtype=np.float32).reshape(1, 1, 2, 2)
        return ops.grid_sample(image, grid, "bilinear", "border", True)

    check(sample, [[[[[-1, 0], [0, 1]]]]], [[[[[0, 1], [0.5, 0]]]]])
