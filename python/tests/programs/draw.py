"""Draws the values and statements of a program, and keeps those that are fit."""

import math
import random
from contextlib import suppress
from dataclasses import dataclass, field

import torch

from programs.ir import DTYPES, FLOATS, Function, Statement, Value, varies
from programs.model import Model, Unfit, round_to

SIZES = [1, 1, 2, 2, 3, 3, 4, 4, 5, 6, 7, 8, 8, 9, 12, 16, 17, 32, 33, 64, 100, 257]
MAX_VOLUME = 12_000
_ELEMENTS = {dtype: element for element, dtype in DTYPES.items()}

# Functions that add a few statements to a Drawer, and their weights.
RULES = {}


def rule(weight, feature=None):
    def register(function):
        RULES[function] = weight, feature
        return function

    return register


def require(condition):
    if not condition:
        raise Unfit("the draw does not apply")


@dataclass
class Setting:
    """What all the functions of one program share."""

    random: random.Random
    data: torch.Generator
    model: Model
    features: frozenset
    # The float that new values have, unless they must match others.
    element: str
    # The extents of the dynamic axes.
    symbols: list
    # Whether arguments may hold NaN and infinities.
    specials: bool
    # How many draws the model has kept and refused.
    tally: dict = field(default_factory=lambda: {"kept": 0, "refused": 0})


