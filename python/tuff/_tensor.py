"""Tensors, which stay where they were computed until they are read."""

import math
from typing import Any

import numpy as np

from tuff import _native
from tuff._arrays import (
    DLPACK_CPU,
    Array,
    as_bytes,
    convert,
    to_array,
    to_operand_array,
    widen_bfloat16,
)
from tuff._device import REFERENCE, DeviceLike, choose_device, open_device
from tuff._dtypes import DType, DTypeLike, bfloat16, get_dtype, get_name
from tuff._errors import make_error
from tuff._native import Buffer, Error


class Tensor:
    """Elements on a device. They never change, and `np.asarray` copies them out."""

    __slots__ = ("_data", "_device", "_dtype", "_shape")

    def __init__(
        self, dtype: DType, shape: tuple[int, ...], data: Buffer | bytes, device: str
    ) -> None:
        """Not for users: tensors come from `tuff.tensor`, ops and modules."""
        self._dtype = dtype
        self._shape = shape
        self._data = data
        self._device = device

    @property
    def dtype(self) -> DType:
        return self._dtype

    @property
    def shape(self) -> tuple[int, ...]:
        return self._shape

    @property
    def ndim(self) -> int:
        return len(self._shape)

    @property
    def size(self) -> int:
        return math.prod(self._shape)

    @property
    def device(self) -> str:
        """What `device=` takes to mean this tensor's device."""
        return self._device

    def item(self) -> Any:
        """Returns the only element as a Python number."""
        if self.size != 1:
            message = f"expects one element, but the shape is {self._shape}"
            raise make_error("item", message)
        return np.asarray(self).item()

    def __array__(self, dtype: Any = None, copy: bool | None = None) -> Array:
        if copy is False:
            raise ValueError("a tuff.Tensor cannot become an array without a copy")
        array = download(self)
        if dtype is not None and dtype == bfloat16:
            return convert(array, bfloat16)
        return np.asarray(widen_bfloat16(array), dtype)

    def __dlpack_device__(self) -> tuple[int, int]:
        return DLPACK_CPU

    def __dlpack__(self, *, copy: bool | None = None, **options: Any) -> Any:
        """Exports a copy in host memory."""
        if copy is False:
            raise BufferError("a tuff.Tensor cannot be exported without a copy")
        array = download(self)
        if self._dtype == bfloat16:
            return _native.bits_as_bfloat16(array.view(np.uint16)).__dlpack__(**options)
        return array.__dlpack__(**options)

    def __repr__(self) -> str:
        place = self._device
        if place != REFERENCE:
            place = open_device(place).name
        dtype = get_name(self._dtype)
        return f"tuff.Tensor(shape={self._shape}, dtype={dtype}, device={place!r})"


def tensor(data: object, dtype: DTypeLike = None, device: DeviceLike = None) -> Tensor:
    """Copies an array, anything that has DLPack, or nested lists to a device.

    Python's floats become float32 unless `dtype` says otherwise.
    """
    if device is None and isinstance(data, Tensor):
        device = data.device
    try:
        array = to_operand_array(data) if dtype is None else to_array(data)
        own = get_dtype(array.dtype)
        array = convert(array, own if dtype is None else get_dtype(dtype))
        selector = choose_device(device)
        held = array.tobytes() if selector == REFERENCE else get_buffer(array, selector)
    except Error as error:
        raise make_error("tensor", str(error)) from None
    return Tensor(array.dtype, array.shape, held, selector)


def from_dlpack(x: object, /, *, device: DeviceLike = None) -> Tensor:
    """Copies an object that has `__dlpack__` to a device."""
    if not hasattr(x, "__dlpack__"):
        message = f"expects an object with __dlpack__, but got {type(x).__name__}"
        raise make_error("from_dlpack", message)
    return tensor(x, device=device)


def trim(value: Tensor, count: Tensor) -> Tensor:
    """Returns the first `count` entries along axis 0, which share their memory."""
    shape = (int(count.item()), *value.shape[1:])
    return Tensor(value.dtype, shape, value._data, value.device)


def download(value: Tensor | Array) -> Array:
    """Returns the elements in host memory. A tensor's are a copy."""
    if not isinstance(value, Tensor):
        return value
    array = np.empty(value.shape, value.dtype)
    if isinstance(value._data, Buffer):
        value._data.download(as_bytes(array))
    else:
        as_bytes(array)[:] = np.frombuffer(value._data, np.uint8, array.nbytes)
    return array


def get_buffer(value: Tensor | Array, device: str) -> Buffer:
    """Returns the value's buffer on `device`, copying it there if need be."""
    if (
        isinstance(value, Tensor)
        and isinstance(value._data, Buffer)
        and value._device == device
    ):
        return value._data
    data = as_bytes(download(value))
    buffer = Buffer(open_device(device), data.size)
    buffer.upload(data)
    return buffer
