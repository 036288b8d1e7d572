"""Runs the cases from Burn's test suite through tuff.ops, on both targets.

The cases are not part of this project. They are read from TUFF_BURN_CASES, or
from ../shared/cases/burn.json beside the repository, and skipped when absent.
"""

import json
import os
from pathlib import Path

import numpy as np
import pytest

import tuff
from op_calls import CONV_SCHEDULES, TARGETS
from tuff import ops

DEFAULT_PATH = Path(__file__).parents[3] / "shared/cases/burn.json"
PATH = Path(os.environ.get("TUFF_BURN_CASES", DEFAULT_PATH))
CASES = json.loads(PATH.read_text()) if PATH.exists() else []

pytestmark = pytest.mark.skipif(not PATH.exists(), reason=f"{PATH} is absent")

DTYPES = {
    "f32": "float32",
    "i8": "int8",
    "i32": "int32",
    "i64": "int64",
    "bool": "bool",
}

# The tests of quantization run these.
QUANTIZATION = "calibrate_min_max compute_qparams dequantize quantize quantize_dynamic"


def deform_conv2d(x, offset, weight, mask, bias, groups, offset_groups, **window):
    # Both counts of groups follow from the shapes.
    return ops.deform_conv2d(x, offset, weight, bias, mask=mask, **window)


# Burn's ops that have another name or signature here. The others go to the
# function of their own name.
RENAMED = {
    "cast": lambda x, dtype: ops.cast(x, DTYPES[dtype]),
    "deform_conv2d": deform_conv2d,
    "div": lambda a, b: ops.div(
        a, b, rounding_mode="trunc" if a.dtype.kind == "i" else None
    ),
    "embedding": lambda weight, index: ops.embedding(index, weight),
    "gather": lambda x, index, dim: ops.gather(x, dim, index),
    "grid_sample_2d": lambda *operands, **attrs: ops.grid_sample(*operands, **attrs),
    "hard_sigmoid": lambda x, **attrs: ops.hardsigmoid(x, **attrs),
    "interpolate": lambda x, output_size, **attrs: ops.interpolate(
        x, output_size, **attrs
    ),
    "mask_where": lambda x, mask, value: ops.where(mask, value, x),
    "scatter_add": lambda x, index, values, dim: ops.scatter_add(x, dim, index, values),
    "select": lambda x, index, dim: ops.index_select(x, dim, index),
    "select_add": lambda x, index, values, dim: ops.index_add(x, dim, index, values),
    "sort_with_indices": lambda x, **attrs: ops.sort(x, **attrs),
    "unfold4d": lambda x, **attrs: ops.unfold(x, **attrs),
}


@pytest.fixture(params=TARGETS, autouse=True)
def target(request):
    with tuff.using(target=request.param):
        yield


def cases(accepts, grad=False):
    """Parametrizes a test by the cases whose op's name `accepts` takes."""
    chosen = [c for c in CASES if accepts(c["op"]) and c.get("grad", False) == grad]
    return pytest.mark.parametrize("case", chosen, ids=lambda case: case["name"])


def arrays(tensors):
    return [
        np.array(t["data"], DTYPES[t["dtype"]]).reshape(t["shape"]) for t in tensors
    ]


def check(results, case, outputs=None):
    results = results if isinstance(results, tuple) else [results]
    for actual, expected in zip(
        results, arrays(case["outputs"][:outputs]), strict=True
    ):
        np.testing.assert_allclose(
            np.asarray(actual), expected, rtol=1e-5, atol=case["atol"], strict=True
        )


def find_function(case):
    op = case["op"]
    assert op in RENAMED or op in ops.__all__, f"nothing stands for Burn's {op}"
    return RENAMED.get(op) or getattr(ops, op)


def run_forward(case):
    return find_function(case)(*arrays(case["inputs"]), **case["attrs"])


@cases(lambda op: op not in QUANTIZATION.split())
def test_forward(case):
    check(run_forward(case), case)


@pytest.mark.parametrize("schedule", CONV_SCHEDULES)
@cases(lambda op: op.startswith("conv_transpose"))
def test_each_schedule_of_transposed_convolution(case, schedule):
    with tuff.using(schedules={case["op"]: schedule}):
        check(run_forward(case), case)


@cases(lambda op: True, grad=True)
def test_gradient(case):
    inputs = arrays(case["inputs"])

    def total(*inputs):
        return ops.sum(find_function(case)(*inputs, **case["attrs"]))

    check(tuple(tuff.grad(total, argnums=tuple(range(len(inputs))))(*inputs)), case)


@cases(lambda op: "pool" in op, grad=True)
def test_pooling_gradient(case):
    op, clauses = case["op"], dict(case["attrs"])
    clauses.pop("output_size", None)
    (x,) = arrays(case["inputs"])
    ones = np.ones(run_forward(case).shape, np.float32)
    if op.startswith("max"):
        op += "_with_indices"
        clauses["indices"] = getattr(ops, op)(x, **clauses)[1]
    check(getattr(ops, f"{op}_backward")(ones, x, **clauses), case)


@cases(lambda op: op in ("conv1d", "conv2d", "conv3d"), grad=True)
def test_input_gradient_of_convolution_is_its_transpose(case):
    x, weight, _ = arrays(case["inputs"])
    clauses = case["attrs"]
    span = np.multiply(clauses["dilation"], np.subtract(weight.shape[2:], 1)) + 1
    room = np.add(x.shape[2:], np.multiply(2, clauses["padding"])) - span
    steps, left_over = np.divmod(room, clauses["stride"])
    ones = np.ones((len(x), len(weight), *(steps + 1)), np.float32)
    transpose = getattr(ops, f"conv_transpose{x.ndim - 2}d")
    check(transpose(ones, weight, output_padding=left_over, **clauses), case, outputs=1)


@cases("log_sigmoid".__eq__, grad=True)
def test_gradient_of_log_sigmoid_is_a_sigmoid(case):
    (x,) = arrays(case["inputs"])
    check(ops.sigmoid(ops.neg(x)), case)
