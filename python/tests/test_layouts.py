"""Networks that are kept channels last for matrix units give the same results.

Inputs are small integers, so every sum is exact, in whatever order it is taken.
"""

import random

import numpy as np
import pytest

import tuff
from dice import SCALE
from tuff import ops
from units import get_side


class Network:
    """Random layers, each of which reads one of the latest values."""

    def __init__(self, seed):
        self._seed = seed
        chance = random.Random(seed)
        self.rank = chance.choice([1, 2, 2, 2, 3])
        side = {1: 40, 2: 11, 3: 5}[self.rank]
        plane = [chance.randint(side - 2, side + 1) for _ in range(self.rank)]
        self.shape = chance.randint(1, 3), chance.choice([3, 8, 16]), *plane
        self.is_dynamic = chance.random() < 0.2
        self.is_last = chance.random() < 0.2

    def _call(self, name, *arguments, **options):
        return getattr(ops, name.format(self.rank))(*arguments, **options)

    def _convolve(self, x, chance, weigh):
        before, after = x.shape[1], chance.choice([2, 8, 8, 12, 16, 16])
        groups = chance.choice([1, 1, 1, before, 2 - before % 2])
        after = before if groups == before else after
        taps = [chance.choice([1, 2, 3])] * self.rank
        options = {"stride": chance.choice([1, 1, 2]), "groups": groups}
        options["bias"] = weigh(after) if chance.random() < 0.5 else None
        if chance.random() < 0.25 and max(x.shape[2:]) < 8:
            weight = weigh(before, after // groups, *taps)
            return self._call("conv_transpose{}d", x, weight, **options)
        weight = weigh(after, before // groups, *taps)
        return self._call("conv{}d", x, weight, padding=taps[0] // 2, **options)

    def _add_layer(self, values, chance, weigh):
        x = chance.choice(values[-2:])
        alike = [y for y in values if y.shape[2:] == x.shape[2:]]
        kind = chance.choice(
            ["conv", "conv", "conv", "relu", "add", "cat", "max", "mean"]
        )
        if kind == "relu":
            return ops.relu(x + weigh(x.shape[1], *[1] * self.rank))
        if kind == "add":
            return x + next(y for y in alike if y.shape[1] == x.shape[1])
        if kind == "cat":
            return ops.cat([x, chance.choice(alike)], 1)
        if kind == "max":
            return self._call("max_pool{}d", x, 3, chance.choice([1, 2]), 1)
        if kind == "mean":
            return self._call("avg_pool{}d", x, 2, 2, 1)
        return self._convolve(x, chance, weigh)

    def __call__(self, x, weigh):
        """`weigh` gives the next weight, from its shape."""
        chance = random.Random(self._seed)
        values = [ops.movedim(x, -1, 1) if self.is_last else x]
        for _ in range(6):
            values.append(self._add_layer(values, chance, weigh))
        y = self._convolve(values[-1], chance, weigh)
        return ops.movedim(y, 1, -1) if self.is_last else y


def draw(generator, shape):
    return generator.choice([-1, 0, 0, 1], shape).astype(np.float16)


def compute(function, arguments, **options):
    results = tuff.jit(function, **options)(*arguments)
    return [np.asarray(result) for result in results]


@pytest.mark.parametrize("seed", range(6 * SCALE))
def test_a_random_network_and_its_gradients(seed):
    get_side("f16")
    network, generator = Network(seed), np.random.default_rng(seed)
    x = draw(generator, network.shape)
    x = np.moveaxis(x, 1, -1) if network.is_last else x
    weights = []

    def make_weight(*shape):
        weights.append(draw(generator, shape))
        return weights[-1]

    tuff.jit(lambda x: network(x, make_weight), device="reference").trace(x)

    def forward(x, weights):
        given = iter(weights)
        return network(x, lambda *_: next(given))

    def train(x, weights):
        y, pull = tuff.vjp(forward, x, weights)
        dx, gradients = pull(ops.sign(y))
        return y, dx, *gradients

    def infer(x):
        return [forward(x, weights)]

    function, arguments = (train, [x, weights]) if seed % 2 else (infer, [x])
    axes = {"x": {0: "batch"}} if network.is_dynamic else None
    actual = compute(
        function, arguments, target="native", dynamic_axes=axes, freeze=True
    )
    expected = compute(function, arguments, device="reference")
    for ours, wanted in zip(actual, expected, strict=True):
        np.testing.assert_array_equal(ours, wanted)
