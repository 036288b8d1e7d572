"""Compares Tuff with PyTorch on one card, and prints Markdown tables.

Each result is checked against PyTorch, then timed on the GPU as the median of
replays over 150 MB of rotating inputs. PyTorch replays a CUDA graph, with
cudnn.benchmark on, in the faster of its two layouts, and with TF32 only beside
`high`. A row that
fails is reported at the end, and the exit status is then 1.

Suite `fusion` also times a module with dynamic shapes, and torch.compile, whose
failure only empties its column. Suite `models` is a command of its own: models.py.
"""

import argparse
import dataclasses
import json
import re
import sys
from concurrent.futures import Future, ThreadPoolExecutor
from pathlib import Path

import torch

import report
from fusion import FusedRow
from harness import Machine, describe_failure
from iree_side import Iree
from rows import Row
from torch_side import time_best_layout, time_compiled
from tuff import _native
from tuff_side import HostMemory, Workspace, compile_row, compile_source, tune_row
from workloads import Workloads


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "--suite", choices=["memory", "conv_transpose", "contraction", "fusion"]
    )
    parser.add_argument(
        "--rows",
        metavar="PATTERN",
        default="",
        help="run the rows whose names contain this regular expression",
    )
    parser.add_argument(
        "--tuning",
        metavar="FILE",
        default="",
        help="take schedules from this tuning file, and time the heuristic's too",
    )
    parser.add_argument(
        "--tune",
        metavar="SECONDS",
        type=float,
        help="first tune each row into that file, for at most so long; 0 for no limit",
    )
    parser.add_argument(
        "--iree",
        metavar="FOLDER",
        type=Path,
        help="also time the modules that iree_side.py has compiled into this folder",
    )
    parser.add_argument("--json", metavar="FILE", type=Path, help="also write JSON")
    parser.add_argument(
        "--smoke",
        action="store_true",
        help="test the benchmark itself, on tiny shapes and PyTorch's CPU kernels",
    )
    arguments = parser.parse_args()
    if arguments.tune is not None and not arguments.tuning:
        parser.error("--tune needs --tuning")
    try:
        arguments.rows = re.compile(arguments.rows)
    except re.error as error:
        parser.error(f"--rows: {error}")
    return arguments


def measure(
    machine: Machine, host: HostMemory, row: Row, modules: list[Future[_native.Module]]
) -> report.Result:
    """`modules` has the heuristic's, and then the tuned one if there is one."""
    types = (str(operand)[len("tensor<") : -1] for operand in row.inputs)
    workload = ", ".join(list(types)[:2]) + ", channels last" * row.channels_last
    result = report.Result(
        row.name, workload, row.extra, row.necessary_bytes, row.flops
    )
    # Whatever goes wrong, the rows that follow are still worth having.
    try:
        inputs = machine.make_inputs(row)
        result.torch_seconds, result.torch_layout = time_best_layout(
            machine, row, inputs
        )
    except Exception as error:
        result.error = f"PyTorch: {describe_failure(error)}"
        return result
    try:
        workspace = Workspace(machine, host, row, inputs)
        times = []
        for module in modules:
            calls = workspace.bind_checked(module.result())
            times.append(_native.benchmark(calls))
        result.tuff_seconds = times.pop()
        result.untuned_seconds = times[0] if times else None
    except Exception as error:
        result.error = describe_failure(error)
        return result
    if isinstance(row, FusedRow):
        try:
            result.launches = calls[0].cost()[1]
            dynamic = compile_source(machine, row, row.trace(dynamic=True))
            result.dynamic_seconds = _native.benchmark(workspace.bind_checked(dynamic))
        except Exception as error:
            result.error = f"with dynamic shapes: {describe_failure(error)}"
    return result


def measure_compiled(machine: Machine, row: Row, result: report.Result) -> None:
    try:
        result.compiled_seconds = time_compiled(machine, row, machine.make_inputs(row))
    except Exception as error:
        result.compiled_error = describe_failure(error)


def measure_iree(machine: Machine, iree: Iree, row: Row, result: report.Result) -> None:
    try:
        result.iree_seconds = iree.time(row, machine.make_inputs(row))
    except Exception as error:
        result.iree_error = describe_failure(error)


def main() -> int:
    arguments = parse_arguments()
    workloads = Workloads(arguments.smoke)
    tables = {
        table.title: rows
        for table in workloads.tables
        if arguments.suite in (None, table.suite)
        and (rows := [row for row in table.rows if arguments.rows.search(row.name)])
    }
    if not tables:
        sys.exit(f"error: no row's name contains '{arguments.rows.pattern}'")
    all_rows = [workloads.copy, *(row for rows in tables.values() for row in rows)]

    machine = Machine(arguments.smoke)
    host = HostMemory(machine, all_rows)
    if arguments.tune is not None:
        for row in all_rows[1:]:
            print(f"Tuning {row.name}", file=sys.stderr, flush=True)
            tune_row(machine, row, arguments.tuning, arguments.tune)
    files = ["", arguments.tuning] if arguments.tuning else [""]
    with ThreadPoolExecutor() as pool:
        modules = {
            row.name: [
                pool.submit(compile_row, machine, row, tuning=file) for file in files
            ]
            for row in all_rows
        }

    def measure_row(row: Row) -> report.Result:
        return measure(machine, host, row, modules.pop(row.name))

    device = machine.tuff_device
    state = "tuned" if arguments.tuning else "untuned"
    print(f"Tuff on {device.name} ({device.driver}), {state}.")
    print(f"PyTorch {torch.__version__} on {machine.torch_name}.")
    print("Pool indices are i32 in Tuff and i64 in PyTorch; GB/s counts Tuff's bytes.")
    if arguments.smoke:
        print("This is a smoke test: its times mean nothing.")
    copy = measure_row(workloads.copy)
    ceiling = report.get_ceiling(copy)
    print(report.format_ceiling(copy), flush=True)
    results = {}
    iree = Iree(arguments.iree) if arguments.iree else None
    for title, rows in tables.items():
        results[title] = [measure_row(row) for row in rows]
        # This comes last, since a failed capture can leave CUDA unusable.
        for row, result in zip(rows, results[title], strict=True):
            if isinstance(row, FusedRow):
                measure_compiled(machine, row, result)
            if iree and iree.can_run(row):
                measure_iree(machine, iree, row, result)
        print(f"\n{report.format_table(title, results[title], ceiling)}", flush=True)

    everything = [copy, *(result for table in results.values() for result in table)]
    failures = [result for result in everything if result.error]
    for result in everything:
        if result.compiled_error:
            print(f"\ntorch.compile failed on {result.name}: {result.compiled_error}")
        if result.iree_error:
            print(f"\nIREE failed on {result.name}: {result.iree_error}")
    for failure in failures:
        print(f"\nFAILED {failure.name}: {failure.error}")
    if arguments.json:
        document = {
            "device": json.loads(device.description),
            "torch": {"version": torch.__version__, "device": machine.torch_name},
            "smoke": arguments.smoke,
            "copy": dataclasses.asdict(copy),
            "ceiling_bytes_per_second": ceiling,
            "tables": [
                {
                    "title": title,
                    "geometric_mean": report.get_geometric_mean(table),
                    "rows": [dataclasses.asdict(result) for result in table],
                }
                for title, table in results.items()
            ],
        }
        arguments.json.write_text(json.dumps(document, indent=2) + "\n")
    return 1 if failures else 0


if __name__ == "__main__":
    sys.exit(main())
