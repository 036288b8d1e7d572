"""Stands in, for type checkers, for the module that the build generates."""

from typing import Any

def __getattr__(name: str) -> Any: ...
