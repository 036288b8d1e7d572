"""The table of converters.

A converter's signature says what it implements. Its positional parameters are the
op's inputs, and each one's annotation says how it is wanted:

    Tensor  on the device
    Ints    as a flat list of integers and extents, on the host
    Array   as a NumPy array, on the host
    Value   as it is

Its keyword-only parameters are the attributes, so that any other is refused, but
for `node`, which is the node itself. It returns tensors or values, or
`NotImplemented` to have the op's function body traced instead.
"""

import inspect
from collections.abc import Callable, Mapping, Sequence
from typing import Any

from tuff._native import Error
from tuff._tensor import Tensor
from tuff.onnx._graph import Node
from tuff.onnx._types import is_narrow
from tuff.onnx._values import Computed, Value

type Ints = list[Any]


def get_tensor(value: Value) -> Tensor:
    if is_narrow(value.dtype):
        raise Error(f"the type {value.dtype.name} is not supported")
    return value.tensor()


_READERS: dict[str, Callable[[Value], Any]] = {
    "Tensor": get_tensor,
    "Ints": lambda value: value.entries().reshape(-1).tolist(),
    "Array": lambda value: value.array(),
    "Value": lambda value: value,
}


class Converter:
    def __init__(self, function: Callable[..., Any]) -> None:
        self._function = function
        self._signature = inspect.signature(function)
        parameters = self._signature.parameters.values()
        self._readers = [
            _READERS[p.annotation.removesuffix(" | None")]
            for p in parameters
            if p.kind < p.KEYWORD_ONLY
        ]
        self.attributes = {p.name for p in parameters if p.kind == p.KEYWORD_ONLY}
        self._takes_node = "node" in self.attributes
        self.attributes.discard("node")

    def __call__(
        self, node: Node, inputs: Sequence[Value | None]
    ) -> list[Value] | None:
        keywords = node.attributes | ({"node": node} if self._takes_node else {})
        try:
            bound = self._signature.bind(*inputs, **keywords)
        except TypeError as error:
            raise Error(str(error)) from None
        for name, value in bound.arguments.items():
            if value is None and self._signature.parameters[name].default is not None:
                raise Error(f"expects the input {name}")
        last = len(self._readers) - 1
        arguments = [
            None if value is None else self._readers[min(index, last)](value)
            for index, value in enumerate(inputs)
        ]
        result = self._function(*arguments, **keywords)
        if result is NotImplemented:
            return None
        results = result if isinstance(result, list | tuple) else [result]
        return [Computed(x) if isinstance(x, Tensor) else x for x in results]


CONVERTERS: dict[str, Converter] = {}


def converts[F: Callable[..., Any]](*names: str) -> Callable[[F], F]:
    def register(function: F) -> F:
        CONVERTERS.update(dict.fromkeys(names, Converter(function)))
        return function

    return register


def choose[T](name: str, value: object, options: Mapping[Any, T]) -> T:
    """Returns what an attribute's value stands for, or refuses it."""
    if value not in options:
        raise Error(f"{name} = {value!r} is not supported")
    return options[value]


def expect(name: str, value: object, *options: object) -> None:
    choose(name, value, dict.fromkeys(options))


def wrap_axis(axis: int, rank: int) -> int:
    if not -rank <= axis < rank:
        raise Error(f"expects an axis in [{-rank}, {rank}), but got {axis}")
    return axis % rank
