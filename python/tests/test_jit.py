"""`tuff.jit`: what is traced, what is compiled in, and when it is traced again."""

import collections
import dataclasses
import inspect
import math
import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
import torch
from numpy.testing import assert_allclose, assert_array_equal

import tuff
from tuff import _inference, ops

X = np.arange(6, dtype=np.float32).reshape(2, 3)


def counted(function, **options):
    """Returns the jitted function, and a list that grows with each trace."""
    traces = []

    def wrapper(*args, **kwargs):
        traces.append(None)
        return function(*args, **kwargs)

    return tuff.jit(wrapper, **options), traces


def place(offset):
    """Matches an error at the line `offset` below the caller's."""
    return rf"^{__file__}:{inspect.currentframe().f_back.f_lineno + offset}: "


@pytest.mark.parametrize("fuse", [True, False])
def test_ops_operators_and_methods(everywhere, fuse):
    def function(x, w):
        y = ops.gelu(x @ w.T + 1)
        values, indices = ops.max(y, 1)
        return (y - y.mean(0)) ** 2 / 3, values.sum(), indices, (x > 2).astype("int8")

    w = np.linspace(-1, 1, 12, dtype=np.float32).reshape(4, 3)
    expected = function(tuff.tensor(X), tuff.tensor(w))
    for a, b in zip(tuff.jit(function, fuse=fuse)(X, w), expected, strict=True):
        assert a.dtype == b.dtype
        assert_allclose(a, b, rtol=1e-5)


def test_indexing_is_numpys():
    x = np.arange(60, dtype=np.int32).reshape(3, 4, 5)
    mask = np.array([True, False, True])
    keys = [
        np.s_[1],
        np.s_[-1, ::-2, None],
        np.s_[..., 2:100],
        np.s_[[2, 0], :, [1, 4]],
        np.s_[mask, 1],
        np.s_[2:2],
    ]
    results = tuff.jit(lambda x: [x[key] for key in keys] + list(x))(x)
    for result, expected in zip(results, [x[k] for k in keys] + list(x), strict=True):
        assert_array_equal(result, expected, strict=True)


def test_containers_keep_their_kinds():
    Pair = collections.namedtuple("Pair", "a b")

    @dataclasses.dataclass(frozen=True)
    class Layer:
        w: object
        name: str

    @tuff.jit
    def function(tree, *, scale):
        return tuff.tree_map(lambda x: x if isinstance(x, str) else x * scale, tree)

    tree = {
        "pair": Pair(X, [X, None]),
        "ordered": collections.OrderedDict(z=torch.ones(2)),
        "layer": Layer(tuff.tensor(X), "first"),
    }
    result = function(tree, scale=2)
    assert list(result) == list(tree)
    assert list(map(type, result.values())) == list(map(type, tree.values()))
    assert result["pair"].b[1] is None
    assert result["layer"].name == "first"
    assert result["ordered"]["z"].tolist() == [2, 2]
    for doubled in (result["pair"].a, result["pair"].b[0], result["layer"].w):
        assert_array_equal(doubled, 2 * X)


def test_arguments_constants_and_repeats_can_be_returned():
    w = tuff.tensor(X + 1)
    same, again, closed, array, number = tuff.jit(lambda x: (x, x, w, X[0], 3))(X)
    assert (same.tolist(), again.tolist()) == (X.tolist(), X.tolist())
    assert (closed.tolist(), array.tolist(), number) == (w.tolist(), [0, 1, 2], 3)
    assert tuff.jit(lambda x: None)(X) is None


def test_one_trace_for_each_signature():
    function, traces = counted(lambda x, mode: x + 1 if mode == "up" else x - 1)
    assert function(X, "up").tolist() == function(tuff.tensor(X), "up").tolist()
    assert len(traces) == 1
    assert function(X, "down").tolist()[0] == [-1, 0, 1]
    assert function(X[0], "up").shape == (3,)
    assert function(X.astype(np.int32), "up").dtype == np.int32
    function(X, "up")
    assert len(traces) == 4


