"""Compiles, loads, saves and calls modules."""

import codecs
import functools
import hashlib
import os
import sys
import tempfile
from abc import ABC, abstractmethod
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from numpy.typing import ArrayLike

from tuff import _cache, _native
from tuff._arrays import as_bytes, to_array
from tuff._calls import Caller, DeviceCaller, Input, consume
from tuff._device import (
    REFERENCE,
    DeviceLike,
    Options,
    TargetLike,
    choose_device,
    choose_options,
    open_device,
)
from tuff._dtypes import DTYPES, Type, check_type, get_element
from tuff._files import write_whole
from tuff._native import Error
from tuff._tensor import Tensor, download
from tuff._weights import Weights, hash_weights, save_weights

type _Path = str | os.PathLike[str]

WEIGHTS_FILE = "weights.safetensors"


class Cost(NamedTuple):
    """What a call asks of the device."""

    kernels: int
    launches: int
    # Copies of tensors, and scalars that the host writes or reads.
    transfers: int
    barriers: int
    # The bytes of intermediate values, or None if they depend on dynamic extents.
    arena_size: int | None


class Plan(NamedTuple):
    """One function for one target. Each launch in the file counts once."""

    function: str
    target: str
    cost: Cost
    # The launches that run only for some shapes.
    conditional_launches: int
    weight_size: int


def _make_cost(counts: tuple[int, int, int, int, int]) -> Cost:
    return Cost(*counts[:4], None if counts[4] < 0 else counts[4])


class Module(ABC):
    """A program's functions, ready to call. Threads may share a module."""

    def __init__(self, signatures: Sequence[tuple[str, list[Type], list[Type]]]):
        """Not for users: modules come from `compile` and `load`."""
        self._input_types = {name: inputs for name, inputs, _ in signatures}
        self._callers: dict[tuple[str, bool], Caller] = {}

    def __call__(
        self, *arrays: ArrayLike, function: str = "main", donate: bool = False
    ) -> Tensor | tuple[Tensor, ...]:
        """Returns the function's result, or a tuple unless it has just one.

        With `donate`, results take the memory of arguments marked `tuff.donate`, and
        those tensors cannot be used again.
        """
        values = self._accept(function, arrays)
        if (key := (function, donate)) not in self._callers:
            donated = self._find_donors(function) if donate else ()
            self._callers[key] = self._make_caller(function, donated)
        results = self._callers[key].run(values)
        return results[0] if len(results) == 1 else tuple(results)

    def cost(self, *arrays: ArrayLike, function: str = "main") -> Cost:
        """Counts what that call would do. If that depends on the data, it runs once."""
        values = self._accept(function, arrays)
        caller = self._make_caller(function)
        if not isinstance(caller, DeviceCaller):
            raise Error("the reference interpreter launches nothing, so has no cost")
        return _make_cost(caller.measure(values))

    def report(self) -> list[Plan]:
        """Describes each function for each target, as the file holds it."""
        return [
            Plan(function, target, _make_cost(counts), *rest)
            for function, target, counts, *rest in _native.report(self._get_file())
        ]

    def _accept(self, function: str, arrays: Sequence[ArrayLike]) -> list[Input]:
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
        return values

    def save(self, path: _Path) -> None:
        """Writes a .tuff file, whole or not at all."""
        write_whole(Path(path), [self._get_file()])

    def _find_donors(self, function: str) -> list[int]:
        """Returns the arguments whose memory a result can take."""
        return []

    @abstractmethod
    def _make_caller(self, function: str, donated: Sequence[int] = ()) -> Caller:
        """Returns what runs a function, and consumes the `donated` arguments."""

    @abstractmethod
    def _get_file(self) -> bytes:
        """Returns the compiled module."""


class _DeviceModule(Module):
    def __init__(self, selector: str, file: bytes):
        self._selector = selector
        self._device = open_device(selector)
        self._file = file
        self._module = _native.Module(self._device, file)
        signatures = self._module.signatures
        super().__init__(signatures)
        self._output_counts = {name: len(outputs) for name, _, outputs in signatures}
        self._sources: dict[str, list[int | None]] = {}

    def _get_sources(self, function: str) -> list[int | None]:
        if function not in self._sources:
            call = _native.Call(self._module, function)
            outputs = range(self._output_counts[function])
            self._sources[function] = list(map(call.output_donor, outputs))
        return self._sources[function]

    def _find_donors(self, function: str) -> list[int]:
        return [index for index in self._get_sources(function) if index is not None]

    def _make_caller(self, function: str, donated: Sequence[int] = ()) -> Caller:
        sources = self._get_sources(function)
        return DeviceCaller(self._module, function, self._selector, donated, sources)

    def _get_file(self) -> bytes:
        return self._file


class _ReferenceCaller(Caller):
    def __init__(self, program: _native.Program, function: str, donated: Sequence[int]):
        super().__init__(donated)
        self._program, self._function = program, function

    def run(self, inputs: Sequence[Input]) -> list[Tensor]:
        arguments = [
            ((get_element(x.dtype), x.shape), as_bytes(download(x))) for x in inputs
        ]
        results = self._program.interpret(self._function, arguments)
        consume(self._choose_consumed(inputs))
        return [
            Tensor(DTYPES[element], tuple(extents), data, REFERENCE)
            for (element, extents), data in results
        ]


