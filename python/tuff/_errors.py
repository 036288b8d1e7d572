"""Makes errors point at the caller's line."""

import functools
import os
import re
import sys
from collections.abc import Callable
from contextvars import ContextVar

from tuff._native import Error

# The name of the source file that the package writes for one op.
OP_FILE = "<op>"

_PACKAGE = os.path.dirname(__file__) + os.sep
# Their functions call a tensor's methods for the user.
_GO_BETWEENS = ("numpy.", "torch.utils.dlpack")
_CALLER = re.compile(r"^[^\n]*?:\d+: (jit: |from_onnx: )?")
_OP_LOCATION = re.compile(
    rf"(at )?{OP_FILE}:\d+:\d+:? ?(error: )?('tuff\.\w+' op )?|^'tuff\.\w+' op "
)


# An importer sets this to the line of the model that it is tracing.
origin: ContextVar[tuple[str, int] | None] = ContextVar("origin", default=None)


def find_caller() -> tuple[str, int]:
    """Returns the file and the line that called into the package."""
    if place := origin.get():
        return place
    frame = sys._getframe(1)
    while frame.f_back and (
        frame.f_code.co_filename.startswith(_PACKAGE)
        or str(frame.f_globals.get("__name__")).startswith(_GO_BETWEENS)
    ):
        frame = frame.f_back
    return frame.f_code.co_filename, frame.f_lineno


def mark_located(error: Error) -> Error:
    vars(error)["_located"] = True
    return error


def is_located(error: Error) -> bool:
    return hasattr(error, "_located")


def make_error(name: str, message: str) -> Error:
    """Returns an error about the function `name`, opening with `file:line: `."""
    file, line = find_caller()
    return mark_located(Error(f"{file}:{line}: {name}: {message}"))


def locate(name: str, error: Error) -> Error:
    """Returns the error with the caller's line, unless it has a line already."""
    return error if is_located(error) else make_error(name, str(error))


def locate_errors[**P, R](function: Callable[P, R]) -> Callable[P, R]:
    """Adds the caller's line to any error of `function` that lacks it."""

    @functools.wraps(function)
    def wrapper(*args: P.args, **kwargs: P.kwargs) -> R:
        try:
            return function(*args, **kwargs)
        except Error as error:
            if is_located(error):
                raise
            raise make_error(function.__name__, str(error)) from None

    return wrapper


def strip_caller(error: Error) -> str:
    """Returns the message without the line that called into the package."""
    return _CALLER.sub("", str(error), count=1)


def strip_source(error: Error) -> str:
    """Returns the message with no trace of the source that the package wrote."""
    return _OP_LOCATION.sub("", str(error).partition("\n")[0]).strip()
