"""Gives the commands mutated programs, descriptions and schedules.

Each must end in a right result or a message. It is compiled, under a cap on memory and time. A single op on small tensors
is then run, and compared with the reference interpreter.
"""

import argparse
import copy
import math
import os
import random
import re
import subprocess
import sys
from collections import Counter
from concurrent.futures import ThreadPoolExecutor

from mutations import (
    GPU,
    NUMBER,
    TENSOR,
    Call,
    change_setting,
    draw_description,
    draw_heavy_call,
    list_calls,
    list_programs,
)

# A sanitizer reserves terabytes, and is slow.
SANITIZED = "ASAN_OPTIONS" in os.environ
CAPPED = "prlimit", *(["--cpu=60"] if SANITIZED else ["--data=2000000000", "--cpu=10"])
CALLS, PROGRAMS = list_calls(), list_programs()
# These blame Tuff, not the program.
INTERNAL = re.compile(
    r"internal error|out of memory|check failed|failed to legalize|'(spirv|gpu|tuff_\w+)\."
    r"|invalid SPIR-V|std::|vector::"
)


class Fault(Exception):
    pass


def run(source, *command):
    """Returns the message of a refusal, or nothing."""
    done = subprocess.run(
        [*CAPPED, *command, "-"],
        input=str(source),
        capture_output=True,
        text=True,
        errors="replace",
        check=False,
    )
    if done.returncode == 0:
        return ""
    if (
        done.returncode != 1
        or "error: " not in done.stderr
        or INTERNAL.search(done.stderr)
    ):
        said = (done.stdout + done.stderr)[:1500]
        raise Fault(f"{' '.join(command)}: status {done.returncode}\n{source}{said}")
    return done.stderr


def compile_for(target, source, *flags):
    return run(source, "tuff-compile", f"--target={target}", "--report", *flags)


def is_small(call):
    """A long run is no fault in a program that asks for much work."""
    shapes = [TENSOR.fullmatch(type) for type in call.operands + call.results]
    return (
        all(shapes)
        and not any("?" in shape[1] for shape in shapes)
        and all(math.prod(map(int, s[1].split("x")[:-1])) < 20000 for s in shapes)
        and not re.search(
            r"\d{4}", "".join(n for n in NUMBER.findall(call.clauses) if "." not in n)
        )
    )


def try_program(rng):
    mutant = copy.deepcopy(rng.choice(PROGRAMS if rng.random() < 0.2 else CALLS))
    for _ in range(rng.choice([1, 1, 2, 3])):
        mutant.mutate(rng)
    flags = ["--vjp=main"] * (isinstance(mutant, Call) and rng.random() < 0.3)
    target = rng.choice(["portable", GPU])
    for _ in range(4):
        message = compile_for(target, mutant, *flags)
        if not mutant.repair(message):
            break
    if message:
        return "refused"
    if not isinstance(mutant, Call) or not is_small(mutant):
        return "compiled"
    return "refused" if run(mutant, "tuff-run", "--check", *flags) else "checked"


def try_description(rng):
    refusal = compile_for(draw_description(rng), draw_heavy_call(rng))
    return "refused" if refusal else "compiled"


def try_schedule(rng):
    """A tuning file's choices pass the same checks as one that is pinned."""
    call, target = draw_heavy_call(rng), rng.choice(["portable", GPU])
    lowered = subprocess.run(
        [
            "tuff-opt",
            f"--tuff-to-gpu=target={target}",
            "--mlir-print-ir-after=tuff-select-schedules",
        ],
        input=str(call),
        capture_output=True,
        text=True,
        check=True,
    )
    schedule = re.findall(r"#tuff\.schedule<.*?>", lowered.stderr)[-1]
    if NUMBER.search(schedule):
        call.clauses += f" {{tuff.schedule = {change_setting(rng, schedule)}}}"
    return "refused" if compile_for(target, call) else "compiled"


def try_mutant(seed):
    rng = random.Random(seed)
    try:
        return rng.choices([try_program, try_description, try_schedule], [8, 1, 1])[0](
            rng
        )
    except Fault as fault:
        print(f"\n== seed {seed}: {fault}", flush=True)
        return "faults"


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seed", type=int, default=0, help="the first mutant")
    parser.add_argument("--count", type=int, default=200)
    parser.add_argument("--jobs", type=int, default=1)
    arguments = parser.parse_args()
    seeds = range(arguments.seed, arguments.seed + arguments.count)
    with ThreadPoolExecutor(arguments.jobs) as pool:
        outcomes = Counter(pool.map(try_mutant, seeds))
    print(", ".join(f"{count} {name}" for name, count in sorted(outcomes.items())))
    return int("faults" in outcomes)


if __name__ == "__main__":
    sys.exit(main())