class _ReferenceModule(Module):
    def __init__(self, program: _native.Program, options: Options):
        self._program = program
        self._options = options
        super().__init__(program.signatures)

    def _make_caller(self, function: str, donated: Sequence[int] = ()) -> Caller:
        return _ReferenceCaller(self._program, function, donated)

    def _get_file(self) -> bytes:
        return _compile(self._program, self._options, None)


# The bytes that any device can bind, and that none can.
_GUARANTEED_BINDING = 2**27
_PORTABLE_LIMIT = 2**32


def _compile(
    program: _native.Program, options: Options, device: _native.Device | None
) -> bytes:
    target = options.target
    is_portable = program.is_portable and program.largest_tensor < _PORTABLE_LIMIT
    is_large = program.largest_tensor > _GUARANTEED_BINDING
    if target == "native" or not (target or is_portable):
        targets = [(device or open_device("auto")).description]
    elif target is None and device and (is_large or not device.is_cpu):
        targets = [device.description, "portable"]
    else:
        targets = [target or "portable"]
    return program.compile(targets, options.fuse, options.precision, options.tuning)


def _read_target(target: str | None) -> str | None:
    """Returns the text of a description that is given by its path."""
    if target not in (None, "native", "portable"):
        with suppress(OSError, ValueError):
            return Path(str(target)).read_text()
    return target


def _read_tuning(path: str) -> str | None:
    """Returns a digest of the file. The compiler says why one cannot be read."""
    if not path:
        return ""
    with suppress(OSError):
        return hashlib.sha256(Path(path).read_bytes()).hexdigest()
    return None


def _tune(program: _native.Program, device: _native.Device, options: Options) -> None:
    if not options.tuning:
        raise Error(
            "tuning needs a file: pass `tuning=` beside `tune=`, or set TUFF_TUNING"
        )

    def report(line: str) -> None:
        if not line.endswith("tuned already"):
            print(f"tuff: {line}", file=sys.stderr, flush=True)

    budget = options.budget or 0
    program.tune(
        device, options.tuning, budget, report, options.fuse, options.precision
    )


def _parse(
    source: str, file_name: str, infer: bool, weights: Weights
) -> _native.Program:
    if not weights:
        return _native.Program(source, file_name, infer)
    with tempfile.TemporaryDirectory(prefix="tuff-") as folder:
        save_weights(Path(folder, WEIGHTS_FILE), weights)
        return _native.Program(source, os.path.join(folder, file_name), infer)


def build(
    source: str,
    file_name: str,
    options: Options,
    infer: bool,
    weights: Weights | None = None,
) -> Module:
    """Returns a module on the device, from the disk cache if it is there.

    The source finds `weights` in the file `WEIGHTS_FILE`.
    """
    weights = weights or {}
    parse = functools.cache(lambda: _parse(source, file_name, infer, weights))
    selector = options.device
    if selector == REFERENCE:
        return _ReferenceModule(parse(), options)
    device = open_device(selector)
    target = _read_target(options.target)
    if options.budget is not None:
        _tune(parse(), device, options)
    choices = target, options.fuse, options.precision, _read_tuning(options.tuning)
    key = source, file_name, infer, hash_weights(weights), *choices, device.description
    # The files that a user's text names may have changed.
    entry = _cache.find_entry(*key) if weights or "tuff.weight" not in source else None
    if entry and (file := _cache.read(entry)):
        # A damaged entry fails its checksum, and is replaced below.
        with suppress(Error):
            return _DeviceModule(selector, file)
    file = _compile(parse(), options, device)
    parse.cache_clear()
    if entry:
        _cache.write(entry, file)
    return _DeviceModule(selector, file)


def compile(
    mlir_text: str | os.PathLike[str],
    device: DeviceLike = None,
    target: TargetLike = None,
    fuse: bool | None = None,
) -> Module:
    """Compiles a program in the tuff dialect, and loads it onto a device.

    A string is the program's text, and a `pathlib.Path` names its file.

    `device` is "auto", an index, part of a name, or "reference" for the
    interpreter. `target` is "portable", "native" or the path of a device
    description. Each defaults to what `tuff.using` has set, and then to the
    variable TUFF_DEVICE or TUFF_TARGET. Failing those, the device is "auto", and
    the target is "portable" and, on a GPU or for a tensor above 128 MiB, "native"
    too; for f64 or a tensor of 4 GiB, only "native".
    `fuse=False` launches each op alone.
    """
    options = choose_options(device, target, fuse)
    if isinstance(mlir_text, str):
        return build(mlir_text, "<string>", options, infer=False)
    path = os.fspath(mlir_text)
    try:
        data = Path(path).read_bytes()
        is_wide = data.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE))
        text = data.decode("utf-16" if is_wide else "utf-8")
    except (OSError, UnicodeError) as error:
        cause = error.strerror if isinstance(error, OSError) else "it is not text"
        raise Error(f"cannot read '{path}': {cause}") from error
    return build(text, path, options, infer=False)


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
