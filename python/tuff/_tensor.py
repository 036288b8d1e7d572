"""Tensors, which stay where they were computed until they are read."""

from __future__ import annotations

import math
import operator
from collections.abc import Callable, Iterator, Sequence
from typing import Any

import numpy as np

import tuff
from tuff import _indexing, _native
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
from tuff._dtypes import DType, DTypeLike, bfloat16, get_dtype, get_element, get_name
from tuff._errors import locate, make_error
from tuff._extents import Extent, are_same
from tuff._native import Buffer, Error
from tuff._numbers import Number
from tuff._shapes import infer_shape
from tuff._storage import Absent, Storage, Symbolic

type _Axes = int | Sequence[int] | None


def _binary(name: str, reflected: bool = False) -> Callable[[Tensor, Any], Tensor]:
    """Returns an operator that calls the function `name` of `tuff.ops`."""

    def method(self: Tensor, other: Any) -> Any:
        known = isinstance(other, int | float | list | tuple | np.generic | Extent)
        if not (known or hasattr(other, "__dlpack__")):
            return NotImplemented
        operands = (other, self) if reflected else (self, other)
        return getattr(tuff.ops, name)(*operands)

    return method


def _unpack(numbers: tuple[Any, ...]) -> Sequence[int]:
    """Takes `f(2, 3)` and `f((2, 3))` alike."""
    return numbers[0] if len(numbers) == 1 and np.ndim(numbers[0]) else numbers


