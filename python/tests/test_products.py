"""matmul and convolution under every schedule, across several tiles."""

import numpy as np
import pytest
import torch

import tuff

SCHEDULES = [
    "tiled",
    "tiled, tile = [64, 32, 8], thread = [8, 4], buffers = 2",
    "tiled, tile = [16, 16, 2], thread = [4, 4]",
    "tiled, split = 2",
    "loop",
    "row",
    "column, split = 3",
]
ELEMENTS = {"float32": "f32", "float64": "f64", "int8": "i8", "int64": "i64"}


def check(op, clauses, schedule, inputs, expected):
    """The inputs are small integers, so every order of summing is exact."""
    *types, result = (
        f"tensor<{'x'.join([*map(str, x.shape), ELEMENTS[x.dtype.name]])}>"
        for x in (*inputs, expected)
    )
    source = f"""
    func.func @main(%a: {types[0]}, %b: {types[1]}) -> {result} {{
      %y = tuff.{op} %a, %b {clauses} {{tuff.schedule = #tuff.schedule<{schedule}>}}
          : ({types[0]}, {types[1]}) -> {result}
      return %y : {result}
    }}"""
    module = tuff.compile(source, target="native")
    np.testing.assert_array_equal(np.asarray(module(*inputs)), expected)


def draw(shapes, dtype):
    generator = np.random.default_rng(0)
    return [generator.integers(-9, 10, shape).astype(dtype) for shape in shapes]


@pytest.mark.parametrize("schedule", SCHEDULES)
@pytest.mark.parametrize(
    ("shapes", "dtype"),
    [
        (((96, 40), (40, 136)), np.float32),
        (((2, 1, 37, 19), (3, 19, 70)), np.float32),
        (((3, 33, 21), (21,)), np.float64),
        (((2, 35, 18), (18, 41)), np.int8),
        (((34, 9), (9, 36)), np.int64),
    ],
)
def test_matmul(shapes, dtype, schedule):
    a, b = draw(shapes, dtype)
    check("matmul", "", schedule, (a, b), a @ b)


@pytest.mark.parametrize("schedule", SCHEDULES)
def test_convolution(schedule):
    x, w = draw(((3, 10, 13, 11), (42, 5, 3, 2)), np.float32)
    settings = {"stride": [2, 1], "padding": [1, 2], "dilation": [1, 3], "groups": 2}
    expected = torch.conv2d(torch.tensor(x), torch.tensor(w), **settings).numpy()
    clauses = " ".join(f"{name} = {value}" for name, value in settings.items())
    check("conv2d", clauses, schedule, (x, w), expected)


def test_operands_that_are_turned_first():
    a, b = draw(((2, 37, 19), (70, 19)), np.float32)
    check("linear", "", "tiled, turn = [1, 1], pack = [1, 1]", (a, b), a @ b.T)


def test_a_thread_takes_several_rows_of_a_matrix():
    a, b = draw(((3, 96), (20, 96)), np.float32)
    check("linear", "", "row, rows = 4, vector = 32", (a, b), a @ b.T)


@pytest.mark.parametrize("rows", [9, 2049])
def test_large_weights_have_a_variant_for_many_rows(rows):
    generator = np.random.default_rng(0)
    x, w = (generator.integers(-2, 3, (n, 512)).astype("f4") for n in (rows, 512))
    linear = tuff.jit(
        lambda x, w: tuff.ops.linear(x, w), target="native", dynamic_axes={0: {0: "n"}}
    )
    assert np.array_equal(np.asarray(linear(x, w)), x @ w.T)