class Drawer:
    """Builds one function. A body has `arguments`; a program adds them as it goes."""

    def __init__(self, setting, arguments=(), depth=0, differentiated=False):
        self.setting = setting
        self.model = setting.model
        self.random = setting.random
        self.choice = setting.random.choice
        self.between = setting.random.randint
        self.function = Function(list(arguments), [], [])
        self.values = list(arguments)
        self.depth = depth
        self.differentiated = differentiated

    def chance(self, probability):
        return self.random.random() < probability

    def fixed(self, *sizes):
        return tuple((size,) * self.model.calls for size in sizes)

    def extents(self, rank):
        while True:
            extents = [
                self.choice(self.setting.symbols)
                if self.setting.symbols and self.chance(0.35)
                else self.fixed(self.choice(SIZES))[0]
                for _ in range(rank)
            ]
            if math.prod(map(max, extents)) <= MAX_VOLUME // 4:
                return tuple(extents)

    def size(self, value, axis):
        """Returns an extent that must be static."""
        require(not varies(value.extents[axis]))
        return value.extents[axis][0]

    def axis(self, value):
        """Returns an axis, counted from either end."""
        require(value.rank)
        return self.between(-value.rank, value.rank - 1)

    def tensor(self, element, shape, low=None, high=None, style=None):
        generator = self.setting.data
        if element not in FLOATS:
            if low is None:
                low, high = {"i1": (0, 1), "ui8": (0, 255)}.get(element, (-9, 9))
            tensor = torch.randint(low, high + 1, shape, generator=generator)
            return tensor.to(DTYPES[element])
        low, high = (-2, 2) if low is None else (low, high)
        tensor = torch.rand(shape, generator=generator, dtype=torch.float64)
        tensor = low + (high - low) * tensor
        if style == "round":
            tensor = (tensor * 4).ceil() / 4
        if style == "special":
            for special in (math.nan, math.inf, -math.inf, 0.0, -0.0):
                tensor[torch.rand(shape, generator=generator) < 0.02] = special
        return round_to(tensor, element)

    def argument(self, element, extents, low=None, high=None):
        require(math.prod(map(max, extents)) <= MAX_VOLUME)
        style = "round" if self.chance(0.35) else None
        if self.setting.specials and low is None and self.chance(0.5):
            style = "special"
        value = Value(element, tuple(extents))
        value.data = [
            self.tensor(element, value.shape(call), low, high, style)
            for call in range(self.model.calls)
        ]
        self.model.bind(value)
        self.function.arguments.append(value)
        self.values.append(value)
        return value

    def constant(self, element, extents, low=None, high=None):
        require(not any(map(varies, extents)))
        shape = [extent[0] for extent in extents]
        require(math.prod(shape) <= MAX_VOLUME)
        style = "round" if self.chance(0.35) else None
        tensor = self.tensor(element, shape, low, high, style)
        return self.op("constant", [], lambda: tensor, element=element)

    def splat(self, number, element, extents=()):
        require(not any(map(varies, extents)))
        tensor = torch.full([extent[0] for extent in extents], float(number))
        tensor = round_to(tensor.double(), element)
        return self.op("constant", [], lambda: tensor, element=element)

    def fresh(self, element, extents, low=None, high=None):
        """Returns a new argument or constant."""
        if self.depth or (not any(map(varies, extents)) and self.chance(0.35)):
            return self.constant(element, extents, low, high)
        return self.argument(element, extents, low, high)

    def unused(self):
        used = {value for s in self.function.statements for value in s.operands}
        return [value for value in self.values if value not in used]

    def find(self, wanted):
        """Returns a value: most often a recent one that nothing uses yet."""
        for values in (self.unused() if self.chance(0.7) else [], self.values):
            if fitting := list(filter(wanted, values)):
                return fitting[-1] if self.chance(0.5) else self.choice(fitting)
        return None

    def pick(self, ranks=range(6), kinds=FLOATS):
        value = self.find(lambda v: v.rank in ranks and v.element in kinds)
        if value and (self.depth or self.chance(0.93)):
            return value
        element = self.setting.element
        if element not in kinds or (len(kinds) > len(FLOATS) and self.chance(0.2)):
            element = self.choice([k for k in kinds if k not in FLOATS])
        usual = [rank for rank in (0, 1, 2, 2, 2, 3, 3, 4, 4, 5) if rank in ranks]
        return self.fresh(element, self.extents(self.choice(usual)))

    def like(self, element, extents):
        """Returns a value of this type, old or new."""
        wanted = Value(element, tuple(extents))
        return (self.chance(0.7) and self.find(wanted.is_like)) or self.fresh(
            element, extents
        )

    def partner(self, value, element=None):
        """Returns a value that broadcasts with `value`."""
        element = element or value.element
        one = self.fixed(1)[0]

        def broadcasts(other):
            pairs = zip(other.extents[::-1], value.extents[::-1], strict=False)
            return other.element == element and all(
                a == b or one in (a, b) for a, b in pairs
            )

        if self.chance(0.6) and (found := self.find(broadcasts)) not in (None, value):
            return found
        if self.chance(0.05) and element == value.element:
            return value
        extents = [one if self.chance(0.3) else extent for extent in value.extents]
        if self.chance(0.4):
            extents = extents[self.between(0, value.rank) :]
        return self.fresh(element, extents)

    def op(self, name, operands, compute, element=None, by_call=False, **clauses):
        """Adds an op, and returns its result or a list of them.

        Float results have `element`, or else the type of the first float operand.
        `compute` takes the operands, after the call's number if `by_call` is set.
        """
        statement = Statement(name, operands, clauses)
        statement.compute = compute if by_call else lambda _, *x: compute(*x)
        calls = []
        for call in range(self.model.calls):
            tensors = [v and self.model.estimates[v].calls[call][0] for v in operands]
            try:
                results = statement.compute(call, *tensors)
            except (RuntimeError, IndexError, ValueError) as error:
                raise Unfit(str(error)) from None
            calls.append(results if isinstance(results, tuple | list) else [results])
        for tensors in zip(*calls, strict=True):
            require(tensors[0].ndim <= 6)
            require(all(tensor.numel() <= MAX_VOLUME for tensor in tensors))
            kind = _ELEMENTS[tensors[0].dtype]
            if kind in FLOATS:
                kind = element or next(v.element for v in operands if v and v.is_float)
            extents = tuple(zip(*(tensor.shape for tensor in tensors), strict=True))
            statement.results.append(Value(kind, extents))
        results = self.add(statement)
        return results[0] if len(results) == 1 else results

    def add(self, statement):
        self.model.step(statement)
        self.function.statements.append(statement)
        if statement.name != "constant":
            self.values += statement.results
        return statement.results

    def grow(self, count):
        """Adds statements until there are `count` ops, or draws keep failing."""
        rules = [
            (function, weight)
            for function, (weight, feature) in RULES.items()
            if feature is None or feature in self.setting.features
        ]
        functions, weights = zip(*rules, strict=True)
        lists = self.function.arguments, self.function.statements, self.values
        for _ in range(20 * count):
            if self.function.count_ops() >= count:
                return
            lengths = list(map(len, lists))
            with suppress(Unfit):
                self.random.choices(functions, weights)[0](self)
                require(self.function.count_ops() <= count + 2)
                self.setting.tally["kept"] += 1
                continue
            self.setting.tally["refused"] += 1
            for items, length in zip(lists, lengths, strict=True):
                del items[length:]
