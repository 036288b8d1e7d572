"""A program written against the first release. It takes version-2.tuff."""

import sys

import numpy as np

import tuff
from tuff import ops

x = np.arange(6, dtype=np.float32).reshape(2, 3)
module = tuff.load(sys.argv[1])
assert module(x).tolist() == [[13, 16], [53, 68]]
assert module(x[0], np.int32(3), function="double").tolist() == [0, 8, 16]

y, i = ops.max_pool2d_with_indices(x[None], 2, stride=1)
assert (y.tolist(), i.tolist()) == ([[[4, 5]]], [[[4, 5]]])
assert (tuff.tensor(x)[1, 1:] * 2).astype(tuff.int32).tolist() == [8, 10]


def loss(w, x):
    return ((x * w) ** 2).sum()


step = tuff.jit(tuff.value_and_grad(loss), dynamic_axes={1: {0: "n"}})
value, slope = step(np.ones(3, np.float32), x)
assert (value.item(), slope.tolist()) == (55, [18, 34, 58])
assert tuff.vjp(ops.relu, x - 2)[1](x)[0].tolist() == [[0, 0, 0], [3, 4, 5]]

with tuff.using(device="reference"):
    text = tuff.jit(ops.neg).trace(x).mlir
    assert tuff.compile(text)(x).tolist() == (-x).tolist()
try:
    ops.index_select(x, 0, [2])
except tuff.Error:
    print("passed")
