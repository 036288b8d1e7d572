"""Measures how the time of tuff-compile grows with a program's length.

    python benchmarks/compile_time.py [--ops 1000 10000] [--target FILE] [PROGRAM...]

Each figure is the median of three runs. Growth is judged by CPU time, summed over
threads. The exit status is 1 if any program breaks a bound.
"""

import argparse
import random
import resource
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

RUNS = 3
MAX_ELAPSED_SECONDS = 20.0
# Ten times the ops may take twelve times as long.
MAX_GROWTH = 1.2

Shape = tuple[int, ...]
Value = tuple[str, Shape]


def spell(shape: Shape) -> str:
    return "tensor<" + "".join(f"{extent}x" for extent in shape) + "f32>"


class Function:
    """The text of a function, written op by op."""

    def __init__(self) -> None:
        self.arguments: list[Value] = []
        self.lines: list[str] = []

    def argument(self, *shape: int) -> Value:
        self.arguments.append((f"%a{len(self.arguments)}", shape))
        return self.arguments[-1]

    def op(
        self, name: str, *operands: Value, shape: Shape = (), clauses: str = ""
    ) -> Value:
        """Adds an op, whose result is like its first operand unless `shape` says."""
        result = (f"%{len(self.lines)}", shape or operands[0][1])
        names = ", ".join(operand[0] for operand in operands)
        types = ", ".join(spell(operand[1]) for operand in operands)
        self.lines.append(
            f"{result[0]} = tuff.{name} {names} {clauses}"
            f" : ({types}) -> {spell(result[1])}"
        )
        return result

    def text(self, results: list[Value]) -> str:
        arguments = ", ".join(f"{name}: {spell(s)}" for name, s in self.arguments)
        types = ", ".join(spell(shape) for _, shape in results)
        names = ", ".join(name for name, _ in results)
        head = f"func.func @main({arguments}) -> ({types}) {{"
        return "\n".join([head, *self.lines, f"return {names} : {types}", "}"])


def chain(f: Function, ops: int) -> list[Value]:
    """Elementwise ops in no pattern, on recent values."""
    draw = random.Random(0)
    values = [f.argument(256, 256), f.argument(256, 256)]
    while len(f.lines) < ops:
        if draw.random() < 0.4:
            name = draw.choice(["relu", "neg", "abs", "tanh", "sigmoid", "exp"])
            values.append(f.op(name, values[-1]))
        else:
            name = draw.choice(["add", "sub", "mul", "maximum"])
            values.append(f.op(name, values[-1], draw.choice(values[-6:-1])))
    return values[-1:]


def add_layer(f: Function, x: Value, hidden: int) -> Value:
    """A residual block of a perceptron with a layer norm: 15 ops."""
    rows, width = x[1]

    def average(value: Value) -> Value:
        return f.op("mean", value, shape=(rows, 1), clauses="dim = [1] keepdim = true")

    centred = f.op("sub", x, average(x))
    variance = average(f.op("mul", centred, centred))
    scale = f.op("rsqrt", f.op("add", variance, f.argument()))
    y = f.op("mul", f.op("mul", centred, scale), f.argument(width))
    y = f.op("add", y, f.argument(width))
    y = f.op("matmul", y, f.argument(width, hidden), shape=(rows, hidden))
    y = f.op("gelu", f.op("add", y, f.argument(hidden)))
    y = f.op("matmul", y, f.argument(hidden, width), shape=(rows, width))
    return f.op("add", f.op("add", y, f.argument(width)), x)


def layers(f: Function, ops: int) -> list[Value]:
    """Equal layers, which share their kernels."""
    x = f.argument(128, 256)
    while len(f.lines) < ops:
        x = add_layer(f, x, 1024)
    return [x]


def distinct_layers(f: Function, ops: int) -> list[Value]:
    """Layers of different widths, so that no two products share a kernel."""
    x = f.argument(128, 256)
    for layer in range(ops // 15):
        x = add_layer(f, x, 8192 + 4 * layer)
    return [x]


def updates(f: Function, ops: int) -> list[Value]:
    """A step with momentum for tensors that all differ in shape."""
    rate, decay = f.argument(), f.argument()
    results: list[Value] = []
    while len(f.lines) < ops:
        p, g, m = (f.argument(16 + len(f.lines)) for _ in range(3))
        m = f.op("add", f.op("mul", m, decay), g)
        results += [f.op("sub", p, f.op("mul", m, rate)), m]
    return results


PROGRAMS: dict[str, Callable[[Function, int], list[Value]]] = {
    program.__name__: program for program in (chain, layers, distinct_layers, updates)
}


def measure(source: Path, target: str) -> tuple[float, float]:
    """Returns the seconds of CPU time, and those that elapsed."""

    def spent() -> float:
        usage = resource.getrusage(resource.RUSAGE_CHILDREN)
        return usage.ru_utime + usage.ru_stime

    before, start = spent(), time.monotonic()
    module = source.with_suffix(".tuff")
    subprocess.run(
        ["tuff-compile", source, "-o", module, f"--target={target}"], check=True
    )
    return spent() - before, time.monotonic() - start


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("programs", nargs="*", help=", ".join(PROGRAMS))
    parser.add_argument("--ops", nargs=2, type=int, default=[1000, 10000])
    parser.add_argument("--target", default="portable")
    parser.add_argument("--keep", type=Path, help="a folder for the programs")
    options = parser.parse_args()
    if unknown := set(options.programs) - set(PROGRAMS):
        parser.error(f"no program is called {', '.join(sorted(unknown))}")

    few, many = options.ops
    print(f"| Program | {few} ops, CPU s | {many} ops, CPU s | Ratio | Elapsed s |")
    print("|---|---|---|---|---|")
    passed = True
    with tempfile.TemporaryDirectory() as scratch:
        folder = options.keep or Path(scratch)
        folder.mkdir(parents=True, exist_ok=True)
        for name in options.programs or PROGRAMS:
            seconds = []
            for ops in options.ops:
                f = Function()
                source = folder / f"{name}-{ops}.mlir"
                source.write_text(f.text(PROGRAMS[name](f, ops)))
                runs = [measure(source, options.target) for _ in range(RUNS)]
                seconds.append([*map(statistics.median, zip(*runs, strict=True))])
            (short, _), (long, elapsed) = seconds
            figures = f"{short:.2f} | {long:.2f} | {long / short:.1f} | {elapsed:.1f}"
            print(f"| `{name}` | {figures} |", flush=True)
            passed &= long <= short * MAX_GROWTH * many / few
            passed &= elapsed <= MAX_ELAPSED_SECONDS
    return 0 if passed else 1


if __name__ == "__main__":
    sys.exit(main())
