"""Asks the compiler for result types, and for the normal forms of extents."""

import functools
import threading

from tuff import _native

# The compiler remembers each type that it meets, until its helper is replaced.
_QUESTIONS_PER_HELPER = 4096


class _Helper(threading.local):
    def __init__(self) -> None:
        self._questions = 0

    def get(self) -> _native.Inference:
        if self._questions % _QUESTIONS_PER_HELPER == 0:
            self._inference = _native.Inference()
        self._questions += 1
        return self._inference


_helper = _Helper()


def infer_results(source: str) -> list[list[str]]:
    """Returns the element type and then the extents of each of `main`'s results."""
    return [line.split(";") for line in _helper.get().result_types(source).splitlines()]


@functools.lru_cache(maxsize=4096)
def simplify_extent(text: str) -> str:
    return _helper.get().simplify_extent(text)
