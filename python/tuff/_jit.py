"""Traces a Python function once for each signature, and runs it as one program."""

from __future__ import annotations

import functools
import os
import threading
import warnings
from collections.abc import Callable, Iterable, Mapping, Sequence
from pathlib import Path
from types import MethodType
from typing import TYPE_CHECKING, Any, NamedTuple, overload

from tuff._arguments import Arguments, Axes, Roles, Selection, as_list
from tuff._device import DeviceLike, Options, TargetLike, choose_options, settings
from tuff._errors import find_caller, locate, make_error
from tuff._files import write_whole
from tuff._module import Module
from tuff._native import Error
from tuff._program import Program
from tuff._tensor import Tensor
from tuff._trace import Trace, active
from tuff._trees import flatten, unflatten
from tuff._watch import Watch
from tuff._weights import Weights, save_weights

_MAX_SIGNATURES = 128
_MAX_VARIANTS = 32
# How many of a function's programs keep device memory for their next call.
_MAX_WARM = 4
# A function that is traced so often for one signature gets a warning.
_SUSPECT_VARIANTS = 8


class _Variant(NamedTuple):
    program: Program
    watch: Watch


class Traced:
    """A function's program for one signature, which needs no Python to run.

    Its `main` takes the tensors among the arguments, in order, and then a key if
    random ops were given none. It returns the tensors among the results. Python's
    numbers and the tensors that the function closes over are constants.
    """

    def __init__(self, program: Program, values: Sequence[Any]) -> None:
        """Not for users: it comes from a jitted function's `trace`."""
        self._program = program
        self._values = values

    @property
    def mlir(self) -> str:
        """The text, which `tuff.compile` and the tools take."""
        return self._program.write(self._values)

    def save_mlir(
        self, path: str | os.PathLike[str], names: Weights | None = None
    ) -> None:
        """Writes the text, and beside it the closed-over tensors as a .safetensors file.

        There, those among `names` have their names.
        """
        path = Path(path)
        beside = path.with_suffix(".safetensors")
        if beside == path:
            raise Error(f"'{path}' would be the name of the weights too")
        text = self._program.write(self._values, beside.name, names)
        if weights := self._program.get_weights(names):
            save_weights(beside, weights)
        write_whole(path, [text.encode()])

    def compile(self) -> Module:
        return self._program.compile(self._values)

    def save(self, path: str | os.PathLike[str]) -> None:
        """Compiles the program, and writes it as a .tuff file."""
        self.compile().save(path)


def get_title(function: object) -> str:
    while isinstance(function, functools.partial):
        function = function.func
    return str(getattr(function, "__name__", type(function).__name__))


def find_device(values: Iterable[object]) -> str | None:
    return next((x.device for x in values if isinstance(x, Tensor)), None)


