"""Assembles the package `tuff` from its sources and the ops' definitions."""

import argparse
import json
import tomllib
from dataclasses import asdict
from pathlib import Path

from definitions import ROOT, read_ops
from wrappers import write_functions, write_stub

SOURCES = ROOT / "python/tuff"


def _describe_distribution(folder: Path) -> dict[Path, str]:
    """Returns the files through which the build's entry points are found."""
    project = tomllib.loads((SOURCES.parents[1] / "pyproject.toml").read_text())[
        "project"
    ]
    name, version = project["name"], project["version"]
    folder /= f"{name}-{version}.dist-info"
    return {
        folder
        / "METADATA": f"Metadata-Version: 2.1\nName: {name}\nVersion: {version}\n",
        folder / "entry_points.txt": "".join(
            f"[{group}]\n"
            + "".join(f"{key} = {value}\n" for key, value in points.items())
            for group, points in project["entry-points"].items()
        ),
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("package", type=Path, help="the folder to fill")
    parser.add_argument("--tablegen", type=Path, help="the path of llvm-tblgen")
    parser.add_argument("--include", type=Path, action="append", default=[])
    arguments = parser.parse_args()
    package: Path = arguments.package

    every_op = read_ops(arguments.tablegen, arguments.include)
    ops = [op for op in every_op if op.eager]
    files = {
        package / path.relative_to(SOURCES): path.read_text()
        for pattern in ("*.py", "*.pyi", "py.typed")
        for path in SOURCES.rglob(pattern)
    }
    # This stub stands in for the generated module in the source tree alone.
    del files[package / "ops/_generated.pyi"]
    files[package / "ops/_generated.py"] = write_functions(ops)
    files[package / "ops/__init__.pyi"] = write_stub(ops, SOURCES / "ops")
    files[package / "_ops.json"] = json.dumps([asdict(op) for op in ops])
    # Only the op reference reads these.
    others = [asdict(op) for op in every_op if not op.eager]
    files[package / "_program_ops.json"] = json.dumps(others)

    files |= _describe_distribution(package.parent)

    for stale in set(package.rglob("*.py")) - set(files):
        stale.unlink()
    for path, text in files.items():
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(text)


if __name__ == "__main__":
    main()
