"""Every op as a function with PyTorch's signature, which runs at once.

The build generates a function for each op of the dialect. The public functions
of the other modules here are added to those, and replace any of the same name.
"""

import importlib
import inspect
import pkgutil
from collections.abc import Callable
from typing import TYPE_CHECKING, Any

from tuff._errors import locate_errors

if TYPE_CHECKING:

    def __getattr__(name: str) -> Any: ...


def _collect() -> dict[str, Callable[..., Any]]:
    found = [info.name for info in pkgutil.iter_modules(__path__)]
    functions: dict[str, Callable[..., Any]] = {}
    for family in ["_generated", *(name for name in found if name[0] != "_")]:
        module = importlib.import_module(f"{__name__}.{family}")
        for name, value in inspect.getmembers(module, inspect.isfunction):
            if name[0] != "_" and value.__module__ == module.__name__:
                functions[name] = locate_errors(value)
    return functions


_functions = _collect()
__all__ = sorted(_functions)
globals().update(_functions)
