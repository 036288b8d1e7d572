"""Signal ops whose PyTorch signatures do not follow from their definitions."""

from tuff._device import DeviceLike
from tuff._dtypes import DTypeLike
from tuff._eager import Operand, apply, as_operand
from tuff._errors import make_error
from tuff._extents import may_be_same
from tuff._tensor import Tensor


def stft(
    input: Operand,
    n_fft: int,
    hop_length: int | None = None,
    win_length: int | None = None,
    window: Operand | None = None,
    center: bool = True,
    pad_mode: str = "reflect",
    normalized: bool = False,
    onesided: bool | None = None,
    *,
    device: DeviceLike = None,
) -> tuple[Tensor, Tensor]:
    """The real and imaginary parts of the transforms of windowed frames."""
    clauses = {
        "n_fft": n_fft,
        "hop_length": hop_length,
        "win_length": win_length,
        "center": center,
        "pad_mode": pad_mode,
        "normalized": normalized,
        "onesided": onesided,
    }
    return apply("stft", [input, window], clauses, device=device)


def istft(
    real: Operand,
    imag: Operand,
    n_fft: int,
    hop_length: int | None = None,
    win_length: int | None = None,
    window: Operand | None = None,
    center: bool = True,
    normalized: bool = False,
    onesided: bool | None = None,
    length: int | None = None,
    *,
    device: DeviceLike = None,
) -> Tensor:
    """The signal whose `stft` has these parts. The bins' count tells `onesided`."""
    real = as_operand(real)
    bins = n_fft // 2 + 1 if onesided else n_fft
    if onesided is not None and not may_be_same(real.shape[-2:-1], (bins,)):
        message = f"expects {bins} bins for onesided={onesided}, but got {real.shape}"
        raise make_error("istft", message)
    clauses = {
        "n_fft": n_fft,
        "hop_length": hop_length,
        "win_length": win_length,
        "center": center,
        "normalized": normalized,
        "length": length,
    }
    return apply("istft", [real, imag, window], clauses, device=device)


def hann_window(
    window_length: int,
    periodic: bool = True,
    *,
    dtype: DTypeLike = None,
    device: DeviceLike = None,
) -> Tensor:
    """`0.5 - 0.5 cos(t)` over one period."""
    clauses = {"window_length": window_length, "periodic": periodic}
    return apply("hann_window", [], clauses, dtype=dtype, device=device)


def hamming_window(
    window_length: int,
    periodic: bool = True,
    alpha: float = 0.54,
    beta: float = 0.46,
    *,
    dtype: DTypeLike = None,
    device: DeviceLike = None,
) -> Tensor:
    """`alpha - beta cos(t)` over one period."""
    clauses = {
        "window_length": window_length,
        "periodic": periodic,
        "alpha": alpha,
        "beta": beta,
    }
    return apply("hamming_window", [], clauses, dtype=dtype, device=device)


def blackman_window(
    window_length: int,
    periodic: bool = True,
    *,
    dtype: DTypeLike = None,
    device: DeviceLike = None,
) -> Tensor:
    """`0.42 - 0.5 cos(t) + 0.08 cos(2 t)` over one period."""
    clauses = {"window_length": window_length, "periodic": periodic}
    return apply("blackman_window", [], clauses, dtype=dtype, device=device)