class Jitted[**P, R]:
    """What `tuff.jit` returns. Threads may share it."""

    __wrapped__: Callable[P, R]

    def __init__(
        self,
        function: Callable[P, R],
        roles: Roles,
        device: DeviceLike,
        target: TargetLike,
        fuse: bool | None,
        freeze: bool = False,
    ) -> None:
        functools.update_wrapper(self, function, updated=())
        self._title = get_title(function)
        self._roles = roles
        self._device, self._target, self._fuse = device, target, fuse
        self._freeze = freeze
        self._variants: dict[object, tuple[_Variant, ...]] = {}
        self._warm: list[Program] = []
        self._lock = threading.RLock()
        # How often a trace was dropped, since what it closes over had changed.
        self._outdated = 0

    def __get__(self, owner: object, kind: type | None = None) -> Any:
        return self if owner is None else MethodType(self, owner)

    def __call__(self, *args: P.args, **kwargs: P.kwargs) -> R:
        if trace := active.get():
            return self._inline(trace, args, kwargs)
        arguments, program, values = self._find(args, kwargs)
        if program not in self._warm[-1:]:
            self._keep_warm(program)
        keys = program.draw_keys(values)
        result: R = program.run(arguments.tensors, values, keys, arguments.name_tensors)
        return result

    def trace(self, *args: P.args, **kwargs: P.kwargs) -> Traced:
        """Returns the program for these arguments, and runs nothing."""
        _, program, values = self._find(args, kwargs)
        return Traced(program, values)

    def clear(self) -> None:
        """Forgets every trace, and frees the device memory that calls reuse."""
        with self._lock:
            self._variants, self._warm = {}, []

    def _derive(self, function: Callable[..., Any]) -> Jitted[..., Any]:
        """Jits a function of the same arguments in the same way, but donates none."""
        roles = self._roles.without_donation()
        return Jitted(
            function, roles, self._device, self._target, self._fuse, self._freeze
        )

    def _inline(self, trace: Trace, args: Any, kwargs: Any) -> R:
        leaves: list[Any] = []
        structure = flatten((args, kwargs), leaves)
        lifted = (
            trace.lift(x)
            if hasattr(type(x), "__dlpack__") and type(x) is not Tensor
            else x
            for x in leaves
        )
        args, kwargs = unflatten(structure, lifted)
        return self.__wrapped__(*args, **kwargs)

    def _find(self, args: Any, kwargs: Any) -> tuple[Arguments, Program, list[Any]]:
        """Returns the call's program, and the values on that program's tape."""
        try:
            arguments = Arguments(self._roles, args, kwargs)
        except Error as error:
            raise locate(self._title, error) from None
        device = (
            find_device(arguments.tensors) if self._device is None else self._device
        )
        options = choose_options(device, self._target, self._fuse)
        key = arguments.signature, options, tuple(settings.get().schedules.items())
        if not (found := self._look_up(key, arguments)):
            with self._lock:
                found = self._look_up(key, arguments)
                found = found or self._trace(key, arguments, options)
        return arguments, *found

    def _look_up(
        self, key: object, arguments: Arguments
    ) -> tuple[Program, list[Any]] | None:
        try:
            variants = self._variants.get(key, ())
        except TypeError:
            raise make_error(
                self._title,
                f"{arguments.explain_unhashable()}, which is neither a tensor, a "
                "container nor hashable; close over it instead",
            ) from None
        for program, watch in variants:
            values = program.tape.replay(arguments.numbers)
            if values is not None and watch.holds():
                return program, values
        return None

    def _trace(
        self, key: object, arguments: Arguments, options: Options
    ) -> tuple[Program, list[Any]]:
        function = self.__wrapped__
        watch = Watch(function, arguments.get_statics())
        trace = Trace(self._title, options.device)
        with trace.recording():
            try:
                parameters, args, kwargs = arguments.trace(trace)
            except Error as error:
                raise locate(self._title, error) from None
            result = function(*args, **kwargs)
            program = Program(
                trace, parameters, result, options, _locate(function), self._freeze
            )
        watch.forgive()

        old = self._variants.pop(key, ())
        others = [variant for variant in old if variant.watch.holds()]
        self._variants[key] = (_Variant(program, watch), *others[: _MAX_VARIANTS - 1])
        if len(self._variants) > _MAX_SIGNATURES:
            del self._variants[next(iter(self._variants))]
        if len(others) + 1 == _SUSPECT_VARIANTS and trace.tape.pinned_at:
            warnings.warn_explicit(
                f"{self._title} was traced {_SUSPECT_VARIANTS} times, since this line "
                "needs the value of a number that changes. Operators, NumPy's functions "
                "and the operands of ops do not; list a number that is meant to be "
                "compiled in under static_argnums",
                RuntimeWarning,
                *trace.tape.pinned_at,
            )
        if len(others) < len(old):
            self._outdated += 1
            if self._outdated == _SUSPECT_VARIANTS:
                warnings.warn_explicit(
                    f"{self._title} was traced again {_SUSPECT_VARIANTS} times, since "
                    "something that it closes over changes; pass that as an argument",
                    RuntimeWarning,
                    *_locate(function),
                )
        return program, trace.tape.values

    def _keep_warm(self, program: Program) -> None:
        with self._lock:
            warm = [*(p for p in self._warm if p is not program), program]
            self._warm = warm[-_MAX_WARM:]
        for cold in warm[:-_MAX_WARM]:
            cold.release()


def _locate(function: Any) -> tuple[str, int]:
    """Returns where a function is defined, so that its text is the same for all calls."""
    while hasattr(function, "__wrapped__"):
        function = function.__wrapped__
    code = getattr(function, "__code__", None)
    return (code.co_filename, code.co_firstlineno) if code else find_caller()


type _Decorator = Callable[[Callable[..., Any]], Jitted[..., Any]]


# The registry of overloads would keep the package, and its devices, alive at exit.
if TYPE_CHECKING:

    @overload
    def jit[**P, R](
        function: Callable[P, R],
        *,
        static_argnums: Selection = (),
        donate_argnums: Selection = (),
        dynamic_axes: Mapping[Any, Axes] | None = None,
        fuse: bool | None = None,
        freeze: bool = False,
        device: DeviceLike = None,
        target: TargetLike = None,
    ) -> Jitted[P, R]: ...

    @overload
    def jit(
        *,
        static_argnums: Selection = (),
        donate_argnums: Selection = (),
        dynamic_axes: Mapping[Any, Axes] | None = None,
        fuse: bool | None = None,
        freeze: bool = False,
        device: DeviceLike = None,
        target: TargetLike = None,
    ) -> _Decorator: ...


def jit(
    function: Callable[..., Any] | None = None,
    *,
    static_argnums: Selection = (),
    donate_argnums: Selection = (),
    dynamic_axes: Mapping[Any, Axes] | None = None,
    fuse: bool | None = None,
    freeze: bool = False,
    device: DeviceLike = None,
    target: TargetLike = None,
) -> Any:
    """Makes `function` run as one compiled program. It also serves as a decorator.

    Arguments and results may be nested in lists, tuples, dicts and dataclasses.
    Python's numbers may change from call to call with no new program.

    The options name arguments by position or by name. Each value of a static one
    gets a program of its own. The tensors of a donated one give their memory to the
    results, and cannot be used again. With `dynamic_axes={"x": {0: "batch"}}`, one
    program serves every extent on that axis. `fuse=False` launches each op alone.
    `freeze=True` compiles in the tensors that the function closes over.
    """

    def decorate(function: Callable[..., Any]) -> Jitted[..., Any]:
        try:
            if not callable(function):
                raise Error(f"expects a function, but got {type(function).__name__}")
            static, donated = as_list(static_argnums), as_list(donate_argnums)
            roles = Roles(function, static, donated, dynamic_axes or {})
        except Error as error:
            raise locate("jit", error) from None
        return Jitted(function, roles, device, target, fuse, freeze)

    return decorate if function is None else decorate(function)
