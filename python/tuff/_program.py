"""Turns a finished trace into a program, and runs it.

Besides the traced arguments, `main` takes what may differ from call to call or
is too large for the text: each tensor that the function closes over, a vector of
Python's numbers for each element type, and the random keys. The standalone form,
which is for use without the Python function, has these as constants, and takes
one key from which it derives the others. A frozen program has only the closed-over
tensors as constants.
"""

import functools
import itertools
import re
from collections.abc import Callable, Iterator, Sequence
from typing import Any, NamedTuple

import numpy as np

from tuff import _keys
from tuff._arrays import Array, convert_scalar
from tuff._calls import Caller
from tuff._device import REFERENCE, Options
from tuff._dtypes import DTYPES
from tuff._errors import is_located, make_error, mark_located
from tuff._extents import Extent
from tuff._module import WEIGHTS_FILE, Module, build
from tuff._native import Error
from tuff._source import write_constant, write_type
from tuff._storage import Absent
from tuff._tensor import Tensor, download
from tuff._trace import Trace, Value, get_type, write_location
from tuff._trees import flatten, unflatten
from tuff._weights import Weights, write_reference

_FILE = "<traced>"
_INPUT = re.compile(r"\b(?:input|argument) (\d+)\b(?: of 'main')?")
_PLACE = re.compile(r"(?:at )?(.+?:\d+):\d+: (?:error: )?(.*)")


class Parameter(NamedTuple):
    tensor: Tensor
    is_donated: bool = False


class _Output(NamedTuple):
    """A leaf of what the function returns."""

    # "tensor", "extent", "number" (`value` is its position on the tape) or "other".
    kind: str
    value: Any = None


@functools.lru_cache(maxsize=64)
def _build(source: str, options: Options) -> Module:
    return build(source, _FILE, options, infer=False)


def _write_rows(
    vector: str, element: str, names: Sequence[str], *row: int
) -> list[str]:
    """Returns ops that give each row of `vector` one of the names."""
    whole = write_type(element, (len(names), *row))
    sliced, single = write_type(element, (1, *row)), write_type(element, row)
    return [
        line
        for index, name in enumerate(names)
        for line in (
            f"{name}_row = tuff.slice {vector} start = [{index}] end = [{index + 1}]"
            f" : ({whole}) -> {sliced}",
            f"{name} = tuff.reshape {name}_row : ({sliced}) -> {single}",
        )
    ]


