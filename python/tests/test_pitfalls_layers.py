"""Faults that convolutions, resizing, norms and attention are known to have had.

Each is a small input with its right result, on the reference and on each target.
"""

import math

import numpy as np
import pytest

import tuff
from tuff import ops

INF, NAN = math.inf, math.nan

pytestmark = pytest.mark.usefixtures("everywhere")


def floats(values, rank=3):
    return np.array(values, np.float32, ndmin=rank)


def check(actual, expected, tolerance=0):
    actual = np.asarray(actual).ravel()
    np.testing.assert_allclose(actual, np.ravel(expected), rtol=0, atol=tolerance)


def test_inputs_that_a_stride_skips_get_a_zero_gradient():
    x, weight = floats([1, 2, 3, 4, 5, 6, 7]), floats([1, 2, 3, 4])
    check(ops.conv1d(x, weight, stride=4), [30])
    dx, dw, db = ops.convolution_backward(floats([1]), x, weight, stride=4)
    check(dx, [1, 2, 3, 4, 0, 0, 0])
    check(dw, [1, 2, 3, 4])
    check(db, [1])


def test_gradients_that_are_masked_off_are_none():
    x = floats([1, 2])
    dx, dw, db = ops.convolution_backward(x, x, floats([3]), output_mask=[0, 1, 0])
    assert dx is None
    assert db is None
    check(dw, [5])


def test_same_padding_puts_the_odd_cell_at_the_end():
    x, weight = floats([1, 2, 3]), floats([1, 10])
    check(ops.conv1d(x, weight, padding="same"), [21, 32, 3])
    with pytest.raises(tuff.Error, match="stride of 1"):
        ops.conv1d(x, weight, stride=2, padding="same")
    with pytest.raises(tuff.Error, match="'full'"):
        ops.conv1d(x, weight, padding="full")


def test_folding_an_infinity_spoils_no_other_pixel():
    columns = floats([[INF, 1], [2, 4]])
    check(ops.fold(columns, (1, 3), (1, 2)), [INF, 3, 4])


def test_deformed_taps_outside_the_image_read_zero():
    offset = floats([[[0, 0, 0]], [[-0.5, INF, 0.75]]], 4)
    y = ops.deform_conv2d(floats([2, 4, 8], 4), offset, floats([1], 4))
    check(y, [1, 0, 2])


def test_max_pooling_takes_its_arguments_as_aten_passes_them():
    x, indices = floats([[1, 4], [3, 2]]), np.array([[[1]]])
    window = [2], [], [0], [1], False
    dx = ops.max_pool2d_with_indices_backward(floats([5]), x, *window, indices)
    check(dx, [0, 5, 0, 0])


def test_adaptive_maxima_are_the_first_tie_or_the_last_nan():
    x = floats([-INF, -INF, NAN, NAN, 7, 7, 1])
    y, indices = ops.adaptive_max_pool1d(x, 4, return_indices=True)
    check(y, [-INF, NAN, NAN, 7])
    check(indices, [0, 3, 3, 5])
    dx = ops.adaptive_max_pool1d_backward(floats([1, 2, 4, 8]), x, indices)
    check(dx, [1, 0, 0, 6, 0, 8, 0])


def test_unpooling_to_an_index_out_of_range_fails():
    with pytest.raises(tuff.Error, match="out of range"):
        np.asarray(ops.max_unpool1d(floats([1, 2]), np.array([[[0, 4]]]), 2))


def test_nearest_rounds_its_coordinates_as_pytorch_does():
    y = ops.interpolate(floats(range(26)), 22)
    check(np.asarray(y)[..., 10:13], [11, 12, 14])


def test_a_scale_factor_is_not_recomputed_unless_asked():
    x = floats([0, 10, 20])
    check(ops.interpolate(x, None, 1.6, "linear"), [0, 4.375, 10.625, 16.875], 1e-5)
    y = ops.interpolate(x, None, 1.6, "linear", recompute_scale_factor=True)
    check(y, [0, 6.25, 13.75, 20], 1e-5)


def test_inputs_that_shrinking_skips_get_a_zero_gradient():
    dx = ops.interpolate_backward(floats([INF, 2]), floats([0, 0, 0, 0, 0]))
    check(dx, [INF, 0, 2, 0, 0])


@pytest.mark.parametrize(
    ("padding_mode", "expected"), [("zeros", [1, 0, 0, 0]), ("border", [1, 3, 1, 3])]
)
def test_wild_grid_values_stay_in_the_image(padding_mode, expected):
    grid = floats([[NAN, 0], [INF, 0], [-INF, 0], [1e30, 0]], 4)
    y = ops.grid_sample(floats([1, 2, 3], 4), grid, "bilinear", padding_mode, True)
    check(y, expected)


def test_a_variance_far_from_zero_does_not_cancel():
    y = ops.layer_norm(floats([9999, 10001, 9999, 10001]), [4], eps=0)
    check(y, [-1, 1, -1, 1], 1e-6)


def test_squares_of_f16_do_not_overflow():
    x = np.array([[-1000, 1000]], np.float16)
    check(ops.layer_norm(x, [2]), [-1, 1])
    check(ops.rms_norm(x, [2]), [-1, 1])


def test_the_default_eps_of_rms_norm_is_that_of_f32():
    check(ops.rms_norm(np.full(4, 2**-12, np.float16), [4]), [3**-0.5] * 4, 1e-3)


def test_the_running_variance_is_unbiased_and_a_new_tensor():
    x = floats([[1], [3]], 2)
    old = tuff.tensor([1], tuff.float32)
    y, mean, var = ops.batch_norm(x, old, old, training=True, momentum=0.5, eps=0)
    check(y, [-1, 1], 1e-6)
    check(mean, [1.5])
    check(var, [1.5])
    check(old, [1])


def test_a_query_that_sees_no_key_gives_zeros():
    query, key, value = floats([[1], [1], [1]]), floats([[1], [1]]), floats([[2], [4]])
    attend = ops.scaled_dot_product_attention
    mask = np.array([[False, False], [False, True], [True, True]])
    check(attend(query, key, value, mask), [0, 4, 3], 1e-6)
    check(attend(query, key, value, is_causal=True), [2, 3, 3], 1e-6)
    y = attend(query, key, value, is_causal=True, causal_variant="lower_right")
    check(y, [0, 2, 3], 1e-6)


def test_attention_refuses_dropout():
    x = floats([1])
    with pytest.raises(tuff.Error, match="dropout_p"):
        ops.scaled_dot_product_attention(x, x, x, dropout_p=0.1)
