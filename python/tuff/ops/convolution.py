"""Convolutions whose PyTorch signatures do not follow from operands and clauses."""

from collections.abc import Sequence

import numpy as np

from tuff._device import DeviceLike
from tuff._eager import Operand, apply, as_operand
from tuff._errors import make_error
from tuff._tensor import Tensor

type _PerAxis = int | Sequence[int]


def _convolve(
    rank: int,
    operands: tuple[Operand, Operand, Operand | None],
    stride: _PerAxis,
    padding: _PerAxis | str,
    dilation: _PerAxis,
    groups: int,
    padding_end: _PerAxis | None,
    device: DeviceLike,
) -> Tensor:
    name = f"conv{rank}d"
    if isinstance(padding, str):
        if padding not in ("valid", "same") or padding_end is not None:
            message = 'expects a named padding to be "valid" or "same", with no'
            raise make_error(name, f"{message} padding_end, but got {padding!r}")
        kernel = as_operand(operands[1]).shape[2:]
        steps = dilation if isinstance(dilation, Sequence) else [dilation] * rank
        if padding == "same" and np.any(np.not_equal(stride, 1)):
            message = f'expects a stride of 1 with padding "same", but got {stride}'
            raise make_error(name, message)
        totals = [0] * rank
        if padding == "same":
            totals = [d * (k - 1) for d, k in zip(steps, kernel, strict=False)]
        padding = [total // 2 for total in totals]
        padding_end = [total - total // 2 for total in totals]
    clauses = {
        "stride": stride,
        "padding": padding,
        "padding_end": padding_end,
        "dilation": dilation,
        "groups": groups,
    }
    return apply(name, operands, clauses, device=device)


def conv1d(
    input: Operand,
    weight: Operand,
    bias: Operand | None = None,
    stride: _PerAxis = 1,
    padding: _PerAxis | str = 0,
    dilation: _PerAxis = 1,
    groups: int = 1,
    *,
    padding_end: _PerAxis | None = None,
    device: DeviceLike = None,
) -> Tensor:
    """Convolution along one axis. `padding` may also be "valid" or "same"."""
    operands = input, weight, bias
    return _convolve(
        1, operands, stride, padding, dilation, groups, padding_end, device
    )


def conv2d(
    input: Operand,
    weight: Operand,
    bias: Operand | None = None,
    stride: _PerAxis = 1,
    padding: _PerAxis | str = 0,
    dilation: _PerAxis = 1,
    groups: int = 1,
    *,
    padding_end: _PerAxis | None = None,
    device: DeviceLike = None,
) -> Tensor:
    """Convolution along two axes. `padding` may also be "valid" or "same"."""
    operands = input, weight, bias
    return _convolve(
        2, operands, stride, padding, dilation, groups, padding_end, device
    )


def conv3d(
    input: Operand,
    weight: Operand,
    bias: Operand | None = None,
    stride: _PerAxis = 1,
    padding: _PerAxis | str = 0,
    dilation: _PerAxis = 1,
    groups: int = 1,
    *,
    padding_end: _PerAxis | None = None,
    device: DeviceLike = None,
) -> Tensor:
    """Convolution along three axes. `padding` may also be "valid" or "same"."""
    operands = input, weight, bias
    return _convolve(
        3, operands, stride, padding, dilation, groups, padding_end, device
    )


def convolution_backward(
    grad_output: Operand,
    input: Operand,
    weight: Operand,
    bias_sizes: Sequence[int] | None = None,
    stride: _PerAxis = 1,
    padding: _PerAxis = 0,
    dilation: _PerAxis = 1,
    transposed: bool = False,
    output_padding: _PerAxis = 0,
    groups: int = 1,
    output_mask: Sequence[bool] = (True, True, True),
    *,
    padding_end: _PerAxis | None = None,
    device: DeviceLike = None,
) -> tuple[Tensor | None, ...]:
    """The gradients of a convolution's input, weight and bias, as in ATen.

    Those that `output_mask` turns off are None. `bias_sizes` is ignored, since
    `grad_output` tells it.
    """
    if len(output_mask) != 3:
        message = f"expects three flags for output_mask, but got {output_mask}"
        raise make_error("convolution_backward", message)
    clauses = {
        "stride": stride,
        "padding": padding,
        "padding_end": padding_end,
        "dilation": dilation,
        "transposed": transposed,
        "output_padding": output_padding,
        "groups": groups,
    }
    operands = [grad_output, input, weight]
    gradients = apply("convolution_backward", operands, clauses, device=device)
    return tuple(
        g if on else None for g, on in zip(gradients, output_mask, strict=True)
    )


def deform_conv2d(
    input: Operand,
    offset: Operand,
    weight: Operand,
    bias: Operand | None = None,
    stride: _PerAxis = 1,
    padding: _PerAxis = 0,
    dilation: _PerAxis = 1,
    mask: Operand | None = None,
    *,
    padding_end: _PerAxis | None = None,
    device: DeviceLike = None,
) -> Tensor:
    """Convolution whose taps move by `offset`, as in `torchvision.ops`."""
    clauses = {
        "stride": stride,
        "padding": padding,
        "padding_end": padding_end,
        "dilation": dilation,
    }
    operands = [input, offset, weight, bias, mask]
    return apply("deform_conv2d", operands, clauses, device=device)
