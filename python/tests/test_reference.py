"""Compares the reference interpreter, and the shape rules, with PyTorch on the CPU."""

import pytest

from dice import SCALE
from op_generators import GENERATORS, draw_call
from op_oracle import allowed_error, expected_results


@pytest.mark.parametrize("op", GENERATORS)
def test_reference_matches_pytorch(op):
    for number in range(27 * SCALE):
        call = draw_call(op, number)
        expected = expected_results(call)
        # Both sides compute in f64, so only the last rounding may differ.
        allowed = allowed_error(call, expected[0], relative=0, of_terms=1e-13)
        call.check(expected, allowed, device="reference")
