"""The importer as a user meets it: symbolic axes, files, and errors."""

import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
import safetensors.numpy

import tuff

onnx = pytest.importorskip("onnx")

from onnx.reference import ReferenceEvaluator  # noqa: E402

from tuff.onnx import Backend, from_onnx  # noqa: E402


def parse(text, opset=18, **weights):
    model = onnx.parser.parse_model(
        f'<ir_version: 9, opset_import: ["": {opset}]> {text}'
    )
    model.graph.initializer.extend(
        onnx.numpy_helper.from_array(x, name) for name, x in weights.items()
    )
    return model


def draw(*shape):
    return np.random.default_rng(shape).standard_normal(shape, np.float32)


def check(function, model, *arrays):
    names = [value.name for value in model.graph.input]
    (expected,) = ReferenceEvaluator(model).run(
        None, dict(zip(names, arrays, strict=True))
    )
    np.testing.assert_allclose(function(*arrays), expected, 1e-4, 1e-5, strict=True)


def count_calls(monkeypatch, owner, name):
    calls, function = [], getattr(owner, name)
    monkeypatch.setattr(
        owner, name, lambda *a, **k: calls.append(a) or function(*a, **k)
    )
    return calls


@pytest.fixture
def heads():
    """Reshapes by arithmetic on its symbolic axes, as exported transformers do."""
    return parse(
        """heads (float[batch, length, 8] x) => (float[batch, ?, 4] y)
        <int64[1] one = {1}, int64[1] two = {2}, int64[1] four = {4}, int64[1] zero = {0}> {
            shape = Shape(x)
            b = Gather(shape, zero)
            n = Slice(shape, one, two)
            twice = Mul(n, two)
            wanted = Concat<axis = 0>(b, twice, four)
            positions = Slice(table, zero, n, zero)
            placed = Add(x, positions)
            projected = MatMul(placed, w)
            split = Reshape(projected, wanted)
            y = Softmax(split)
        }""",
        w=draw(8, 8),
        table=draw(16, 8),
    )


def test_one_trace_serves_every_size(heads, everywhere, monkeypatch):
    traces = count_calls(monkeypatch, tuff.onnx._running, "trace_stage")
    m = from_onnx(heads)
    assert (m.input_names, m.output_names) == (("x",), ("y",))
    for batch, length in (2, 3), (1, 1), (5, 16):
        check(m, heads, draw(batch, length, 8))
    assert len(traces) == 1


def test_the_text_and_the_file_stand_alone(heads, tmp_path):
    m = from_onnx(heads)
    m.save(tmp_path / "heads.tuff")
    for module in (
        tuff.load(tmp_path / "heads.tuff"),
        tuff.compile(m.mlir, device="reference"),
    ):
        check(module, heads, draw(2, 3, 8))
        check(module, heads, draw(3, 7, 8))


def test_the_text_with_its_weights_beside_it(heads, tmp_path):
    from_onnx(heads).save_mlir(tmp_path / "heads.mlir")
    weights = safetensors.numpy.load_file(tmp_path / "heads.safetensors")
    assert weights.keys() == {"w", "table"}
    np.testing.assert_array_equal(weights["w"], draw(8, 8))
    check(tuff.compile(tmp_path / "heads.mlir"), heads, draw(2, 3, 8))


def test_batch_norm_folds_into_the_weights(monkeypatch):
    model = parse(
        """g (float[n, 2, 5, 5] x) => (float[n, 32, 3, 3] y) {
            c = Conv(x, w)
            y = BatchNormalization(c, scale, bias, mean, variance)
        }""",
        w=draw(32, 2, 3, 3),
        **dict(zip(["scale", "bias", "mean"], draw(3, 32), strict=True)),
        variance=np.exp(draw(32)),
    )
    modules = count_calls(monkeypatch, tuff._module._DeviceModule, "_make_caller")
    check(from_onnx(model), model, draw(3, 2, 5, 5))
    ((module, *_),) = modules
    # The kernels and one bias are left.
    assert module.report()[0].weight_size == 4 * (32 * 2 * 3 * 3 + 32)


def test_external_data(heads, tmp_path):
    path, copy = (
        tmp_path / "heads.onnx",
        onnx.ModelProto.FromString(heads.SerializeToString()),
    )
    onnx.save(
        copy, path, save_as_external_data=True, location="w.bin", size_threshold=100
    )
    check(from_onnx(path, device="reference"), heads, draw(2, 3, 8))
    with pytest.raises(tuff.Error, match="external data of 'w' is not loaded"):
        from_onnx(onnx.load(path, load_external_data=False))
    (tmp_path / "w.bin").unlink()
    with pytest.raises(tuff.Error, match="cannot read"):
        from_onnx(path)


