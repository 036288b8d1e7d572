"""An index out of range fails the call at its op, and harms nothing."""

import numpy as np
import pytest

import tuff

PROGRAM = """func.func @main(%x: tensor<4x8xf32>, %i: tensor<3xINDEX>, %j: tensor<3xINDEX>)
    -> tensor<3x8xf32> {
  %first = tuff.index_select %x, %i dim = 0
      : (tensor<4x8xf32>, tensor<3xINDEX>) -> tensor<3x8xf32>
  %second = tuff.index_select %first, %j dim = 0
      : (tensor<3x8xf32>, tensor<3xINDEX>) -> tensor<3x8xf32>
  return %second : tensor<3x8xf32>
}"""


@pytest.mark.parametrize("target", ["native", "portable"])
@pytest.mark.parametrize(
    ("dtype", "bad"),
    [
        (np.int32, 4),
        (np.int32, -5),
        (np.int32, -(2**31)),
        (np.int64, 2**32),
        (np.int64, 2**32 + 1),
        (np.int64, -(2**63)),
    ],
)
def test_failure_names_its_op_and_passes(dtype, bad, target):
    source = PROGRAM.replace("INDEX", f"i{np.iinfo(dtype).bits}")
    module = tuff.compile(source, target=target)
    values = np.arange(32, dtype=np.float32).reshape(4, 8)
    x = tuff.tensor(values)
    good, wrong = np.array([2, -1, 0], dtype), np.array([0, bad, 1], dtype)
    for line, indices in ((3, (wrong, good)), (5, (good, wrong))):
        with pytest.raises(tuff.Error, match=rf":{line}:\d+: an index is out of range"):
            module(x, *indices)
    np.testing.assert_array_equal(np.asarray(x), values)
    np.testing.assert_array_equal(np.asarray(module(x, good, good)), values[good][good])
