"""Pooling ops whose PyTorch signatures do not follow from operands and clauses."""

from collections.abc import Sequence
from typing import Any

from tuff._device import DeviceLike
from tuff._dtypes import DTypeLike
from tuff._eager import Operand, apply, as_operand
from tuff._tensor import Tensor

type _PerAxis = int | Sequence[int]
type _OutputSize = int | Sequence[int | None]


def _name_window(*values: object) -> dict[str, object]:
    names = "kernel_size", "stride", "padding", "padding_end", "dilation", "ceil_mode"
    clauses = dict(zip(names, values, strict=True))
    # ATen leaves the stride out by an empty list.
    if isinstance(clauses["stride"], Sequence) and not clauses["stride"]:
        del clauses["stride"]
    return clauses


def _pool(
    name: str,
    input: Operand,
    clauses: dict[str, object],
    return_indices: bool,
    index_dtype: DTypeLike,
    device: DeviceLike,
) -> Any:
    name += "_with_indices" if return_indices else ""
    return apply(name, [input], clauses, index_dtype=index_dtype, device=device)


def _resolve_size(input: Operand, output_size: _OutputSize) -> dict[str, object]:
    """Returns the clause `output_size`, where None stands for the input's extent."""
    if isinstance(output_size, Sequence) and None in output_size:
        pairs = zip(output_size[::-1], as_operand(input).shape[::-1], strict=False)
        output_size = [old if new is None else new for new, old in pairs][::-1]
    return {"output_size": output_size}


def _unpool(
    rank: int,
    operands: list[Operand],
    kernel_size: _PerAxis,
    stride: _PerAxis | None,
    padding: _PerAxis,
    output_size: Sequence[int] | None,
    device: DeviceLike,
) -> Tensor:
    if isinstance(output_size, Sequence) and len(output_size) == rank + 2:
        output_size = output_size[2:]
    clauses = {
        "kernel_size": kernel_size,
        "stride": stride,
        "padding": padding,
        "output_size": output_size,
    }
    return apply(f"max_unpool{rank}d", operands, clauses, device=device)


def max_pool1d(
    input: Operand,
    kernel_size: _PerAxis,
    stride: _PerAxis | None = None,
    padding: _PerAxis = 0,
    dilation: _PerAxis = 1,
    ceil_mode: bool = False,
    return_indices: bool = False,
    *,
    padding_end: _PerAxis | None = None,
    index_dtype: DTypeLike = None,
    device: DeviceLike = None,
) -> Any:
    """The largest element of each window, and with `return_indices` its place."""
    clauses = _name_window(
        kernel_size, stride, padding, padding_end, dilation, ceil_mode
    )
    return _pool("max_pool1d", input, clauses, return_indices, index_dtype, device)


def max_pool1d_with_indices_backward(
    grad_output: Operand,
    input: Operand,
    kernel_size: _PerAxis,
    stride: _PerAxis | None = None,
    padding: _PerAxis = 0,
    dilation: _PerAxis = 1,
    ceil_mode: bool = False,
    indices: Operand | None = None,
    *,
    padding_end: _PerAxis | None = None,
    device: DeviceLike = None,
) -> Tensor:
    """The gradient of max pooling. As in ATen, the required `indices` come last."""
    clauses = _name_window(
        kernel_size, stride, padding, padding_end, dilation, ceil_mode
    )
    operands = [grad_output, input, indices]
    return apply("max_pool1d_with_indices_backward", operands, clauses, device=device)


def adaptive_avg_pool1d(
    input: Operand, output_size: _OutputSize, *, device: DeviceLike = None
) -> Tensor:
    """Means of windows sized to give `output_size`, where None keeps an extent."""
    clauses = _resolve_size(input, output_size)
    return apply("adaptive_avg_pool1d", [input], clauses, device=device)


def adaptive_max_pool1d(
    input: Operand,
    output_size: _OutputSize,
    return_indices: bool = False,
    *,
    index_dtype: DTypeLike = None,
    device: DeviceLike = None,
) -> Any:
    """Maxima of windows sized to give `output_size`, where None keeps an extent."""
    name, clauses = "adaptive_max_pool1d", _resolve_size(input, output_size)
    return _pool(name, input, clauses, return_indices, index_dtype, device)


def max_unpool1d(
    input: Operand,
    indices: Operand,
    kernel_size: _PerAxis,
    stride: _PerAxis | None = None,
    padding: _PerAxis = 0,
    output_size: Sequence[int] | None = None,
    *,
    device: DeviceLike = None,
) -> Tensor:
    """Puts maxima back among zeros. `output_size` may be the whole shape."""
    operands = [input, indices]
    return _unpool(1, operands, kernel_size, stride, padding, output_size, device)


