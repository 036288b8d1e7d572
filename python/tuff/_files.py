"""Writes files so that no reader ever sees part of one."""

import os
import uuid
from collections.abc import Iterable
from pathlib import Path

from tuff._native import Error

type Bytes = bytes | memoryview


def _write(path: Path, pieces: Iterable[Bytes]) -> None:
    with path.open("wb") as file:
        file.writelines(pieces)


def _replace(path: Path, pieces: Iterable[Bytes]) -> None:
    partial = path.with_name(f".tuff-{uuid.uuid4().hex}")
    try:
        _write(partial, pieces)
        partial.replace(path)
    finally:
        partial.unlink(missing_ok=True)


def write_whole(path: Path, pieces: Iterable[Bytes]) -> None:
    try:
        if path.exists() and not path.is_file():
            # A rename would replace a pipe or a device, not write to it.
            _write(path, pieces)
        else:
            _replace(Path(os.path.realpath(path)), pieces)
    except OSError as error:
        raise Error(f"cannot write '{path}': {error.strerror}") from error
