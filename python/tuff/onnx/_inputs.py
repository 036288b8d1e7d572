"""The inputs that a graph declares, and the checks of a call against them."""

import re
from collections.abc import Iterable, Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np
import onnx

from tuff._arrays import Array, convert, to_array
from tuff._dtypes import DType, check_type, get_element
from tuff._extents import Extent
from tuff._native import Error
from tuff._tensor import Tensor
from tuff.onnx._types import get_holder, to_held, to_numpy_dtype


class Input(NamedTuple):
    name: str
    dtype: DType
    # Each extent, or the name of a symbolic axis; None if the rank is open.
    shape: tuple[int | str, ...] | None

    @property
    def axes(self) -> dict[int, str]:
        return {a: e for a, e in enumerate(self.shape or ()) if isinstance(e, str)}

    @property
    def extents(self) -> tuple[int | Extent, ...] | None:
        if self.shape is None:
            return None
        return tuple(Extent(e) if isinstance(e, str) else e for e in self.shape)

    def accept(self, given: Any) -> Tensor | Array:
        holder = get_holder(self.dtype)
        if isinstance(given, np.ndarray | np.generic):
            given = to_held(np.asarray(given))
        elif not hasattr(given, "__dlpack__"):
            given = to_array(given)
            # Python's numbers have no width of their own.
            if np.can_cast(given.dtype, self.dtype, "same_kind"):
                given = convert(given, holder)
        elif not isinstance(given, Tensor):
            given = to_array(given)
        declared = given.shape if self.shape is None else self.shape
        extents = [-1 if isinstance(extent, str) else extent for extent in declared]
        expected = get_element(holder), extents
        check_type(f"the input {self.name!r}", expected, given.dtype, given.shape)
        accepted: Tensor | Array = given
        return accepted

    def make_example(self) -> Array:
        """Returns an array to trace with, which takes no memory."""
        if self.shape is None:
            raise Error(f"the input {self.name!r} has no declared rank")
        shape = [1 if isinstance(extent, str) else extent for extent in self.shape]
        return np.broadcast_to(np.zeros((), get_holder(self.dtype)), shape)


def read_inputs(values: Iterable[onnx.ValueInfoProto]) -> list[Input]:
    names: dict[object, str] = {}

    def name_axis(key: object, wish: str) -> str:
        if key not in names:
            name = re.sub(r"\W+", "_", wish, flags=re.ASCII)
            # The last four are words of an extent's expression.
            if not name[0].isalpha() or name in ("min", "max", "mod", "floordiv"):
                name = f"axis_{name}"
            while name in names.values():
                name += "_"
            names[key] = name
        return names[key]

    inputs = []
    for value in values:
        kind = value.type.tensor_type
        shape: list[int | str] = []
        for axis, dim in enumerate(kind.shape.dim):
            if dim.HasField("dim_value") and dim.dim_value >= 0:
                shape.append(dim.dim_value)
            elif dim.dim_param not in ("", "?"):
                shape.append(name_axis(dim.dim_param, dim.dim_param))
            else:
                shape.append(name_axis((value.name, axis), f"{value.name}_{axis}"))
        known = tuple(shape) if kind.HasField("shape") else None
        inputs.append(Input(value.name, to_numpy_dtype(kind.elem_type), known))
    return inputs


def bind(
    inputs: Sequence[Input], arrays: Sequence[Any], by_name: Mapping[str, Any]
) -> list[Tensor | Array]:
    names = [entry.name for entry in inputs]
    if len(arrays) > len(names) or set(by_name) != set(names[len(arrays) :]):
        raise Error(
            f"expects the inputs {names}, but got {len(arrays)} by position "
            f"and {list(by_name)} by name"
        )
    given = dict(zip(names, arrays, strict=False)) | dict(by_name)
    return [entry.accept(given[entry.name]) for entry in inputs]
