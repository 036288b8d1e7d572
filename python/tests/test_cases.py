"""Runs the cases from Burn's test suite that Tuff's ops can express.

The cases are not part of this project. They are read from TUFF_BURN_CASES, or
from ../shared/cases/burn.json beside the repository, and skipped when absent.
"""

import json
import os
from pathlib import Path

import numpy as np
import pytest

from op_calls import CONV_SCHEDULES, ELEMENT_TYPES, TARGETS, Call, count_windows
from op_generators import GENERATORS

DEFAULT_PATH = Path(__file__).parents[3] / "shared/cases/burn.json"
PATH = Path(os.environ.get("TUFF_BURN_CASES", DEFAULT_PATH))
CASES = json.loads(PATH.read_text()) if PATH.exists() else []

pytestmark = [
    pytest.mark.skipif(not PATH.exists(), reason=f"{PATH} is absent"),
    pytest.mark.parametrize("target", TARGETS),
]


def cases(accepts, grad=False):
    """Parametrizes a test by the float cases whose op's name `accepts` takes."""
    chosen = [
        case
        for case in CASES
        if accepts(case["op"])
        and case.get("grad", False) == grad
        and case["inputs"][0]["dtype"] == case["outputs"][0]["dtype"] == "f32"
    ]
    return pytest.mark.parametrize("case", chosen, ids=lambda case: case["name"])


def arrays(tensors):
    dtypes = {short: name for name, short in ELEMENT_TYPES.items()}
    return [
        np.array(t["data"], dtypes[t["dtype"]]).reshape(t["shape"]) for t in tensors
    ]


def check(call, case, target, outputs=None):
    expected = arrays(case["outputs"][:outputs])
    call.check(expected, case["atol"] + 1e-5 * np.abs(expected[0]), target=target)


@cases(GENERATORS.__contains__)
def test_forward(case, target):
    op = case["op"]
    for schedule in CONV_SCHEDULES if op.startswith("conv") else [None]:
        check(Call(op, arrays(case["inputs"]), case["attrs"], schedule), case, target)


@cases(lambda op: op in GENERATORS and "pool" in op, grad=True)
def test_pooling_gradient(case, target):
    op, clauses = case["op"], dict(case["attrs"])
    (x,) = arrays(case["inputs"])
    extents = clauses.pop("output_size", None) or count_windows(x.shape[2:], clauses)
    ones = np.ones((*x.shape[:2], *extents), np.float32)
    inputs = [ones, x]
    if op.startswith("max"):
        op += "_with_indices"
        forward = Call(op, [x], clauses)
        inputs.append(forward.run([ones, ones.astype(np.int32)], target=target)[1])
    check(Call(op + "_backward", inputs, clauses), case, target)


@cases(lambda op: op in ("conv1d", "conv2d", "conv3d"), grad=True)
def test_input_gradient_of_convolution_is_its_transpose(case, target):
    x, weight, _ = arrays(case["inputs"])
    clauses = case["attrs"]
    span = np.multiply(clauses["dilation"], np.subtract(weight.shape[2:], 1)) + 1
    room = np.add(x.shape[2:], np.multiply(2, clauses["padding"])) - span
    steps, left_over = np.divmod(room, clauses["stride"])
    ones = np.ones((len(x), len(weight), *(steps + 1)), np.float32)
    clauses = clauses | {"output_padding": left_over.tolist()}
    call = Call(f"conv_transpose{x.ndim - 2}d", [ones, weight], clauses)
    check(call, case, target, outputs=1)


@cases("log_sigmoid".__eq__, grad=True)
def test_gradient_of_log_sigmoid_is_a_sigmoid(case, target):
    (x,) = arrays(case["inputs"])
    check(Call("sigmoid", Call("neg", [x]).run([x], target=target)), case, target)


@cases("silu".__eq__)
def test_silu_is_a_product(case, target):
    (x,) = arrays(case["inputs"])
    (gate,) = Call("sigmoid", [x]).run([x], target=target)
    check(Call("mul", [x, gate]), case, target)


@cases("leaky_relu".__eq__)
def test_leaky_relu_is_a_prelu(case, target):
    slope = np.array(case["attrs"]["negative_slope"], np.float32)
    check(Call("prelu", [*arrays(case["inputs"]), slope]), case, target)
