"""Quantization at its edges, with literal values."""

import numpy as np
import pytest

import tuff
from tuff import ops

pytestmark = pytest.mark.usefixtures("everywhere")


def floats(values):
    return np.array(values, np.float32)


def listed(tensor):
    return np.asarray(tensor).tolist()


@pytest.mark.parametrize("eps", [2**-23, 2**-126])
@pytest.mark.parametrize("scale_format", ["f32", "f16", "bf16", "ue8m0", "ue4m3"])
def test_zero_tiny_and_constant_blocks(scale_format, eps):
    x = floats([0, 1e-11, 5]).repeat(32)
    scheme = {"block_size": 32, "scale_format": scale_format}
    q, scale, _ = ops.quantize_dynamic(x, symmetric=True, eps=eps, **scheme)
    scales = np.asarray(ops.dequantize_scale(scale, floats(1), scale_format))
    assert np.all(np.isfinite(scales) & (scales > 0))
    zero, tiny, constant = np.asarray(ops.dequantize(q, scale, **scheme)).reshape(3, 32)
    assert np.all(zero == 0)
    assert np.all((tiny >= 0) & (tiny <= 1.01e-11))
    np.testing.assert_allclose(constant, 5, 0.01)


def test_a_range_wider_than_f32_has_a_finite_scale():
    q, scale, zero = ops.quantize_dynamic(floats([-3e38, 0, 1.5e38]))
    np.testing.assert_allclose(scale, 4.5e38 / 255, 1e-6)
    assert (listed(q), listed(zero)) == ([-128, 42, 127], 42)


def test_zero_point_is_rounded_or_truncated():
    ends = floats(-1.8), floats(0.5)
    assert listed(ops.choose_qparams(*ends).zero_point) == 72
    assert listed(ops.choose_qparams(*ends, truncate_zero_point=True).zero_point) == 71


def test_an_odd_zero_point_moves_halves_only_if_added_first():
    operands = floats([1.5, 4.5, -1.5]), floats(3), np.array(1, np.int32)
    assert listed(ops.quantize(*operands)) == [1, 3, 1]
    assert listed(ops.quantize(*operands, round_last=True)) == [2, 2, 0]


def test_halves_go_to_even_at_every_scale():
    scales = np.arange(1, 2001, dtype=np.float32)
    x = scales[:, None] * floats([0.5, 1.5, 2.5, -125.5])
    q = ops.quantize(x, scales, axis=0, round_last=True)
    assert listed(q) == [[0, 2, 2, -126]] * len(scales)


def test_the_first_code_takes_the_lowest_bits():
    x, one = floats([1, -1, 7, -8, 0, 0, 0, -2, 3]), floats(1)
    words = ops.quantize(x, one, format="i4", packing="ui32")
    assert listed(words) == [0xE00087F1, 3]
    back = ops.dequantize(words, one, format="i4", packing="ui32", packed_size=9)
    assert listed(back) == x.tolist()


@pytest.mark.parametrize(
    ("format", "expected"),
    [
        ("e4m3", [448, -448, 5, 0.25, np.nan]),
        ("e5m2", [57344, -57344, 5, 0.25, np.nan]),
        ("e2m1", [6, -6, 4, 0, 0]),
        ("i2", [1, -2, 1, 0, 0]),
    ],
)
def test_values_beyond_the_range_saturate(format, expected):
    q = ops.quantize(floats([1e9, -np.inf, 5, 0.25, np.nan]), floats(1), format=format)
    np.testing.assert_array_equal(ops.dequantize(q, floats(1), format=format), expected)


def test_two_levels_reach_scales_that_one_cannot():
    w = np.random.default_rng(0).standard_normal((4, 64), np.float32) * 1e6
    scheme = {"format": "e2m1", "block_size": [16], "packing": "ui8"}
    ideal, _ = ops.choose_qparams(*ops.calibrate(w, block_size=[16]), format="e2m1")
    scale = ops.dequantize_scale(*ops.quantize_scale(ideal, "ue4m3"), "ue4m3")
    ratio = np.asarray(scale) / np.asarray(ideal)
    assert np.all((ratio > 1 - 1e-6) & (ratio < 1.125))
    back = ops.dequantize(ops.quantize(w, scale, **scheme), scale, **scheme)
    # The widest gap of e2m1 is from 4 to 6.
    assert np.all(np.abs(np.asarray(back) - w) <= np.asarray(scale).repeat(16, 1))


def test_matmul_follows_dequantize():
    w = floats([[7, -7, 0, 1], [-16, 0, 14, 2]])
    scheme = {"format": "i4", "axis": 0, "packing": "ui8"}
    q = ops.quantize(w, floats([1, 2]), **scheme)
    y = ops.matmul(floats([[1, 10]]), ops.dequantize(q, floats([1, 2]), **scheme))
    assert listed(y) == [[-153, -7, 140, 21]]


def test_a_scale_of_the_wrong_shape_is_an_error():
    with pytest.raises(tuff.Error, match=r"scale of shape \[2, 3\].*\[2, 2\]"):
        ops.quantize(
            np.ones((2, 9), np.float32), np.ones((2, 2), np.float32), block_size=4
        )
