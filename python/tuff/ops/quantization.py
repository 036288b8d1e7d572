"""Quantization ops whose signatures do not follow from their definitions."""

from collections.abc import Sequence

from tuff._device import DeviceLike
from tuff._dtypes import DTypeLike
from tuff._eager import Operand, apply
from tuff._tensor import Tensor


def dequantize(
    input: Operand,
    scale: Operand,
    zero_point: Operand | None = None,
    format: str = "i8",
    axis: int | None = None,
    block_size: int | Sequence[int] | None = None,
    scale_format: str = "f32",
    packing: str = "none",
    packed_dim: int = -1,
    packed_size: int | None = None,
    *,
    dtype: DTypeLike = None,
    device: DeviceLike = None,
) -> Tensor:
    """`(input - zero_point) * scale` as `dtype`, which defaults to float32."""
    clauses = {
        "format": format,
        "axis": axis,
        "block_size": block_size,
        "scale_format": scale_format,
        "packing": packing,
        "packed_dim": packed_dim,
        "packed_size": packed_size,
    }
    operands = [input, scale, zero_point]
    return apply("dequantize", operands, clauses, dtype=dtype, device=device)
