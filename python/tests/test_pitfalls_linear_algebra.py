"""Factorizations of singular, badly scaled and larger matrices."""

import numpy as np
import pytest

from tuff import ops

pytestmark = pytest.mark.usefixtures("everywhere")


def test_det_exchanges_rows_and_survives_a_zero_pivot():
    a = [
        [[0, 2, 0], [3, 0, 0], [0, 0, 4]],
        [[0, 2, 0], [0, 0, 3], [4, 0, 0]],
        [[0, 1, 2], [0, 3, 4], [0, 5, 7]],
    ]
    assert np.asarray(ops.det(np.array(a, np.float32))).tolist() == [-24, 24, 0]


@pytest.mark.parametrize("unit", [1e-30, 1e30])
def test_qr_squares_nothing_out_of_range(unit):
    q, r = ops.qr(np.array([[3], [4]], np.float32) * unit)
    np.testing.assert_allclose(q, [[-0.6], [-0.8]], 1e-6)
    np.testing.assert_allclose(r, [[-5 * unit]], 1e-6)


def test_factors_of_a_larger_matrix_multiply_back():
    a = np.random.default_rng(0).standard_normal((2, 27, 24), np.float32)
    permutation, lower, upper = map(np.asarray, ops.lu(a))
    np.testing.assert_allclose(permutation @ lower @ upper, a, atol=1e-5)
    assert np.abs(lower).max() == 1
    q, r = map(np.asarray, ops.qr(a))
    np.testing.assert_allclose(q @ r, a, atol=1e-5)
    np.testing.assert_allclose(q.swapaxes(1, 2) @ q, [np.eye(24)] * 2, atol=1e-6)
