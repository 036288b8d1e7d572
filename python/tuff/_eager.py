"""Applies one op: settles the types, and then runs it or adds it to the trace."""

import functools
from collections import namedtuple
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from tuff._arrays import (
    Array,
    convert,
    convert_scalar,
    to_operand_array,
    widen_bfloat16,
)
from tuff._device import DeviceLike, Options, choose_options, settings
from tuff._dtypes import (
    DTYPES,
    FLOATS,
    SCALAR_ELEMENTS,
    DType,
    DTypeLike,
    describe,
    get_element,
)
from tuff._errors import OP_FILE, is_located, make_error, strip_source
from tuff._extents import Extent, parse_extent
from tuff._inference import infer_results
from tuff._module import Module, build
from tuff._native import Error
from tuff._numbers import Number, settle
from tuff._promotion import Weight, promote
from tuff._shapes import check_shape
from tuff._source import Application, Port, write_clauses, write_segments
from tuff._specs import OPS, Op, Value
from tuff._tensor import Tensor
from tuff._trace import Trace, active

# A tensor, an array, anything that has DLPack, a Python number, or nested lists.
type Operand = Tensor | ArrayLike
type _Operand = Tensor | Array | float | Extent

# PyTorch keeps these ops' scalars in f32 when the tensor is f16 or bf16.
_KEEP_SCALARS_WIDE = frozenset({"add", "sub", "mul", "div", "pow"})
# Other arithmetic on booleans is done in ui8, but PyTorch refuses these.
_REFUSE_BOOL = frozenset({"neg", "sub"})


class _Slot(NamedTuple):
    """All that the compiled code depends on in one operand."""

    declared: Value
    element: str
    shape: tuple[int, ...]
    weight: Weight
    # Whether it is one number on the host, which needs no kernel to be converted.
    loose: bool


class _Request(NamedTuple):
    """All that the compiled code depends on in one call."""

    name: str
    slots: tuple[_Slot, ...]
    clauses: tuple[str, ...]
    promotes: bool
    operand_element: str | None
    # The type in which to compute instead of the operands' common one.
    wide_element: str | None
    # Each result's element type, if it is given, and the shape that is hinted.
    hints: tuple[tuple[str | None, tuple[int, ...]], ...]
    schedule: str | None
    # None for an op that is traced.
    options: Options | None


def as_operand(value: Operand) -> Tensor | Array:
    """Returns `value` as something with a `shape` and a `dtype`, uploading nothing."""
    if isinstance(value, Number | Extent) and (trace := active.get()):
        return trace.lift(value)
    return value if isinstance(value, Tensor) else to_operand_array(value)


def result_type(first: Operand, *others: Operand) -> DType:
    """Returns the dtype to which PyTorch would promote the operands."""
    return DTYPES[promote(_weigh(_accept(value)) for value in (first, *others))]


def apply(
    name: str,
    operands: Sequence[Operand | Sequence[Operand] | None],
    clauses: Mapping[str, object] | None = None,
    *,
    dtype: DTypeLike | list[DTypeLike] = None,
    shape: Sequence[int] | list[Sequence[int]] | None = None,
    index_dtype: DTypeLike = None,
    results: int | None = None,
    promotes: bool | None = None,
    operand_dtype: DTypeLike = None,
    device: DeviceLike = None,
) -> Any:
    """Runs the dialect's op `name`, and returns its tensor or a tuple of them.

    `operands` has one entry for each that the op declares: None for one left out,
    and a list for a variadic one. A clause that is None is left out.

    `dtype` and `shape` say what only a result's type can: of the first result, or
    as lists, of each. Indices are `index_dtype`, by default int64. `results`
    counts the results of an op that does not fix their number.

    Operands other than masks and indices are cast to `operand_dtype` if it is
    given. Otherwise they are promoted if `promotes`, which pointwise ops default
    to. Otherwise nothing is cast, and a Python number takes the tensors' type.
    """
    values: list[_Operand] = []
    trace = active.get()
    try:
        op = OPS[name]
        written = write_clauses(op, clauses) if clauses else ()
        groups = _group(op, operands)
        if op.segmented:
            written += (write_segments(map(len, groups)),)
        slots = []
        for declared, group in zip(op.operands, groups, strict=True):
            for value in map(_accept, group):
                values.append(value)
                slots.append(_make_slot(declared, value))
                if device is None and isinstance(value, Tensor):
                    device = value.device
        request = _Request(
            name,
            tuple(slots),
            written,
            op.pointwise and dtype is None if promotes is None else promotes,
            None if operand_dtype is None else get_element(operand_dtype),
            _choose_wide_element(name, slots, values),
            _make_hints(op, dtype, shape, index_dtype, results),
            settings.get().schedules.get(name),
            None if trace else choose_options(device),
        )
        tensors = _record(trace, request, values) if trace else _run(request, values)
    except Error as error:
        if is_located(error):
            raise
        raise make_error(name, strip_source(error) + _list_operands(values)) from None
    if any(result.arity != "one" for result in op.results):
        return tuple(tensors)
    return tensors[0] if len(tensors) == 1 else _get_tuple_type(name)(*tensors)


