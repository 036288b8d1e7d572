"""Collects the ops that a Python function applies, as the text of a function."""

from __future__ import annotations

import functools
import hashlib
import itertools
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from contextvars import ContextVar
from typing import Any

import numpy as np

from tuff._arrays import as_bytes, convert, convert_scalar, to_operand_array
from tuff._dtypes import DTYPES, SCALAR_ELEMENTS, get_element
from tuff._errors import find_caller
from tuff._extents import Extent
from tuff._numbers import Tape, settle
from tuff._source import write_constant, write_string, write_type
from tuff._storage import Symbolic
from tuff._tensor import Tensor, check_present, tensor

active: ContextVar[Trace | None] = ContextVar("active", default=None)


class Block:
    """The body of the function, of a loop or of a branch."""

    def __init__(self, counter: Tensor | None = None) -> None:
        self.lines: list[str] = []
        self.is_open = True
        # A loop's.
        self.counter = counter
        self.constants: dict[str, str] = {}


class Value(Symbolic):
    """What a traced tensor has in place of elements."""

    __slots__ = ("block", "name", "trace")

    def __init__(self, trace: Trace, block: Block, name: str) -> None:
        self.trace = trace
        self.block = block
        self.name = name

    def explain(self) -> str:
        if self.block.is_open and self.trace is active.get():
            return (
                f"a tensor has no elements while {self.trace.title} is traced; return "
                "it and read it afterwards, or choose with tuff.cond or tuff.ops.where"
            )
        if self.block.is_open:
            how = "is used by another thread; trace on one thread"
        elif self.trace.root.is_open:
            how = "has escaped from its loop or branch; return it from there instead"
        else:
            how = (
                "has escaped; return it, in a list, tuple, dict or dataclass if need be"
            )
        return f"a tensor that was traced in {self.trace.title} {how}"


@functools.lru_cache(maxsize=4096)
def write_location(file: str, line: int) -> str:
    return f"loc({write_string(file)}:{line}:1)"


def get_type(value: Tensor) -> str:
    return write_type(get_element(value.dtype), value.shape)


class Trace:
    """A function in the making. It belongs to one thread."""

    def __init__(self, title: str, device: str) -> None:
        self.title = title
        self.device = device
        self.tape = Tape()
        self.root = Block()
        self._blocks = [self.root]
        self._counter = itertools.count()
        # How many functions that are being differentiated enclose the next op.
        self.gradient_depth = 0
        # What the function uses besides its arguments, each with its name in the text.
        # Tensors that it closes over, by identity, and arrays, by content.
        self.captures: dict[object, tuple[str, Tensor]] = {}
        # Numbers, by element type and then by position on the tape.
        self.scalars: dict[str, dict[int, str]] = {}
        # Random keys, each with its seed's position on the tape, or None if fresh.
        self.keys: dict[str, int | None] = {}

    @contextmanager
    def recording(self) -> Iterator[None]:
        """Sends this thread's ops here. It can be resumed later."""
        self.root.is_open = self.tape.is_open = True
        token = active.set(self)
        try:
            yield
        finally:
            active.reset(token)
            self.root.is_open = self.tape.is_open = False

    @contextmanager
    def nest(self, block: Block) -> Iterator[None]:
        self._blocks.append(block)
        try:
            yield
        finally:
            self._blocks.pop().is_open = False

    def get_counters(self) -> list[Tensor]:
        """Returns those of the enclosing loops."""
        return [block.counter for block in self._blocks if block.counter is not None]

    def make_name(self) -> str:
        return f"%v{next(self._counter)}"

    def make_tensor(self, name: str, element: str, shape: Sequence[Any]) -> Tensor:
        value = Value(self, self._blocks[-1], name)
        return Tensor(DTYPES[element], tuple(shape), value, self.device)

    def write(self, *lines: str) -> None:
        """Appends ops, which are located at the user's line."""
        location = write_location(*find_caller())
        self._blocks[-1].lines += [f"{line} {location}" for line in lines]

    def define(self, text: str) -> str:
        """Appends an op that has one result, and returns the result's name."""
        name = self.make_name()
        self.write(f"{name} = {text}")
        return name

    def lift(self, value: Any, element: str | None = None) -> Tensor:
        """Returns any operand as a traced tensor. A number becomes an `element`."""
        if isinstance(value, np.generic):
            value = value.item()
        if isinstance(value, int | float | Extent):
            element = element or SCALAR_ELEMENTS.get(value.__class__, "i64")
            return self.make_tensor(self.get_name(value, element), element, ())
        if not isinstance(value, Tensor):
            value = to_operand_array(value)
        element = get_element(value.dtype)
        return self.make_tensor(self.get_name(value, element), element, value.shape)

    def get_name(self, value: Any, element: str) -> str:
        """Returns an operand's name in the text. All but a tensor are converted."""
        if isinstance(value, Tensor):
            data = value._data
            if isinstance(data, Value) and data.trace is self and data.block.is_open:
                return data.name
            check_present(value)
            return self._capture(id(value), value)
        if isinstance(value, Extent):
            kind = write_type(element, ())
            return self._define_once(f"tuff.extent value = [{value}] : {kind}")
        if self.tape.holds(value):
            names = self.scalars.setdefault(element, {})
            return names.setdefault(self.tape.find(value), self.make_name())
        if isinstance(value, int | float):
            value = convert_scalar(settle(value), DTYPES[element])
        array = convert(value, DTYPES[element])
        if array.size <= 1:
            return self._define_once(write_constant(array))
        key = element, array.shape, hashlib.sha256(as_bytes(array).data).digest()
        return self._capture(key, array)

    def add_key(self, seed: int | None) -> Tensor:
        """Returns a key that each call makes from a traced seed, or draws."""
        name = self.make_name()
        self.keys[name] = None if seed is None else self.tape.find(seed)
        return self.make_tensor(name, "ui32", (2,))

    def _capture(self, key: object, value: Any) -> str:
        if key not in self.captures:
            held = (
                value if isinstance(value, Tensor) else tensor(value, None, self.device)
            )
            self.captures[key] = self.make_name(), held
        return self.captures[key][0]

    def _define_once(self, text: str) -> str:
        constants = self._blocks[-1].constants
        if text not in constants:
            constants[text] = self.define(text)
        return constants[text]
