"""What tuff.ops adds to the dialect: signatures, promotion, devices and errors."""

import ast
import inspect
import itertools
import sys
from pathlib import Path

import numpy as np
import pytest
import torch

import tuff
from differential import BOOL, FLOATS, SIGNED
from tuff import _eager, ops
from tuff._specs import OPS

ONES = np.ones((2, 3), np.float32)


def test_every_op_is_a_documented_function_that_takes_a_device():
    assert set(OPS) <= set(ops.__all__)
    for name in ops.__all__:
        function = getattr(ops, name)
        assert function.__doc__, name
        assert "device" in inspect.signature(function).parameters, name


def test_the_stub_declares_each_function_where_it_is():
    stub = ast.parse(Path(ops.__file__).with_suffix(".pyi").read_text())
    declared = {node.names[0].name: node.module for node in stub.body}
    assert declared == {name: getattr(ops, name).__module__ for name in ops.__all__}


def test_promotion_is_pytorchs():
    dtypes = [*FLOATS, *SIGNED, torch.uint8, *BOOL]
    operands = [torch.ones(shape, dtype=t) for t in dtypes for shape in ([], [1])]
    for a, b in itertools.product([*operands, True, 2, 0.5], repeat=2):
        name = str(torch.result_type(a, b)).removeprefix("torch.")
        assert tuff.result_type(a, b) == getattr(tuff, name), (a, b)


def test_unsigned_types_promote_as_in_numpy():
    assert tuff.result_type(np.uint16([1]), np.int8([1])) == tuff.int32
    with pytest.raises(tuff.Error, match="no integer type holds both uint64 and int8"):
        ops.add(np.uint64([1]), np.int8([1]))


@pytest.mark.parametrize(
    ("name", "operands"),
    [
        ("add", [torch.tensor([100], dtype=torch.int8), torch.tensor([200]).byte()]),
        ("add", [torch.tensor([200], dtype=torch.uint8), 100]),
        ("add", [torch.tensor([True, False]), torch.tensor([True, False])]),
        ("add", [torch.tensor([2**62]), 1]),
        ("mul", [torch.tensor([3]), 0.5]),
        ("mul", [torch.tensor([0.25]).half(), 1e5]),
        ("mul", [torch.tensor([3.0]), torch.tensor(0.5, dtype=torch.float64)]),
        ("eq", [torch.tensor([0.1]).half(), 0.1]),
        ("lt", [torch.tensor([1, 2]), 1.5]),
        ("floor", [torch.tensor([2**40 + 1])]),
        ("softmax", [torch.tensor([1, 2]), 0, torch.float16]),
        ("sqrt", [torch.tensor([4])]),
        ("where", [torch.tensor([True, False]), torch.tensor([1, 2]), 0.5]),
    ],
)
def test_mixed_operands_on_the_portable_target(name, operands):
    with tuff.using(target="portable"):
        actual = torch.from_dlpack(getattr(ops, name)(*operands))
    torch.testing.assert_close(actual, getattr(torch, name)(*operands))


def test_a_new_scalar_compiles_nothing():
    ops.mul(ONES, 0.5)
    misses = _eager._prepare.cache_info().misses
    assert [ops.mul(ONES, s).tolist()[0][0] for s in (1.5, -3.0)] == [1.5, -3]
    assert _eager._prepare.cache_info().misses == misses


def test_indices_default_to_int64():
    x = np.float32([[1, 3, 2, 0]])
    pooled = ops.max_pool1d_with_indices(x, 2)
    assert (pooled.values.tolist(), pooled.indices.tolist()) == ([[3, 2]], [[1, 2]])
    assert pooled.indices.dtype == tuff.int64
    assert ops.max_pool1d_with_indices(x, 2, index_dtype="int32")[1].dtype == tuff.int32


def test_results_are_trimmed_to_their_count():
    found = ops.nonzero(np.int32([[0, 5], [7, 0]]))
    assert (found + 1).tolist() == [[1, 2], [2, 1]]


def test_the_device_is_the_argument_then_the_operands_then_the_default():
    on_reference = ops.neg(ONES, device="reference")
    assert ops.add(ONES, on_reference).device == "reference"
    assert ops.neg(on_reference, device=0).device == "0"
    with tuff.using(device="reference"):
        assert ops.neg(ONES).device == "reference"
        assert ops.neg(on_reference.to(0)).device == "0"


def test_f64_needs_the_native_target(monkeypatch):
    x = np.float64([0.1])
    assert ops.neg(x).item() == -0.1
    with tuff.using(target="portable"), pytest.raises(tuff.Error, match="f64"):
        ops.neg(x)
    monkeypatch.setenv("TUFF_TARGET", "portable")
    with pytest.raises(tuff.Error, match="f64"):
        ops.neg(x)


def test_a_pinned_schedule_reaches_the_compiler():
    pinned = tuff.using(schedules={"softmax": "unheard_of"})
    with pinned, pytest.raises(tuff.Error, match="unheard_of"):
        ops.softmax(ONES, 1)


@pytest.mark.parametrize("device", ["reference", None])
@pytest.mark.parametrize(
    ("name", "arguments", "message"),
    [
        (
            "add",
            [ONES, ONES.T],
            r"float32 of shape \(2, 3\); float32 of shape \(3, 2\)",
        ),
        ("softmax", [ONES, 2], r"expects dim in \[-2, 2\)"),
        ("softmax", [ONES, "last"], "integer for dim, but got 'last'"),
        ("softmax", [ONES, 2**64], "integer for dim"),
        ("gelu", [ONES, 'a"\n'], "approximate"),
        ("div", [ONES, "text"], "expects one of bool, "),
        ("neg", [np.array([True])], "xi1>"),
        ("where", [ONES, ONES, ONES], "i1"),
        ("exp", [None], "a tensor for input"),
        ("exp", [np.ones([1] * 9)], "rank"),
        ("add", [np.int32([1]), 2**70], "fits in 64 bits"),
        ("index_select", [ONES, 1, [0, 3]], r"range.*shape \(2, 3\)"),
    ],
)
def test_errors_point_at_the_callers_line(name, arguments, message, device):
    for _ in range(2):
        with pytest.raises(tuff.Error, match=message) as caught:
            line = sys._getframe().f_lineno + 1
            getattr(ops, name)(*arguments, device=device)
        assert str(caught.value).startswith(f"{__file__}:{line}: {name}: ")
        assert "<op>" not in str(caught.value)