def test_changing_numbers_need_no_new_trace():
    def update(x, rate, step):
        scale = rate * np.sqrt(1 - 0.999**step) / (1 - 0.9**step)
        return x * scale + ops.full((3,), rate) + x**step, step + 1

    function, traces = counted(update)
    for step, rate in enumerate([0.1, 0.05, np.float32(0.01), 1e-3], 3):
        y, following = function(X, rate, step)
        assert_allclose(y, update(tuff.tensor(X), float(rate), step)[0], rtol=1e-6)
        assert type(following) is int and following == step + 1
    assert len(traces) == 1


def test_numbers_promote_as_they_do_outside():
    def function(x, n, scale):
        return x * n, x * scale, x.astype("float16") * scale, x.astype("bfloat16") + n

    x = tuff.tensor([1, 1001], tuff.int16)
    pairs = zip(tuff.jit(function)(x, 3, 0.1), function(x, 3, 0.1), strict=True)
    for traced, eager in pairs:
        assert (traced.dtype, traced.tolist()) == (eager.dtype, eager.tolist())


def test_a_branch_on_a_number_is_traced_once_each_way():
    function, traces = counted(lambda x, step: x * min(step / 4, 1.0))
    for step in [*range(8), 1]:
        assert_array_equal(function(X, step), X * min(step / 4, 1))
    assert len(traces) == 2


def test_a_number_that_python_needs_is_compiled_in():
    def repeat(x, count, dim):
        assert isinstance(count, int)
        for _ in range(count):
            x = x + x
        return x.sum(dim)

    function, traces = counted(repeat)
    for count, dim in [(1, 0), (2, 0), (2, 1), (1, 0)]:
        assert_array_equal(function(X, count, dim), (X * 2**count).sum(dim))
    assert len(traces) == 3


def test_moving_indices_and_windows_need_no_new_trace():
    data = np.arange(20, dtype=np.float32)
    function, traces = counted(lambda x, i: (x[i], x[i * 4 : i * 4 + 4]))
    for i in range(5):
        one, window = function(data, i)
        assert (one.item(), window.tolist()) == (i, data[i * 4 : i * 4 + 4].tolist())
    assert len(traces) == 1
    assert function(data, 5)[1].shape == (0,)
    with pytest.raises(tuff.Error, match="20 is out of range"):
        function(data, 20)


def test_tracing_at_every_call_is_warned_of():
    function = tuff.jit(lambda x, t: x * math.sqrt(t), device="reference")
    with pytest.warns(RuntimeWarning, match="needs the value of a number") as caught:
        for t in range(10):
            assert_allclose(function(X, t), X * math.sqrt(t), rtol=1e-6)
    assert [warning.filename for warning in caught] == [__file__]


def test_static_arguments_are_plain_values():
    function = tuff.jit(lambda x, n: (x * n, type(n)), static_argnums="n")
    assert function(X, 2)[1] is int
    y, kind = function(X, n=2.0)
    assert (y.tolist(), kind) == ((2 * X).tolist(), float)


def test_what_a_function_closes_over_is_never_stale(compiled):
    class Model:
        def __init__(self):
            self.w = tuff.tensor(X)
            self.calls = 0

        def forward(self, x):
            return x * self.w

    model, bias, options = Model(), np.zeros(3, np.float32), {"layers": [X]}
    function, traces = counted(
        lambda x: model.forward(x) + bias * 2 + options["layers"][-1]
    )

    def check():
        expected = X * model.w.numpy() + bias * 2 + options["layers"][-1]
        assert_array_equal(function(X), expected)

    check()
    model.calls += 1
    check()
    assert len(traces) == 1
    model.w = tuff.tensor(X + 5)
    check()
    bias[1] = 7
    check()
    options["layers"].append(-X)
    check()
    assert (len(traces), len(compiled)) == (4, 1)


def test_a_closure_that_keeps_changing_is_warned_of():
    layer = torch.nn.Linear(3, 1, bias=False).requires_grad_(False)
    function = tuff.jit(lambda x: x * layer.weight)
    with pytest.warns(RuntimeWarning, match="pass that as an argument"):
        for value in range(10):
            layer.weight.fill_(value)
            assert_array_equal(function(X), X * value)


