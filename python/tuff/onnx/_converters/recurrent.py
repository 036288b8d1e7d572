"""RNN, GRU and LSTM, each direction of which is one loop of the program."""

from __future__ import annotations

import itertools
from collections.abc import Callable, Sequence

import tuff
from tuff import ops
from tuff._tensor import Tensor
from tuff.onnx._registry import choose, converts, expect

type _Activation = Callable[[Tensor], Tensor]
# Gives the next state from a direction, one turn's projected input, and the state.
type _Cell = Callable[[int, Tensor, list[Tensor]], list[Tensor]]

_ACTIVATIONS: dict[str, _Activation] = {
    "relu": ops.relu,
    "sigmoid": ops.sigmoid,
    "softplus": ops.softplus,
    "softsign": ops.softsign,
    "tanh": ops.tanh,
}


def _read_activations(
    names: list[str] | None, defaults: list[str], count: int, clip: float | None
) -> list[list[_Activation]]:
    """Returns the activations of each of `count` directions."""

    def read(name: str) -> _Activation:
        function = choose("activations", name.lower(), _ACTIVATIONS)
        return function if clip is None else lambda x: function(x.clip(-clip, clip))

    functions = [read(name) for name in names or defaults * count]
    return [list(group) for group in itertools.batched(functions, len(defaults))]


def _recur(
    cell: _Cell,
    x: Tensor,
    w: Tensor,
    r: Tensor,
    bias: Tensor | None,
    lengths: Tensor | None,
    initial: Sequence[Tensor | None],
    direction: str,
    layout: int,
) -> list[Tensor]:
    backwards = choose(
        "direction",
        direction,
        {"forward": [False], "reverse": [True], "bidirectional": [False, True]},
    )
    if layout:
        x = ops.transpose(x, 0, 1)
        initial = [None if s is None else ops.transpose(s, 0, 1) for s in initial]
    turns, shape = x.shape[0], (x.shape[1], r.shape[2])

    def run(side: int) -> list[Tensor]:
        inputs = ops.linear(
            x, w[side], None if bias is None else bias[side, : w.shape[1]]
        )

        def step(turn: Tensor, carried: list[Tensor]) -> list[Tensor]:
            outputs, *state = carried
            time = turns - 1 - turn if backwards[side] else turn
            new = cell(side, ops.take(inputs, time, 0), state)
            output = new[0]
            if lengths is not None:
                is_live = (time < lengths).reshape(-1, 1)
                output = ops.where(is_live, output, 0.0)
                new = [
                    ops.where(is_live, a, b) for a, b in zip(new, state, strict=True)
                ]
            return [ops.index_copy(outputs, 0, time.reshape(1), output[None]), *new]

        state = [
            ops.zeros(shape, dtype=x.dtype) if s is None else s[side].reshape(shape)
            for s in initial
        ]
        results: list[Tensor] = tuff.fori_loop(
            0, turns, step, [ops.zeros((turns, *shape), dtype=x.dtype), *state]
        )
        return results

    outputs, *states = zip(*map(run, range(len(backwards))), strict=True)
    y = ops.stack(outputs, 1)
    return [
        ops.movedim(y, 2, 0) if layout else y,
        *(ops.stack(state, 1 if layout else 0) for state in states),
    ]


def _project(
    h: Tensor, r: Tensor, bias: Tensor | None, side: int, rows: slice = slice(None)
) -> Tensor:
    own = None if bias is None else bias[side, r.shape[1] :][rows]
    return ops.linear(h, r[side, rows], own)


@converts("RNN")
def rnn(
    x: Tensor,
    w: Tensor,
    r: Tensor,
    bias: Tensor | None = None,
    lengths: Tensor | None = None,
    h: Tensor | None = None,
    *,
    activations: list[str] | None = None,
    clip: float | None = None,
    direction: str = "forward",
    hidden_size: int = 0,
    layout: int = 0,
) -> list[Tensor]:
    functions = _read_activations(activations, ["tanh"], w.shape[0], clip)

    def cell(side: int, given: Tensor, state: list[Tensor]) -> list[Tensor]:
        return [functions[side][0](given + _project(state[0], r, bias, side))]

    return _recur(cell, x, w, r, bias, lengths, [h], direction, layout)


@converts("GRU")
def gru(
    x: Tensor,
    w: Tensor,
    r: Tensor,
    bias: Tensor | None = None,
    lengths: Tensor | None = None,
    h: Tensor | None = None,
    *,
    activations: list[str] | None = None,
    clip: float | None = None,
    direction: str = "forward",
    hidden_size: int = 0,
    layout: int = 0,
    linear_before_reset: int = 0,
) -> list[Tensor]:
    functions = _read_activations(activations, ["sigmoid", "tanh"], w.shape[0], clip)
    gates, rest = slice(2 * r.shape[2]), slice(2 * r.shape[2], None)

    def cell(side: int, given: Tensor, state: list[Tensor]) -> list[Tensor]:
        (f, g), (old,) = functions[side], state
        update, reset = ops.chunk(
            f(given[:, gates] + _project(old, r, bias, side, gates)), 2, 1
        )
        if linear_before_reset:
            recalled = reset * _project(old, r, bias, side, rest)
        else:
            recalled = _project(reset * old, r, bias, side, rest)
        return [(1 - update) * g(given[:, rest] + recalled) + update * old]

    return _recur(cell, x, w, r, bias, lengths, [h], direction, layout)


@converts("LSTM")
def lstm(
    x: Tensor,
    w: Tensor,
    r: Tensor,
    bias: Tensor | None = None,
    lengths: Tensor | None = None,
    h: Tensor | None = None,
    c: Tensor | None = None,
    peepholes: Tensor | None = None,
    *,
    activations: list[str] | None = None,
    clip: float | None = None,
    direction: str = "forward",
    hidden_size: int = 0,
    input_forget: int = 0,
    layout: int = 0,
) -> list[Tensor]:
    expect("input_forget", input_forget, 0)
    defaults = ["sigmoid", "tanh", "tanh"]
    functions = _read_activations(activations, defaults, w.shape[0], clip)
    # The cell's own state is not clipped.
    unclipped = _read_activations(activations, defaults, w.shape[0], None)

    def cell(side: int, given: Tensor, state: list[Tensor]) -> list[Tensor]:
        (f, g, _), (hidden, memory) = functions[side], state
        *gates, fresh = ops.chunk(given + _project(hidden, r, bias, side), 4, 1)

        def open_gate(index: int, memory: Tensor) -> Tensor:
            if peepholes is None:
                return f(gates[index])
            return f(gates[index] + peepholes[side].reshape(3, -1)[index] * memory)

        # The gates come in the order input, output, forget.
        memory = open_gate(2, memory) * memory + open_gate(0, memory) * g(fresh)
        return [open_gate(1, memory) * unclipped[side][2](memory), memory]

    return _recur(cell, x, w, r, bias, lengths, [h, c], direction, layout)
