"""Gradients through calls, loops and branches, against PyTorch's."""

import numpy as np
import pytest
import torch

import tuff

# Each case defines @f. `%n` is data, and the same number as the extent of `%v`.
PROGRAM = """
!t = tensor<3xf32>
!n = tensor<i32>
!v = tensor<?xf32>
func.func private @f(%x: !t, %w: !t, %n: !n, %v: !v) -> !t {{
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c2 = arith.constant 2 : index
  %c7 = arith.constant 7 : index
  %read = tensor.extract %n[] : !n
  %data = arith.index_cast %read : i32 to index
  %extent = tensor.dim %v, %c0 : !v
  {body}
  return %y : !t
}}
func.func private @first(%x: !t, %w: !t, %n: !n, %v: !v, %dy: !t) -> (!t, !t) {{
  %d:2 = tuff.vjp @f(%x, %w, %n, %v) grad_outputs(%dy) wrt = [0, 1]
      : (!t, !t, !n, !v, !t) -> (!t, !t)
  return %d#0, %d#1 : !t, !t
}}
func.func @main(%x: !t, %w: !t, %n: !n, %v: !v, %dy: !t) -> (!t, !t, !t, !t) {{
  %d:4 = tuff.vjp @first(%x, %w, %n, %v, %dy) grad_outputs(%dy, %dy) wrt = [0, 1]
      with_results = true : (!t, !t, !n, !v, !t, !t, !t) -> (!t, !t, !t, !t)
  return %d#0, %d#1, %d#2, %d#3 : !t, !t, !t, !t
}}"""

RECURRENCE = """
  %y = scf.for %i = %c0 to {upper} step %c1 iter_args(%h = %x) -> !t {{
    %a = tuff.mul %h, %w : !t
    %b = tuff.sin %a : !t
    scf.yield %b : !t
  }}"""


def recurrence(x, w, n):
    for _ in range(n):
        x = torch.sin(x * w)
    return x


# The second carried value becomes active only in the second iteration.
SWAPPING = """
  %ones = tuff.constant dense<1.0> : !t
  %unused, %y = scf.for %i = %c2 to %c7 step %c2 iter_args(%p = %x, %q = %ones)
      -> (!t, !t) {
    %word = arith.index_cast %i : index to i32
    %whole = tensor.from_elements %word : !n
    %count = tuff.cast %whole : (!n) -> tensor<f32>
    %a = tuff.mul %q, %count : (!t, tensor<f32>) -> !t
    %b = tuff.mul %a, %p : !t
    %c = tuff.tanh %b : !t
    scf.yield %c, %p : !t, !t
  }"""


def swapping(x, w, n):
    p, q = x, torch.ones(3)
    for i in range(2, 7, 2):
        p, q = torch.tanh(q * i * p), p
    return q


BRANCH = """
  %many = arith.cmpi sgt, %data, %c1 : index
  %y = scf.if %many -> !t {
    %a = tuff.mul %x, %w : !t
    %b = tuff.exp %a : !t
    scf.yield %b : !t
  } else {
    scf.yield %x : !t
  }"""


def branch(x, w, n):
    return torch.exp(x * w) if n > 1 else x


NESTED = """
  %y = scf.for %i = %c0 to %extent step %c1 iter_args(%h = %x) -> !t {
    %isFirst = arith.cmpi eq, %i, %c0 : index
    %next = scf.if %isFirst -> !t {
      %a = tuff.mul %h, %w : !t
      scf.yield %a : !t
    } else {
      %inner = scf.for %j = %c0 to %i step %c1 iter_args(%g = %h) -> !t {
        %b = tuff.cos %g : !t
        %c = tuff.add %b, %x : !t
        scf.yield %c : !t
      }
      scf.yield %inner : !t
    }
    scf.yield %next : !t
  }"""


def nested(x, w, n):
    h = x
    for i in range(n):
        if i == 0:
            h = h * w
        for _ in range(i):
            h = torch.cos(h) + x
    return h


DESCENT = """
  %y = scf.for %i = %c0 to %c2 step %c1 iter_args(%h = %x) -> !t {
    %a = tuff.watch %h : !t
    %b = tuff.cos %a : !t
    %slope = tuff.pullback %b, %w, %a : !t
    %next = tuff.sub %h, %slope : !t
    scf.yield %next : !t
  }"""


def descent(x, w, n):
    for _ in range(2):
        x = x + w * torch.sin(x)
    return x


CASES = {
    "constant": (RECURRENCE.format(upper="%c7"), lambda x, w, n: recurrence(x, w, 7)),
    "extent": (RECURRENCE.format(upper="%extent"), recurrence),
    "data": (RECURRENCE.format(upper="%data"), recurrence),
    "swapping": (SWAPPING, swapping),
    "branch": (BRANCH, branch),
    "nested": (NESTED, nested),
    "descent": (DESCENT, descent),
}


def pull(outputs, inputs, dy):
    total = sum((y * dy).sum() for y in outputs) + sum(x.sum() * 0 for x in inputs)
    return torch.autograd.grad(total, inputs, create_graph=True)


@pytest.mark.parametrize("device", ["reference", None])
@pytest.mark.parametrize("name", CASES)
def test_first_and_second_derivatives(name, device):
    body, function = CASES[name]
    module = tuff.compile(PROGRAM.format(body=body), device=device)
    x, w, dy = np.random.default_rng(1).uniform(-1.5, 1.5, (3, 3)).astype(np.float32)
    for n in (0, 1, 3):
        inputs = [torch.tensor(array, requires_grad=True) for array in (x, w)]
        first = pull([function(*inputs, n)], inputs, torch.tensor(dy))
        second = pull(first, inputs, torch.tensor(dy))
        actual = module(x, w, np.int32(n), np.zeros(n, np.float32), dy)
        expected = torch.stack([*first, *second]).detach()
        np.testing.assert_allclose(actual, expected, rtol=1e-4, atol=1e-5)