SCALE = 1.0


def test_a_changed_global_is_seen(monkeypatch):
    function = tuff.jit(lambda x: x * SCALE)
    assert_array_equal(function(X), X)
    monkeypatch.setitem(globals(), "SCALE", 3.0)
    assert_array_equal(function(X), 3 * X)


def test_methods_can_be_jitted():
    class Scaler:
        @tuff.jit
        def __call__(self, x):
            return x * self.factor

    scaler = Scaler()
    for scaler.factor in (tuff.tensor(2.0), tuff.tensor(3.0)):
        assert_array_equal(scaler(X), X * scaler.factor.item())


def test_large_constants_stay_out_of_the_text(compiled):
    table = np.arange(100_000, dtype=np.float32)
    assert tuff.jit(lambda i: ops.index_select(table, 0, i))([7]).tolist() == [7]
    assert len(compiled[0]) < 2000


def test_random_ops_draw_the_keys_that_they_would_outside():
    def function(x):
        return ops.rand_like(x), ops.rand_like(x), ops.dropout(x, 0.5)

    x = np.ones(64, np.float32)
    jitted = tuff.jit(function)
    tuff.manual_seed(3)
    results = [y.tolist() for _ in range(2) for y in jitted(x)]
    tuff.manual_seed(3)
    assert results == [y.tolist() for _ in range(2) for y in function(x)]
    assert len(set(map(tuple, results))) == 6


def test_a_changing_seed_needs_no_new_trace():
    function, traces = counted(lambda seed: ops.rand(4, key=seed * 2))
    for seed in (1, 2**40, -5):
        assert function(seed).tolist() == ops.rand(4, key=seed * 2).tolist()
    assert len(traces) == 1


def test_jit_inside_jit_is_one_program(compiled):
    inner = tuff.jit(lambda x, k: ops.sin(x) * k, donate_argnums=0)
    outer = tuff.jit(lambda x: inner(x, 2) + inner(X, 3) + x)
    assert_allclose(outer(X), 5 * np.sin(X) + X, rtol=1e-5)
    assert len(compiled) == 1


def test_the_program_stands_alone(tmp_path):
    w = tuff.tensor(X)

    @tuff.jit
    def function(inputs, scale):
        return {"y": inputs["x"] * w * scale, "noise": ops.rand(8) - ops.rand(8)}

    traced = function.trace({"x": X}, 0.5)
    traced.save(tmp_path / "f.tuff")
    noises = []
    for module in (tuff.compile(traced.mlir), tuff.load(tmp_path / "f.tuff")):
        y, noise = module(X, tuff.key(1))
        assert_array_equal(y, X * X / 2)
        noises += [noise.tolist(), module(X, tuff.key(2))[1].tolist()]
    assert noises[:2] == noises[2:] and noises[0] != noises[1] and all(noises[0])


def test_a_new_process_compiles_nothing():
    script = """
import sys, numpy as np, tuff
if sys.argv[1] == "cached":
    tuff._native.Program = None
print(tuff.jit(lambda x, k: x * k + 1)(np.float32([1, 2]), len(sys.argv[1])).tolist())
"""
    for word, expected in (("new", "[4.0, 7.0]\n"), ("cached", "[7.0, 13.0]\n")):
        command = [sys.executable, "-c", script, word]
        assert subprocess.check_output(command, text=True) == expected


def test_long_traces_ask_the_compiler_once_for_each_kind_of_op(monkeypatch):
    questions = []
    get = _inference._helper.get
    monkeypatch.setattr(_inference._helper, "get", lambda: questions.append(1) or get())

    def chain(x):
        for index in range(5000):
            x = ops.tanh(x) + index
        return x

    assert tuff.jit(chain).trace(X).mlir.count('"tuff.tanh"') == 5000
    assert len(questions) <= 2


