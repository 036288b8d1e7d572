"""Notices when something that a traced function reads from outside has changed.

It follows closures, defaults, globals and containers, and those attributes of
objects whose names appear in the code. It does not look inside libraries.
"""

import dis
import functools
import operator
import os
import sysconfig
from collections.abc import Callable, Iterator, Mapping, Sequence
from types import CodeType, FunctionType, MethodType, ModuleType
from typing import Any

import numpy as np

from tuff._tensor import Tensor

_LIBRARIES = (
    *(sysconfig.get_path(name) + os.sep for name in ("stdlib", "purelib", "platlib")),
    os.path.dirname(__file__) + os.sep,
    "<frozen",
)
_PLAIN = (bool, int, float, str, bytes, type(None))
_MISSING = object()

type _Check = Callable[[], bool]


@functools.lru_cache(maxsize=1024)
def _find_names(code: CodeType) -> tuple[frozenset[str], frozenset[str]]:
    """Returns the globals that the code reads, and all that may name an attribute."""
    instructions = dis.get_instructions(code)
    read = {i.argval for i in instructions if i.opname == "LOAD_GLOBAL"}
    attributes = {*code.co_names, *(c for c in code.co_consts if isinstance(c, str))}
    for inner in code.co_consts:
        if isinstance(inner, CodeType):
            read |= _find_names(inner)[0]
            attributes |= _find_names(inner)[1]
    return frozenset(read), frozenset(attributes)


def _is_same(new: Any, old: Any) -> bool:
    return new is old or (type(new) is type(old) and type(old) in _PLAIN and new == old)


def _are_same(new: Any, old: Sequence[Any]) -> bool:
    return len(new) == len(old) and (
        all(map(operator.is_, new, old)) or all(map(_is_same, new, old))
    )


def _read_cell(cell: Any) -> Any:
    try:
        return cell.cell_contents
    except ValueError:
        return _MISSING


class Watch:
    """The state of all that `function` and the `others` reach, as it is now."""

    def __init__(self, function: Any, others: Sequence[Any]) -> None:
        self._checks: list[_Check] = []
        # The function's own package is no library, wherever it is installed.
        self._package = str(getattr(function, "__module__", "")).partition(".")[0]
        self._names = {"__call__", "__getitem__", "__iter__"}
        self._pending = [function, *others]
        # Each object's attributes that no code has named so far.
        self._unnamed: list[tuple[Any, set[str]]] = []
        seen = {}
        while self._pending:
            while self._pending:
                value = self._pending.pop()
                if type(value) not in (*_PLAIN, Tensor) and id(value) not in seen:
                    seen[id(value)] = value
                    self._visit(value)
            for owner, unnamed in self._unnamed:
                for name in unnamed & self._names:
                    self._watch_attribute(owner, name)
                unnamed -= self._names
        self._unnamed.clear()

    def holds(self) -> bool:
        return all(map(operator.call, self._checks))

    def forgive(self) -> None:
        """Stops watching what has changed, since the function changed it itself."""
        self._checks = [check for check in self._checks if check()]

    def _is_library(self, module: object, file: str | None) -> bool:
        package = str(module).partition(".")[0]
        if package == "__main__" or package == self._package != "tuff":
            return False
        return file is None or file.startswith(_LIBRARIES)

    def _watch(self, read: Callable[[], Any]) -> None:
        value = read()
        self._checks.append(lambda: _is_same(read(), value))
        self._pending.append(value)

    def _watch_entry(self, mapping: Mapping[str, Any], name: str) -> None:
        self._watch(functools.partial(mapping.get, name, _MISSING))

    def _watch_attribute(self, owner: Any, name: str) -> None:
        if name in getattr(owner, "__dict__", ()):
            self._watch_entry(vars(owner), name)
        else:
            self._watch(functools.partial(getattr, owner, name, _MISSING))

    def _visit(self, value: Any) -> None:
        if isinstance(value, FunctionType):
            self._visit_function(value)
        elif isinstance(value, MethodType):
            self._pending += [value.__func__, value.__self__]
        elif isinstance(value, functools.partial):
            self._pending += [value.func, value.args, value.keywords]
        elif isinstance(value, property):
            self._pending.append(value.fget)
        elif isinstance(value, list | tuple):
            items = list(value)
            self._pending += items
            if isinstance(value, list):
                self._checks.append(lambda: _are_same(value, items))
        elif isinstance(value, dict):
            keys, items = list(value), list(value.values())
            self._pending += items
            self._checks.append(
                lambda: _are_same(value, keys) and _are_same(value.values(), items)
            )
        elif isinstance(value, np.ndarray):
            shape, data = value.shape, value.tobytes()
            self._checks.append(
                lambda: value.shape == shape and value.tobytes() == data
            )
        elif isinstance(value, ModuleType):
            if not self._is_library(value.__name__, vars(value).get("__file__")):
                self._unnamed.append((value, set(vars(value))))
        elif isinstance(value, type):
            for base in value.__mro__[:-1]:
                self._unnamed.append((base, set(vars(base)) - {"__dict__"}))
        elif hasattr(type(value), "__dlpack__"):
            # PyTorch counts the changes of a tensor, unless it is for inference.
            if not getattr(value, "is_inference", bool)():
                self._watch_attribute(value, "_version")
        else:
            self._visit_object(value)

    def _visit_object(self, value: Any) -> None:
        names = {*getattr(value, "__dict__", ()), *_find_slots(type(value))}
        if isinstance(value, staticmethod | classmethod) or "__wrapped__" in names:
            self._pending.append(value.__wrapped__)
        elif hasattr(type(value), "__getattr__"):
            # Any attribute may hold what the code names, as in a torch.nn.Module.
            for name in names:
                self._watch_attribute(value, name)
        elif names:
            self._unnamed.append((value, names))
        if type(value).__module__ != "builtins":
            self._pending.append(type(value))

    def _visit_function(self, function: FunctionType) -> None:
        cells = function.__closure__ or ()
        if self._is_library(function.__module__, function.__code__.co_filename):
            # It may wrap a function of the user's.
            self._pending += filter(callable, map(_read_cell, cells))
            return
        read, attributes = _find_names(function.__code__)
        self._names |= attributes
        self._pending += [function.__defaults__, function.__kwdefaults__]
        for cell in cells:
            self._watch(functools.partial(_read_cell, cell))
        for name in read & function.__globals__.keys():
            self._watch_entry(function.__globals__, name)


def _find_slots(kind: type) -> Iterator[str]:
    for base in kind.__mro__:
        yield from vars(base).get("__slots__", ())
