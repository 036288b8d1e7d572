"""Compiles, loads, saves and calls modules."""

import math
import os
from abc import ABC, abstractmethod
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

from numpy.typing import ArrayLike

from tuff import _cache, _native
from tuff._arrays import Array, as_bytes, to_array
from tuff._device import (
    REFERENCE,
    DeviceLike,
    TargetLike,
    choose_device,
    choose_target,
    open_device,
)
from tuff._dtypes import DTYPES, Type, check_type
from tuff._files import write_whole
from tuff._native import Error
from tuff._tensor import Tensor, download, get_buffer

type _Path = str | os.PathLike[str]
type _Value = Tensor | Array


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
        values = [a if isinstance(a, Tensor) else to_array(a) for a in arrays]
        for index, value in enumerate(values):
            name = f"argument {index} of {function!r}"
            check_type(name, types[index], value.dtype, value.shape)
        results = self._run(function, values)
        return results[0] if len(results) == 1 else tuple(results)

    def save(self, path: _Path) -> None:
        """Writes a .tuff file, whole or not at all."""
        data = self._get_file()
        try:
            write_whole(Path(path), data)
        except OSError as error:
            raise Error(f"cannot write '{path}': {error.strerror}") from error

    @abstractmethod
    def _run(self, function: str, values: Sequence[_Value]) -> list[Tensor]:
        """Runs a function on values of the types that it takes."""

    @abstractmethod
    def _get_file(self) -> bytes:
        """Returns the compiled module."""


class _DeviceModule(Module):
    def __init__(self, selector: str, file: bytes):
        self._selector = selector
        self._device = open_device(selector)
        self._file = file
        self._module = _native.Module(self._device, file)
        super().__init__(self._module.signatures)

    def _run(self, function: str, values: Sequence[_Value]) -> list[Tensor]:
        call = _native.Call(self._module, function)
        for index, value in enumerate(values):
            call.bind_input(index, get_buffer(value, self._selector), value.shape)
        results = []
        for index in range(self._output_counts[function]):
            element, extents = call.output_type(index)
            dtype = DTYPES[element]
            buffer = _native.Buffer(self._device, math.prod(extents) * dtype.itemsize)
            call.bind_output(index, buffer)
            results.append(Tensor(dtype, tuple(extents), buffer, self._selector))
        call.run()
        return results

    def _get_file(self) -> bytes:
        return self._file


class _ReferenceModule(Module):
    def __init__(self, program: _native.Program, target: str | None):
        self._program = program
        self._target = target
        super().__init__(program.signatures)

    def _run(self, function: str, values: Sequence[_Value]) -> list[Tensor]:
        inputs = [
            ((element, value.shape), as_bytes(download(value)))
            for (element, _), value in zip(
                self._input_types[function], values, strict=True
            )
        ]
        return [
            Tensor(DTYPES[element], tuple(extents), data, REFERENCE)
            for (element, extents), data in self._program.interpret(function, inputs)
        ]

    def _get_file(self) -> bytes:
        return _compile(self._program, self._target, None)


def _compile(
    program: _native.Program, target: str | None, device: _native.Device | None
) -> bytes:
    if target == "native" or not (target or program.is_portable):
        return program.compile([(device or open_device("auto")).description])
    if target is None and device and not device.is_cpu:
        return program.compile([device.description, "portable"])
    return program.compile([target or "portable"])


def _read_target(target: str | None) -> str | None:
    """Returns the text of a description that is given by its path."""
    if target not in (None, "native", "portable"):
        with suppress(OSError, ValueError):
            return Path(str(target)).read_text()
    return target


def build(
    source: str, file_name: str, selector: str, target: str | None, infer: bool
) -> Module:
    """Returns a module on the device, from the disk cache if it is there."""
    if selector == REFERENCE:
        return _ReferenceModule(_native.Program(source, file_name, infer), target)
    device = open_device(selector)
    entry = _cache.find_entry(
        source, file_name, infer, _read_target(target), device.description
    )
    if entry and (file := _cache.read(entry)):
        # A damaged entry fails its checksum, and is replaced below.
        with suppress(Error):
            return _DeviceModule(selector, file)
    file = _compile(_native.Program(source, file_name, infer), target, device)
    if entry:
        _cache.write(entry, file)
    return _DeviceModule(selector, file)


def compile(
    mlir_text: str, device: DeviceLike = None, target: TargetLike = None
) -> Module:
    """Compiles a program in the tuff dialect, and loads it onto a device.

    `device` is "auto", an index, part of a name, or "reference" for the
    interpreter. `target` is "portable", "native" or the path of a device
    description. Each defaults to what `tuff.using` has set, and then to the
    variable TUFF_DEVICE or TUFF_TARGET. Failing those, the device is "auto", and
    the target is "portable" and, on a GPU, "native" too; for f64, only "native".
    """
    selector = choose_device(device)
    return build(mlir_text, "<string>", selector, choose_target(target), infer=False)


def load(path: _Path, device: DeviceLike = None) -> Module:
    """Loads a .tuff file onto a Vulkan device, chosen as for `compile`."""
    selector = choose_device(device)
    if selector == REFERENCE:
        raise Error(
            f"cannot load '{path}' for the reference interpreter, "
            "which needs the program's source"
        )
    open_device(selector)
    try:
        return _DeviceModule(selector, Path(path).read_bytes())
    except OSError as error:
        raise Error(f"cannot load '{path}': {error.strerror}") from error
    except Error as error:
        raise Error(f"cannot load '{path}': {error}") from None
