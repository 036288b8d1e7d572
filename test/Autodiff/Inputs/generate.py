"""Prints a long program: `ops N`, `calls N` or `doublings N`."""

import sys

kind, count = sys.argv[1], int(sys.argv[2])
print("!t = tensor<f32>")


def define(name: str, lines: list[str]) -> None:
    print(f"func.func {name}(%0: !t) -> !t {{")
    for index, line in enumerate(lines):
        print(f"  %{index + 1} = {line.format(f'%{index}')}")
    print(f"  return %{len(lines)} : !t\n}}")


if kind == "ops":
    define("private @f0", ["tuff.sin {} : !t"] * count)
else:
    repeats = 2 if kind == "doublings" else 1
    for level in range(count):
        call = f"call @f{level + 1}({{}}) : (!t) -> !t"
        define(f"private @f{level}", ["tuff.sin {} : !t", *[call] * repeats])
    define(f"private @f{count}", [])
define("@main", ["tuff.grad @f0({}) : (!t) -> !t"])
