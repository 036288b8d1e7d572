"""Donation, and the reuse of memory from call to call."""

import re
import subprocess

import numpy as np
import pytest
from numpy.testing import assert_array_equal

import tuff
from tuff import _calls, _native, ops

X = np.arange(6, dtype=np.float32).reshape(2, 3)
GONE = rf"^{__file__}:\d+: .*was donated to the call at {__file__}:\d+"


@pytest.fixture
def allocations(monkeypatch):
    """Collects the size of each buffer that a call makes."""
    sizes = []

    def allocate(device, size):
        sizes.append(size)
        return _native.Buffer(device, size)

    monkeypatch.setattr(_calls, "Buffer", allocate)
    return sizes


def test_a_donated_tensor_cannot_be_used_again(everywhere):
    step = tuff.jit(lambda state, x: {"w": state["w"] + x}, donate_argnums=0)
    old, x = tuff.tensor(X), tuff.tensor(X)
    new = step({"w": old}, x)
    assert_array_equal(new["w"], 2 * X)
    assert_array_equal(x, X)
    assert repr(old) == "tuff.Tensor(shape=(2, 3), dtype=float32, donated)"
    for use in (
        np.asarray,
        ops.neg,
        lambda t: t.reshape(6),
        lambda t: tuff.jit(lambda y: y + t)(X),
    ):
        with pytest.raises(tuff.Error, match=GONE):
            use(old)
    with pytest.raises(tuff.Error, match=r"state\['w'\]: the tensor was donated"):
        step({"w": old}, x)


def test_donation_changes_nothing_else(everywhere):
    step = tuff.jit(lambda a, b, c: (a + 1, b * c + 2), donate_argnums=(0, 1))
    array = X.copy()
    base = tuff.tensor(X.ravel())
    first, second = step(array, base.reshape(2, 3), X)
    assert_array_equal(array, X)
    assert_array_equal(base, X.ravel())
    assert_array_equal(second, X * X + 2)

    view = first.flatten()
    first, second = step(first, first, X)
    assert_array_equal(view, X.ravel() + 1)
    assert_array_equal(first, X + 2)
    assert_array_equal(second, (X + 1) * X + 2)

    third, _ = step(first, second, first)
    assert_array_equal(first, X + 2)
    assert_array_equal(third, X + 3)


@pytest.mark.parametrize("keep", [tuff.tensor, lambda x: +x, lambda x: x[...]])
def test_a_result_with_the_same_elements_survives_donation(keep):
    w = tuff.tensor(X)
    kept = keep(w)
    assert_array_equal(tuff.jit(ops.neg, donate_argnums=0)(w), -X)
    assert_array_equal(kept, X)


def test_a_tensor_that_the_function_closes_over_survives_donation():
    w = tuff.tensor(X)
    assert_array_equal(
        tuff.jit(lambda x: x + w[::-1], donate_argnums=0)(w), X + X[::-1]
    )
    assert_array_equal(w, X)


def test_a_shift_of_a_donated_tensor_reads_no_element_that_it_wrote():
    last = np.int32([-1])
    shift = tuff.jit(lambda b: ops.cat([b[1:], last]), donate_argnums=0)
    b = tuff.tensor(np.arange(2**20, dtype=np.int32))
    for _ in range(5):
        b = shift(b)
    assert_array_equal(b, [*range(5, 2**20), *[-1] * 5])


def test_donated_tensors_can_be_swapped_or_returned_twice():
    swap = tuff.jit(lambda a, b: (b, a, a), donate_argnums=(0, 1))
    b, a, again = swap(tuff.tensor(X), tuff.tensor(-X))
    assert_array_equal(swap(a, b)[1], X)
    assert_array_equal(again, X)


def test_results_that_the_caller_holds_never_change():
    function = tuff.jit(lambda x, k: x * k)
    held = {}
    for k in range(12):
        result = function(X, k)
        if k % 3:
            held[k] = result if k % 2 else result.flatten()
    for k, result in held.items():
        assert_array_equal(np.ravel(result), X.ravel() * k)


@pytest.mark.parametrize("donated", [(), 0])
def test_a_steady_loop_allocates_nothing(allocations, donated):
    @tuff.jit(donate_argnums=donated)
    def step(state, x, rate):
        return [w + x * rate for w in state], x.sum()

    state = [tuff.tensor(X), tuff.tensor(-X)]
    for turn in range(10):
        if turn == 2:
            allocations.clear()
        state, total = step(state, X + turn, 2.0**turn)
        assert total.item() == (X + turn).sum()
    assert not allocations
    assert_array_equal(state[0], X + sum((X + t) * 2**t for t in range(10)))


def test_a_result_takes_the_memory_of_a_donated_tensor():
    step = tuff.jit(lambda w, g: w - g, donate_argnums="w")
    module = step.trace(X, X).compile()
    for call in (step, lambda w, g: module(w, g, donate=True)):
        w = tuff.tensor(X)
        buffer = w._data.buffer
        result = call(w, X / 2)
        assert result._data.buffer is buffer
        assert_array_equal(result, X / 2)
        with pytest.raises(tuff.Error, match=GONE):
            w.numpy()
    assert_array_equal(module(result, X), -X / 2)
    assert_array_equal(result, X / 2)


def test_a_module_tells_its_cost():
    table = np.arange(256, dtype=np.float32)

    def function(x):
        return ops.sin(ops.exp(x) + table)

    fused, apart = (
        tuff.jit(function, fuse=f).trace(table).compile() for f in (True, False)
    )
    assert fused.cost(table) == (1, 1, 0, fused.cost(table).barriers, 0)
    assert apart.cost(table).launches == 3
    plan = apart.report()[0]
    assert (plan.function, plan.cost.launches) == ("main", 3)
    assert plan.weight_size == table.nbytes


@pytest.mark.parametrize("fuse", [True, False])
def test_a_chain_of_activations_needs_at_most_two_buffers(fuse, tmp_path):
    def chain(x):
        for step in range(100):
            x = (ops.gelu, ops.tanh, ops.sigmoid, ops.silu)[step % 4](x)
        return x

    x = np.zeros(2**16, np.float32)
    source = tmp_path / "chain.mlir"
    source.write_text(tuff.jit(chain).trace(x).mlir)
    command = ["tuff-opt", source, f"--tuff-to-gpu=fuse={str(fuse).lower()}"]
    plan = subprocess.check_output(command, text=True)
    # The result is the other buffer.
    assert int(re.search(r"arena_size = (\d+)", plan)[1]) <= x.nbytes