def test_threads_trace_and_call_at_once():
    barrier = threading.Barrier(4)
    shared, traces = counted(lambda x, k: x * k)

    def work(index):
        def own(x):
            y = x + index
            barrier.wait(60)
            return y * 2

        results = [shared(X, index + turn) for turn in range(20)]
        for turn, result in enumerate(results):
            assert_array_equal(result, X * (index + turn))
        assert_array_equal(tuff.jit(own)(X), (X + index) * 2)

    with ThreadPoolExecutor(4) as pool:
        list(pool.map(work, range(4)))
    assert len(traces) == 1


@pytest.mark.parametrize(
    ("use", "advice"),
    [
        (lambda x: 1 if x.sum() > 0 else 0, "bool: .*tuff.cond"),
        (lambda x: float(x.sum()), "no elements while <lambda> is traced"),
        (lambda x: np.asarray(x), "asarray: .*read it afterwards"),
        (lambda x: np.exp(x), "no elements"),
        (lambda x: torch.from_dlpack(x), "no elements"),
        (lambda x: range(x.argmax()), "no elements"),
        (lambda x: x[x > 0], "depends on the data.*tuff.ops.where"),
        (lambda x: ops.masked_select(x, x > 0), "depends on the data"),
        (lambda x: ops.one_hot(x.argmax(0)), "expects num_classes"),
        (lambda x: ops.softmax(x, 7), r"softmax: expects dim in \[-2, 2\)"),
        (lambda x: x @ x, r"matmul: .*\(operands: float32 of shape \(2, 3\)"),
    ],
)
def test_errors_while_tracing_name_the_line(use, advice):
    line = use.__code__.co_firstlineno
    with pytest.raises(tuff.Error, match=rf"^{__file__}:{line}: [^/]*{advice}"):
        tuff.jit(use)(X)
    assert ops.neg(X).tolist() == (-X).tolist()


def test_a_leaked_tensor_is_refused():
    leaked = []
    tuff.jit(lambda x: leaked.append(x + 1) or x)(X)
    assert repr(leaked[0]) == "tuff.Tensor(shape=(2, 3), dtype=float32, traced)"
    for use in (
        np.asarray,
        ops.neg,
        tuff.jit(lambda x: x),
        lambda y: tuff.jit(lambda x: x + y)(X),
    ):
        with pytest.raises(tuff.Error, match=f"^{__file__}.*has escaped; return it"):
            use(leaked[0])


def test_an_index_out_of_range_names_its_line(everywhere):
    @tuff.jit
    def function(x, i, j):
        y = x[i] * 2
        return y[:, j] + 1

    good, bad = np.array([1, 0]), np.array([0, 9])
    with pytest.raises(tuff.Error, match=place(-4) + "function: .*out of range"):
        function(X, bad, good)
    with pytest.raises(tuff.Error, match=place(-5) + "function: .*out of range"):
        function(X, good, bad)
    assert_array_equal(function(X, good, good), X[good][:, good] * 2 + 1)


def test_an_error_of_the_compiler_names_its_line():
    @tuff.jit
    def function(x):
        y = x + 1
        return ops.softmax(y, 0)

    wrong = tuff.using(schedules={"softmax": "nonsense"})
    with wrong, pytest.raises(tuff.Error, match=place(-3) + "function: .*nonsense"):
        function(X)


@pytest.mark.parametrize(
    ("options", "argument", "message"),
    [
        ({"static_argnums": 1}, X, "no argument 1"),
        ({"donate_argnums": "y"}, X, "no argument 'y'"),
        ({"static_argnums": 0, "donate_argnums": "x"}, X, "x is static, so"),
        ({"static_argnums": 0}, X, "x is static, but holds a tensor"),
        ({"dynamic_axes": {"x": 2}}, X, "names axis 2 of x"),
        ({"dynamic_axes": {"x": {0: "a b"}}}, X, "identifier"),
        ({"dynamic_axes": {"x": "n"}}, X, "expects axes or"),
        ({}, {1, 2}, "x holds a set"),
        ({}, X.astype(np.complex64), "complex64"),
    ],
)
def test_wrong_options_and_arguments(options, argument, message):
    with pytest.raises(tuff.Error, match=place(1) + f".*{message}"):
        tuff.jit(lambda x: x, **options)(argument)
