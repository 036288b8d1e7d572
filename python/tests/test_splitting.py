"""Seeded random graphs of primitives in one fusion, against NumPy.

This is what a decomposition hands to the splitter. The elements are i32, which
wraps, so every way of cutting and ordering the work gives the same bits.
"""

import math
import random

import numpy as np
import pytest

import tuff
from dice import SCALE


def get_type(array):
    return f"tensor<{''.join(f'{extent}x' for extent in array.shape)}i32>"


class Graph:
    def __init__(self, seed):
        self.random = random.Random(seed)
        self.numbers = np.random.default_rng(seed)
        self.values, self.inputs, self.lines = [], [], []
        self.add_input([self.random.choice([1, 3, 4, 8, 20]) for _ in range(3)])

    def add_input(self, shape, low=-9, high=10):
        self.values.append(self.numbers.integers(low, high, shape, dtype=np.int32))
        self.inputs.append(len(self.values) - 1)
        return self.inputs[-1]

    def add(self, op, operands, clauses, result):
        self.values.append(np.asarray(result, np.int32))
        names = ", ".join(f"%v{number}" for number in operands)
        types = ", ".join(get_type(self.values[number]) for number in operands)
        self.lines.append(
            f"%v{len(self.values) - 1} = tuff.{op} {names} {clauses}"
            f" : ({types}) -> {get_type(self.values[-1])}"
        )

    def find_partner(self, shape):
        """Returns a value that broadcasts to `shape`: an earlier one, if possible."""
        fitting = [
            number
            for number, value in enumerate(self.values)
            if all(a in (1, b) for a, b in zip(value.shape, shape, strict=True))
        ]
        if fitting and self.random.random() < 0.8:
            return self.random.choice(fitting)
        return self.add_input([self.random.choice([1, e, e]) for e in shape])

    def grow(self):
        choice = self.random.choice
        at = choice(range(len(self.values))[-4:])
        x, axis = self.values[at], choice(range(3))
        extent, dim = x.shape[axis], f"dim = {axis}"
        kinds = ["binary"] * 4 + ["reduce"] * 2 + ["permute", "reshape", "flip"]
        if x.size < 4000:
            kinds += ["cat", "pad", "gather", "matmul"]
        match choice(kinds):
            case "binary":
                op = choice(["add", "mul", "maximum"])
                other = self.find_partner(x.shape)
                function = np.multiply if op == "mul" else getattr(np, op)
                self.add(op, [at, other], "", function(x, self.values[other]))
            case "reduce":
                op = choice(["sum", "amax"])
                result = getattr(np, op)(x, axis, keepdims=True).astype(np.int32)
                self.add(op, [at], f"dim = [{axis}] keepdim = true", result)
            case "permute":
                dims = self.random.sample(range(3), 3)
                self.add("permute", [at], f"dims = {dims}", x.transpose(dims))
            case "reshape":
                shape = choice([(1, math.prod(x.shape[:2]), -1), x.shape[::-1]])
                self.add("reshape", [at], "", x.reshape(shape))
            case "flip":
                self.add("flip", [at], f"dims = [{axis}]", np.flip(x, axis))
            case "cat":
                same = [n for n, v in enumerate(self.values) if v.shape == x.shape]
                parts = [at] + [choice(same) for _ in range(choice([1, 2, 4]))]
                result = np.concatenate([self.values[n] for n in parts], axis)
                self.add("cat", parts, dim, result)
            case "pad":
                result = np.pad(x, [(0, 0), (0, 0), (1, 3)], constant_values=7)
                self.add("pad", [at], "pad = [1, 3] value = 7", result)
            case "gather":
                shape = [*x.shape[:axis], choice([2, 8]), *x.shape[axis + 1 :]]
                index = self.add_input(shape, -extent, extent)
                result = np.take_along_axis(x, self.values[index], axis)
                self.add("gather", [at, index], dim, result)
            case "matmul":
                other = self.add_input((1, x.shape[2], choice([1, 12])))
                self.add("matmul", [at, other], "", x @ self.values[other])

    def write(self, results):
        def join(pattern, numbers):
            return ", ".join(
                pattern.format(n, get_type(self.values[n])) for n in numbers
            )

        given, returned = join("{1}", self.inputs), join("{1}", results)
        outputs = ", ".join(f"%y#{number}" for number in range(len(results)))
        body = "\n".join(self.lines)
        return f"""
        func.func @main({join("%x{}: {}", self.inputs)}) -> ({returned}) {{
          %y:{len(results)} = tuff_kernel.fusion({join("%x{}", self.inputs)})
              : ({given}) -> ({returned}) {{
          ^bb0({join("%v{}: {}", self.inputs)}):
            {body}
            tuff_kernel.yield {join("%v{}", results)} : {returned}
          }}
          return {outputs} : {returned}
        }}"""


@pytest.mark.parametrize("target", ["native", "portable"])
@pytest.mark.parametrize("seed", range(25 * SCALE))
def test_any_cut_gives_the_same_values(seed, target):
    graph = Graph(seed)
    for _ in range(3 + seed % 14):
        graph.grow()
    results = [len(graph.values) - 1, graph.random.randrange(len(graph.values))]
    source = graph.write(results)
    module = tuff.compile(source, target=target)
    actual = module(*(graph.values[number] for number in graph.inputs))
    for tensor, number in zip(actual, results, strict=True):
        np.testing.assert_array_equal(np.asarray(tensor), graph.values[number], source)
