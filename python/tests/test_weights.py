"""Weights beside a program: tuff.weight, frozen functions and tuff-import."""

import subprocess

import numpy as np
import pytest
import safetensors.numpy
import torch

import tuff
from torch_models import assert_near, draw, make_resnet
from tuff import ops

ONES = np.ones(3, np.float32)


def write_program(folder, file="w.safetensors", key="w", kind="tensor<3xf32>"):
    (folder / "m.mlir").write_text(f"""
        func.func @main() -> {kind} {{
          %w = tuff.weight file = "{file}" key = "{key}" : {kind}
          return %w : {kind}
        }}""")
    return folder / "m.mlir"


def test_weights_are_read_again_when_their_file_changes(tmp_path, everywhere):
    for weight in ONES, 2 * ONES:
        safetensors.numpy.save_file({"w": weight}, tmp_path / "w.safetensors")
        assert tuff.compile(write_program(tmp_path))().tolist() == weight.tolist()


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"file": "none"}, "none' cannot be read: No such file"),
        ({"file": "m.mlir"}, "is not a .safetensors file"),
        ({"file": "../w.safetensors"}, "in the source's folder or below it"),
        ({"file": "/w.safetensors"}, "in the source's folder or below it"),
        ({"file": "cut"}, "is truncated: it ends before 'w' does"),
        ({"key": "v"}, 'has no tensor "v"'),
        ({"kind": "tensor<3xi32>"}, 'has a tensor<3xf32> for "w", not a tensor<3xi32>'),
        ({"kind": "tensor<?xf32>"}, "expects a static shape"),
    ],
)
def test_a_weight_that_cannot_be_read_is_an_error_at_its_op(
    tmp_path, settings, message
):
    data = safetensors.numpy.save({"w": ONES})
    (tmp_path / "w.safetensors").write_bytes(data)
    (tmp_path / "cut").write_bytes(data[:-1])
    with pytest.raises(tuff.Error, match=f"m.mlir:3:.*{message}"):
        tuff.compile(write_program(tmp_path, **settings))


def test_every_type_and_name_survives_saving(tmp_path):
    kinds = "bool", "uint8", "int16", "float16", "float32", "uint64"
    arrays = {f'é "{k}"\n': np.arange(9).reshape(3, 3).astype(k) for k in kinds}
    weights = {name: tuff.tensor(array) for name, array in arrays.items()}
    tuff.jit(lambda: weights).trace().save_mlir(tmp_path / "m é.mlir", weights)
    stored = safetensors.numpy.load_file(tmp_path / "m é.safetensors")
    results = tuff.compile(tmp_path / "m é.mlir")()
    for (name, array), result in zip(arrays.items(), results, strict=True):
        np.testing.assert_array_equal(stored[name], array, strict=True)
        np.testing.assert_array_equal(np.asarray(result), array, strict=True)


def test_a_frozen_function_follows_its_weights_and_numbers():
    weight = tuff.tensor(ONES)
    frozen = tuff.jit(lambda x, n: x * ops.exp2(weight) + n, freeze=True)
    assert frozen(ONES, 1).tolist() == [3, 3, 3]
    assert frozen(ONES, 2).tolist() == [4, 4, 4]
    weight = tuff.tensor(3 * ONES)
    assert frozen(ONES, 2).tolist() == [10, 10, 10]


def run_import(*arguments):
    command = "tuff-import", *arguments
    return subprocess.run(command, capture_output=True, text=True, check=False)


def test_an_exported_program_is_imported_for_the_tools(tmp_path):
    model, x = make_resnet().eval(), draw(2, 3, 24, 24)
    shapes = ({0: torch.export.Dim("batch")},)
    torch.export.save(
        torch.export.export(model, (x,), dynamic_shapes=shapes), tmp_path / "m.pt2"
    )
    assert run_import(tmp_path / "m.pt2").returncode == 0
    assert "0.weight" in safetensors.numpy.load_file(tmp_path / "m.safetensors")
    lowered = subprocess.check_output(
        ["tuff-opt", tmp_path / "m.mlir", "--tuff-to-gpu"]
    )
    assert b"tuff.weight" not in lowered
    subprocess.check_call(
        ["tuff-compile", tmp_path / "m.mlir", "-o", tmp_path / "m.tuff"]
    )
    assert_near(tuff.load(tmp_path / "m.tuff")(x[:1]), model(x[:1]))


def test_an_onnx_file_is_imported(tmp_path):
    import onnx

    text = """<ir_version: 9, opset_import: ["": 18]>
        g (float[n, 2] x) => (float[n, 2] y) <float[2] w = {2, 3}> { y = Mul(x, w) }"""
    onnx.save(onnx.parser.parse_model(text), tmp_path / "m.onnx")
    (tmp_path / "m.safetensors").write_text("another file")
    assert "would be replaced" in run_import(tmp_path / "m.onnx").stderr
    assert run_import(tmp_path / "m.onnx", "-o", tmp_path / "n.mlir").returncode == 0
    assert tuff.compile(tmp_path / "n.mlir")(np.float32([[1, 1]])).tolist() == [[2, 3]]


def test_a_damaged_model_gets_a_message(tmp_path):
    (tmp_path / "m.onnx").write_bytes(b"\xff" * 9)
    done = run_import(tmp_path / "m.onnx")
    assert done.returncode == 1
    assert done.stderr.startswith("tuff-import: error: cannot read")
    assert run_import(tmp_path / "m.txt").returncode == 2
