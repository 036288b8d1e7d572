"""Each floating-point function stays within its bound over its whole domain."""

import sys
from pathlib import Path

import numpy as np
import pytest

import tuff

sys.path.append(str(Path(__file__).parents[2] / "benchmarks"))
import accuracy

# In ULP. Those that end in one of the device's divisions or roots allow for the
# 2.5 ULP that Vulkan does.
BOUNDS = {
    0: "fmod",
    0.51: "remainder sqrt",
    1: "deg2rad rad2deg pow",
    1.5: "exp exp2 elu hypot",
    2: "expm1 log log1p erf",
    3: "div reciprocal rsqrt log2 sin cos cosh acos atan atan2 log_sigmoid softplus",
    4: "sinh asin asinh acosh atanh",
    5: "tanh sigmoid mish silu",
    6: "tan erfc gelu",
}
BOUND_OF = {name: bound for bound, names in BOUNDS.items() for name in names.split()}


@pytest.mark.parametrize("target", ["native", "portable"])
@pytest.mark.parametrize("name", accuracy.FUNCTIONS)
def test_error_is_within_its_bound(name, target):
    with tuff.using(target=target):
        for element, dtype in accuracy.list_types().items():
            error, operands = accuracy.measure(name, dtype, 2**14)
            assert error <= BOUND_OF[name], f"{error} ULP in {element} at {operands}"


def test_errors_are_counted_in_last_places():
    actual = np.float32([1 + 2**-22, 3, np.inf, np.nan, np.nan, 0])
    truth = np.longdouble([1, 3 + 2**-23, 1e39, np.nan, 1, 1e-40])
    errors = accuracy.count_ulps(actual, truth)
    assert errors.tolist() == [2, 0.5, 0, 0, np.inf, 0]
