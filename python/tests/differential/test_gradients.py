"""Differentiates the registered cases of every op from floats to floats."""

import json
import math
from pathlib import Path

import pytest

import tuff
from dice import SCALE
from differential.cases import CASES
from differential.derivatives import Derivative, Finite, Smooth, floats
from differential.draw import SIZES
from differential.gradient_cases import NO_DIFFERENCES, adapt
from differential.test_ops import has_f64
from tuff._specs import OPS

# The op reference prints these reasons.
NO_GRADIENT = json.loads(
    (Path(__file__).parents[3] / "docs/no-gradient.json").read_text()
)


def has_floats(values):
    return any("f32" in value.elements for value in values)


FLOAT_OPS = [
    name
    for name, op in OPS.items()
    if has_floats(op.operands) and has_floats(op.results)
]
DIFFERENTIABLE = [op for op in FLOAT_OPS if op not in NO_GRADIENT]
MEASURABLE = [op for op in DIFFERENTIABLE if op not in NO_DIFFERENCES]


def for_each_call(check, op, kind, calls, leg="reference"):
    """Checks drawn calls, and returns how much `check` says it has compared.

    While that is nothing, it draws a few more calls.
    """
    total = 0
    for case in (c for (_, name), cases in CASES.items() if name == op for c in cases):
        name = case.generator.__name__
        count = math.ceil(calls * case.calls * SCALE)
        for number in range(count + len(SIZES)):
            if number >= count and total:
                break
            draw = kind(op, number, f"{name} {check.__name__}", has_f64(leg))
            args = case.generator(draw)
            if not floats(args.tensors()):
                continue
            try:
                with tuff.using(device="reference"):
                    derivative = Derivative.draw(adapt(case, args, draw), draw)
                    total += check(derivative, draw) if derivative.gradients else 0
            except Exception as error:
                error.add_note(f"call {number} of {name}: {op}{args}")
                raise
    return total


def compare(derivative, draw):
    actual = derivative.as_function().run()
    derivative.check_against_pytorch(actual)
    return any(dx.numel() for dx in actual)


@pytest.mark.parametrize("op", DIFFERENTIABLE)
def test_reference_agrees_with_pytorch(op):
    assert for_each_call(compare, op, Finite, len(SIZES))


@pytest.mark.parametrize("op", DIFFERENTIABLE)
def test_device_agrees_with_pytorch(op):
    def on_device(derivative, draw):
        with tuff.using(device="auto", target=draw.turn(["portable", "native"])):
            return compare(derivative, draw)

    assert for_each_call(on_device, op, Finite, 1, "portable")


def differences(derivative, draw):
    actual = derivative.as_function().run()
    return derivative.check_against_differences(actual, draw)


@pytest.mark.parametrize("op", MEASURABLE)
def test_slopes_agree_with_differences(op):
    assert for_each_call(differences, op, Smooth, 3)


@pytest.mark.parametrize("op", [op for op in MEASURABLE if op != "ctc_loss"])
def test_second_derivatives_agree_with_differences(op):
    def second(derivative, draw):
        return differences(Derivative.draw(derivative.as_function(), draw), draw)

    assert for_each_call(second, op, Smooth, 1)


@pytest.mark.parametrize("op", NO_GRADIENT)
def test_an_op_without_a_gradient_is_refused_at_its_line(op):
    def refused(derivative, draw):
        with pytest.raises(tuff.Error, match=rf"(?s)\.py.*'tuff.{op}' op has no grad"):
            derivative.as_function().run()
        return 1

    assert op in FLOAT_OPS
    assert for_each_call(refused, op, Finite, len(SIZES))
