"""Fourier transforms. A last axis of 2 holds complex numbers."""

from __future__ import annotations

from typing import Any

from tuff import ops
from tuff._tensor import Tensor
from tuff.onnx._graph import Node
from tuff.onnx._registry import Ints, converts, expect, wrap_axis


def _transform(
    x: Tensor, length: Any, axis: int, inverse: bool, onesided: bool
) -> Tensor:
    expect("the last extent", x.shape[-1], 1, 2)
    real = x[..., 0]
    imaginary = x[..., 1] if x.shape[-1] == 2 else ops.zeros_like(real)
    if onesided and inverse:
        return ops.irfft(real, imaginary, length, axis)[..., None]
    if onesided:
        expect("onesided, with the last extent", x.shape[-1], 1)
        return ops.stack(ops.rfft(real, length, axis), -1)
    return ops.stack(
        (ops.ifft if inverse else ops.fft)(real, imaginary, length, axis), -1
    )


@converts("DFT")
def dft(
    x: Tensor,
    length: Ints | None = None,
    given: Ints | None = None,
    *,
    axis: int | None = None,
    inverse: int = 0,
    onesided: int = 0,
    node: Node,
) -> Tensor:
    if axis is None:
        axis = given[0] if given else -2 if node.opset >= 20 else 1
    return _transform(
        x,
        length[0] if length else None,
        wrap_axis(axis, x.ndim),
        bool(inverse),
        bool(onesided),
    )


@converts("STFT")
def stft(
    x: Tensor,
    step: Ints,
    window: Tensor | None = None,
    length: Ints | None = None,
    *,
    onesided: int = 1,
) -> Tensor:
    size = length[0] if length else x.shape[1] if window is None else window.shape[0]
    frames = ops.unfold_copy(x, 1, size, step[0])
    frames = frames if window is None else frames * window
    return _transform(ops.transpose(frames, 2, 3), None, 2, False, bool(onesided))
