"""The package's own behaviour: arguments, tensors, devices, files and errors."""

import json
import os
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

import tuff
from tuff._device import open_device

PROGRAM = """
func.func @main(%a: tensor<3x5xf32>, %b: tensor<3x5xf32>) -> tensor<3x5xf32> {
  %sum = tuff.add %a, %b : tensor<3x5xf32>
  return %sum : tensor<3x5xf32>
}
func.func @pool(%x: tensor<1x1x6xf16>) -> (tensor<1x1x3xf16>, tensor<1x1x3xi32>) {
  %y, %i = tuff.max_pool1d_with_indices %x kernel_size = [2]
      : (tensor<1x1x6xf16>) -> (tensor<1x1x3xf16>, tensor<1x1x3xi32>)
  return %y, %i : tensor<1x1x3xf16>, tensor<1x1x3xi32>
}
func.func @scalar(%x: tensor<f32>) -> tensor<f32> {
  %y = tuff.relu %x : tensor<f32>
  return %y : tensor<f32>
}
func.func @empty(%x: tensor<2x0xf32>) -> tensor<2x0xf32> {
  %y = tuff.relu %x : tensor<2x0xf32>
  return %y : tensor<2x0xf32>
}
"""
X = np.arange(15, dtype=np.float32).reshape(3, 5)


def assert_holds(tensor, expected):
    np.testing.assert_array_equal(np.asarray(tensor), expected, strict=True)


@pytest.fixture(scope="module", params=[None, "reference"])
def module(request):
    return tuff.compile(PROGRAM, device=request.param)


def test_one_result_is_a_tensor(module):
    result = module(X, X)
    assert isinstance(result, tuff.Tensor)
    assert (result.shape, result.dtype) == ((3, 5), np.float32)
    assert "shape=(3, 5), dtype=float32" in repr(result)
    assert_holds(result, 2 * X)


def test_several_results_are_a_tuple(module):
    values, indices = module(np.float16([[[1, 2, 4, 3, 5, 6]]]), function="pool")
    assert_holds(values, np.float16([[[2, 4, 6]]]))
    assert_holds(indices, np.int32([[[1, 2, 5]]]))


def test_scalars_and_empty_tensors(module):
    assert_holds(module(np.float32(3), function="scalar"), np.float32(3))
    empty = np.zeros((2, 0), np.float32)
    assert_holds(module(empty, function="empty"), empty)


def test_tensors_go_back_in_and_never_change(module):
    first = module(X, X)
    np.asarray(first)[:] = 0
    assert_holds(module(first, first), 4 * X)
    assert_holds(first, 2 * X)


def test_tensors_move_between_devices(module):
    for device in ("reference", "0"):
        assert_holds(tuff.compile(PROGRAM, device)(module(X, X), X), 3 * X)


def test_conversion_follows_numpy(module):
    assert np.asarray(module(X, X), np.float64).dtype == np.float64
    with pytest.raises(ValueError, match="without a copy"):
        module(X, X).__array__(copy=False)


@pytest.mark.parametrize(
    "array",
    [
        np.asfortranarray(X),
        X[::-1, ::-1],
        np.tile(X, 2)[:, ::2],
        np.broadcast_to(X[0], X.shape),
        X.astype(">f4"),
        np.frombuffer(b"\0" + X.tobytes(), np.float32, offset=1).reshape(X.shape),
    ],
    ids=["fortran", "reversed", "strided", "broadcast", "big-endian", "misaligned"],
)
def test_any_layout_is_accepted(module, array):
    assert_holds(module(array, X), array + X)


@pytest.mark.parametrize(
    ("array", "described"),
    [
        (X.T, "float32 of shape (5, 3)"),
        (X.ravel(), "float32 of shape (15,)"),
        (X.astype(np.float64), "float64 of shape (3, 5)"),
        (X.astype(np.complex64), "complex64 of shape (3, 5)"),
        (None, "object of shape ()"),
    ],
)
def test_wrong_arguments_name_both_types(module, array, described):
    with pytest.raises(tuff.Error) as raised:
        module(X, array)
    assert str(raised.value) == (
        f"argument 1 of 'main' expects float32 of shape (3, 5), but got {described}"
    )


def test_wrong_calls(module):
    with pytest.raises(tuff.Error, match="takes 2 arguments, but got 1"):
        module(X)
    with pytest.raises(tuff.Error, match="no function 'other'; it has 'main', 'pool'"):
        module(X, function="other")


def test_threads_share_a_module(module):
    with ThreadPoolExecutor(8) as pool:
        results = list(pool.map(lambda n: module(X + n, X), range(64)))
    for n, result in enumerate(results):
        assert_holds(result, 2 * X + n)


def test_save_and_load(module, tmp_path):
    path = tmp_path / "a módule.tuff"
    module.save(path)
    assert list(tmp_path.iterdir()) == [path]
    assert_holds(tuff.load(path, "auto")(X, X), 2 * X)
    with pytest.raises(tuff.Error, match="needs the program's source"):
        tuff.load(path, "reference")
    path.write_bytes(path.read_bytes()[:-1])
    with pytest.raises(tuff.Error, match=r"módule\.tuff.*truncated"):
        tuff.load(path, "auto")


def test_failed_save_leaves_nothing(module, tmp_path):
    (tmp_path / "folder").mkdir()
    for name in ("folder", "missing/m.tuff"):
        with pytest.raises(tuff.Error, match="cannot write"):
            module.save(tmp_path / name)
    assert [path.name for path in tmp_path.rglob("*")] == ["folder"]


def test_save_writes_into_a_pipe(module, tmp_path):
    path = tmp_path / "pipe"
    os.mkfifo(path)
    with ThreadPoolExecutor(1) as pool:
        pool.submit(module.save, path)
        assert path.read_bytes().startswith(b"\x89TUFF")
    assert path.is_fifo()


def test_missing_file(tmp_path):
    with pytest.raises(tuff.Error, match=r"absent\.tuff.*No such file"):
        tuff.load(tmp_path / "absent.tuff", "auto")


def test_source_errors_are_located():
    with pytest.raises(tuff.Error, match=r"<string>:3:\d+: error: .*tuff\.sum"):
        tuff.compile(PROGRAM.replace("tuff.add", "tuff.sum_up"))


def test_targets(tmp_path):
    path = tmp_path / "device.json"
    path.write_text(json.dumps(json.loads(open_device("auto").description)))
    for target in ("portable", "native", path, str(path)):
        assert_holds(tuff.compile(PROGRAM, "auto", target)(X, X), 2 * X)
    with pytest.raises(tuff.Error, match=r"absent\.json"):
        tuff.compile(PROGRAM, "auto", tmp_path / "absent.json")


def test_the_environment_picks_the_default_device(monkeypatch):
    monkeypatch.setenv("TUFF_DEVICE", "abacus")
    with pytest.raises(tuff.Error, match="matches 'abacus'"):
        tuff.compile(PROGRAM)
    assert_holds(tuff.compile(PROGRAM, device=0)(X, X), 2 * X)
    monkeypatch.setenv("TUFF_DEVICE", "reference")
    assert "device='reference'" in repr(tuff.compile(PROGRAM)(X, X))