class Tensor:
    """Elements on a device. They never change, and `np.asarray` copies them out.

    Operators, indexing and methods are NumPy's, with PyTorch's type promotion.
    """

    __slots__ = ("_data", "_device", "_dtype", "_shape")
    # Makes `array + tensor` run on the device.
    __array_priority__ = 100

    def __init__(
        self,
        dtype: DType,
        shape: tuple[int, ...],
        data: Storage | bytes | Absent,
        device: str,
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

    def _check_present(self, name: str) -> None:
        if isinstance(self._data, Absent):
            raise make_error(name, self._data.explain())

    def item(self) -> Any:
        """Returns the only element as a Python number."""
        self._check_present("item")
        if self.size != 1:
            message = f"expects one element, but the shape is {self._shape}"
            raise make_error("item", message)
        return np.asarray(self).item()

    def numpy(self) -> Array:
        """Returns a copy in host memory, in which bfloat16 becomes float32."""
        return np.asarray(self)

    def tolist(self) -> Any:
        return np.asarray(self).tolist()

    def to(self, device: str | int) -> Tensor:
        return tensor(self, device=device)

    def astype(self, dtype: DTypeLike) -> Tensor:
        return tuff.ops.cast(self, dtype)

    def reshape(self, *shape: int | Sequence[int]) -> Tensor:
        """Returns the same memory in a shape of which one extent may be -1."""
        try:
            extents = infer_shape(self._shape, _unpack(shape))
        except Error as error:
            raise locate("reshape", error) from None
        if not tuff._trace.active.get():
            return _make_view(self, extents, "reshape")
        return (
            self if are_same(extents, self._shape) else tuff.ops.reshape(self, extents)
        )

    def flatten(self) -> Tensor:
        return self.reshape(self.size)

    def transpose(self, *axes: int | Sequence[int] | None) -> Tensor:
        """Puts the axes in the order given, by default in reverse."""
        unchanged = list(range(self.ndim))
        order = unchanged[::-1] if not axes or axes[0] is None else list(_unpack(axes))
        return +self if order == unchanged else tuff.ops.permute(self, order)

    @property
    def T(self) -> Tensor:
        return self.transpose()

    @property
    def mT(self) -> Tensor:
        return tuff.ops.transpose(self, -2, -1)

    def _reduce(
        self,
        name: str,
        axis: _Axes,
        dtype: DTypeLike,
        out: None,
        keepdims: bool,
        **clauses: object,
    ) -> Tensor:
        # NumPy's functions pass `out` when they defer to these methods.
        if out is not None:
            raise make_error(name, "cannot write to `out`, since tensors never change")
        x = self if dtype is None else self.astype(dtype)
        if isinstance(axis, Sequence) and not axis:
            # To the ops, no axes means all of them.
            x, axis, keepdims = x.reshape(*x.shape, 1), -1, False
        result = getattr(tuff.ops, name)(x, dim=axis, keepdim=keepdims, **clauses)
        return result if dtype is None else result.astype(dtype)

    def sum(
        self,
        axis: _Axes = None,
        dtype: DTypeLike = None,
        out: None = None,
        keepdims: bool = False,
    ) -> Tensor:
        return self._reduce("sum", axis, dtype, out, keepdims)

    def prod(
        self,
        axis: _Axes = None,
        dtype: DTypeLike = None,
        out: None = None,
        keepdims: bool = False,
    ) -> Tensor:
        return self._reduce("prod", axis, dtype, out, keepdims)

    def mean(
        self,
        axis: _Axes = None,
        dtype: DTypeLike = None,
        out: None = None,
        keepdims: bool = False,
    ) -> Tensor:
        return self._reduce("mean", axis, dtype, out, keepdims)

    def var(
        self,
        axis: _Axes = None,
        dtype: DTypeLike = None,
        out: None = None,
        ddof: int = 0,
        keepdims: bool = False,
    ) -> Tensor:
        return self._reduce("var", axis, dtype, out, keepdims, correction=ddof)

    def std(
        self,
        axis: _Axes = None,
        dtype: DTypeLike = None,
        out: None = None,
        ddof: int = 0,
        keepdims: bool = False,
    ) -> Tensor:
        return self._reduce("std", axis, dtype, out, keepdims, correction=ddof)

    def max(
        self, axis: _Axes = None, out: None = None, keepdims: bool = False
    ) -> Tensor:
        return self._reduce("amax", axis, None, out, keepdims)

    def min(
        self, axis: _Axes = None, out: None = None, keepdims: bool = False
    ) -> Tensor:
        return self._reduce("amin", axis, None, out, keepdims)

    def argmax(
        self, axis: int | None = None, out: None = None, keepdims: bool = False
    ) -> Tensor:
        return self._reduce("argmax", axis, None, out, keepdims)

    def argmin(
        self, axis: int | None = None, out: None = None, keepdims: bool = False
    ) -> Tensor:
        return self._reduce("argmin", axis, None, out, keepdims)

    def any(
        self, axis: _Axes = None, out: None = None, keepdims: bool = False
    ) -> Tensor:
        return self._reduce("any", axis, None, out, keepdims)

    def all(
        self, axis: _Axes = None, out: None = None, keepdims: bool = False
    ) -> Tensor:
        return self._reduce("all", axis, None, out, keepdims)

    def cumsum(self, axis: int | None = None) -> Tensor:
        return tuff.ops.cumsum(self.flatten() if axis is None else self, axis or 0)

    def clip(self, min: Any = None, max: Any = None) -> Tensor:
        return tuff.ops.clamp(self, min, max)

    __add__ = _binary("add")
    __radd__ = _binary("add", reflected=True)
    __sub__ = _binary("sub")
    __rsub__ = _binary("sub", reflected=True)
    __mul__ = _binary("mul")
    __rmul__ = _binary("mul", reflected=True)
    __truediv__ = _binary("div")
    __rtruediv__ = _binary("div", reflected=True)
    __floordiv__ = _binary("floor_divide")
    __rfloordiv__ = _binary("floor_divide", reflected=True)
    __mod__ = _binary("remainder")
    __rmod__ = _binary("remainder", reflected=True)
    __pow__ = _binary("pow")
    __rpow__ = _binary("pow", reflected=True)
    __matmul__ = _binary("matmul")
    __rmatmul__ = _binary("matmul", reflected=True)
    __lshift__ = _binary("bitwise_left_shift")
    __rlshift__ = _binary("bitwise_left_shift", reflected=True)
    __rshift__ = _binary("bitwise_right_shift")
    __rrshift__ = _binary("bitwise_right_shift", reflected=True)
    __xor__ = _binary("bitwise_xor")
    __rxor__ = _binary("bitwise_xor", reflected=True)
    __and__ = _binary("bitwise_and")
    __rand__ = _binary("bitwise_and", reflected=True)
    __or__ = _binary("bitwise_or")
    __ror__ = _binary("bitwise_or", reflected=True)
    __lt__ = _binary("lt")
    __le__ = _binary("le")
    __gt__ = _binary("gt")
    __ge__ = _binary("ge")
    __eq__ = _binary("eq")  # type: ignore[assignment]
    __ne__ = _binary("ne")  # type: ignore[assignment]
    __hash__ = object.__hash__

    def __pos__(self) -> Tensor:
        # It must outlive the donation of this tensor.
        return self.reshape(self._shape)

    def __neg__(self) -> Tensor:
        return tuff.ops.neg(self)

    def __abs__(self) -> Tensor:
        return tuff.ops.abs(self)

    def __invert__(self) -> Tensor:
        return tuff.ops.bitwise_not(self)

    def __getitem__(self, key: Any) -> Tensor:
        return _indexing.index(self, key)

    def __len__(self) -> int:
        if not self._shape:
            raise TypeError("a tensor of rank 0 has no length")
        return operator.index(self._shape[0])

    def __iter__(self) -> Iterator[Tensor]:
        return (self[row] for row in range(len(self)))

    def __contains__(self, value: object) -> bool:
        return bool(tuff.ops.eq(self, value).any())

    def __bool__(self) -> bool:
        self._check_present("bool")
        return bool(self.item())

    def __int__(self) -> int:
        return int(self.item())

    def __float__(self) -> float:
        return float(self.item())

    def __index__(self) -> int:
        if self._shape:
            raise TypeError(f"a tensor of shape {self._shape} is not an integer")
        return operator.index(self.item())

    def __array__(self, dtype: Any = None, copy: bool | None = None) -> Array:
        if copy is False:
            raise ValueError("a tuff.Tensor cannot become an array without a copy")
        self._check_present("asarray")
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
        self._check_present("from_dlpack")
        array = download(self)
        if self._dtype == bfloat16:
            return _native.bits_as_bfloat16(array.view(np.uint16)).__dlpack__(**options)
        return array.__dlpack__(**options)

    def __reduce__(self) -> tuple[Any, ...]:
        return tensor, (download(self), None, self._device)

    def __format__(self, specification: str) -> str:
        return format(self.item(), specification) if specification else str(self)

    def __repr__(self) -> str:
        if isinstance(self._data, Absent):
            place = self._data.adjective
        elif self._device == REFERENCE:
            place = f"device={REFERENCE!r}"
        else:
            place = f"device={open_device(self._device).name!r}"
        return (
            f"tuff.Tensor(shape={self._shape}, dtype={get_name(self._dtype)}, {place})"
        )


def tensor(data: object, dtype: DTypeLike = None, device: DeviceLike = None) -> Tensor:
    """Copies an array, anything that has DLPack, or nested lists to a device.

    Python's floats become float32 unless `dtype` says otherwise.
    """
    if device is None and isinstance(data, Tensor):
        device = data.device
    try:
        if isinstance(data, Number | Extent) and (trace := tuff._trace.active.get()):
            return trace.lift(data, None if dtype is None else get_element(dtype))
        selector = choose_device(device)
        if isinstance(data, Tensor) and (data.device == selector or is_traced(data)):
            return data.reshape(data.shape) if dtype is None else data.astype(dtype)
        array = to_operand_array(data) if dtype is None else to_array(data)
        own = get_dtype(array.dtype)
        array = convert(array, own if dtype is None else get_dtype(dtype))
        held = array.tobytes() if selector == REFERENCE else upload(array, selector)
    except Error as error:
        raise locate("tensor", error) from None
    return Tensor(array.dtype, array.shape, held, selector)


def from_dlpack(x: object, /, *, device: DeviceLike = None) -> Tensor:
    """Copies an object that has `__dlpack__` to a device."""
    if not hasattr(x, "__dlpack__"):
        message = f"expects an object with __dlpack__, but got {type(x).__name__}"
        raise make_error("from_dlpack", message)
    return tensor(x, device=device)


def is_traced(value: object) -> bool:
    return isinstance(value, Tensor) and isinstance(value._data, Symbolic)


def _make_view(value: Tensor, shape: tuple[int, ...], name: str) -> Tensor:
    value._check_present(name)
    if isinstance(value._data, Storage):
        value._data.is_shared = True
    return Tensor(value.dtype, shape, value._data, value.device)


def trim(value: Tensor, count: Tensor) -> Tensor:
    """Returns the first `count` entries along axis 0, which share their memory."""
    if is_traced(count):
        raise Error(
            "the result's shape depends on the data, so it cannot be traced; keep the "
            "shape with tuff.ops.where, or do this outside the traced function"
        )
    return _make_view(value, (int(count.item()), *value.shape[1:]), "trim")


def check_present(value: Tensor) -> None:
    if isinstance(value._data, Absent):
        raise Error(value._data.explain())


def download(value: Tensor | Array) -> Array:
    """Returns the elements in host memory. A tensor's are a copy."""
    if not isinstance(value, Tensor):
        return value
    data = value._data
    if isinstance(data, Absent):
        raise Error(data.explain())
    array = np.empty(value.shape, value.dtype)
    if isinstance(data, Storage):
        data.buffer.download(as_bytes(array))
    else:
        as_bytes(array)[:] = np.frombuffer(data, np.uint8, array.nbytes)
    return array


def upload(value: Tensor | Array, device: str) -> Storage:
    """Returns a copy of the elements on a Vulkan device."""
    data = as_bytes(download(value))
    buffer = Buffer(open_device(device), data.size)
    buffer.upload(data)
    return Storage(buffer)
