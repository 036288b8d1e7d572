"""Writes one op, with the casts around it, in MLIR's generic form."""

import itertools
import operator
import struct
from collections.abc import Callable, Iterable, Mapping, Sequence
from numbers import Real
from typing import Any, NamedTuple

from tuff._arrays import Array, as_bytes, to_operand_array
from tuff._dtypes import get_element
from tuff._extents import Extent, is_dynamic
from tuff._native import Error
from tuff._numbers import settle
from tuff._specs import Op


class Port(NamedTuple):
    """An operand or a result, which is cast if its two element types differ."""

    shape: tuple[int, ...]
    # The element type that the op sees, and the one that the caller does.
    inner: str
    outer: str


def write_type(element: str, shape: Sequence[int]) -> str:
    if not is_dynamic(shape):
        return f"tensor<{''.join([f'{extent}x' for extent in shape])}{element}>"
    axes = "".join("?x" if isinstance(e, Extent) else f"{e}x" for e in shape)
    names = ", ".join(repr(e) for e in shape if isinstance(e, Extent))
    return f"tensor<{axes}{element}, #tuff.extents<{names}>>"


def write_string(text: str) -> str:
    data = text.encode(errors="backslashreplace")
    plain = (0x20 <= byte < 0x7F and byte not in b'"\\' for byte in data)
    parts = (chr(b) if p else f"\\{b:02X}" for b, p in zip(data, plain, strict=True))
    return f'"{"".join(parts)}"'


def _write_int(value: Any) -> str:
    number = operator.index(value)
    if not -(2**63) <= number < 2**63:
        raise OverflowError
    return str(number)


def _write_extent(value: Any) -> str:
    return repr(value) if isinstance(value, Extent) else _write_int(value)


def _write_float(value: Any) -> str:
    # Only the bits can spell NaN and the infinities.
    return "0x" + struct.pack(">d", value).hex()


def _write_array(element: str, entries: Iterable[str]) -> str:
    text = ", ".join(entries)
    return f"array<{element}: {text}>" if text else f"array<{element}>"


def _write_elements(value: object) -> str:
    array = to_operand_array(value)
    element = get_element(array.dtype)
    if not array.size:
        text = ""
    elif element == "i1":
        text = str(array.tolist()).lower()
    else:
        text = f'"0x{as_bytes(array).tobytes().hex()}"'
    return f"dense<{text}> : {write_type(element, array.shape)}"


def write_constant(array: Array) -> str:
    kind = write_type(get_element(array.dtype), array.shape)
    return f'"tuff.constant"() <{{value = {_write_elements(array)}}}> : () -> {kind}'


def _write_attribute(kind: str, value: Any, list_length: int) -> str:
    if kind == "number":
        kind = "int" if hasattr(value, "__index__") else "float"
        if kind == "int" and 2**63 <= value < 2**64:
            return f"{value} : ui64"
    if kind in ("ints", "extents", "floats") and isinstance(value, Real | Extent):
        value = [value] * list_length
    elif (
        kind in ("ints", "extents")
        and isinstance(value, list | tuple)
        and len(value) == 1
    ):
        value = value * list_length
    match kind:
        case "bool" if value in (False, True):
            return "true" if value else "false"
        case "int":
            return f"{_write_int(value)} : i64"
        case "float":
            return f"{_write_float(value)} : f64"
        case "ints":
            return _write_array("i64", map(_write_int, value))
        case "extents":
            return f"#tuff.extents<{', '.join(map(_write_extent, value))}>"
        case "floats":
            return _write_array("f64", map(_write_float, value))
        case "str" if isinstance(value, str):
            return '"' + "".join(f"\\{byte:02X}" for byte in value.encode()) + '"'
        case "elements":
            return _write_elements(value)
    raise TypeError


_KIND_NAMES = {
    "bool": "True or False",
    "int": "a 64-bit integer",
    "float": "a number",
    "number": "a number",
    "ints": "one or more 64-bit integers",
    "extents": "one or more 64-bit integers",
    "floats": "one or more numbers",
    "str": "a string",
    "elements": "an array",
}


def write_clauses(op: Op, clauses: Mapping[str, object]) -> tuple[str, ...]:
    """Returns `name = attribute` for each clause that is not None."""
    entries = []
    for name, value in clauses.items():
        if value is None:
            continue
        if name not in op.clauses:
            known = ", ".join(op.clauses) or "none"
            raise Error(f"has no clause {name!r}; it takes {known}")
        kind, value = op.clauses[name], settle(value)
        listed = value if isinstance(value, list | tuple) else [value]
        if kind != "extents" and is_dynamic(listed):
            raise Error(f"needs {name} now, but {value} is known only at launch")
        try:
            entries.append(f"{name} = {_write_attribute(kind, value, op.list_length)}")
        except (OverflowError, TypeError, ValueError, struct.error):
            wanted = _KIND_NAMES[kind]
            raise Error(f"expects {wanted} for {name}, but got {value!r}") from None
    return tuple(entries)


def write_segments(counts: Iterable[int]) -> str:
    return f"operandSegmentSizes = {_write_array('i32', map(str, counts))}"


class Application(NamedTuple):
    """An op, with the casts around it."""

    name: str
    operands: Sequence[Port]
    clauses: Sequence[str]
    results: Sequence[Port]
    schedule: str | None

    def write(
        self, inputs: Sequence[str], make_name: Callable[[], str]
    ) -> tuple[list[str], list[str]]:
        """Returns its lines, and the names of its results."""
        lines = []

        def cast(value: str, shape: Sequence[int], source: str, target: str) -> str:
            if source == target:
                return value
            name = make_name()
            types = write_type(source, shape), write_type(target, shape)
            lines.append(f"{name} = tuff.cast {value} : ({types[0]}) -> {types[1]}")
            return name

        def inner_types(ports: Sequence[Port]) -> str:
            return ", ".join([write_type(port.inner, port.shape) for port in ports])

        pairs = zip(inputs, self.operands, strict=True)
        inputs = [cast(x, p.shape, p.outer, p.inner) for x, p in pairs]
        names = [make_name() for _ in self.results]
        attributes = f"<{{{', '.join(self.clauses)}}}> " if self.clauses else ""
        if self.schedule:
            attributes += f"{{tuff.schedule = #tuff.schedule<{self.schedule}>}} "
        lines.append(
            f'{", ".join(names)} = "tuff.{self.name}"({", ".join(inputs)}) {attributes}'
            f": ({inner_types(self.operands)}) -> ({inner_types(self.results)})"
        )
        pairs = zip(names, self.results, strict=True)
        return lines, [cast(y, p.shape, p.inner, p.outer) for y, p in pairs]

    def write_program(self) -> str:
        """Returns a function `main`, in which the results' shapes are only hints."""
        names = map("%v{}".format, itertools.count())
        inputs = [next(names) for _ in self.operands]
        lines, outputs = self.write(inputs, names.__next__)
        types = ", ".join(write_type(port.outer, port.shape) for port in self.results)
        lines.append(f"return {', '.join(outputs)} : {types}")
        arguments = ", ".join(
            f"{name}: {write_type(port.outer, port.shape)}"
            for name, port in zip(inputs, self.operands, strict=True)
        )
        body = "".join(f"  {line}\n" for line in lines)
        return f"func.func @main({arguments}) -> ({types}) {{\n{body}}}\n"
