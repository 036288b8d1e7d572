"""Tensors beyond one binding, beyond 2^31 elements, and beyond one grid axis."""

import re
import subprocess
import sys

import numpy as np
import pytest

import tuff

ROWS, COLUMNS = 262145, 8192


@pytest.fixture(autouse=True)
def native():
    with tuff.using(target="native"):
        yield


@pytest.mark.parametrize("dtype", [np.float32, np.int8])
def test_tensor_above_the_guaranteed_binding(dtype):
    # An odd size, so that the last elements are less than a word or a vector.
    count = (2**27 + 4099) // np.dtype(dtype).itemsize | 1
    x = np.resize(np.arange(-50, 51, dtype=dtype), count)
    on_device = tuff.tensor(x)
    np.testing.assert_array_equal(np.asarray(tuff.ops.neg(on_device)), -x)
    assert np.asarray(tuff.ops.amax(on_device)) == 50
    picks = np.array([0, count // 2, -1])
    picked = tuff.ops.index_select(on_device, 0, picks)
    np.testing.assert_array_equal(np.asarray(picked), x[picks])


def test_a_large_tensor_needs_no_choice_of_target():
    script = "print(tuff.ops.amax(np.ones(2**25 + 1, np.float32)).item())"
    command = sys.executable, "-c", "import tuff, numpy as np;" + script
    assert subprocess.check_output(command, text=True) == "1.0\n"


def make_table(rows):
    """Returns rows of i8, each filled with its number modulo 127, or skips."""
    fill = (np.arange(rows) % 127).astype(np.int8)
    source = f"""
    func.func @main(%fill: tensor<{rows}x1xi8>) -> tensor<{rows}x{COLUMNS}xi8> {{
      %y = tuff.expand %fill : (tensor<{rows}x1xi8>) -> tensor<{rows}x{COLUMNS}xi8>
      return %y : tensor<{rows}x{COLUMNS}xi8>
    }}"""
    module = tuff.compile(source)
    try:
        return module(fill[:, None])
    except tuff.Error as error:
        assert re.search("maxMemoryAllocationSize|maxBufferSize", str(error))
        pytest.skip(f"the device names its limit: {error}")


@pytest.mark.parametrize("rows", [ROWS, 2 * ROWS])
def test_offsets_beyond_31_and_32_bits(rows):
    picks = np.array([1, rows - 2, rows - 1])
    picked = np.asarray(tuff.ops.index_select(make_table(rows), 0, picks))
    np.testing.assert_array_equal(picked, np.repeat(picks[:, None] % 127, COLUMNS, 1))


@pytest.mark.parametrize("target", ["native", "portable"])
def test_more_batches_than_a_grid_axis(target):
    batch = np.arange(70000, dtype=np.float32)[:, None, None]
    a, b = np.broadcast_to(batch, (70000, 2, 3)), np.ones((70000, 3, 2), np.float32)
    with tuff.using(target=target):
        product = np.asarray(tuff.ops.matmul(a, b))
    np.testing.assert_array_equal(product, np.broadcast_to(3 * batch, (70000, 2, 2)))
