"""If, Loop and Scan, whose attributes are graphs."""

import inspect
import itertools
from collections.abc import Callable, Sequence

import numpy as np

import tuff
from tuff import ops
from tuff._native import Error
from tuff._tensor import Tensor
from tuff.onnx._graph import Graph
from tuff.onnx._registry import get_tensor, wrap_axis
from tuff.onnx._values import Computed, Known, Value

# Traces a graph on these inputs, within the scope of the node.
type _Run = Callable[[Graph, Sequence[Value]], list[Value]]

_MAX_TURNS = 1024


def _derive(tensor: Tensor, parts: Sequence[Value]) -> Value:
    result = Computed(tensor)
    result.sources = frozenset[str]().union(*(part.sources for part in parts))
    return result


def _branch(
    run: _Run, condition: Value, *, then_branch: Graph, else_branch: Graph
) -> list[Value]:
    def trace(graph: Graph) -> Callable[[], list[Tensor]]:
        return lambda: [get_tensor(value) for value in run(graph, [])]

    def is_constant() -> bool:
        try:
            return not condition.sources and condition.array().size == 1
        except Error:
            return False

    if not is_constant():
        try:
            results = tuff.cond(
                condition.tensor(), trace(then_branch), trace(else_branch)
            )
            return [_derive(result, [condition]) for result in results]
        except Error:
            # The branches differ in shape, or one suits other inputs alone.
            pass
    return run(then_branch if condition.array().item() else else_branch, [])


def _stack(rows: Sequence[Value], axis: int) -> Value:
    if not rows:
        raise Error("a scan output of no turns is not supported")
    return _derive(ops.stack([get_tensor(row) for row in rows], axis), rows)


def _check_turns(count: int) -> None:
    if count > _MAX_TURNS:
        raise Error(f"more than {_MAX_TURNS} turns are not supported")


def _loop(
    run: _Run,
    limit: Value | None = None,
    condition: Value | None = None,
    *initial: Value,
    body: Graph,
) -> list[Value]:
    count = None if limit is None else limit.array().item()
    going, state = condition or Known(True), list(initial)
    rows: list[list[Value]] = [[] for _ in body.outputs[1 + len(state) :]]
    for turn in itertools.count() if count is None else range(count):
        if condition and not going.array().item():
            break
        _check_turns(turn + 1)
        going, *results = run(body, [Known(np.int64(turn)), going, *state])
        state = results[: len(state)]
        for row, result in zip(rows, results[len(state) :], strict=True):
            row.append(result)
    return [*state, *(_stack(row, 0) for row in rows)]


def _scan(
    run: _Run,
    *inputs: Value,
    body: Graph,
    num_scan_inputs: int,
    scan_input_axes: Sequence[int] = (),
    scan_input_directions: Sequence[int] = (),
    scan_output_axes: Sequence[int] = (),
    scan_output_directions: Sequence[int] = (),
) -> list[Value]:
    if len(inputs) != len(body.inputs):
        raise Error("the batched form of opset 8 is not supported")
    state, scanned = list(inputs[:-num_scan_inputs]), inputs[-num_scan_inputs:]
    sequences = []
    for value, axis, backward in itertools.zip_longest(
        scanned, scan_input_axes, scan_input_directions
    ):
        x = ops.movedim(get_tensor(value), wrap_axis(axis or 0, len(value.shape)), 0)
        sequences.append(ops.flip(x, [0]) if backward else x)
    (count,) = {int(x.shape[0]) for x in sequences}
    _check_turns(count)
    rows: list[list[Value]] = [[] for _ in body.outputs[len(state) :]]
    for turn in range(count):
        results = run(body, [*state, *(_derive(x[turn], scanned) for x in sequences)])
        state = results[: len(state)]
        for row, result in zip(rows, results[len(state) :], strict=True):
            row.append(result)
    outputs = itertools.zip_longest(rows, scan_output_axes, scan_output_directions)
    return [*state, *(_stack(r[:: -1 if b else 1], a or 0) for r, a, b in outputs)]


class _Control:
    def __init__(self, trace: Callable[..., list[Value]]) -> None:
        self.trace = trace
        self.attributes = set(inspect.getfullargspec(trace).kwonlyargs)


CONTROL = {"If": _Control(_branch), "Loop": _Control(_loop), "Scan": _Control(_scan)}