class Program:
    """A trace up to now, with `result` as what it returns."""

    def __init__(
        self,
        trace: Trace,
        parameters: Sequence[Parameter],
        result: Any,
        options: Options,
        place: tuple[str, int],
        is_frozen: bool = False,
    ) -> None:
        # The interpreter would gain nothing by it.
        self._is_frozen = is_frozen and options.device != REFERENCE
        self.title = trace.title
        self.tape = trace.tape
        self._options = options
        self._location = write_location(*place)
        self._parameters = list(parameters)
        self._results: list[Tensor] = []
        leaves: list[Any] = []
        self._structure = flatten(result, leaves)
        try:
            self._outputs = [self._add_output(trace, leaf) for leaf in leaves]
        except Error as error:
            raise self.locate(error) from None
        self._lines = list(trace.root.lines)
        self._captures = list(trace.captures.values())
        self._scalars = {e: dict(names) for e, names in trace.scalars.items()}
        self._keys = dict(trace.keys)
        self._caller: Caller | None = None
        self._frozen_module: Module | None = None

    def _add_output(self, trace: Trace, leaf: Any) -> _Output:
        if trace.tape.holds(leaf):
            return _Output("number", trace.tape.find(leaf))
        if isinstance(leaf, Extent) or hasattr(leaf, "__dlpack__"):
            self._results.append(trace.lift(leaf))
            return _Output("extent" if isinstance(leaf, Extent) else "tensor")
        return _Output("other", leaf)

    def get_weights(self, names: Weights | None = None) -> dict[str, Tensor]:
        """Returns the closed-over tensors in order, by those names that they have."""
        known = {id(weight): key for key, weight in reversed(dict(names or {}).items())}
        return {known.get(id(held), name): held for name, held in self._captures}

    def write(
        self,
        standalone: Sequence[Any] | None = None,
        file: str | None = None,
        names: Weights | None = None,
    ) -> str:
        """Returns the text: the standalone form if the tape's values are given.

        It expects `get_weights(names)` in `file`, if there is one.
        """
        arguments = [
            f"{_get_name(p.tensor)}: {get_type(p.tensor)}"
            + " {tuff.donate}" * p.is_donated
            for p in self._parameters
        ]
        opening = []
        for (name, held), key in zip(
            self._captures, self.get_weights(names), strict=True
        ):
            if file:
                opening.append(f"{name} = {write_reference(file, key, held)}")
            elif standalone is None:
                arguments.append(f"{name}: {get_type(held)}")
            else:
                opening.append(f"{name} = {write_constant(download(held))}")
        if standalone is None:
            opening += self._write_inputs(arguments)
        else:
            opening += self._write_constants(arguments, standalone)
        types = ", ".join(map(get_type, self._results))
        results = ", ".join(map(_get_name, self._results))
        lines = [
            *(f"{line} {self._location}" for line in opening),
            *self._lines,
            f"return {results} : {types} {self._location}" if results else "return",
        ]
        body = "".join(f"  {line}\n" for line in lines)
        head = f"func.func @main({', '.join(arguments)}) -> ({types})"
        return f"{head} {{\n{body}}} {self._location}\n"

    def _write_inputs(self, arguments: list[str]) -> Iterator[str]:
        for element, names in self._scalars.items():
            vector = f"%numbers_{element}"
            arguments.append(f"{vector}: {write_type(element, [len(names)])}")
            yield from _write_rows(vector, element, list(names.values()))
        if self._keys:
            arguments.append(f"%keys: {write_type('ui32', (len(self._keys), 2))}")
            yield from _write_rows("%keys", "ui32", list(self._keys), 2)

    def _write_constants(
        self, arguments: list[str], values: Sequence[Any]
    ) -> Iterator[str]:
        for element, names in self._scalars.items():
            for position, name in names.items():
                number = convert_scalar(values[position], DTYPES[element])
                yield f"{name} = {write_constant(number)}"
        for name, seed in self._keys.items():
            if seed is not None:
                yield f"{name} = {write_constant(_keys.key(values[seed]))}"
        if fresh := [name for name, seed in self._keys.items() if seed is None]:
            arguments.append("%key: tensor<2xui32>")
            kind = write_type("ui32", (len(fresh), 2))
            yield f"%keys = tuff.random_bits %key : (tensor<2xui32>) -> {kind}"
            yield from _write_rows("%keys", "ui32", fresh, 2)

    def compile(self, standalone: Sequence[Any] | None = None) -> Module:
        try:
            if standalone is None and not self._is_frozen:
                return _build(self.write(), self._options)
            text = self.write(standalone, WEIGHTS_FILE)
            return build(text, _FILE, self._options, False, self.get_weights())
        except Error as error:
            raise self.locate(error) from None

    def draw_keys(self, values: Sequence[Any]) -> list[Array]:
        return [
            _keys.draw_key() if seed is None else _keys.key(values[seed])
            for seed in self._keys.values()
        ]

    def run(
        self,
        arguments: Sequence[Tensor | Array],
        values: Sequence[Any],
        keys: Sequence[Array],
        name_arguments: Callable[[], Sequence[str]] = tuple,
    ) -> Any:
        """Returns the function's result, given the values on the tape."""
        for index, argument in enumerate(arguments):
            if type(argument) is Tensor and isinstance(argument._data, Absent):
                name = "".join(f"{n}: " for n in name_arguments()[index : index + 1])
                raise make_error(self.title, name + argument._data.explain())
        try:
            inputs = list(arguments)
            if not self._is_frozen:
                inputs += (held for _, held in self._captures)
            for element, names in self._scalars.items():
                dtype = DTYPES[element]
                numbers = [convert_scalar(values[p], dtype) for p in names]
                inputs.append(np.array(numbers, dtype))
            if keys:
                inputs.append(np.array(keys))
            tensors = iter(self._get_caller().run(inputs) if self._results else ())
        except Error as error:
            raise self.locate(error, name_arguments()) from None
        leaves = []
        for kind, value in self._outputs:
            if kind == "tensor":
                leaves.append(next(tensors))
            elif kind == "extent":
                leaves.append(next(tensors).item())
            else:
                leaves.append(values[value] if kind == "number" else value)
        return unflatten(self._structure, iter(leaves))

    def release(self) -> None:
        """Frees the device memory that calls reuse."""
        self._caller = None

    def _get_caller(self) -> Caller:
        caller = self._caller
        if caller is None:
            donations = (p.is_donated for p in self._parameters)
            donated = list(itertools.compress(itertools.count(), donations))
            module = self._frozen_module or self.compile()
            # No cache in memory holds these, and they are slow to make.
            self._frozen_module = module if self._is_frozen else None
            caller = self._caller = module._make_caller("main", donated)
        return caller

    def locate(self, error: Error, names: Sequence[str] = ()) -> Error:
        """Returns the error at the line of the op that failed, or else of the call."""
        if is_located(error):
            return error

        def name_input(match: re.Match[str]) -> str:
            return names[int(match[1])] if int(match[1]) < len(names) else match[0]

        first = _INPUT.sub(name_input, str(error).partition("\n")[0])
        match = _PLACE.fullmatch(first)
        if match and _FILE not in match[1]:
            return mark_located(Error(f"{match[1]}: {self.title}: {match[2]}"))
        return make_error(self.title, match[2] if match else first)


def _get_name(traced: Tensor) -> str:
    assert isinstance(traced._data, Value)
    return traced._data.name
