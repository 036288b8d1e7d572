"""Runs the quantization cases from Burn's test suite, with Burn's conventions."""

import numpy as np
import pytest

import tuff
from test_cases import CASES, PATH

pytestmark = [
    pytest.mark.skipif(not PATH.exists(), reason=f"{PATH} is absent"),
    pytest.mark.usefixtures("everywhere"),
]

DTYPES = {"f32": np.float32, "i32": np.int32, "i8": np.int8}


def cases(op):
    chosen = [case for case in CASES if case["op"] == op]
    return pytest.mark.parametrize("case", chosen, ids=lambda case: case["name"])


def arrays(tensors):
    return [
        np.array(t["data"], DTYPES[t["dtype"]]).reshape(t["shape"]) for t in tensors
    ]


def get_range(case):
    return {name: case["attrs"][name] for name in ("quant_min", "quant_max")}


def get_choice(case):
    symmetric = case["attrs"]["scheme"] == "symmetric"
    return {**get_range(case), "symmetric": symmetric, "truncate_zero_point": True}


def check(results, case):
    """Burn has no rank 0, and gives no zero point for a symmetric scheme."""
    for result, expected in zip(results, arrays(case["outputs"]), strict=False):
        actual = np.atleast_1d(result)
        np.testing.assert_allclose(actual, expected, 1e-5, case["atol"], strict=True)


@cases("calibrate_min_max")
def test_calibrate(case):
    block_size = case["attrs"].get("block_size")
    check(tuff.ops.calibrate(*arrays(case["inputs"]), block_size=block_size), case)


@cases("compute_qparams")
def test_choose_qparams(case):
    check(tuff.ops.choose_qparams(*arrays(case["inputs"]), **get_choice(case)), case)


@cases("quantize")
def test_quantize(case):
    inputs = arrays(case["inputs"])
    check([tuff.ops.quantize(*inputs, **get_range(case), round_last=True)], case)


@cases("dequantize")
def test_dequantize(case):
    check([tuff.ops.dequantize(*arrays(case["inputs"]))], case)


@cases("quantize_dynamic")
def test_quantize_dynamic(case):
    (x,) = arrays(case["inputs"])
    check(tuff.ops.quantize_dynamic(x, **get_choice(case), round_last=True), case)
