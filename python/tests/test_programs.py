"""Runs a share of the random programs, and checks the means that judge them.

TUFF_SWEEP_SCALE=N runs N times as many. `python3 -m programs` runs any number.
"""

from dataclasses import replace

import pytest
import torch

from dice import SCALE
from programs.check import Fault, find_fault, find_faults, find_rewrite_faults, is_fair
from programs.generate import generate
from programs.ir import Function, Statement, Value
from programs.shrink import describe, shrink

BATCH = 5


@pytest.mark.parametrize("first", range(0, 20 * SCALE, BATCH))
def test_fused_unfused_and_reference_agree(first):
    programs = [generate(seed) for seed in range(first, first + BATCH)]
    for program, fault in zip(programs, find_faults(programs), strict=True):
        if fault and (fault.kind != "mismatch" or is_fair(program)):
            pytest.fail(describe(*shrink(program, fault, find_fault)))


def test_a_product_with_a_difference_of_zeros_keeps_nan():
    assert find_fault(generate(8867)) is None


@pytest.mark.parametrize("first", range(1000, 1000 + 100 * SCALE, 50))
def test_simplification_and_layouts_keep_results(first):
    def find(programs):
        names = "inline", "bind-extents", "autodiff", "simplify", "assign-layouts"
        return find_rewrite_faults(programs, *(f"--tuff-{name}" for name in names))

    programs = [generate(seed) for seed in range(first, first + 50)]
    for program, fault in zip(programs, find(programs), strict=True):
        if fault and (fault.kind != "mismatch" or is_fair(program)):
            pytest.fail(describe(*shrink(program, fault, lambda p, _: find([p])[0])))


def test_a_seed_gives_one_program():
    assert generate(7).text() == generate(7).text() != generate(8).text()


def chain(numbers, *steps):
    """Returns a program that applies unary ops, each given with its meaning."""
    data = torch.tensor(numbers).double()
    values = [Value("f32", ((len(data),),), [data])]
    statements = []
    for name, meaning in steps:
        values.append(Value("f32", values[0].extents))
        statements.append(
            Statement(
                name, values[-2:-1], {}, lambda _, x, f=meaning: f(x), values[-1:]
            )
        )
    function = Function(values[:1], statements, values[-1:])
    return replace(generate(0), function=function, calls=1)


def test_a_wrong_result_is_found():
    assert find_fault(chain([1, 2], ("exp", torch.exp))) is None
    fault = find_fault(chain([1, 2], ("exp", lambda x: x.exp() * 1.0001)))
    assert (fault.leg, fault.kind) == ("reference", "mismatch")


def test_a_jump_after_inexact_arithmetic_is_unfair():
    steps = ("exp", torch.exp), ("log", torch.log), ("floor", torch.floor)
    assert is_fair(chain([1.5, 2.5], *steps))
    assert not is_fair(chain([1.5, 2], *steps))


def test_lost_digits_are_unfair():
    steps = ("exp", torch.exp), ("log", torch.log)
    assert not is_fair(chain([1e-4, 2e-4], *steps))


def test_shrinking_keeps_only_the_culprit():
    def blame_sums(program, legs=()):
        names = [statement.name for statement in program.function.walk()]
        return Fault("fused", "error", "a sum") if "sum" in names else None

    programs = (generate(seed, frozenset()) for seed in range(100))
    program = next(p for p in programs if blame_sums(p) and p.function.count_ops() > 15)
    smaller, _ = shrink(program, blame_sums(program), blame_sums)
    assert [statement.name for statement in smaller.function.walk()] == ["sum"]
