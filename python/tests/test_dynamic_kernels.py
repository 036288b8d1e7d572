"""One module for each kind of kernel meets sizes on both sides of its variants' bounds.

Inputs are small whole numbers wherever that makes every order of summing exact.
"""

import numpy as np
import pytest
import torch
from torch.nn import functional

import tuff


def build(body, operands, result, target="native"):
    """Compiles ops that go from %0, %1, ... to %y. `T` stands for the whole type."""
    types = [f"tensor<{shape}xf32>" for shape in operands.split()]
    result = f"tensor<{result}xf32>"
    arguments = ", ".join(f"%{i}: {kind}" for i, kind in enumerate(types))
    body = body.replace(": T", f": ({', '.join(types)}) -> {result}")
    source = (
        f"func.func @main({arguments}) -> {result} {{ {body} return %y : {result} }}"
    )
    return tuff.compile(source, target=target)


def check(module, oracle, *shapes, rtol=0.0):
    generator = np.random.default_rng(0)
    inputs = [generator.integers(-4, 5, shape).astype(np.float32) for shape in shapes]
    expected = oracle(*(torch.from_numpy(x).double() for x in inputs)).float().numpy()
    actual = np.asarray(module(*inputs))
    assert actual.shape == expected.shape
    np.testing.assert_allclose(actual, expected, rtol=rtol, err_msg=str(shapes))


@pytest.mark.parametrize("target", ["native", "portable"])
def test_broadcasts(target):
    module = build("%y = tuff.add %0, %1 : T", "?x?x? ?x1", "?x?x?", target)
    for n, c, w in [(0, 2, 3), (2, 3, 0), (1, 1, 1), (3, 5, 7), (2, 3, 8), (5, 9, 132)]:
        check(module, torch.add, (n, c, w), (c, 1))


def test_more_workgroups_than_one_axis_of_the_grid_holds():
    schedule = "{tuff.schedule = #tuff.schedule<loop, tile = 1, workgroup = 1>}"
    module = build(f"%y = tuff.neg %0 {schedule} : T", "?", "?", "portable")
    for count in [65535, 65536, 140_001]:
        check(module, torch.neg, count)


def test_transposition():
    module = build("%y = tuff.permute %0 dims = [0, 2, 1] : T", "?x?x?", "?x?x?")
    for shape in [(1, 1, 1), (2, 0, 4), (2, 8, 132), (3, 67, 5), (2, 4, 7)]:
        check(module, lambda x: x.permute(0, 2, 1), shape)


def test_cat_with_empty_parts():
    module = build("%y = tuff.cat %0, %1 dim = 1 : T", "?x? ?x?", "?x?")
    for left, right in [(0, 0), (0, 5), (4, 0), (4, 8), (3, 6)]:
        check(module, lambda *parts: torch.cat(parts, 1), (3, left), (3, right))


@pytest.mark.parametrize("dim", [0, 1])
def test_softmax(dim):
    module = build(f"%y = tuff.softmax %0 dim = {dim} : T", "?x?", "?x?")
    for length in [0, 1, 32, 33, 36, 256, 257, 1028, 2049, 8196, 32772, 40_001]:
        shape = (3, length) if dim else (length, 4 if length % 2 else 3)
        check(module, lambda x: x.softmax(dim), shape, rtol=1e-5)


@pytest.mark.parametrize("target", ["native", "portable"])
def test_sums_over_several_axes(target):
    module = build("%y = tuff.sum %0 dim = [0, 2] : T", "?x?x?", "?", target)
    small = [(0, 3, 4), (2, 3, 0), (1, 1, 1), (8, 300, 8), (5, 2, 13), (9, 3, 115)]
    for shape in [*small, (33, 2, 1000), (33, 1, 1001)]:
        check(module, lambda x: x.sum((0, 2)), shape)


def test_matmul():
    module = build("%y = tuff.matmul %0, %1 : T", "?x? ?x?", "?x?")
    thin = [(1, 300, 40), (7, 1100, 12), (50, 64, 1), (9, 5, 7), (3, 0, 4)]
    for m, k, n in [*thin, (8, 1, 8), (70, 36, 132), (130, 17, 65)]:
        check(module, torch.matmul, (m, k), (k, n))


def test_convolution():
    op = "%y = tuff.conv2d %0, %1 stride = [2, 1] padding = [1, 0] : T"
    module = build(op, "?x3x?x? 8x3x3x3", "?x8x?x?")
    for shape in [(0, 3, 4, 4), (1, 3, 1, 3), (2, 3, 9, 6), (3, 3, 20, 24)]:
        check(
            module,
            lambda x, w: functional.conv2d(x, w, stride=(2, 1), padding=(1, 0)),
            shape,
            (8, 3, 3, 3),
        )


@pytest.mark.parametrize("schedule", ["direct", "col2im", "phases"])
@pytest.mark.parametrize("kernel", [3, 4])
def test_transposed_convolution(schedule, kernel):
    op = f"""%y = tuff.conv_transpose2d %0, %1 stride = 2 padding = 1
        {{tuff.schedule = #tuff.schedule<{schedule}>}} : T"""
    module = build(op, f"?x6x?x? 6x5x{kernel}x{kernel}", "?x5x?x?")
    for shape in [(1, 6, 1, 1), (2, 6, 5, 8), (3, 6, 12, 7)]:
        check(
            module,
            lambda x, w: functional.conv_transpose2d(x, w, stride=2, padding=1),
            shape,
            (6, 5, kernel, kernel),
        )


def test_windows():
    op = "%y = tuff.max_pool2d %0 kernel_size = 3 stride = 2 padding = 1 : T"
    module = build(op, "?x2x?x?", "?x2x?x?")
    for shape in [(1, 2, 1, 1), (2, 2, 7, 8), (2, 2, 16, 15), (1, 2, 5, 13)]:
        check(module, lambda x: functional.max_pool2d(x, 3, 2, 1), shape)


@pytest.mark.parametrize("size", [1, 3])
def test_adaptive_windows(size):
    op = f"%y = tuff.adaptive_avg_pool2d %0 output_size = {size} : T"
    module = build(op, "?x2x?x?", f"?x2x{size}x{size}")
    for shape in [(1, 2, 1, 2), (2, 2, 7, 7), (2, 2, 16, 12), (1, 2, 50, 131)]:
        check(
            module, lambda x: functional.adaptive_avg_pool2d(x, size), shape, rtol=1e-6
        )


def test_more_extents_than_push_constants_hold():
    order = [7, 5, 3, 1, 6, 4, 2, 0]
    axes = "x".join("?" * 8)
    module = build(f"%y = tuff.permute %0 dims = {order} : T", axes, axes)
    for shape in [(2, 3, 1, 2, 3, 2, 5, 3), (4, 2, 2, 1, 2, 3, 2, 4)]:
        check(module, lambda x: x.permute(order), shape)