def _run(request: _Request, values: Sequence[_Operand]) -> list[Tensor]:
    module, dtypes = _prepare(request)
    return module._make_caller("main").run(list(map(_convert, values, dtypes)))


def _record(
    trace: Trace, request: _Request, values: Sequence[_Operand]
) -> list[Tensor]:
    application = _infer(request)
    pairs = zip(values, application.operands, strict=True)
    inputs = [trace.get_name(value, port.outer) for value, port in pairs]
    lines, names = application.write(inputs, trace.make_name)
    trace.write(*lines)
    return [
        trace.make_tensor(name, port.outer, port.shape)
        for name, port in zip(names, application.results, strict=True)
    ]


def _group(op: Op, operands: Sequence[Any]) -> list[Sequence[Operand]]:
    """Returns the values of each operand that the op declares."""
    groups: list[Sequence[Operand]] = []
    for index, declared in enumerate(op.operands):
        value = operands[index] if index < len(operands) else None
        if value is None and declared.arity == "one":
            raise Error(f"expects a tensor for {declared.name}, but got None")
        if declared.arity != "many" or value is None:
            groups.append([] if value is None else [value])
        elif isinstance(value, list | tuple):
            groups.append(value)
        else:
            kind = type(value).__name__
            raise Error(
                f"expects a list of tensors for {declared.name}, but got {kind}"
            )
    return groups


def _accept(value: Operand) -> _Operand:
    if isinstance(value, np.number | np.bool_):
        value = value.item()
    return (
        value if isinstance(value, Tensor | int | float | Extent) else as_operand(value)
    )


def _weigh(value: _Operand) -> tuple[str, Weight]:
    if isinstance(value, int | float | Extent):
        return SCALAR_ELEMENTS.get(value.__class__, "i64"), Weight.SCALAR
    return get_element(value.dtype), Weight.TENSOR if value.shape else Weight.RANK_ZERO


def _make_slot(declared: Value, value: _Operand) -> _Slot:
    element, weight = _weigh(value)
    loose = weight != Weight.TENSOR and not isinstance(value, Tensor)
    return _Slot(declared, element, getattr(value, "shape", ()), weight, loose)


def _convert(value: _Operand, dtype: DType) -> Tensor | Array:
    if isinstance(value, int | float | Extent):
        return convert_scalar(settle(value), dtype)
    return value if isinstance(value, Tensor) else convert(value, dtype)


def _choose_wide_element(
    name: str, slots: Sequence[_Slot], values: Sequence[_Operand]
) -> str | None:
    """Returns "f32" if a scalar would lose bits that PyTorch keeps."""
    if name not in _KEEP_SCALARS_WIDE:
        return None
    narrow = [slot.element for slot in slots if slot.element in ("f16", "bf16")]
    for value in values if narrow else ():
        if type(value) in (Number, Extent):
            return "f32"
        if isinstance(value, int | float):
            rounded = widen_bfloat16(convert_scalar(value, DTYPES[narrow[0]]))
            if rounded.item() != value:
                return "f32"
    return None