def test_a_graph_that_needs_its_extents_is_traced_for_each_shape(monkeypatch):
    model = parse(
        """g (float[1, 1, n] x) => (float[1, 1, ?] y) <float[3] s = {1, 1, 1.5}> {
            [grow] y = Resize<mode = "cubic">(x, , s)
        }"""
    )
    m = from_onnx(model, device="reference")
    traces = count_calls(monkeypatch, tuff.onnx._running, "trace_stage")
    for n in 4, 6, 4:
        check(m, model, draw(1, 1, n))
    assert len(traces) <= 4
    with pytest.raises(tuff.Error, match="Resize at node 'grow'"):
        _ = m.mlir


def test_a_symbolic_axis_of_one_broadcasts(everywhere):
    model = parse("g (float[a] x, float[b] y) => (float[?] z) { z = Add(x, y) }")
    m = from_onnx(model)
    for a, b in (3, 3), (1, 4), (4, 1):
        check(m, model, draw(a), draw(b))


def test_a_symbolic_bound_counts_from_the_end():
    model = parse(
        """g (float[n] x, float[k] tail) => (float[?] y) <int64[1] end = {9223372036854775807}> {
            count = Shape(tail)
            start = Neg(count)
            y = Slice(x, start, end)
        }"""
    )
    m = from_onnx(model, device="reference")
    for k in 2, 0, 9:
        check(m, model, draw(5), draw(k))


def test_an_input_that_decides_a_shape(tmp_path):
    model = parse(
        "g (float[12] x, int64[2] s) => (float[?, ?] y) { [fit] y = Reshape(x, s) }"
    )
    m = from_onnx(model, device="reference")
    assert m(draw(12), [3, 4]).shape == (3, 4)
    assert m(s=[-1, 2], x=draw(12)).shape == (6, 2)
    with pytest.raises(
        tuff.Error, match="Reshape at node 'fit' needs the value of the input 's'"
    ):
        m.save(tmp_path / "g.tuff")


def test_a_branch_on_the_data_stays_in_the_program():
    model = parse(
        """g (float[n] x, bool c) => (float[n] y) {
            y = If(c) <then_branch = a () => (float[n] p) { p = Relu(x) },
                       else_branch = b () => (float[n] q) { q = Neg(x) }>
        }"""
    )
    m = from_onnx(model)
    assert "scf.if" in m.mlir
    for choice in True, False:
        check(m, model, draw(5), np.array(choice))


def test_one_error_lists_all_that_is_missing():
    model = parse(
        """g (float[4] x) => (float[4] y) {
            [first] a = Unique(x)
            [second] b = Unique(x)
            [own] c = com.example.Magic(x)
            y = Relu<slope = 2>(x)
        }"""
    )
    with pytest.raises(tuff.Error) as caught:
        from_onnx(model)
    assert str(caught.value).splitlines()[1:] == [
        "  Unique, at node 'first', node 'second'",
        "  com.example.Magic, at node 'own'",
        "  the attribute slope of Relu, at the node that gives 'y'",
    ]


def test_bad_calls_and_files(heads, tmp_path):
    m = from_onnx(heads, device="reference")
    with pytest.raises(tuff.Error, match=r"'x' expects float32 of shape \(\?, \?, 8\)"):
        m(draw(2, 3, 7))
    with pytest.raises(tuff.Error, match=r"expects the inputs \['x'\]"):
        m(z=draw(2, 3, 8))
    (tmp_path / "bad.onnx").write_bytes(b"\xff" * 9)
    with pytest.raises(tuff.Error, match="cannot read"):
        from_onnx(tmp_path / "bad.onnx")


@pytest.mark.parametrize(
    "name", ["FLOAT8E4M3FN", "FLOAT8E4M3FNUZ", "FLOAT8E5M2", "FLOAT8E5M2FNUZ"]
)
def test_every_float16_rounds_to_a_narrow_float(name):
    code = getattr(onnx.TensorProto, name)
    x = np.arange(2**16, dtype=np.uint16).view(np.float16)
    node = onnx.helper.make_node("Cast", ["x"], ["y"], to=code, saturate=0)
    (y,) = Backend.run_node(node, [x])
    with np.errstate(all="ignore"):
        expected = x.astype(np.float32).astype(
            onnx.helper.tensor_dtype_to_np_dtype(code)
        )
    np.testing.assert_array_equal(y.astype(np.float32), expected.astype(np.float32))


def test_onnx_is_optional():
    script = """
import sys, tuff
assert "onnx" not in sys.modules
sys.modules["onnx"] = None
try:
    import tuff.onnx
except tuff.Error as error:
    print(error)
"""
    assert "pip install onnx" in subprocess.check_output(
        [sys.executable, "-c", script], text=True
    )


def test_the_manuals_example_runs(tmp_path, monkeypatch, capsys):
    text = (Path(__file__).parents[2] / "docs/onnx.md").read_text()
    monkeypatch.chdir(tmp_path)
    exec(text.split("```python\n")[1].split("```")[0], {})
    assert capsys.readouterr().out == "[[0.0, 2.0]]\n(5, 2)\n"
