"""Runs many random programs, each fused, unfused and on the reference."""

import argparse
import multiprocessing
import os
import sys
import time
from collections import Counter
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from pathlib import Path

import numpy as np
import torch

from programs.check import Fault, find_fault, find_faults, is_fair, to_array
from programs.generate import FEATURES, generate
from programs.shrink import describe, shrink

BATCH = 10
# The seconds that one program may take before it counts as hung.
PATIENCE = 120
# Lavapipe's own compiler takes most of the time, and half as much with these.
QUICK_LAVAPIPE = {
    "GALLIVM_PERF": "nopt",
    "LP_NATIVE_VECTOR_WIDTH": "128",
    "LP_NUM_THREADS": "0",
}
_FORK = multiprocessing.get_context("fork")


def _isolated(seconds, function, *arguments):
    """Calls `function` in a child. Raises ChildProcessError if that dies or hangs."""
    reader, writer = _FORK.Pipe(duplex=False)
    child = _FORK.Process(target=lambda: writer.send(function(*arguments)))
    child.start()
    writer.close()
    try:
        if not reader.poll(seconds):
            raise ChildProcessError(f"no answer in {seconds} s")
        return reader.recv()
    except EOFError:
        child.join()
        raise ChildProcessError(f"ended with status {child.exitcode}") from None
    finally:
        child.kill()
        child.join()


def _find_fault_or_crash(program, legs=("unfused", "fused")):
    for leg in ("reference", *legs):
        try:
            wanted = legs[: legs.index(leg) + 1] if leg in legs else ()
            if fault := _isolated(PATIENCE, find_fault, program, wanted):
                return fault
        except ChildProcessError as error:
            return Fault(leg, "crash", str(error))
    return None


def _save(folder, program):
    folder = folder / str(program.seed)
    folder.mkdir(parents=True, exist_ok=True)
    (folder / "program.mlir").write_text(program.text())
    for number, argument in enumerate(program.function.arguments):
        for call, tensor in enumerate(argument.data):
            np.save(
                folder / f"call{call}-a{number}.npy", to_array(tensor, argument.element)
            )


def _run_batch(options, seeds):
    """Returns counts, and the text to print."""
    programs = [generate(seed, FEATURES - set(options.without)) for seed in seeds]
    try:
        faults = _isolated(PATIENCE * len(programs), find_faults, programs)
    except ChildProcessError as error:
        faults = list(map(_find_fault_or_crash, programs))
        if not any(faults):
            faults[0] = Fault("fused", "crash", f"only beside seeds {seeds}: {error}")
    counts, reports = Counter(programs=len(programs)), []
    for program, fault in zip(programs, faults, strict=True):
        counts.update(program.tally, ops=program.function.count_ops())
        if fault and fault.kind == "mismatch" and not is_fair(program):
            counts["discarded"] += 1
            reports.append(f"seed {program.seed} is ill-conditioned: {fault}")
        elif fault:
            counts["failed"] += 1
            if options.shrink:
                program, fault = shrink(program, fault, _find_fault_or_crash)
            if options.save:
                _save(options.save, program)
            reports.append(f"FAILED {describe(program, fault)}")
    return counts, reports


def _parse_options():
    parser = argparse.ArgumentParser("python3 -m programs", description=__doc__)
    add = parser.add_argument
    add("--seed", type=int, default=0, help="the first seed")
    add("--count", type=int, default=100, help="how many seeds to run")
    add("--jobs", type=int, default=1, help="how many processes to use")
    add("--without", nargs="+", default=[], choices=sorted(FEATURES))
    add("--no-shrink", dest="shrink", action="store_false")
    add("--save", type=Path, help="a folder for failing programs and their inputs")
    add("--print", action="store_true", help="print the programs and run nothing")
    return parser.parse_args()


def main():
    options = _parse_options()
    torch.set_num_threads(1)
    os.environ["TUFF_CACHE_SIZE"] = "0"
    for name, value in QUICK_LAVAPIPE.items():
        os.environ.setdefault(name, value)
    seeds = range(options.seed, options.seed + options.count)
    if options.print:
        for seed in seeds:
            print(generate(seed, FEATURES - set(options.without)).text(f"p{seed}"))
        return 0

    batches = [seeds[start : start + BATCH] for start in range(0, len(seeds), BATCH)]
    total, start = Counter(), time.monotonic()
    with ProcessPoolExecutor(options.jobs, _FORK) as pool:
        outcomes = pool.map(partial(_run_batch, options), batches)
        for batch, (counts, reports) in zip(batches, outcomes, strict=True):
            total += counts
            progress = (
                f"seeds {seeds[0]} to {batch[-1]}: {total['failed']} failed, "
                f"{total['discarded']} discarded, {time.monotonic() - start:.0f} s"
            )
            print(*reports, progress, sep="\n", flush=True)
    print(
        f"{total['programs']} programs of {total['ops']} ops; {total['refused']} of "
        f"{total['refused'] + total['kept']} draws did not apply or were ill-conditioned"
    )
    return int(total["failed"] > 0)


if __name__ == "__main__":
    sys.exit(main())
