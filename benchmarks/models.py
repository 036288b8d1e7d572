"""Compares whole models in Tuff and PyTorch on one card, and prints Markdown tables.

Each row's results are checked against PyTorch's, and then its calls are timed on the
GPU. The baseline is a CUDA graph in the faster of PyTorch's two layouts, or eager
PyTorch if none can be captured. A row that fails is reported at the end, and the exit
status is then 1. The failure of another peer only empties its column.
"""

import argparse
import contextlib
import dataclasses
import importlib.util
import json
import re
import sys
from collections.abc import Iterator, Sequence
from pathlib import Path

import torch
from torch import Tensor, nn

import tuff
from harness import Machine, describe_failure
from iree_side import Iree, adapt_model
from model_check import check
from model_report import (
    ModelResult,
    draw_chart,
    format_markdown,
    format_profile,
    format_table,
)
from model_rows import ModelRow, list_rows
from model_startup import format_startup, measure_startup
from model_torch import Peer, list_layouts
from model_tuff import BoundCall, Compiled, compile_model
from tuff import _native

_EXTRAS = "compile", "startup"


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    add = parser.add_argument
    add(
        "--rows",
        metavar="PATTERN",
        default="",
        help="run the rows whose names contain this regular expression",
    )
    add(
        "--skip",
        choices=_EXTRAS,
        action="append",
        default=[],
        help="leave out torch.compile, or ResNet-50's time to its first result",
    )
    add(
        "--tuning",
        metavar="FILE",
        help="take schedules from this tuning file, and time the heuristic's too",
    )
    add(
        "--tune",
        metavar="SECONDS",
        type=float,
        help="first tune each row into that file, for at most so long; 0 for no limit",
    )
    add(
        "--iree",
        metavar="FOLDER",
        type=Path,
        help="also time the modules that iree_side.py has compiled into this folder",
    )
    add("--profile", action="store_true", help="list each row's kernels by time")
    add("--save", metavar="FOLDER", type=Path, help="keep each row's .tuff file")
    add("--chart", metavar="FILE", type=Path, help="draw the ratios, with matplotlib")
    add("--json", metavar="FILE", type=Path, help="also write JSON")
    add(
        "--plan",
        metavar="DEVICE.json",
        help="run nothing, but count what each row compiles to for this device",
    )
    add(
        "--smoke",
        action="store_true",
        help="test the benchmark itself, on tiny models and PyTorch's CPU kernels",
    )
    arguments = parser.parse_args()
    if arguments.tune is not None and not arguments.tuning:
        parser.error("--tune needs --tuning")
    if arguments.chart and not importlib.util.find_spec("matplotlib"):
        parser.error("--chart needs the package matplotlib")
    for path in arguments.chart, arguments.json:
        if path and not path.parent.is_dir():
            parser.error(f"there is no folder '{path.parent}'")
    try:
        arguments.rows = re.compile(arguments.rows)
    except re.error as error:
        parser.error(f"--rows: {error}")
    return arguments


def save(arguments: argparse.Namespace, row: ModelRow, compiled: Compiled) -> None:
    if arguments.save:
        arguments.save.mkdir(parents=True, exist_ok=True)
        (arguments.save / f"{row.name}.tuff").write_bytes(compiled.file)


def plan(arguments: argparse.Namespace, row: ModelRow) -> list[str]:
    with tuff.using("reference", arguments.plan, tuning=arguments.tuning):
        compiled = compile_model(row, *row.build())
    save(arguments, row, compiled)
    ((_, _, cost, _, weights),) = _native.report(compiled.file)
    kernels, launches, _, barriers, arena = cost
    sizes = (f"{size / 1e6:.1f}" for size in (arena, weights))
    return [row.name, *map(str, (kernels, launches, barriers)), *sizes]


@contextlib.contextmanager
def noting_failure(result: ModelResult, peer: str) -> Iterator[None]:
    try:
        yield
    except Exception as error:
        result.notes.append(
            f"{peer} failed on {result.name}: {describe_failure(error)}"
        )


