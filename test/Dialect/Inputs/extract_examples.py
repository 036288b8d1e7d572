"""Prints the example in each op's description, wrapped in a function."""

import re
import sys

from definitions import read_ops


def wrap(name: str, description: str) -> str:
    match = re.search(r"```mlir\n(.*?)```", description, re.DOTALL)
    if not match or not re.search(rf"tuff\.{name}\s", match[1]):
        sys.exit(f"tuff.{name} has no example")
    example = match[1].strip()
    if example.startswith("func.func"):
        return example
    statement, signature = example.split(" : ")
    operands = re.findall(r"%\w+", statement.split("=", 1)[1])
    types = re.findall(r"tensor<[?\w]*>", signature)
    if "->" not in signature:
        types *= len(operands)
    typed = dict(zip(operands, types, strict=False))
    arguments = ", ".join(map(": ".join, typed.items()))
    return f"func.func @{name}({arguments}) {{\n  {example}\n  return\n}}"


if __name__ == "__main__":
    for op in read_ops():
        print(wrap(op.name, op.description))
