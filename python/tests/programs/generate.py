"""Makes the program that belongs to a seed."""

import itertools
import random
from contextlib import suppress
from dataclasses import dataclass

import torch

from programs import draw_bodies, draw_patterns  # noqa: F401 (they register rules)
from programs.draw import Drawer, Setting, require
from programs.draw_ops import cast
from programs.ir import Function, write
from programs.model import Model, Unfit

FEATURES = frozenset({"dynamic", "gradients", "calls", "loops", "branches", "donation"})


@dataclass
class Program:
    seed: int
    function: Function
    # How many times it is called, with other extents each time.
    calls: int
    target: str
    # How many draws went into it, and how many more did not apply or were unfit.
    tally: dict

    def text(self, name="main"):
        return write(self.function, name)


def _draw_symbols(rng, calls):
    sizes = [1, 1, 2, 3, 4, 4, 5, 6, 7, 8, 8, 11, 12, 16, 19, 32, 33, 70]
    symbols = []
    while len(symbols) < rng.randint(1, 3):
        extent = [rng.choice(sizes) for _ in range(calls)]
        if rng.random() < 0.08:
            extent[-1] = 0
        if len(set(extent)) == calls:
            symbols.append(tuple(extent))
    return symbols


def _finish(d):
    """Returns all that nothing uses, and now and then a value that something does."""
    arguments = d.function.arguments
    results = [value for value in d.unused() if value not in arguments]
    results += [d.choice(d.values) for _ in range(2) if d.chance(0.25)]
    for value in results:
        estimate = d.model.estimates[value]
        # What has passed through a narrow float is only as accurate as that.
        if not d.model.fits(estimate, value.element):
            value = cast(d, value, estimate.grade)
        d.function.results.append(value)
    if "donation" in d.setting.features:
        for argument in arguments:
            argument.donated = d.chance(0.5)


def generate(seed, features=FEATURES):
    """Returns a program of 3 to 30 ops, not counting its constants."""
    for attempt in itertools.count():
        rng = random.Random(f"{seed} {attempt}")
        chances = {"dynamic": 0.4, "donation": 0.25}
        chosen = {f for f in sorted(FEATURES) if rng.random() < chances.get(f, 0.4)}
        chosen = frozenset(chosen & features)
        calls = rng.choice([2, 2, 3]) if "dynamic" in chosen else 1
        setting = Setting(
            random=rng,
            data=torch.Generator().manual_seed(rng.getrandbits(32)),
            model=Model(calls),
            features=chosen,
            element=rng.choice(["f32"] * 14 + ["f16", "f16", "bf16", "f64"]),
            symbols=_draw_symbols(rng, calls) if calls > 1 else [],
            specials=rng.random() < 0.1,
        )
        d = Drawer(setting)
        d.grow(rng.randint(3, 30))
        with suppress(Unfit):
            _finish(d)
            require(3 <= d.function.count_ops() <= 30)
            portable = setting.element != "f64" and rng.random() < 0.5
            target = "portable" if portable else "native"
            return Program(seed, d.function, calls, target, setting.tally)
