"""Runs one function of a module again and again, at little cost to the host.

The runtime replays a call's recording while its buffers stay the same. So a call
object is kept, with its arena, and gets back the buffers of results that nobody
holds any more. There are two, since a loop holds one turn's results during the next.
"""

import math
import threading
import weakref
from abc import ABC, abstractmethod
from collections import Counter
from collections.abc import Mapping, Sequence

from tuff import _native
from tuff._arrays import Array, as_bytes
from tuff._device import open_device
from tuff._dtypes import DTYPES, DType
from tuff._errors import find_caller
from tuff._native import Buffer
from tuff._storage import Donated, Storage
from tuff._tensor import Tensor, download

type Input = Tensor | Array

_KEPT_CALLS = 2
# An array of at most so many bytes is not uploaded again if it has not changed.
_COMPARED_BYTES = 1024


class Caller(ABC):
    """Threads may share a caller."""

    def __init__(self, donated: Sequence[int]) -> None:
        self._donated = donated

    @abstractmethod
    def run(self, inputs: Sequence[Input]) -> list[Tensor]:
        """Runs the function on values of the types that it takes."""

    def _choose_consumed(self, inputs: Sequence[Input]) -> list[Tensor]:
        """Returns the tensors that are donated wherever they are passed."""
        if not self._donated:
            return []
        donated = set(self._donated)
        kept = {id(x) for index, x in enumerate(inputs) if index not in donated}
        values = (inputs[index] for index in self._donated)
        return [x for x in values if isinstance(x, Tensor) and id(x) not in kept]


def consume(tensors: Sequence[Tensor]) -> None:
    if tensors:
        donated = Donated(*find_caller())
        for tensor in tensors:
            tensor._data = donated


class _Call:
    """A call object, and what is bound to it."""

    def __init__(self, module: _native.Module, function: str, selector: str) -> None:
        self.native = _native.Call(module, function)
        self._selector = selector
        self._inputs: dict[int, Buffer] = {}
        self._shapes: dict[int, tuple[int, ...]] = {}
        # For each input that came from the host: its buffer, size and, if few, bytes.
        self._uploads: dict[int, tuple[Buffer, int, bytes | None]] = {}
        self._types: dict[int, tuple[DType, tuple[int, ...], int]] = {}
        # For each output: its buffer and size, and the storage of its last tensor.
        self._outputs: dict[int, tuple[Buffer, int, weakref.ref[Storage]]] = {}

    def is_free(self) -> bool:
        """Returns whether nobody holds any of the last results."""
        return not any(holder() for _, _, holder in self._outputs.values())

    def bind_input(self, index: int, buffer: Buffer, shape: tuple[int, ...]) -> None:
        if self._shapes.get(index) != shape:
            self._types.clear()
        elif self._inputs[index] is buffer:
            return
        self.native.bind_input(index, buffer, shape)
        self._inputs[index], self._shapes[index] = buffer, shape

    def upload(self, index: int, value: Input) -> Buffer:
        data = as_bytes(download(value))
        content = data.tobytes() if data.size <= _COMPARED_BYTES else None
        buffer, size, old = self._uploads.pop(index, (None, 0, None))
        if buffer is None or size != data.size:
            buffer, old = Buffer(open_device(self._selector), data.size), None
        if content is None or content != old:
            buffer.upload(data)
        self._uploads[index] = buffer, data.size, content
        return buffer

    def bind_output(self, index: int, storage: Storage | None) -> Tensor:
        """Returns the tensor that a run will fill, in `storage` if that is given."""
        if index not in self._types:
            element, extents = self.native.output_type(index)
            size = math.prod(extents) * DTYPES[element].itemsize
            self._types[index] = DTYPES[element], tuple(extents), size
        dtype, shape, size = self._types[index]
        if storage:
            self._outputs.pop(index, None)
            self.native.bind_output(index, storage.buffer)
        else:
            old = self._outputs.get(index)
            if old and old[1] == size and old[2]() is None:
                buffer = old[0]
            else:
                buffer = Buffer(open_device(self._selector), size)
                self.native.bind_output(index, buffer)
            storage = Storage(buffer)
            self._outputs[index] = buffer, size, weakref.ref(storage)
        return Tensor(dtype, shape, storage, self._selector)


class DeviceCaller(Caller):
    def __init__(
        self,
        module: _native.Module,
        function: str,
        selector: str,
        donated: Sequence[int],
        sources: Sequence[int | None],
    ) -> None:
        """`sources` has, for each output, the input whose buffer it may take."""
        super().__init__(donated)
        self._module, self._function, self._selector = module, function, selector
        self._sources = sources
        self._idle: list[_Call] = []
        self._lock = threading.Lock()

    def run(self, inputs: Sequence[Input]) -> list[Tensor]:
        call = self._take_call()
        try:
            consumed = self._choose_consumed(inputs)
            results = self._bind(call, inputs, self._find_spare(consumed))
            # A call that is refused consumes nothing.
            call.native.prepare()
            consume(consumed)
            call.native.run()
            return results
        finally:
            with self._lock:
                self._idle = [*self._idle, call][-_KEPT_CALLS:]

    def measure(self, inputs: Sequence[Input]) -> tuple[int, int, int, int, int]:
        """Returns the runtime's counts for a call."""
        call = _Call(self._module, self._function, self._selector)
        self._bind(call, inputs, {})
        return call.native.cost()

    def _take_call(self) -> _Call:
        with self._lock:
            for index in reversed(range(len(self._idle))):
                if self._idle[index].is_free():
                    return self._idle.pop(index)
            if len(self._idle) == _KEPT_CALLS:
                return self._idle.pop(0)
        return _Call(self._module, self._function, self._selector)

    def _bind(
        self, call: _Call, inputs: Sequence[Input], spare: Mapping[int, Storage]
    ) -> list[Tensor]:
        """Returns the tensors that a run will fill."""
        for index, value in enumerate(inputs):
            if (
                isinstance(value, Tensor)
                and isinstance(value._data, Storage)
                and value._device == self._selector
            ):
                buffer = value._data.buffer
            else:
                buffer = call.upload(index, value)
            call.bind_input(index, buffer, value.shape)
        return [
            call.bind_output(
                index, None if source is None else spare.get(id(inputs[source]))
            )
            for index, source in enumerate(self._sources)
        ]

    def _find_spare(self, consumed: Sequence[Tensor]) -> dict[int, Storage]:
        """Returns, by the tensor's identity, the memory that nothing else will see."""
        uses = Counter(map(id, consumed))
        return {
            id(x): x._data
            for x in consumed
            if isinstance(x._data, Storage)
            and not x._data.is_shared
            and x._device == self._selector
            and uses[id(x)] == 1
        }
