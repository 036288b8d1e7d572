"""Computes the expected result of a row with PyTorch, and times PyTorch."""

import dataclasses
import itertools
import math
import statistics
import time
from collections.abc import Callable, Sequence
from typing import Any

import torch

from harness import Machine
from rows import Row

# As in the runtime's own timing.
_REPLAY_SECONDS = 2e-3
_WARM_UP_REPLAYS = 4
_TIMED_REPLAYS = 11

_CHANNELS_LAST = {4: torch.channels_last, 5: torch.channels_last_3d}


def compute_expected(row: Row, inputs: Sequence[torch.Tensor]) -> list[torch.Tensor]:
    """Computes in f64, so that a check sees Tuff's rounding alone."""
    torch.backends.cudnn.benchmark = False
    function = row.oracle or row.peer
    inputs = row.to_peer(inputs)
    results = function(*(x.double() if x.is_floating_point() else x for x in inputs))
    return [
        row.to_stored(result.float() if result.is_floating_point() else result.int())
        for result in (results if isinstance(results, tuple) else [results])
    ]


def time_best_layout(
    machine: Machine, row: Row, inputs: Sequence[torch.Tensor]
) -> tuple[float, str]:
    """Returns the seconds of one call in PyTorch's faster layout, and its name."""
    torch.backends.cudnn.benchmark = True
    torch.backends.cudnn.allow_tf32 = row.precision == "high"
    torch.backends.cuda.matmul.allow_tf32 = row.precision == "high"
    inputs = row.to_peer(inputs)
    layouts = {"channels-first": torch.contiguous_format}
    if inputs[0].dim() in _CHANNELS_LAST and not row.judged_by_peer:
        layouts["channels-last"] = _CHANNELS_LAST[inputs[0].dim()]
    return min(
        (_time_layout(machine, row, inputs, layout), name)
        for name, layout in layouts.items()
    )


def time_compiled(machine: Machine, row: Row, inputs: Sequence[torch.Tensor]) -> float:
    """Returns the seconds of one call through `torch.compile`, in the faster layout."""

    def peer(*arguments: torch.Tensor) -> Any:
        return row.peer(*arguments)

    # Rows share their code, which PyTorch would soon refuse to compile again.
    torch.compiler.reset()
    backend = "inductor" if machine.cuda else "eager"
    compiled = torch.compile(peer, fullgraph=True, dynamic=False, backend=backend)
    return time_best_layout(machine, dataclasses.replace(row, peer=compiled), inputs)[0]


def _time_layout(
    machine: Machine,
    row: Row,
    inputs: Sequence[torch.Tensor],
    layout: torch.memory_format,
) -> float:
    rank = inputs[0].dim()
    first = [x.clone(memory_format=layout) if x.dim() == rank else x for x in inputs]
    sets = [first] + [
        [x.clone() if o.needed else x for x, o in zip(first, row.inputs, strict=False)]
        for _ in range(machine.count_sets(row.inputs) - 1)
    ]

    def run(rounds: int) -> None:
        # PyTorch reuses a freed block at once. Holding the latest outputs makes
        # them rotate, as Tuff's do.
        held: list[Any] = [None] * machine.count_output_sets(row)
        for index, arguments in enumerate(sets * rounds):
            held[index % len(held)] = None
            held[index % len(held)] = row.peer(*arguments)

    return (time_graph(run) if machine.cuda else time_host(run)) / len(sets)


def time_host(run: Callable[[int], None]) -> float:
    run(1)
    start = time.perf_counter()
    run(1)
    return time.perf_counter() - start


def time_graph(run: Callable[[int], None]) -> float:
    """Returns the median GPU seconds of one round, replayed from a CUDA graph."""
    # cuDNN tries its algorithms on the first call, which a capture forbids.
    stream = torch.cuda.Stream()  # type: ignore[no-untyped-call]
    torch.cuda.synchronize()
    with torch.cuda.stream(stream):
        run(1)
    torch.cuda.synchronize()

    def time_rounds(rounds: int) -> float:
        graph = torch.cuda.CUDAGraph()
        with torch.cuda.graph(graph, stream=stream):
            run(rounds)
        return time_replays(graph.replay) / rounds

    seconds = time_rounds(1)
    rounds = math.ceil(_REPLAY_SECONDS / seconds)
    return time_rounds(rounds) if rounds > 1 else seconds


def time_replays(replay: Callable[[], object]) -> float:
    """Returns the median GPU seconds. The host's count only if it cannot keep ahead."""
    for _ in range(_WARM_UP_REPLAYS):
        replay()
    events = [
        torch.cuda.Event(enable_timing=True)  # type: ignore[no-untyped-call]
        for _ in range(_TIMED_REPLAYS + 1)
    ]
    events[0].record()
    for event in events[1:]:
        replay()
        event.record()
    torch.cuda.synchronize()
    milliseconds = [a.elapsed_time(b) for a, b in itertools.pairwise(events)]
    return float(statistics.median(milliseconds)) / 1e3
