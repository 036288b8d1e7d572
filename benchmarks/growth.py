"""Measures how the commands' time and memory grow, from a usual job to one ten times as large."""

import argparse
import json
import os
import subprocess
import sys
import tempfile
from collections.abc import Callable
from functools import partial
from pathlib import Path

import numpy as np

from compile_time import Function, Value, chain, layers, spell

COMPILE = "tuff-compile", "main.mlir", "--target=portable", "-o", "main.tuff"
# Of f32: a megabyte.
WIDTH = 250_000

type Command = tuple[str, ...]


def write_program(program: Callable[..., list[Value]], ops: int) -> Command:
    function = Function()
    Path("main.mlir").write_text(function.text(program(function, ops)))
    return COMPILE


def write_weights(megabytes: int, inline: bool) -> Command:
    kind, size, rng = spell((WIDTH,)), 4 * WIDTH, np.random.default_rng(0)
    header = json.dumps(
        {
            str(i): {
                "dtype": "F32",
                "shape": [WIDTH],
                "data_offsets": [i * size, (i + 1) * size],
            }
            for i in range(megabytes)
        }
    ).encode()
    with open("main.mlir", "w") as source, open("w.safetensors", "wb") as file:
        file.write(len(header).to_bytes(8, "little") + header)
        print(f"func.func @main(%x0: {kind}) -> {kind} {{", file=source)
        for i in range(megabytes):
            data = rng.random(WIDTH, np.float32).tobytes()
            if inline:
                op = f'constant dense<"0x{data.hex()}">'
            else:
                op = f'weight file = "w.safetensors" key = "{i}"'
                file.write(data)
            print(f"%w{i} = tuff.{op} : {kind}", file=source)
            print(f"%x{i + 1} = tuff.add %x{i}, %w{i} : {kind}", file=source)
        print(f"return %x{megabytes} : {kind}\n}}", file=source)
    return COMPILE


def write_input(megabytes: int) -> Command:
    kind = spell((megabytes, WIDTH))
    Path("main.mlir").write_text(
        f"func.func @main(%x: {kind}) -> {kind} {{ return %x : {kind} }}"
    )
    np.savez("x", np.broadcast_to(np.float32(1), (megabytes, WIDTH)))
    return "tuff-run", "main.mlir", "--input=@x.npz", "--output=@y.npy"


def write_tuning(entries: int) -> Command:
    entry = {"device": "", "driver": "", "emitters": 1, "kernel": "", "types": ""}
    entry |= {
        "complete": True,
        "candidates": [{"schedule": "loop", "microseconds": 1}] * 20,
    }
    every = [entry | {"fusion": str(i)} for i in range(entries)]
    Path("a.json").write_text(json.dumps({"tuff_tuning": 1, "entries": every}))
    return "tuff-tune", "--merge=a.json", "-o", "b.json"


JOBS: dict[str, tuple[int, Callable[[int], Command]]] = {
    "ops in a chain": (10_000, partial(write_program, chain)),
    "ops in equal layers": (10_000, partial(write_program, layers)),
    "MB of weights in a file": (100, partial(write_weights, inline=False)),
    "MB of weights in the source": (100, partial(write_weights, inline=True)),
    "MB of input": (100, write_input),
    "entries of a tuning file": (500, write_tuning),
}


def measure(write: Callable[[int], Command], size: int) -> str:
    with tempfile.TemporaryDirectory() as folder:
        os.chdir(folder)
        process = subprocess.Popen(write(size), stdout=subprocess.DEVNULL)
        _, status, usage = os.wait4(process.pid, 0)
    if status:
        sys.exit(f"{process.args!r} failed")
    return (
        f"{usage.ru_utime + usage.ru_stime:.1f} s, {usage.ru_maxrss * 1024e-6:.0f} MB"
    )


def main() -> None:
    argparse.ArgumentParser(description=__doc__).parse_args()
    print("| Job | As given | Ten times that |\n|---|--:|--:|")
    for name, (size, write) in JOBS.items():
        cells = (measure(write, size * factor) for factor in (1, 10))
        print(f"| {size:,} {name} | {' | '.join(cells)} |", flush=True)


if __name__ == "__main__":
    main()
