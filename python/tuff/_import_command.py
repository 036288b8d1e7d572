"""Turns an .onnx or .pt2 file into .mlir, with its weights beside it as .safetensors."""

import argparse
import sys
from importlib import metadata
from pathlib import Path
from typing import Any

from tuff._device import REFERENCE
from tuff._errors import strip_caller
from tuff._importers import from_onnx, from_torch, require
from tuff._native import Error


def _read_exported(path: Path) -> Any:
    require("torch")
    import torch

    try:
        with path.open("rb") as file:
            program = torch.export.load(file)
    except OSError as error:
        raise Error(f"cannot read '{path}': {error.strerror}") from None
    except Exception as error:
        raise Error(f"'{path}' is not from torch.export.save: {error}") from None
    return from_torch(program, device=REFERENCE)


def main() -> int:
    parser = argparse.ArgumentParser(
        "tuff-import",
        description=__doc__,
        epilog="A .pt2 file can run code as it loads, so import only one that you trust.",
    )
    parser.add_argument("model", type=Path, metavar="FILE.onnx|FILE.pt2")
    parser.add_argument(
        "-o",
        dest="output",
        type=Path,
        metavar="FILE.mlir",
        help="where to write (default: beside the model)",
    )
    version = f"%(prog)s {metadata.version('tuff')}"
    parser.add_argument("--version", action="version", version=version)
    arguments = parser.parse_args()
    path: Path = arguments.model
    kind = path.suffix.lower()
    if kind not in (".onnx", ".pt2"):
        parser.error(f"expected an .onnx or .pt2 file, but got '{path}'")
    output = arguments.output or path.with_suffix(".mlir")
    weights = output.with_name(f"{output.stem}.safetensors")
    if output.suffix != ".mlir":
        parser.error(f"expected -o to name a .mlir file, but got '{output}'")
    try:
        # Models often come with a file of that name.
        if weights.exists() and not output.exists():
            raise Error(f"'{weights}' would be replaced; choose another name with -o")
        if kind == ".onnx":
            from_onnx(path, device=REFERENCE).save_mlir(output)
        else:
            _read_exported(path).save_mlir(output)
    except Error as error:
        print(f"tuff-import: error: {strip_caller(error)}", file=sys.stderr)
        return 1
    return 0


if __name__ == "__main__":
    sys.exit(main())
