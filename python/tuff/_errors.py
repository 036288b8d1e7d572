"""Makes errors point at the caller's line."""

import functools
import os
import re
import sys
from collections.abc import Callable
from types import FrameType

from tuff._native import Error

# The name of the source file that the package writes for one op.
OP_FILE = "<op>"

_PACKAGE = os.path.dirname(__file__) + os.sep
_OP_LOCATION = re.compile(rf"(at )?{OP_FILE}:\d+:\d+:? ?(error: )?('tuff\.\w+' op )?")


def make_error(name: str, message: str) -> Error:
    """Returns an error about the function `name`, opening with `file:line: `."""
    frame: FrameType | None = sys._getframe()
    while frame and frame.f_code.co_filename.startswith(_PACKAGE):
        frame = frame.f_back
    place = f"{frame.f_code.co_filename}:{frame.f_lineno}: " if frame else ""
    error = Error(f"{place}{name}: {message}")
    vars(error)["_located"] = True
    return error


def locate_errors[**P, R](function: Callable[P, R]) -> Callable[P, R]:
    """Adds the caller's line to any error of `function` that lacks it."""

    @functools.wraps(function)
    def wrapper(*args: P.args, **kwargs: P.kwargs) -> R:
        try:
            return function(*args, **kwargs)
        except Error as error:
            if hasattr(error, "_located"):
                raise
            raise make_error(function.__name__, str(error)) from None

    return wrapper


def strip_source(error: Error) -> str:
    """Returns the message with no trace of the source that the package wrote."""
    return _OP_LOCATION.sub("", str(error).partition("\n")[0]).strip()
