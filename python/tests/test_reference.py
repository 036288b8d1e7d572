"""Compares the reference interpreter, and the shape rules, with PyTorch on the CPU."""

import re
from pathlib import Path

import pytest

from op_generators import GENERATORS, SCALE, draw_call
from op_oracle import allowed_error, expected_results

DEFINITIONS = Path(__file__).parents[2] / "include/tuff/Dialect/Ops"


def defined_ops():
    """Returns the name of each op, which is its TableGen record's in snake case."""
    text = "".join(path.read_text() for path in DEFINITIONS.glob("*.td"))
    return {
        re.sub(r"(?<=.)([A-Z])", r"_\1", record.replace(" # rank # ", rank)).lower()
        for record in re.findall(r"^def Tuff_(.+?)Op\b", text, re.MULTILINE)
        for rank in "123"
    }


def test_every_op_has_a_generator():
    assert set(GENERATORS) == defined_ops()


@pytest.mark.parametrize("op", GENERATORS)
def test_reference_matches_pytorch(op):
    for number in range(27 * SCALE):
        call = draw_call(op, number)
        expected = expected_results(call)
        # Both sides compute in f64, so only the last rounding may differ.
        allowed = allowed_error(call, expected[0], relative=0, of_terms=1e-13)
        call.check(expected, allowed, device="reference")