def max_pool2d(
    input: Operand,
    kernel_size: _PerAxis,
    stride: _PerAxis | None = None,
    padding: _PerAxis = 0,
    dilation: _PerAxis = 1,
    ceil_mode: bool = False,
    return_indices: bool = False,
    *,
    padding_end: _PerAxis | None = None,
    index_dtype: DTypeLike = None,
    device: DeviceLike = None,
) -> Any:
    """The largest element of each window, and with `return_indices` its place."""
    clauses = _name_window(
        kernel_size, stride, padding, padding_end, dilation, ceil_mode
    )
    return _pool("max_pool2d", input, clauses, return_indices, index_dtype, device)


def max_pool2d_with_indices_backward(
    grad_output: Operand,
    input: Operand,
    kernel_size: _PerAxis,
    stride: _PerAxis | None = None,
    padding: _PerAxis = 0,
    dilation: _PerAxis = 1,
    ceil_mode: bool = False,
    indices: Operand | None = None,
    *,
    padding_end: _PerAxis | None = None,
    device: DeviceLike = None,
) -> Tensor:
    """The gradient of max pooling. As in ATen, the required `indices` come last."""
    clauses = _name_window(
        kernel_size, stride, padding, padding_end, dilation, ceil_mode
    )
    operands = [grad_output, input, indices]
    return apply("max_pool2d_with_indices_backward", operands, clauses, device=device)


def adaptive_avg_pool2d(
    input: Operand, output_size: _OutputSize, *, device: DeviceLike = None
) -> Tensor:
    """Means of windows sized to give `output_size`, where None keeps an extent."""
    clauses = _resolve_size(input, output_size)
    return apply("adaptive_avg_pool2d", [input], clauses, device=device)


def adaptive_max_pool2d(
    input: Operand,
    output_size: _OutputSize,
    return_indices: bool = False,
    *,
    index_dtype: DTypeLike = None,
    device: DeviceLike = None,
) -> Any:
    """Maxima of windows sized to give `output_size`, where None keeps an extent."""
    name, clauses = "adaptive_max_pool2d", _resolve_size(input, output_size)
    return _pool(name, input, clauses, return_indices, index_dtype, device)


def max_unpool2d(
    input: Operand,
    indices: Operand,
    kernel_size: _PerAxis,
    stride: _PerAxis | None = None,
    padding: _PerAxis = 0,
    output_size: Sequence[int] | None = None,
    *,
    device: DeviceLike = None,
) -> Tensor:
    """Puts maxima back among zeros. `output_size` may be the whole shape."""
    operands = [input, indices]
    return _unpool(2, operands, kernel_size, stride, padding, output_size, device)


def max_pool3d(
    input: Operand,
    kernel_size: _PerAxis,
    stride: _PerAxis | None = None,
    padding: _PerAxis = 0,
    dilation: _PerAxis = 1,
    ceil_mode: bool = False,
    return_indices: bool = False,
    *,
    padding_end: _PerAxis | None = None,
    index_dtype: DTypeLike = None,
    device: DeviceLike = None,
) -> Any:
    """The largest element of each window, and with `return_indices` its place."""
    clauses = _name_window(
        kernel_size, stride, padding, padding_end, dilation, ceil_mode
    )
    return _pool("max_pool3d", input, clauses, return_indices, index_dtype, device)


def max_pool3d_with_indices_backward(
    grad_output: Operand,
    input: Operand,
    kernel_size: _PerAxis,
    stride: _PerAxis | None = None,
    padding: _PerAxis = 0,
    dilation: _PerAxis = 1,
    ceil_mode: bool = False,
    indices: Operand | None = None,
    *,
    padding_end: _PerAxis | None = None,
    device: DeviceLike = None,
) -> Tensor:
    """The gradient of max pooling. As in ATen, the required `indices` come last."""
    clauses = _name_window(
        kernel_size, stride, padding, padding_end, dilation, ceil_mode
    )
    operands = [grad_output, input, indices]
    return apply("max_pool3d_with_indices_backward", operands, clauses, device=device)


def adaptive_avg_pool3d(
    input: Operand, output_size: _OutputSize, *, device: DeviceLike = None
) -> Tensor:
    """Means of windows sized to give `output_size`, where None keeps an extent."""
    clauses = _resolve_size(input, output_size)
    return apply("adaptive_avg_pool3d", [input], clauses, device=device)


def adaptive_max_pool3d(
    input: Operand,
    output_size: _OutputSize,
    return_indices: bool = False,
    *,
    index_dtype: DTypeLike = None,
    device: DeviceLike = None,
) -> Any:
    """Maxima of windows sized to give `output_size`, where None keeps an extent."""
    name, clauses = "adaptive_max_pool3d", _resolve_size(input, output_size)
    return _pool(name, input, clauses, return_indices, index_dtype, device)


def max_unpool3d(
    input: Operand,
    indices: Operand,
    kernel_size: _PerAxis,
    stride: _PerAxis | None = None,
    padding: _PerAxis = 0,
    output_size: Sequence[int] | None = None,
    *,
    device: DeviceLike = None,
) -> Tensor:
    """Puts maxima back among zeros. `output_size` may be the whole shape."""
    operands = [input, indices]
    return _unpool(3, operands, kernel_size, stride, padding, output_size, device)
