"""Fourier transforms at long lengths and at their edges."""

import numpy as np
import pytest

from tuff import ops

pytestmark = pytest.mark.usefixtures("everywhere")


@pytest.mark.parametrize("n", [2**16, 44100, 10007, 6 * 1031])
def test_a_long_signal_stays_accurate(n):
    x = np.random.default_rng(n).standard_normal(n, np.float32)
    real, imag = map(np.asarray, ops.rfft(x))
    expected = np.fft.rfft(x.astype(np.float64))
    assert np.linalg.norm(real + 1j * imag - expected) < 1e-6 * np.linalg.norm(expected)


def test_irfft_ignores_the_imaginary_parts_that_a_real_signal_lacks():
    real, imag = np.array([[10, -2, -2], [np.nan, 2, np.inf]], np.float32)
    assert np.asarray(ops.irfft(real, imag)).tolist() == [1, 2, 3, 4]


def test_an_f16_sum_may_pass_65504_before_it_is_scaled():
    real, _ = ops.rfft(np.full(128, 1000, np.float16), norm="forward")
    assert np.asarray(real)[0] == 1000


def test_istft_undoes_stft_and_pads_to_the_length():
    x = np.random.default_rng(0).standard_normal((2, 96), np.float32)
    framing = {"n_fft": 16, "hop_length": 6, "window": ops.hamming_window(16)}
    back = ops.istft(*ops.stft(x, **framing), **framing, length=110)
    np.testing.assert_allclose(np.asarray(back)[:, :96], x, atol=1e-5)
    assert not np.asarray(back)[:, 104:].any()
