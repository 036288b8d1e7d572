"""A row of a benchmark: one op, as Tuff source and as PyTorch."""

import dataclasses
import math
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import torch

type Shape = tuple[int, ...]

F32, F16, I32, I64 = torch.float32, torch.float16, torch.int32, torch.int64
_ELEMENTS = {F32: "f32", F16: "f16", I32: "i32", I64: "i64", torch.uint8: "ui8"}


@dataclass(frozen=True)
class Operand:
    """An input or output of an op, as Tuff types it."""

    shape: Shape
    dtype: torch.dtype
    # False for the input from which a backward op takes only the shape.
    needed: bool = True

    @property
    def size(self) -> int:
        return math.prod(self.shape) * self.dtype.itemsize

    def __str__(self) -> str:
        return f"tensor<{'x'.join([*map(str, self.shape), _ELEMENTS[self.dtype]])}>"


@dataclass(frozen=True)
class Row:
    name: str
    op: str
    clauses: str
    inputs: Sequence[Operand]
    outputs: Sequence[Operand]
    # The same op in PyTorch.
    peer: Callable[..., Any]
    # Computes the input that holds indices from the one before it.
    find_indices: Callable[[torch.Tensor], torch.Tensor] | None = None
    # Zero for an op that is bound by bandwidth.
    flops: int = 0
    # Whether the row is shown beside its suite, outside the geometric mean.
    extra: bool = False
    # Gives the expected result, where the peer leaves the order of ties open.
    oracle: Callable[..., Any] | None = None
    # By position, what to do to an input that must not be standard normal.
    adjust: Mapping[int, Callable[[torch.Tensor], torch.Tensor]] = dataclasses.field(
        default_factory=dict
    )
    # Turns Tuff's inputs into PyTorch's, outside the timing.
    prepare: Callable[..., Any] | None = None
    # Whether an element may also be off by twice PyTorch's worst error. Flash
    # attention rounds on the way, and its rows differ widely in size.
    judged_by_peer: bool = False
    # "high" is compared with TF32.
    precision: str = "highest"
    # Whether Tuff's tensors have their channels last. `inputs` and `outputs` are as
    # they lie in memory, while `peer` takes and gives channels first.
    channels_last: bool = False
    # Lines of MLIR from %in0... to %out0..., in the place of `op`. They have `{pin}`
    # where a schedule goes.
    body: str = ""

    def to_peer(self, inputs: Sequence[torch.Tensor]) -> list[torch.Tensor]:
        if self.prepare:
            return list(self.prepare(*inputs))
        return [x.movedim(-1, 1) if self.channels_last else x for x in inputs]

    def to_stored(self, x: torch.Tensor) -> torch.Tensor:
        return x.movedim(1, -1) if self.channels_last else x

    @property
    def necessary_bytes(self) -> int:
        return sum(o.size for o in (*self.inputs, *self.outputs) if o.needed)

    def source(self, schedule: str = "default") -> str:
        """Returns the program, with `schedule` pinned unless it is "default"."""
        pin = f"{{tuff.schedule = #tuff.schedule<{schedule}>}}"
        names = [f"%in{index}" for index in range(len(self.inputs))]
        arguments = [f"{n}: {t}" for n, t in zip(names, self.inputs, strict=True)]
        results = ", ".join(f"%out{index}" for index in range(len(self.outputs)))
        output_types = ", ".join(map(str, self.outputs))
        body = self.body.replace("{pin}", "" if schedule == "default" else pin) or (
            f"  {results} = tuff.{self.op} {', '.join(names)} {self.clauses}"
            f" {'' if schedule == 'default' else pin}\n"
            f"      : ({', '.join(map(str, self.inputs))}) -> ({output_types})\n"
        )
        return (
            f"func.func @main({', '.join(arguments)}) -> ({output_types}) {{\n"
            f"{body}  return {results} : {output_types}\n"
            "}\n"
        )


@dataclass(frozen=True)
class Table:
    suite: str
    title: str
    rows: Sequence[Row]


def beside(*rows: Row) -> list[Row]:
    return [dataclasses.replace(row, extra=True) for row in rows]


def compose(row: Row, line: str, inputs: Sequence[Operand], last: bool) -> Row:
    """Returns `row` with `line` as its body, which makes %y from %x0, %x1...

    With `last`, the function takes and gives its tensors with the channels last.
    """

    def store(operand: Operand) -> Operand:
        batch, channels, *rest = operand.shape
        shape = (batch, *rest, channels) if last else operand.shape
        return dataclasses.replace(operand, shape=shape)

    def permute(target: str, source: str, operand: Operand, inward: bool) -> str:
        rank = len(operand.shape)
        dims = [0, rank - 1, *range(1, rank - 1)] if inward else [0, *range(2, rank), 1]
        types = (store(operand), operand) if inward else (operand, store(operand))
        return (
            f"  {target} = tuff.permute {source} "
            f"dims = {dims if last else list(range(rank))} : ({types[0]}) -> {types[1]}\n"
        )

    body = [permute(f"%x{i}", f"%in{i}", x, True) for i, x in enumerate(inputs)]
    body += [f"  {line}\n", permute("%out0", "%y", row.outputs[0], False)]
    return dataclasses.replace(
        row,
        inputs=[store(x) for x in inputs],
        outputs=[store(row.outputs[0])],
        channels_last=last,
        body="".join(body),
    )


def with_channels_last(row: Row) -> Row:
    names = ", ".join(f"%x{index}" for index in range(len(row.inputs)))
    types = f"({', '.join(map(str, row.inputs))}) -> {row.outputs[0]}"
    line = f"%y = tuff.{row.op} {names} {row.clauses} {{pin}} : {types}"
    return compose(row, line, row.inputs, last=True)
