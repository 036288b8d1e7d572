"""Runs clang-tidy on the C++ sources of a finished build, or on those named.

A file that passed is remembered under ~/.cache/tuff/tidy by a hash of its flags and
of every file that it includes, so it is checked again only when one of them changes.
"""

import argparse
import functools
import hashlib
import json
import os
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
BUILD = ROOT / "build"
CACHE = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "tuff/tidy"
TIDY = "clang-tidy-22"


@dataclass
class Unit:
    """A source file, and a hash of all that its findings depend on."""

    source: Path
    key: str


@functools.cache
def hash_file(name: str) -> str:
    return hashlib.sha256((BUILD / name).read_bytes()).hexdigest()


def read_dependencies() -> dict[str, list[str]]:
    """Returns the files that each object was compiled from, as Ninja recorded them."""
    listing = subprocess.check_output(["ninja", "-t", "deps"], cwd=BUILD, text=True)
    dependencies = {}
    for entry in listing.strip().split("\n\n"):
        heading, *files = entry.splitlines()
        dependencies[heading.partition(": #deps")[0]] = [name.strip() for name in files]
    return dependencies


def list_units(only: list[Path]) -> list[Unit]:
    version = subprocess.check_output([TIDY, "--version"], text=True)
    settings = version + (ROOT / ".clang-tidy").read_text()
    dependencies = read_dependencies()
    units = []
    for entry in json.loads((BUILD / "compile_commands.json").read_text()):
        source = Path(entry["file"]).resolve()
        ours = source.is_relative_to(ROOT) and not source.is_relative_to(BUILD)
        if not ours or (only and source not in only):
            continue
        command = entry["command"].replace(str(ROOT), "")
        output = command.partition(" -o ")[2].split()[0]
        if output not in dependencies:
            sys.exit(f"{source} has not been built")
        files = [name for name in dependencies[output] if not name.endswith(".pch")]
        parts = [settings, command, *sorted(map(hash_file, files))]
        units.append(
            Unit(source, hashlib.sha256("\0".join(parts).encode()).hexdigest())
        )
    return units


def check(unit: Unit) -> bool:
    command = [TIDY, "--quiet", "-p", str(BUILD), str(unit.source)]
    result = subprocess.run(command, capture_output=True, text=True, check=False)
    if result.returncode != 0:
        print(result.stdout + result.stderr, end="", flush=True)
        return False
    (CACHE / unit.key).touch()
    return True


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("sources", nargs="*", type=Path)
    units = list_units([source.resolve() for source in parser.parse_args().sources])
    if not units:
        sys.exit("no source of the build matches")
    CACHE.mkdir(parents=True, exist_ok=True)
    stale = [unit for unit in units if not (CACHE / unit.key).exists()]
    with ThreadPoolExecutor(len(os.sched_getaffinity(0))) as pool:
        failures = list(pool.map(check, stale)).count(False)
    print(f"{len(units)} files: {len(stale)} checked, {failures} with findings")
    return 1 if failures else 0


if __name__ == "__main__":
    sys.exit(main())
