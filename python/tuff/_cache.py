"""Keeps compiled modules on disk, one .tuff file each, named by a hash.

Processes may share the folder. No fault in it reaches the caller: at worst a
module is compiled again.
"""

import hashlib
import json
import os
import re
from contextlib import suppress
from pathlib import Path

from tuff import _native
from tuff._files import write_whole

_DEFAULT_SIZE = 256 * 2**20
# An entry, or what a killed writer left. Other files are never removed.
_OWN_FILE = re.compile(r"[0-9a-f]{64}\.tuff|\.tuff-[0-9a-f]{32}")

# How many more bytes this process may write to a folder, under a size limit,
# before it measures the folder again.
_allowances: dict[tuple[Path, int], int] = {}


def find_entry(*key: object) -> Path | None:
    """Returns the place for this compiler's answer to `key`, if there is a cache."""
    folder = _get_folder()
    build = _native.build_id()
    if not (folder and build and _get_size_limit()):
        return None
    digest = hashlib.sha256(json.dumps([build, *key]).encode()).hexdigest()
    return folder / f"{digest}.tuff"


def read(entry: Path) -> bytes | None:
    """Returns the entry's bytes, which the runtime has yet to verify."""
    try:
        data = entry.read_bytes() if entry.is_file() else None
    except OSError:
        return None
    with suppress(OSError):
        os.utime(entry)
    return data


def write(entry: Path, data: bytes) -> None:
    folder, limit = entry.parent, _get_size_limit()
    if len(data) > limit:
        return
    with suppress(OSError, _native.Error):
        # A module is code for the driver, so others may not write here.
        folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        write_whole(entry, [data])
        allowance = _allowances.get((folder, limit), 0) - len(data)
        if allowance < 0:
            allowance = limit // 16
            _shrink(folder, limit - allowance)
        _allowances[folder, limit] = allowance


def _shrink(folder: Path, size: int) -> None:
    """Keeps the entries that were used last, up to `size` bytes in all."""
    entries = []
    for entry in os.scandir(folder):
        if _OWN_FILE.fullmatch(entry.name):
            with suppress(OSError):
                status = entry.stat()
                entries.append((status.st_mtime_ns, status.st_size, entry.path))
    for _, entry_size, path in sorted(entries, reverse=True):
        size -= entry_size
        if size < 0:
            with suppress(OSError):
                os.unlink(path)


def _get_folder() -> Path | None:
    if folder := os.environ.get("TUFF_CACHE_DIR"):
        return Path(folder)
    for root in (os.environ.get("XDG_CACHE_HOME", ""), os.path.expanduser("~/.cache")):
        if os.path.isabs(root):
            return Path(root, "tuff", "modules")
    return None


def _get_size_limit() -> int:
    text = os.environ.get("TUFF_CACHE_SIZE", "")
    return int(text) if text.isdecimal() else _DEFAULT_SIZE
