"""Times rows of the benchmarks under pinned schedules, to tune the heuristics.

Each line of FILE is a row's name and a schedule, such as
`dcgan phases, tile = [128, 64, 16]`. The schedule `default` pins nothing, and
`#` starts a comment. For each row, the variants come out fastest first: the
microseconds of a call, the schedule, and each kernel's microseconds and
registers. A variant that fails to compile or to match PyTorch is listed last.
"""

import argparse
import os
import re
import sys
from concurrent.futures import Future, ThreadPoolExecutor
from pathlib import Path

from harness import Machine, describe_failure
from rows import Row
from tuff import Error, _native
from tuff_side import HostMemory, MismatchError, Workspace, compile_row
from workloads import Workloads

# NVIDIA's name for the statistic, and AMD's.
_REGISTERS = re.compile(r"register count|^vgprs$", re.IGNORECASE)


def read_variants(path: Path, rows: dict[str, Row]) -> dict[str, list[str]]:
    """Returns the schedules to try for each row."""
    try:
        lines = path.read_text().splitlines()
    except OSError as error:
        sys.exit(f"error: cannot read '{path}': {error.strerror}")
    variants: dict[str, list[str]] = {}
    for number, line in enumerate(lines, 1):
        words = line.partition("#")[0].strip().split(maxsplit=1)
        if not words:
            continue
        if len(words) != 2 or words[0] not in rows:
            sys.exit(
                f"{path}:{number}: error: expected a row and a schedule; "
                f"the rows are {', '.join(rows)}"
            )
        variants.setdefault(words[0], []).append(words[1])
    if not variants:
        sys.exit(f"error: '{path}' lists no schedule")
    return variants


def describe_kernels(calls: list[_native.Call], all_statistics: bool) -> str:
    kernels = []
    for name, _, seconds, statistics in _native.profile(calls):
        text = f"{seconds * 1e6:.1f}"
        if all_statistics:
            text = f"{name} {text}" + "".join(f", {k} {v:.0f}" for k, v in statistics)
        else:
            text += "".join(f"/{v:.0f}r" for k, v in statistics if _REGISTERS.search(k))
        kernels.append(text)
    return " + ".join(kernels)


def time_variants(
    workspace: Workspace,
    modules: dict[str, Future[_native.Module]],
    all_statistics: bool,
) -> list[str]:
    """Returns a line for each variant of one row."""
    timed, failed = [], []
    for schedule, module in modules.items():
        try:
            calls = workspace.bind_checked(module.result())
            seconds = _native.benchmark(calls)
            timed.append((seconds, schedule, describe_kernels(calls, all_statistics)))
        except (Error, MismatchError) as error:
            cause = describe_failure(error).rpartition("error: ")[2]
            failed.append(f" FAILED {schedule} | {cause}")
    return [
        f"{seconds * 1e6:7.1f} {schedule} | {kernels}"
        for seconds, schedule, kernels in sorted(timed)
    ] + failed


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("file", metavar="FILE", type=Path)
    parser.add_argument(
        "--statistics",
        action="store_true",
        help="show each kernel's name, and all that the driver reports about it",
    )
    parser.add_argument(
        "--smoke", action="store_true", help="use tiny shapes, and PyTorch on the CPU"
    )
    arguments = parser.parse_args()
    workloads = Workloads(arguments.smoke)
    rows = {row.name: row for table in workloads.tables for row in table.rows}
    rows[workloads.copy.name] = workloads.copy
    variants = read_variants(arguments.file, rows)

    machine = Machine(arguments.smoke)
    host = HostMemory(machine, [rows[name] for name in variants])
    workspaces = {
        name: Workspace(machine, host, rows[name], machine.make_inputs(rows[name]))
        for name in variants
    }

    def build(name: str, schedule: str) -> _native.Module:
        module = compile_row(machine, rows[name], schedule)
        workspaces[name].bind(module, 0).prepare()
        return module

    # All building ends before any timing starts.
    with ThreadPoolExecutor(os.cpu_count()) as pool:
        modules = {
            name: {
                schedule: pool.submit(build, name, schedule) for schedule in schedules
            }
            for name, schedules in variants.items()
        }

    print(f"{machine.tuff_device.name} ({machine.tuff_device.driver})")
    for name, workspace in workspaces.items():
        row = rows[name]
        print(
            f"{name}: {row.necessary_bytes / 1e6:.1f} MB, {row.flops / 1e9:.2f} GFLOP"
        )
        lines = time_variants(workspace, modules[name], arguments.statistics)
        print(*lines, sep="\n", flush=True)


if __name__ == "__main__":
    main()
