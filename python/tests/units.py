"""What the device's matrix units and limits are, for tests of particular kernels."""

import json
import re

import pytest
import torch

import tuff
from tuff import _native
from tuff._device import open_device


def get_side(element="f16"):
    """Returns the side of the device's largest matrices, or skips the test."""
    features = " ".join(json.loads(open_device(None).description)["features"])
    sides = re.findall(rf"matrix_{element}_(\d+)x\1x", features)
    if not sides:
        pytest.skip(f"the device has no square matrices of {element}")
    return max(map(int, sides))


def need_bindings():
    """Skips the rest of a test, which expects kernels with many buffers."""
    if json.loads(open_device(None).description)["max_storage_buffers"] <= 4:
        pytest.skip("the device binds only four buffers to a kernel")


def run(function, *tensors, dynamic_axes=None, **settings):
    """Returns the jitted function's results in f64, and its module's bytes."""
    with tuff.using(target="native", **settings):
        jitted = tuff.jit(function, dynamic_axes=dynamic_axes)
        results = jitted(*tensors)
        program = _native.Program(jitted.trace(*tensors).mlir, "test", infer=True)
    precision = settings.get("matmul_precision", "highest")
    module = program.compile([open_device(None).description], precision=precision)
    results = results if isinstance(results, tuple | list) else [results]
    return [torch.from_dlpack(y).double() for y in results], module
