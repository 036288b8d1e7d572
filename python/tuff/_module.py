"""Compiles, loads, saves and calls modules."""

import os
import uuid
from abc import ABC, abstractmethod
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from tuff import _native
from tuff._device import open_device, wants_reference
from tuff._native import Error
from tuff._tensor import Tensor, allocate, as_bytes, get_buffer
from tuff._types import Type, check_type, get_dtype

type _Path = str | os.PathLike[str]
type _Value = Tensor | NDArray[Any]


class Module(ABC):
    """A program's functions, ready to call. Threads may share a module."""

    def __init__(self, signatures: Sequence[tuple[str, list[Type], list[Type]]]):
        """Not for users: modules come from `compile` and `load`."""
        self._input_types = {name: inputs for name, inputs, _ in signatures}
        self._output_counts = {name: len(outputs) for name, _, outputs in signatures}

    def __call__(
        self, *arrays: ArrayLike, function: str = "main"
    ) -> Tensor | tuple[Tensor, ...]:
        """Returns the function's result, or a tuple unless it has just one."""
        if function not in self._input_types:
            names = ", ".join(map(repr, self._input_types)) or "none"
            raise Error(f"the module has no function {function!r}; it has {names}")
        types = self._input_types[function]
        if len(arrays) != len(types):
            noun = "argument" if len(types) == 1 else "arguments"
            raise Error(
                f"{function!r} takes {len(types)} {noun}, but got {len(arrays)}"
            )
        values = [a if isinstance(a, Tensor) else np.asarray(a) for a in arrays]
        for index, value in enumerate(values):
            name = f"argument {index} of {function!r}"
            check_type(name, types[index], value.dtype, value.shape)
        results = self._run(function, values)
        return results[0] if len(results) == 1 else tuple(results)

    def save(self, path: _Path) -> None:
        """Writes a .tuff file, whole or not at all."""
        data = self._get_file()
        try:
            _write_whole(Path(path), data)
        except OSError as error:
            raise Error(f"cannot write '{path}': {error.strerror}") from error

    @abstractmethod
    def _run(self, function: str, values: Sequence[_Value]) -> list[Tensor]:
        """Runs a function on values of the types that it takes."""

    @abstractmethod
    def _get_file(self) -> bytes:
        """Returns the compiled module."""


class _DeviceModule(Module):
    def __init__(self, device: _native.Device, file: bytes):
        self._device = device
        self._file = file
        self._module = _native.Module(device, file)
        super().__init__(self._module.signatures)

    def _run(self, function: str, values: Sequence[_Value]) -> list[Tensor]:
        call = _native.Call(self._module, function)
        for index, value in enumerate(values):
            call.bind_input(index, get_buffer(value, self._device), value.shape)
        results = []
        for index in range(self._output_counts[function]):
            element, extents = call.output_type(index)
            results.append(allocate(self._device, get_dtype(element), tuple(extents)))
            call.bind_output(index, get_buffer(results[-1], self._device))
        call.run()
        return results

    def _get_file(self) -> bytes:
        return self._file


class _ReferenceModule(Module):
    def __init__(self, program: _native.Program, target: _Path | None):
        self._program = program
        self._target = target
        super().__init__(program.signatures)

    def _run(self, function: str, values: Sequence[_Value]) -> list[Tensor]:
        inputs = [
            ((element, value.shape), as_bytes(value))
            for (element, _), value in zip(
                self._input_types[function], values, strict=True
            )
        ]
        return [
            Tensor(get_dtype(element), tuple(extents), data)
            for (element, extents), data in self._program.interpret(function, inputs)
        ]

    def _get_file(self) -> bytes:
        return self._program.compile(_get_targets(self._target, None))


def _write_whole(path: Path, data: bytes) -> None:
    if path.exists() and not path.is_file():
        # A rename would replace a pipe or a device, not write to it.
        path.write_bytes(data)
        return
    path = Path(os.path.realpath(path))
    partial = path.with_name(f".tuff-{uuid.uuid4().hex}")
    try:
        partial.write_bytes(data)
        partial.replace(path)
    finally:
        partial.unlink(missing_ok=True)


def _get_targets(target: _Path | None, device: _native.Device | None) -> list[str]:
    if target == "native":
        return [(device or open_device("auto")).description]
    if target is not None:
        return [os.fspath(target)]
    if device and not device.is_cpu:
        return [device.description, "portable"]
    return ["portable"]


def compile(
    mlir_text: str, device: str | int | None = None, target: _Path | None = None
) -> Module:
    """Compiles a program in the tuff dialect, and loads it onto a device.

    `device` is "auto", an index, part of a name, or "reference" for the
    interpreter. It defaults to the variable TUFF_DEVICE, and then to "auto".
    `target` is "portable", "native" or the path of a device description. The
    default is "portable" and, on a GPU, "native" too.
    """
    program = _native.Program(mlir_text, "<string>")
    if wants_reference(device):
        return _ReferenceModule(program, target)
    opened = open_device(device)
    return _DeviceModule(opened, program.compile(_get_targets(target, opened)))


def load(path: _Path, device: str | int | None = None) -> Module:
    """Loads a .tuff file onto a Vulkan device, chosen as for `compile`."""
    if wants_reference(device):
        raise Error(
            f"cannot load '{path}' for the reference interpreter, "
            "which needs the program's source"
        )
    opened = open_device(device)
    try:
        return _DeviceModule(opened, Path(path).read_bytes())
    except OSError as error:
        raise Error(f"cannot load '{path}': {error.strerror}") from error
    except Error as error:
        raise Error(f"cannot load '{path}': {error}") from None
