"""Writes files so that no reader ever sees part of one."""

import os
import uuid
from pathlib import Path


def write_whole(path: Path, data: bytes) -> None:
    if path.exists() and not path.is_file():
        # A rename would replace a pipe or a device, not write to it.
        path.write_bytes(data)
        return
    path = Path(os.path.realpath(path))
    partial = path.with_name(f".tuff-{uuid.uuid4().hex}")
    try:
        partial.write_bytes(data)
        partial.replace(path)
    finally:
        partial.unlink(missing_ok=True)
