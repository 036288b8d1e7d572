"""What flows along a graph's edges while it is traced."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from enum import IntEnum, auto
from typing import Any

import numpy as np

import tuff
from tuff import ops
from tuff._arrays import Array
from tuff._device import REFERENCE
from tuff._dtypes import DType
from tuff._extents import is_dynamic
from tuff._native import Error
from tuff._tensor import Tensor
from tuff._trace import active
from tuff.onnx._types import from_tuff_dtype, get_holder, to_held

# A constant of at most so many elements stands in the text, and a larger one is a weight.
_MAX_INLINE = 16
# Stands among a value's sources for the draws of a random op.
RANDOM = "<random>"

_is_frozen = ContextVar("is_frozen", default=False)


@contextmanager
def freezing(is_frozen: bool = True) -> Iterator[None]:
    """Keeps weights on the host, since a frozen program has its own on the device."""
    token = _is_frozen.set(is_frozen)
    try:
        yield
    finally:
        _is_frozen.reset(token)


class Want(IntEnum):
    """What the host must learn about a tensor. Each tells more than the one before."""

    NONZEROS = auto()
    # The elements, for which extents may stand.
    EXTENTS = auto()
    ELEMENTS = auto()


class NeedsValues(Exception):
    """Tracing can go on only once the host has read these values of the main graph."""

    def __init__(self, names: frozenset[str], want: Want) -> None:
        self.names = names
        self.want = want
        self.place = ""


class Value:
    """A tensor of the graph. Its dtype is ONNX's, which Tuff may lack."""

    dtype: DType
    shape: tuple[Any, ...]
    # The values of the main graph on whose elements it depends.
    sources: frozenset[str] = frozenset()

    def tensor(self) -> Tensor:
        raise NotImplementedError

    def entries(self) -> Array:
        """Returns the elements, of which some may be extents."""
        raise NotImplementedError

    def array(self) -> Array:
        entries = self.entries()
        if entries.dtype == object:
            raise Error(f"needs the value of {entries.tolist()}, which is symbolic")
        return entries

    def count_nonzeros(self) -> Any:
        """Returns an int or an extent."""
        return int(np.count_nonzero(self.array()))


class Known(Value):
    """A constant or a piece of a shape, which the host holds."""

    def __init__(self, entries: Any, dtype: DType | None = None) -> None:
        held = np.asarray(entries)
        self.dtype = held.dtype if dtype is None else dtype
        if not (held.dtype == object and is_dynamic(held.flat)):
            held = held.astype(self.dtype, copy=False)
        self.shape = held.shape
        self._entries = held
        # The tensors that programs close over, by device.
        self.weights: dict[str, Tensor] = {}

    def entries(self) -> Array:
        return self._entries

    def tensor(self) -> Tensor:
        trace = active.get()
        if trace is None:
            return tuff.tensor(to_held(self.array()), device=REFERENCE)
        if self._entries.dtype == object:
            parts = [ops.extent(entry) for entry in self._entries.flat]
            return ops.stack(parts).reshape(self.shape).astype(self.dtype)
        if self._entries.size <= _MAX_INLINE:
            return ops.constant(to_held(self._entries))
        device = REFERENCE if _is_frozen.get() else trace.device
        if device not in self.weights:
            self.weights[device] = tuff.tensor(to_held(self._entries), device=device)
        return trace.lift(self.weights[device])


class Computed(Value):
    """A tensor of the program."""

    def __init__(self, tensor: Tensor, dtype: DType | None = None) -> None:
        self.dtype = from_tuff_dtype(tensor.dtype) if dtype is None else dtype
        assert get_holder(self.dtype) == tensor.dtype
        self.shape = tensor.shape
        self._tensor = tensor
        # Computes it from constants, should a shape or an attribute depend on it.
        self.fold: Callable[[], Array] | None = None
        # Its name, if it is of the main graph and so may pass to another stage.
        self.name = ""
        # How many elements are not zero, if an earlier stage has counted them.
        self.nonzeros: Any = None

    def tensor(self) -> Tensor:
        return self._tensor

    def entries(self) -> Array:
        if self.sources:
            raise NeedsValues(self.sources, Want.EXTENTS)
        if self.fold is None:
            raise Error("needs a value that is known only at launch")
        return self.fold()

    def array(self) -> Array:
        if self.sources:
            raise NeedsValues(self.sources, Want.ELEMENTS)
        return super().array()

    def count_nonzeros(self) -> Any:
        if self.nonzeros is not None:
            return self.nonzeros
        if self.name:
            raise NeedsValues(frozenset([self.name]), Want.NONZEROS)
        return super().count_nonzeros()
