"""Results that stay where they were computed until they are read."""

import math
from typing import Any

import numpy as np
from numpy.typing import DTypeLike, NDArray

from tuff._native import Buffer, Device


class Tensor:
    """A result of a module. It never changes, and `np.asarray` copies it out."""

    __slots__ = ("_data", "_device", "_dtype", "_shape")

    def __init__(
        self,
        dtype: np.dtype[Any],
        shape: tuple[int, ...],
        data: Buffer | bytes,
        device: Device | None = None,
    ) -> None:
        """Not for users: tensors come from calling a module."""
        self._dtype = dtype
        self._shape = shape
        self._data = data
        self._device = device

    @property
    def dtype(self) -> np.dtype[Any]:
        return self._dtype

    @property
    def shape(self) -> tuple[int, ...]:
        return self._shape

    def __array__(
        self, dtype: DTypeLike | None = None, copy: bool | None = None
    ) -> NDArray[Any]:
        if copy is False:
            raise ValueError("a tuff.Tensor cannot become an array without a copy")
        array = np.empty(self._shape, self._dtype)
        if isinstance(self._data, Buffer):
            self._data.download(as_bytes(array))
        else:
            as_bytes(array)[:] = np.frombuffer(self._data, np.uint8)
        return np.asarray(array, dtype)

    def __repr__(self) -> str:
        place = self._device.name if self._device else "reference"
        return f"tuff.Tensor(shape={self.shape}, dtype={self.dtype}, device={place!r})"


def as_bytes(value: Tensor | NDArray[Any]) -> NDArray[np.uint8]:
    """Returns dense, row-major, native-endian bytes: a view where it can."""
    dense = np.ascontiguousarray(value, value.dtype.newbyteorder("="))
    return dense.reshape(-1).view(np.uint8)


def allocate(device: Device, dtype: np.dtype[Any], shape: tuple[int, ...]) -> Tensor:
    """Returns a tensor on `device` that is yet to be written."""
    buffer = Buffer(device, math.prod(shape) * dtype.itemsize)
    return Tensor(dtype, shape, buffer, device)


def get_buffer(value: Tensor | NDArray[Any], device: Device) -> Buffer:
    """Returns the value's buffer on `device`, copying it there if need be."""
    if (
        isinstance(value, Tensor)
        and isinstance(value._data, Buffer)
        and value._device is device
    ):
        return value._data
    data = as_bytes(value)
    buffer = Buffer(device, data.size)
    buffer.upload(data)
    return buffer
