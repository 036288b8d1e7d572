"""tuff.Tensor: its types, operators, indexing, methods and DLPack."""

import operator
import pickle

import numpy as np
import pytest
import torch

import tuff
from differential import ALL

X = np.arange(120, dtype=np.float32).reshape(2, 3, 4, 5)


@pytest.fixture(params=["reference", None], ids=["reference", "device"], autouse=True)
def device(request):
    with tuff.using(device=request.param):
        yield request.param


def assert_same(tensor, expected):
    assert isinstance(tensor, tuff.Tensor)
    np.testing.assert_allclose(np.asarray(tensor), expected, rtol=1e-6, strict=True)


@pytest.mark.parametrize("dtype", ALL, ids=str)
def test_dlpack_round_trips_with_any_strides(dtype):
    whole = torch.arange(24).reshape(2, 3, 4).to(dtype)
    views = [whole.permute(2, 0, 1)[1::2], whole[:1].expand(3, 3, 4), whole[1, 1, 1]]
    for view in [whole, *views, whole[:0]]:
        tensor = tuff.from_dlpack(view)
        assert tensor.dtype == getattr(tuff, str(dtype).removeprefix("torch."))
        back = torch.from_dlpack(tensor)
        assert (back.dtype, back.tolist()) == (dtype, view.tolist())


def test_dlpack_copies():
    array = X[::-1, :, ::-2].copy()
    tensor = tuff.from_dlpack(array[::-1])
    array[:] = 0
    torch.from_dlpack(tensor).zero_()
    np.testing.assert_array_equal(np.from_dlpack(tensor), X[:, :, ::-2])
    with pytest.raises(BufferError):
        np.from_dlpack(tensor, copy=False)


def test_a_tensor_that_needs_a_gradient_is_read():
    assert tuff.tensor(torch.ones(2, requires_grad=True)).tolist() == [1, 1]


@pytest.mark.parametrize(
    "data", [torch.ones(2, dtype=torch.complex64), ["a"], [[1], [1, 2]], None]
)
def test_other_data_is_refused(data):
    with pytest.raises(tuff.Error, match=r"test_tensor\.py:\d+: tensor: expects"):
        tuff.tensor(data)


def test_bfloat16_rounds_to_even_and_reads_as_float32():
    values = np.float32([1 + 2**-8, 1 + 3 * 2**-8, -np.inf, np.nan, 3.4e38, -0.0])
    tensor = tuff.tensor(values, tuff.bfloat16)
    assert_same(tensor, torch.tensor(values).bfloat16().float().numpy())
    bits = np.asarray(tensor, tuff.bfloat16)
    assert bits.view(np.uint16)[:3].tolist() == [0x3F80, 0x3F82, 0xFF80]
    assert tuff.tensor(bits).dtype == tuff.bfloat16


def test_lists_take_pytorchs_types():
    dtypes = [tuff.tensor(data).dtype for data in ([0.5], [1], [True], np.ones(1))]
    assert dtypes == [tuff.float32, tuff.int64, tuff.bool, tuff.float64]
    assert tuff.tensor([0.1], tuff.float64).item() == 0.1


ARITHMETIC = "add sub mul truediv floordiv mod pow eq ne lt le gt ge"
BITWISE = "and_ or_ xor lshift rshift floordiv mod"


@pytest.mark.parametrize(
    ("name", "a", "b"),
    [(n, np.float32([1.5, 2, 7]), np.float32([-2, 2, 3])) for n in ARITHMETIC.split()]
    + [(n, np.int32([5, 2, 12]), np.int32([3, 2, 1])) for n in BITWISE.split()],
)
def test_binary_operators(name, a, b):
    apply = getattr(operator, name)
    assert_same(apply(tuff.tensor(a), tuff.tensor(b)), apply(a, b))
    assert_same(apply(a, tuff.tensor(b)), apply(a, b))
    assert_same(apply(tuff.tensor(a), 2), apply(a, 2))
    assert_same(apply(2, tuff.tensor(b)), apply(2, b))


def test_other_operators():
    a = np.int32([[1, -2], [3, 4]])
    t = tuff.tensor(a)
    for apply in (operator.neg, operator.pos, abs, operator.invert, lambda m: m @ a):
        assert_same(apply(t), apply(a))
    assert_same(a.T @ t, a.T @ a)
    assert_same(~(t > 1), ~(a > 1))
    assert_same(t / 2, np.float32(a / 2))
    assert (3 in t, 5 in t, t == "text", t in {t}) == (True, False, False, True)
    with pytest.raises(TypeError):
        t + "text"