def _make_hints(
    op: Op, dtype: Any, shape: Any, index_dtype: DTypeLike, count: int | None
) -> tuple[tuple[str | None, tuple[int, ...]], ...]:
    dtypes = dtype if isinstance(dtype, list) else [dtype]
    several = isinstance(shape, list) and shape and isinstance(shape[0], Sequence)
    shapes = shape if several else [shape]
    hints = []
    for index in range(count or max(len(op.results), len(dtypes), len(shapes))):
        wanted = dtypes[index] if index < len(dtypes) else None
        if wanted is None and _get_declared_result(op, index).is_index:
            wanted = index_dtype
        extents = shapes[index] if index < len(shapes) else None
        hints.append(
            (
                None if wanted is None else get_element(wanted),
                () if extents is None else check_shape(extents),
            )
        )
    return tuple(hints)


def _get_declared_result(op: Op, index: int) -> Value:
    return op.results[min(index, len(op.results) - 1)]


def _choose_elements(request: _Request) -> tuple[str | None, str | None]:
    """Returns the op's element type as the caller sees it, and as the op does."""
    data = [slot for slot in request.slots if slot.declared.is_data]
    if not data:
        return None, None
    allowed = data[0].declared.elements
    if request.operand_element:
        common = request.operand_element
    elif request.promotes:
        common = promote((slot.element, slot.weight) for slot in data)
        if common not in FLOATS and set(allowed) <= FLOATS:
            common = "f32"
    else:
        # Only Python's numbers follow this type.
        common = min(data, key=lambda slot: slot.weight == Weight.SCALAR).element
        return common, common
    widens_bool = "ui8" in allowed and request.name not in _REFUSE_BOOL
    if common == "i1" and common not in allowed and widens_bool:
        return common, "ui8"
    if common in ("f16", "bf16") and request.wide_element:
        return common, request.wide_element
    return common, common


def _make_operand(request: _Request, slot: _Slot, common: str | None) -> Port:
    allowed = slot.declared.elements
    casts = request.promotes or request.operand_element
    inner = slot.element
    if common and slot.declared.is_data:
        if casts or (slot.weight == Weight.SCALAR and common in allowed):
            inner = common
    elif len(allowed) == 1 and ((casts and not common) or slot.weight == Weight.SCALAR):
        inner = allowed[0]
    return Port(slot.shape, inner, inner if slot.loose else slot.element)


def _make_application(request: _Request) -> Application:
    """Returns the op for a call. Its results' shapes are only hints."""
    op = OPS[request.name]
    outer, inner = _choose_elements(request)
    operands = [_make_operand(request, slot, inner) for slot in request.slots]
    results = []
    for index, (element, shape) in enumerate(request.hints):
        declared = _get_declared_result(op, index)
        if element is None and declared.is_data and inner in declared.elements:
            assert inner and outer
            results.append(Port(shape, inner, outer))
        else:
            element = element or declared.elements[0]
            results.append(Port(shape, element, element))
    return Application(op.name, operands, request.clauses, results, request.schedule)


@functools.lru_cache(maxsize=512)
def _prepare(request: _Request) -> tuple[Module, list[DType]]:
    """Returns the module for a call, and the dtypes of its arguments."""
    assert request.options
    application = _make_application(request)
    module = build(application.write_program(), OP_FILE, request.options, infer=True)
    return module, [DTYPES[port.outer] for port in application.operands]


@functools.lru_cache(maxsize=4096)
def _infer(request: _Request) -> Application:
    """Returns the op for a call, with the results that its shape rule gives."""
    application = _make_application(request)
    if request.name == "constant":
        return application
    inferred = infer_results(application.write_program())
    results = []
    for hint, (element, *extents) in zip(application.results, inferred, strict=True):
        if "?" in extents:
            raise Error("cannot tell the result's shape from these dynamic extents")
        inner = element if hint.inner == hint.outer else hint.inner
        results.append(Port(tuple(map(parse_extent, extents)), inner, element))
    return application._replace(results=results)


@functools.cache
def _get_tuple_type(name: str) -> Any:
    fields = [result.name for result in OPS[name].results]
    if fields[1] == "indices":
        fields[0] = "values"
    return namedtuple(name, fields, rename=True)


def _list_operands(values: Sequence[_Operand]) -> str:
    described = (
        repr(value)
        if isinstance(value, int | float | Extent)
        else describe(value.dtype, value.shape)
        for value in values
    )
    return f" (operands: {'; '.join(described)})" if values else ""
