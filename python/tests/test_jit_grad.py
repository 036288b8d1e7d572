"""How `grad` and `vjp` take and give Python's values, and compose with `jit`."""

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

import tuff
from tuff import ops

X = np.arange(1, 7, dtype=np.float32).reshape(2, 3)


def test_gradients_are_nested_as_the_arguments_are(everywhere):
    def loss(params, x, *, scale):
        y = (x * params["w"] + params["b"][0]).sum()
        return y * scale, {"count": params["n"] + 1}

    params = {"w": X, "b": [2.0, X], "n": np.int32([4]), "name": "first"}
    function = tuff.value_and_grad(loss, argnums=(1, 0), has_aux=True)
    (value, aux), (dx, dparams) = function(params, -X, scale=3)
    assert (value.item(), aux["count"].tolist()) == (3 * (12 - 91), [5])
    assert_array_equal(dx, 3 * X)
    assert_array_equal(dparams["w"], -3 * X)
    assert dparams["b"][0].item() == 18
    assert_array_equal(dparams["b"][1], 0 * X)
    assert dparams["n"] is dparams["name"] is None


def test_derivatives_compose():
    def cube(x):
        return x * x * x

    assert tuff.grad(cube)(2.0).item() == 12
    assert tuff.grad(tuff.grad(tuff.jit(cube)))(5.0).item() == 30
    assert tuff.jit(tuff.grad(tuff.grad(tuff.grad(cube))))(5.0).item() == 6


def test_a_closure_and_an_argument_are_told_apart():
    assert tuff.grad(lambda x: x * tuff.grad(lambda y: x + y)(x))(3.0).item() == 1
    assert tuff.grad(lambda x: tuff.grad(lambda y: x * x * y)(x))(3.0).item() == 6
    both = tuff.jit(lambda x: tuff.grad(lambda a, b: a * b * b, (0, 1))(x, x))
    assert [g.item() for g in both(tuff.tensor(3.0))] == [9, 18]


def test_stop_gradient():
    def loss(x):
        return (x * tuff.stop_gradient({"x": x})["x"] + ops.detach(x)).sum()

    assert_array_equal(tuff.grad(loss)(X), X)
    assert tuff.stop_gradient(X) is X


def test_a_rebound_weight_is_seen():
    w = tuff.tensor(X)
    gradient = tuff.grad(lambda x: (x * w).sum())
    assert_array_equal(gradient(X), X)
    w = -w
    assert_array_equal(gradient(X), -X)


@pytest.mark.parametrize("wrap", [lambda f: f, tuff.jit], ids=["outside", "inside"])
def test_a_pullback_serves_many_gradients(wrap):
    def function(x, w):
        return {"product": x * w, "total": x.sum(), "place": x.argmax()}, x + 1

    def run(x, w):
        y, pull, aux = tuff.vjp(function, x, w, has_aux=True)
        first = pull({"total": 1.0, "product": x, "place": None})
        second = pull({"product": None, "total": 2, "place": None})
        return y, aux, first, second

    y, aux, (dx, dw), (ex, ew) = wrap(run)(X, X[0])
    assert (y["total"].item(), y["place"].item(), aux.tolist()) == (
        21,
        5,
        (X + 1).tolist(),
    )
    assert_array_equal(dx, X * X[0] + 1)
    assert_array_equal(dw, (X * X).sum(0))
    assert_array_equal(ex, 0 * X + 2)
    assert_array_equal(ew, [0, 0, 0])


def test_a_pullback_sees_the_keys_and_values_of_the_forward_run():
    x, scale = np.ones(256, np.float32), np.ones(256, np.float32)
    y, pull = tuff.vjp(lambda x: ops.dropout(x * x * scale, 0.5) / 2, x)
    ones = np.ones_like(x)
    assert 0.3 < y.mean().item() < 0.7
    assert_array_equal(tuff.jit(pull)(ones)[0], 2 * y)
    x[:], scale[:] = 7, 9
    for _ in range(2):
        assert_array_equal(pull(ones)[0], 2 * y)


def test_a_pullback_can_be_differentiated():
    _, pull = tuff.vjp(ops.sin, X)
    assert_allclose(tuff.grad(lambda dy: pull(dy)[0].sum())(X), np.cos(X), rtol=1e-5)


@pytest.mark.parametrize(
    ("use", "message"),
    [
        (lambda: tuff.grad(ops.sin)(X), r"rank 0, but got float32 of shape \(2, 3\)"),
        (lambda: tuff.grad(ops.sum)(X.astype("int32")), "expects floats in argument 0"),
        (lambda: tuff.grad(ops.sin)(3), "expects floats in argument 0"),
        (lambda: tuff.grad(ops.sum, 1)(X), "argnums has 1, but the call passes 1"),
        (lambda: tuff.grad(ops.sum, (0, -1))(X), "repeats an argument"),
        (lambda: tuff.grad(ops.sum, has_aux=True)(X), "expects a pair"),
        (lambda: tuff.grad(X), "expects a function"),
        (lambda: tuff.vjp(ops.sin, X)[1](X[0]), r"shape \(2, 3\), but got \(3,\)"),
        (lambda: tuff.vjp(lambda x: (x, x), X)[1](X), "a sequence of 2"),
    ],
)
def test_errors_name_the_line(use, message):
    line = use.__code__.co_firstlineno
    with pytest.raises(tuff.Error, match=rf"^{__file__}:{line}: [^/]*{message}"):
        use()