def test_conversions_to_python():
    t = tuff.tensor([[1, 2], [3, 4]])
    assert [row.tolist() for row in t] == [[1, 2], [3, 4]]
    assert (len(t), int(t[1, 0]), float(t[0, 1]), "abc"[t[0, 0]]) == (2, 3, 2.0, "b")
    assert f"{t[1, 1]:.1f}" == "4.0"
    assert pickle.loads(pickle.dumps(t)).tolist() == t.tolist()
    assert t[0, 0] and not t[0, 0] > 1
    with pytest.raises(tuff.Error, match=r"one element, but the shape is \(2, 2\)"):
        bool(t)


KEYS = [
    (),
    1,
    np.s_[-1, 2, -4, 0],
    np.s_[:, 1:, ::2, 1:-1],
    np.s_[::-1, :, 2::-2, 4:0:-3],
    np.s_[..., -100:100:7],
    np.s_[:, 2:1],
    np.s_[:, -9::-1],
    np.s_[None, 0, ..., None, 1],
    [1, 0, -1],
    [],
    np.s_[:, np.uint8([[0, 2], [1, 1]])],
    np.s_[:, [0, -1], [[1], [-4]]],
    np.s_[:, [0, 2], :, [1, 4]],
    np.s_[0, :, [1, 3]],
    np.s_[:, 0, [1, 3], ::-1],
    np.s_[:, [0], None, [1, 3]],
    np.s_[:, :, [0], ..., [1, 3]],
    X % 7 == 0,
    X < 0,
    np.s_[:, X[0, :, :, 0] > 20],
    np.s_[[True, False], ..., [0, 4]],
    np.s_[0, True],
    False,
]


@pytest.mark.parametrize("key", KEYS, ids=range(len(KEYS)))
def test_indexing_follows_numpy(key):
    assert_same(tuff.tensor(X)[key], X[key])


def test_tensors_serve_as_indices():
    t = tuff.tensor(X)
    assert_same(t[t > 100], X[X > 100])
    assert_same(t[tuff.tensor(1), torch.tensor([2, 0])], X[1, [2, 0]])


@pytest.mark.parametrize(
    ("key", "message"),
    [
        (2, "2 is out of range for an extent of 2"),
        (np.s_[0, 0, 0, 0, 0], "at most 4 indices, but got 5"),
        (np.s_[..., ...], "at most one Ellipsis"),
        (np.s_[::0], "step cannot be zero"),
        (0.5, "but got floats"),
        ([True], r"a mask of \(2,\), but got \(1,\)"),
        (
            np.s_[[0, 1], [0, 1, 2]],
            r"cannot broadcast indices of shapes \(2,\), \(3,\)",
        ),
        ([0, 2], "range"),
        (np.s_[[0], [3]], "range"),
    ],
)
def test_bad_indices(key, message):
    with pytest.raises(tuff.Error, match=rf"test_tensor\.py:\d+: .*{message}"):
        tuff.tensor(X)[key]


METHODS = {
    "reshape": lambda x: x.reshape(-1, 6).reshape((4, 30)),
    "flatten": lambda x: x.flatten(),
    "transpose": lambda x: x.transpose(1, 0, 3, 2),
    "T": lambda x: x.T,
    "mT": lambda x: x.mT,
    "astype": lambda x: x.astype(np.int8),
    "sum": lambda x: x.sum((0, -1), keepdims=True),
    "sum of no axes": lambda x: x.sum(()),
    "np.sum": lambda x: np.sum(x),
    "prod": lambda x: x.prod(0),
    "mean": lambda x: np.mean(x, 1),
    "var": lambda x: x.var(),
    "std": lambda x: x.std(2, ddof=1),
    "max": lambda x: x.max(),
    "min": lambda x: x.min(1),
    "argmax": lambda x: x.argmax(),
    "argmin": lambda x: x.argmin(1),
    "any": lambda x: (x > 100).any((1, 2)),
    "all": lambda x: (x > 0).all(),
    "cumsum": lambda x: x.cumsum(),
    "clip": lambda x: x.clip(3, 50),
}


@pytest.mark.parametrize("name", METHODS)
def test_methods_follow_numpy(name):
    assert_same(METHODS[name](tuff.tensor(X)), METHODS[name](X))


def test_reshape_names_both_shapes():
    with pytest.raises(tuff.Error, match=r"\(-1, 7\) to a tensor of shape \(2, 3, 4"):
        tuff.tensor(X).reshape(-1, 7)
