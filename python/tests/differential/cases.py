"""The register of cases: for each op, how to draw a call and what judges it."""

from collections.abc import Callable
from dataclasses import dataclass

import torch

from differential.compare import EXACT, Tolerance

NAMESPACES = [torch.nn.functional, torch, torch.linalg, torch.special, torch.ops.aten]


class Args:
    """The arguments of one call."""

    def __init__(self, *args, **kwargs):
        self.args = args
        self.kwargs = kwargs
        self.dtypes = None
        self.tolerance = None
        self.schedule = None

    def giving(self, *dtypes):
        """Names the type of each result, where the oracle's do not tell."""
        self.dtypes = dtypes
        return self

    def within(self, tolerance):
        """Gives this call a tolerance of its own."""
        self.tolerance = tolerance
        return self

    def pinned(self, schedule):
        """Pins the op's schedule, such as "row, team = 32". None pins nothing."""
        self.schedule = schedule
        return self

    def call(self, function):
        return function(*self.args, **self.kwargs)

    def map(self, function):
        """Returns the arguments with `function` applied to each tensor."""

        def visit(value):
            if type(value) in (list, tuple):
                return type(value)(map(visit, value))
            return function(value) if isinstance(value, torch.Tensor) else value

        kwargs = {name: visit(value) for name, value in self.kwargs.items()}
        return Args(*visit(self.args), **kwargs)

    def tensors(self):
        found = []
        self.map(found.append)
        return found

    def __str__(self):
        shown = self.map(lambda x: f"<{x.dtype} {list(x.shape)}>".replace("torch.", ""))
        named = [f"{name}={value}" for name, value in shown.kwargs.items()]
        text = f"({', '.join([*map(str, shown.args), *named])})"
        return f"{text} on the schedule <{self.schedule}>" if self.schedule else text


@dataclass(frozen=True)
class Case:
    op: str
    generator: Callable
    oracle: Callable
    tolerance: Tolerance
    run: Callable | None
    widen: bool
    calls: float


# The cases of each family and op.
CASES: dict[tuple[str, str], list[Case]] = {}


def find_in_pytorch(op):
    for namespace in NAMESPACES:
        if callable(function := getattr(namespace, op, None)):
            return function
    raise LookupError(f"PyTorch has no function {op}, so its case needs an oracle")


def case(*ops, oracle=None, tolerance=EXACT, run=None, widen=True, calls=1):
    """Registers the decorated generator for `ops`. An op may have several.

    oracle: gives the expected tensor or tensors. The default is the function of
        the op's name in `torch.nn.functional`, `torch`, `torch.linalg`,
        `torch.special` or ATen.
    run: stands in for the function in `tuff.ops`, to adapt its arguments, or to
        turn results that are not unique into something that is. It may return
        tensors of PyTorch too; `torch.from_dlpack` converts.
    widen: if false, the oracle gets the operands in their own types, and the
        results must have the types of its own.
    calls: scales how many calls are drawn.

    `oracle`, `tolerance` and `run` may be dictionaries by op.
    """

    def register(generator):
        family = generator.__module__.rpartition("cases_")[2]
        for op in ops:
            own_oracle, own_tolerance, own_run = (
                value.get(op) if isinstance(value, dict) else value
                for value in (oracle, tolerance, run)
            )
            CASES.setdefault((family, op), []).append(
                Case(
                    op,
                    generator,
                    own_oracle or find_in_pytorch(op),
                    own_tolerance or EXACT,
                    own_run,
                    widen,
                    calls,
                )
            )
        return generator

    return register
