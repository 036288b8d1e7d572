"""Cases for Fourier transforms and windows."""

import math

import torch

from differential import FLOATS, Args, case, scaled

NORMS = ["backward", "forward", "ortho", None]
# One matrix, several factors, and large primes.
LENGTHS = [1, 2, 7, 16, 61, 64, 65, 100, 128, 67, 1155, 2048, 1031]


def parts(z):
    return z.real, z.imag


def allowing_no_signals(transform):
    """PyTorch's transforms refuse an empty batch, so this asks for the shape."""

    def oracle(z, **clauses):
        if z.numel():
            return transform(z, **clauses)
        like = transform(z.to("meta"), **clauses)
        return torch.empty(like.shape, dtype=like.dtype)

    return oracle


def transform(name):
    function = allowing_no_signals(getattr(torch.fft, name))

    def oracle(*operands, **clauses):
        z = torch.complex(*operands) if len(operands) == 2 else operands[0]
        result = function(z, **clauses)
        return parts(result) if result.is_complex() else result

    return oracle


def of_both_parts(oracle, units):
    """A transform's error follows its largest result, in either part."""

    def largest(*args, **kwargs):
        results = oracle(*args, **kwargs)
        sizes = torch.stack(results if isinstance(results, tuple) else [results]).abs()
        return sizes.max() if sizes.numel() else 0

    return scaled(units, largest)


TRANSFORMS = {name: transform(name) for name in ("fft", "ifft", "rfft", "irfft")}


@case(
    *TRANSFORMS,
    oracle=TRANSFORMS,
    tolerance={op: of_both_parts(f, 8) for op, f in TRANSFORMS.items()},
)
def fourier(draw):
    shape = draw.shape(min_rank=1, elements=30, large=60)
    dim, n = draw.axis(len(shape)), draw.pick(LENGTHS)
    clauses = {"dim": dim, **draw.some(norm=draw.pick(NORMS))}
    shape[dim] = max(n // 2 + 1, 2) if draw.op == "irfft" else n
    if draw.chance(0.5):
        clauses["n"] = n
        shape[dim] = max(shape[dim] + draw.integer(-3, 3), 1)
    dtype = draw.dtype(FLOATS)
    count = 1 if draw.op == "rfft" else 2
    return Args(
        *(draw.values(shape, dtype, finite=True) for _ in range(count)), **clauses
    )


def draw_framing(draw, dtype):
    n_fft = draw.pick([4, 9, 16, 50, 128] if draw.size != "large" else [67, 400])
    win_length = draw.pick([n_fft, n_fft, draw.integer(n_fft // 2, n_fft)])
    clauses = {"n_fft": n_fft, "win_length": win_length}
    clauses["window"] = draw.pick([None, draw.uniform([win_length], dtype, 0.5, 1)])
    return clauses | draw.some(
        hop_length=draw.integer(max(win_length // 8, 1), win_length),
        normalized=draw.chance(0.5),
    )


def with_window(clauses):
    """PyTorch warns of a window that is left out."""
    ones = torch.ones(clauses["win_length"], dtype=torch.float64)
    return clauses | {"window": ones} if clauses["window"] is None else clauses


def stft(x, **clauses):
    return parts(torch.stft(x, **with_window(clauses), return_complex=True))


@case("stft", oracle=stft, tolerance=of_both_parts(stft, 8))
def frames(draw):
    dtype = draw.dtype(FLOATS)
    clauses = draw_framing(draw, dtype) | draw.some(
        center=draw.chance(0.5),
        pad_mode=draw.pick(["reflect", "constant", "replicate", "circular"]),
        onesided=draw.chance(0.5),
    )
    length = draw.integer(clauses["n_fft"], 4 * clauses["n_fft"])
    shape = [*draw.pick([[], [1], [3]]), length]
    return Args(draw.values(shape, dtype, finite=True), **clauses)


def istft(real, imag, **clauses):
    return torch.istft(torch.complex(real, imag), **with_window(clauses))


@case("istft", oracle=istft, tolerance=scaled(16))
def overlaps(draw):
    dtype = draw.dtype(FLOATS)
    clauses = draw_framing(draw, dtype)
    n_fft, count = clauses["n_fft"], draw.integer(2, 9)
    # Only a full window covers the ends of a signal that is not centred.
    if clauses["win_length"] == n_fft:
        clauses |= draw.some(center=False)
    hop = clauses.get("hop_length", n_fft // 4)
    clauses |= draw.some(length=draw.integer(1, hop * (count - 1)))
    shape = [*draw.pick([[], [2]]), draw.pick([n_fft // 2 + 1, n_fft]), count]
    return Args(draw.plain(shape, dtype), draw.plain(shape, dtype), **clauses)


def window(name):
    def oracle(*args, dtype):
        return getattr(torch, name)(*args, dtype=torch.float64)

    return oracle


WINDOWS = {
    name: window(name) for name in ("hann_window", "hamming_window", "blackman_window")
}


@case(*WINDOWS, oracle=WINDOWS, tolerance=scaled(4, 1))
def windows(draw):
    args = [math.prod(draw.shape(max_rank=1)), draw.chance(0.5)]
    if draw.op == "hamming_window" and draw.chance(0.5):
        args += [draw.real(0, 1), draw.real(0, 1)]
    dtype = draw.dtype(FLOATS)
    return Args(*args, dtype=dtype).giving(dtype)
