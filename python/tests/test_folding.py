"""Constant folding, where the constants are too large for a lit test."""

import numpy as np
import pytest

import tuff

SIDE = 256
MATRIX = f"tensor<{SIDE}x{SIDE}xf32>"
WEIGHT = np.random.default_rng(0).standard_normal((SIDE, SIDE), np.float32)


def constant(name, array, tensor=MATRIX):
    return f'{name} = tuff.constant dense<"0x{array.tobytes().hex()}"> : {tensor}'


def compile_lines(*lines, results="%y"):
    types = ", ".join(MATRIX for _ in results.split(","))
    head = f"func.func @main(%x: {MATRIX}) -> ({types}) {{"
    text = "\n".join([head, *lines, f"return {results} : {types}", "}"])
    module = tuff.compile(text, target="portable", fuse=False)
    (plan,) = module.report()
    return module, plan


def test_a_chain_on_a_weight_leaves_one_weight():
    module, plan = compile_lines(
        constant("%w", WEIGHT),
        f"%a = tuff.transpose %w : {MATRIX}",
        f"%b = tuff.tanh %a : {MATRIX}",
        f"%y = tuff.add %x, %b : {MATRIX}",
    )
    assert (plan.weight_size, plan.cost.launches) == (WEIGHT.nbytes, 1)
    np.testing.assert_allclose(module(WEIGHT), WEIGHT + np.tanh(WEIGHT.T), atol=1e-6)


def test_a_shared_weight_is_not_copied():
    _, plan = compile_lines(
        constant("%w", WEIGHT),
        f"%a = tuff.tanh %w : {MATRIX}",
        f"%y = tuff.add %x, %a : {MATRIX}",
        f"%z = tuff.mul %x, %w : {MATRIX}",
        results="%y, %z",
    )
    assert plan.weight_size == WEIGHT.nbytes


def test_a_narrow_weight_stays_narrow():
    narrow = MATRIX.replace("f32", "f16")
    _, plan = compile_lines(
        constant("%w", WEIGHT.astype(np.float16), narrow),
        f"%a = tuff.cast %w : ({narrow}) -> {MATRIX}",
        f"%y = tuff.add %x, %a : {MATRIX}",
    )
    assert plan.weight_size == WEIGHT.nbytes // 2


def test_a_constant_index_out_of_range_fails_the_call():
    index = f"tensor<{SIDE}xi32>"
    module, _ = compile_lines(
        constant("%w", WEIGHT),
        constant("%i", np.arange(1, SIDE + 1, dtype=np.int32), index),
        f"%y = tuff.index_select %w, %i dim = 0 : ({MATRIX}, {index}) -> {MATRIX}",
    )
    with pytest.raises(tuff.Error, match=r"(?s)out of range.*:4:|:4:.*out of range"):
        module(WEIGHT)
