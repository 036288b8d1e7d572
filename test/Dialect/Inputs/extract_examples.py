"""Prints the example in each op's description, wrapped in a function."""

import json
import re
import shutil
import subprocess
import sys
from pathlib import Path


def wrap(name: str, description: str) -> str:
    match = re.search(r"```mlir\n(.*?)```", description, re.DOTALL)
    if not match or f"tuff.{name} " not in match[1]:
        sys.exit(f"tuff.{name} has no example")
    example = match[1].strip()
    statement, signature = example.split(" : ")
    operands = re.findall(r"%\w+", statement.split("=", 1)[1])
    types = re.findall(r"tensor<\w*>", signature)
    if "->" not in signature:
        types *= len(operands)
    arguments = ", ".join(map(": ".join, zip(operands, types, strict=False)))
    return f"func.func @{name}({arguments}) {{\n  {example}\n  return\n}}"


def main() -> None:
    include = Path(sys.argv[1])
    # Only llvm-tblgen writes JSON. Take it from the LLVM that has MLIR.
    found = shutil.which("mlir-tblgen") or sys.exit("mlir-tblgen is not on PATH")
    prefix = Path(found).resolve().parents[1]
    tablegen = prefix / "bin/llvm-tblgen"
    flags = ["--dump-json", f"-I{include}", f"-I{prefix / 'include'}"]
    for family in sorted(include.glob("tuff/Dialect/Ops/*.td")):
        records = json.loads(subprocess.check_output([tablegen, *flags, family]))
        for record in records["!instanceof"]["Tuff_Op"]:
            print(wrap(records[record]["opName"], records[record]["description"]))


if __name__ == "__main__":
    main()
