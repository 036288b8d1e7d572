"""The parts of a random program, and its text."""

import itertools
import json
from collections.abc import Callable
from dataclasses import dataclass, field

import torch

FLOATS = {
    "f64": torch.float64,
    "f32": torch.float32,
    "f16": torch.float16,
    "bf16": torch.bfloat16,
}
INTEGERS = {
    "i64": torch.int64,
    "i32": torch.int32,
    "i16": torch.int16,
    "i8": torch.int8,
    "ui8": torch.uint8,
}
DTYPES = {**FLOATS, **INTEGERS, "i1": torch.bool}


def varies(extent):
    """A program is called once or more. An extent holds its size in each call."""
    return len(set(extent)) > 1


@dataclass(eq=False)
class Value:
    element: str
    extents: tuple
    # An argument of the program has a tensor for each call. Floats are kept as f64.
    data: list | None = None
    donated: bool = False

    @property
    def rank(self):
        return len(self.extents)

    @property
    def is_float(self):
        return self.element in FLOATS

    @property
    def is_static(self):
        return not any(map(varies, self.extents))

    @property
    def type(self):
        sizes = "".join("?x" if varies(e) else f"{e[0]}x" for e in self.extents)
        return f"tensor<{sizes}{self.element}>"

    def shape(self, call):
        return tuple(extent[call] for extent in self.extents)

    def is_like(self, other):
        return (self.element, self.extents) == (other.element, other.extents)


@dataclass(eq=False)
class Function:
    arguments: list
    statements: list
    results: list

    def walk(self):
        for statement in self.statements:
            yield statement
            for body in statement.bodies:
                yield from body.walk()

    def count_ops(self):
        return sum(statement.name != "constant" for statement in self.walk())


@dataclass(eq=False)
class Statement:
    """A tuff op, or one of "call", "vjp", "for" and "if", which have bodies.

    A body's arguments stand for the last operands: those after the condition of
    "if", or after the gradients of "vjp". The first ones of "for" are carried.
    """

    name: str
    # None stands for an absent operand.
    operands: list
    clauses: dict = field(default_factory=dict)
    # Takes the number of the call and the operands' tensors.
    compute: Callable | None = None
    results: list = field(default_factory=list)
    bodies: list = field(default_factory=list)


def get_raw(tensor, element):
    """Returns the bytes of a tensor as a buffer holds them."""
    flat = tensor.to(DTYPES[element]).flatten()
    return (
        torch.empty(len(flat), dtype=flat.dtype).copy_(flat).view(torch.uint8).numpy()
    )


def _spell_elements(tensor, element):
    flat = tensor.flatten()
    if element == "i1":
        return json.dumps(tensor.tolist()) if len(flat) else ""
    raw = get_raw(flat, element).reshape(len(flat), DTYPES[element].itemsize)
    if len(flat) and (raw == raw[0]).all():
        number = flat[0].item()
        if element not in FLOATS or (abs(number) < 1e4 and number * 16 % 1 == 0):
            return repr(number)
        raw = raw[0]
    return f'"0x{raw.tobytes().hex()}"' if len(flat) else ""


def _types(values):
    return ", ".join(value.type for value in values if value)


class _Writer:
    def __init__(self, name):
        self.name = name
        self.functions = []
        self.numbers = itertools.count()

    def function(self, function, heading):
        names = {value: f"%a{i}" for i, value in enumerate(function.arguments)}
        arguments = ", ".join(
            f"{name}: {value.type}{' {tuff.donate}' * value.donated}"
            for value, name in names.items()
        )
        lines = self.body(function, names, "return")
        results = _types(function.results)
        lines = [f"func.func {heading}({arguments}) -> ({results}) {{", *lines, "}"]
        self.functions.append("\n".join(lines) + "\n")

    def body(self, function, names, terminator):
        lines = []
        for statement in function.statements:
            names |= {value: self.fresh() for value in statement.results}
            operands = [names[v] if v else "none" for v in statement.operands]
            write = getattr(self, f"write_{statement.name}", self.write_op)
            results = ", ".join(names[value] for value in statement.results)
            lines += write(statement, results, operands)
        results = ", ".join(names[value] for value in function.results)
        lines.append(f"{terminator} {results} : {_types(function.results)}")
        return [f"  {line}" for line in lines]

    def fresh(self):
        return f"%v{next(self.numbers)}"

    def callee(self, statement):
        name = f"@{self.name}_{next(self.numbers)}"
        self.function(statement.bodies[0], f"private {name}")
        return name

    def region(self, body, operands):
        names = dict(zip(body.arguments, operands, strict=True))
        return self.body(body, names, "scf.yield")

    @staticmethod
    def signature(operands, results):
        return f": ({_types(operands)}) -> ({_types(results)})"

    def write_op(self, op, results, operands):
        while operands and operands[-1] == "none":
            operands.pop()
        words = [f"{results} = tuff.{op.name}", ", ".join(operands)]
        words += [f"{name} = {json.dumps(v)}" for name, v in op.clauses.items()]
        return [
            " ".join(filter(None, [*words, self.signature(op.operands, op.results)]))
        ]

    def write_constant(self, op, results, _):
        elements = _spell_elements(op.compute(0), op.results[0].element)
        return [f"{results} = tuff.constant dense<{elements}> : {op.results[0].type}"]

    def write_call(self, op, results, operands):
        call = f"func.call {self.callee(op)}({', '.join(operands)})"
        return [f"{results} = {call} {self.signature(op.operands, op.results)}"]

    def write_vjp(self, op, results, operands):
        count = len(op.bodies[0].results)
        return [
            f"{results} = tuff.vjp {self.callee(op)}({', '.join(operands[count:])}) "
            f"grad_outputs({', '.join(operands[:count])}) wrt = {op.clauses['wrt']} "
            f"with_results = {json.dumps(op.clauses['with_results'])} "
            + self.signature(op.operands[count:] + op.operands[:count], op.results)
        ]

    def write_for(self, op, results, operands):
        carried = [self.fresh() for _ in op.results]
        starts = ", ".join(map(" = ".join, zip(carried, operands, strict=False)))
        bounds = {self.fresh(): number for number in (0, op.clauses["steps"], 1)}
        start, end, step = bounds
        return [
            *(f"{name} = arith.constant {n} : index" for name, n in bounds.items()),
            f"{results} = scf.for {self.fresh()} = {start} to {end} step {step} "
            f"iter_args({starts}) -> ({_types(op.results)}) {{",
            *self.region(op.bodies[0], carried + operands[len(carried) :]),
            "}",
        ]

    def write_if(self, op, results, operands):
        condition = self.fresh()
        return [
            f"{condition} = tensor.extract {operands[0]}[] : tensor<i1>",
            f"{results} = scf.if {condition} -> ({_types(op.results)}) {{",
            *self.region(op.bodies[0], operands[1:]),
            "} else {",
            *self.region(op.bodies[1], operands[1:]),
            "}",
        ]


def write(function, name="main"):
    """Returns the text of `function` and of those that it calls."""
    writer = _Writer(name)
    writer.function(function, f"@{name}")
    return "\n".join(writer.functions)
