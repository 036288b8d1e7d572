"""A row of a benchmark: one op, as Tuff source and as PyTorch."""

import dataclasses
import math
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import torch

type Shape = tuple[int, ...]

F32, F16, I32, I64 = torch.float32, torch.float16, torch.int32, torch.int64
_ELEMENTS = {F32: "f32", F16: "f16", I32: "i32", I64: "i64"}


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
        return (
            f"func.func @main({', '.join(arguments)}) -> ({output_types}) {{\n"
            f"  {results} = tuff.{self.op} {', '.join(names)} {self.clauses}"
            f" {'' if schedule == 'default' else pin}\n"
            f"      : ({', '.join(map(str, self.inputs))}) -> ({output_types})\n"
            f"  return {results} : {output_types}\n"
            "}\n"
        )


@dataclass(frozen=True)
class Table:
    suite: str
    title: str
    rows: Sequence[Row]


def beside(*rows: Row) -> list[Row]:
    return [dataclasses.replace(row, extra=True) for row in rows]
