"""Prints seeded random extents; or, given their printed forms, compares values."""

import itertools
import random
import re
import sys
from pathlib import Path


def draw(rng: random.Random, depth: int) -> str:
    if depth == 0:
        return rng.choice(["a", "b", "a", "b", str(rng.randint(-3, 8))])
    lhs, rhs = draw(rng, depth - 1), draw(rng, rng.randrange(depth))
    form = rng.choice(["+", "-", "*", "floordiv", "mod", "min", "max"])
    if form in ("min", "max"):
        return f"{form}({lhs}, {rhs})"
    if form in ("floordiv", "mod"):
        rhs = f"(max({rhs}, 0) + 1)"
    return f"({lhs} {form} {rhs})"


def tabulate(text: str) -> list[int]:
    code = compile(text.replace("floordiv", "//").replace("mod", "%"), text, "eval")
    points = itertools.product((0, 1, 5, 12), repeat=2)
    return [eval(code, {"a": a, "b": b}) for a, b in points]


def main() -> None:
    rng = random.Random(0)
    drawn = [draw(rng, 1 + number % 3) for number in range(300)]
    if len(sys.argv) == 1:
        for number, text in enumerate(drawn):
            print(f"%{number} = tuff.extent value = [{text}] : tensor<i64>")
        return
    printed = re.findall(r"value = \[(.*)\]", Path(sys.argv[1]).read_text())
    for before, after in zip(drawn, printed, strict=True):
        assert tabulate(before) == tabulate(after), f"{before} became {after}"


main()
