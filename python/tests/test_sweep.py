"""Compares the device with the reference interpreter on seeded random calls.

TUFF_SWEEP_SCALE=N draws N times as many. A case depends only on its op and its
number, so `TUFF_SWEEP_SCALE=N pytest -k avg_pool2d-17-native` repeats it.
"""

import pytest

from dice import SCALE
from op_calls import TARGETS
from op_generators import GENERATORS, draw_call
from op_oracle import allowed_error, expected_results

CASES = [
    (op, number)
    for op in GENERATORS
    for number in range((16 if op.startswith("conv") else 5) * SCALE)
]


@pytest.mark.parametrize("target", TARGETS)
@pytest.mark.parametrize(("op", "number"), CASES)
def test_device_matches_reference(op, number, target):
    call = draw_call(op, number)
    expected = call.run(expected_results(call), device="reference")
    allowed = allowed_error(call, expected[0], relative=1e-5, of_terms=1e-6)
    call.check(expected, allowed, target=target)