class Measurement:
    """One row, from its model to its result."""

    def __init__(self, machine: Machine, row: ModelRow, result: ModelResult) -> None:
        self._machine, self._row, self._result = machine, row, result
        self._model: nn.Module
        self._inputs: Sequence[Tensor]
        self._model, self._inputs = row.build()

    def _make_peer(
        self, layout: str = "channels-first", is_exact: bool = False
    ) -> Peer:
        return Peer(
            self._machine, self._row, self._model, self._inputs, layout, is_exact
        )

    def time_tuff(self, arguments: argparse.Namespace) -> None:
        result = self._result
        exact = self._make_peer(is_exact=True).compute()
        theirs = self._make_peer().compute()
        dtype = torch.bfloat16 if self._row.training else torch.float16
        # The heuristic's module comes first, and then the tuned one.
        settings = [(None, False)]
        if arguments.tuning:
            settings.append((arguments.tuning, arguments.tune == 0 or arguments.tune))
        times = []
        for tuning, tune in settings:
            with tuff.using(target="native", tuning=tuning, tune=tune):
                compiled = compile_model(self._row, self._model, self._inputs)
            save(arguments, self._row, compiled)
            call = BoundCall(self._machine.tuff_device, compiled)
            errors = check(call.compute(), theirs, exact, dtype)
            times.append(_native.benchmark([call.native]))
        result.tuff_seconds = times.pop()
        result.untuned_seconds = times[0] if times else None
        result.tuff_error, result.torch_error = errors
        result.launches, result.transfers = call.native.cost()[1:3]
        result.tuff_bytes = call.device_bytes
        if arguments.profile:
            launches = (launch[:3] for launch in _native.profile([call.native]))
            print(f"\n{format_profile(result.name, launches)}", flush=True)

    def time_torch(self) -> None:
        result = self._result
        eager, graphs, sizes = {}, {}, {}
        for layout in list_layouts(self._model):
            peer = self._make_peer(layout)
            sizes[layout], eager[layout] = peer.measure_memory(), peer.time_eager()
            with noting_failure(result, f"The CUDA graph, {layout},"):
                graphs[layout] = peer.time_graph()
        times = graphs or eager
        result.torch_layout = best = min(times, key=times.__getitem__)
        result.graph_seconds, result.eager_seconds = (
            graphs.get(best),
            min(eager.values()),
        )
        result.torch_bytes = sizes[best]

    def time_iree(self, iree: Iree) -> None:
        if adapted := adapt_model(self._row.name, self._model, self._inputs):
            row, inputs = adapted
            if iree.can_run(row):
                with noting_failure(self._result, "IREE"):
                    inputs = [x.to(self._machine.torch_device) for x in inputs]
                    self._result.iree_seconds = iree.time(row, inputs)

    def time_compiled(self) -> None:
        with noting_failure(self._result, "torch.compile"):
            peer = self._make_peer(self._result.torch_layout or "channels-first")
            self._result.compiled_seconds = peer.time_compiled()


def measure(
    arguments: argparse.Namespace, machine: Machine, rows: Sequence[ModelRow]
) -> list[ModelResult]:
    results = [ModelResult(r.name, r.workload, r.goal, bool(r.training)) for r in rows]
    iree = Iree(arguments.iree) if arguments.iree else None
    measurements = []
    for row, result in zip(rows, results, strict=True):
        print(f"Measuring {row.name}", file=sys.stderr, flush=True)
        # Whatever goes wrong, the rows that follow are still worth having.
        try:
            measurement = Measurement(machine, row, result)
            measurement.time_torch()
            if not row.training:
                measurements.append(measurement)
            measurement.time_tuff(arguments)
        except Exception as error:
            result.failure = describe_failure(error)
    # These come last, since their failures can leave the device unusable.
    for measurement in measurements:
        if "compile" not in arguments.skip:
            measurement.time_compiled()
        if iree:
            measurement.time_iree(iree)
    return results


def main() -> int:
    arguments = parse_arguments()
    everything = list_rows(arguments.smoke)
    rows = [row for row in everything if arguments.rows.search(row.name)]
    if not rows:
        sys.exit(f"error: no row's name contains '{arguments.rows.pattern}'")
    if arguments.plan:
        head = ["Row", "Kernels", "Launches", "Barriers", "Arena MB", "Weights MB"]
        try:
            print(format_markdown(head, [plan(arguments, row) for row in rows]))
        except tuff.Error as error:
            sys.exit(f"error: {error}")
        return 0

    machine = Machine(arguments.smoke)
    device = machine.tuff_device
    state = "tuned" if arguments.tuning else "untuned"
    print(f"Tuff on {device.name} ({device.driver}), {state}.")
    print(f"PyTorch {torch.__version__} on {machine.torch_name}.")
    if arguments.smoke:
        print("This is a smoke test: its times mean nothing.")
    results = measure(arguments, machine, rows)
    print(f"\n{format_table(results)}", flush=True)
    failures = [f"{r.name}: {r.failure}" for r in results if r.failure]

    startup = None
    if "startup" not in arguments.skip and everything[0] in rows:
        try:
            startup = measure_startup(arguments.smoke)
            print(f"\n{format_startup(startup)}")
        except RuntimeError as error:
            failures.append(f"the time to the first result: {error}")
    for note in (note for result in results for note in result.notes):
        print(f"\n{note}")
    for failure in failures:
        print(f"\nFAILED {failure}")
    if arguments.json:
        document = {
            "device": json.loads(device.description),
            "torch": {"version": torch.__version__, "device": machine.torch_name},
            "smoke": arguments.smoke,
            "rows": [dataclasses.asdict(r) | {"ratio": r.ratio} for r in results],
            "startup": startup,
        }
        arguments.json.write_text(json.dumps(document, indent=2) + "\n")
    if arguments.chart:
        title = "A smoke test" if arguments.smoke else f"{device.name}, {state}"
        draw_chart(results, title, arguments.chart)
    return 1 if failures else 0


if __name__ == "__main__":
    sys.exit(main())
