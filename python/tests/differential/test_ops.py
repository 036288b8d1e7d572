"""Runs the registered cases, and checks that no op lacks one."""

import functools
import importlib
import math
from pathlib import Path

import pytest

import tuff
from dice import SCALE
from differential.cases import CASES
from differential.check import check
from differential.draw import SIZES, Draw
from tuff import _eager
from tuff._specs import OPS

CALLS = {"reference": 4 * len(SIZES), "native": len(SIZES), "portable": len(SIZES)}

for path in sorted(Path(__file__).parent.glob("cases_*.py")):
    importlib.import_module(f"differential.{path.stem}")


@functools.cache
def has_f64(leg):
    if leg != "native":
        return leg == "reference"
    try:
        with tuff.using(target=leg):
            tuff.ops.neg(tuff.tensor([1], tuff.float64))
    except tuff.Error as error:
        if "f64" not in str(error):
            raise
        return False
    return True


@pytest.fixture
def applied(monkeypatch):
    """Collects the names of the dialect's ops that a test runs."""
    names = set()
    run = _eager._run

    def record(request, values):
        names.add(request.name)
        return run(request, values)

    monkeypatch.setattr(_eager, "_run", record)
    return names


def test_every_op_has_a_case():
    missing = set(OPS) - {op for _, op in CASES}
    assert not missing, f"no case for {', '.join(sorted(missing))}"


@pytest.mark.parametrize("leg", CALLS)
@pytest.mark.parametrize(("family", "op"), CASES)
def test_op(family, op, leg, applied):
    for case in CASES[family, op]:
        name = case.generator.__name__
        for number in range(math.ceil(CALLS[leg] * case.calls * SCALE)):
            args = case.generator(Draw(op, number, f"{name} {leg}", has_f64(leg)))
            try:
                check(case, args, leg)
            except Exception as error:
                error.add_note(f"call {number} of {name}: {op}{args}")
                raise
    assert op in applied or op not in OPS, f"no call reached tuff.{op}"
