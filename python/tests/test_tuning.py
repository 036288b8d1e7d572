"""The autotuner and its file."""

import json
import subprocess
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

import tuff
from tuff import _native
from tuff._device import open_device

NEGATE = """func.func @main(%x: tensor<{0}xf32>) -> tensor<{0}xf32> {{
  %y = tuff.neg %x : tensor<{0}xf32>
  return %y : tensor<{0}xf32>
}}"""


def matmul(m, k, n):
    a, b, c = (f"tensor<{x}x{y}xf32>" for x, y in [(m, k), (k, n), (m, n)])
    return f"""func.func @main(%a: {a}, %b: {b}) -> {c} {{
      %c = tuff.matmul %a, %b : ({a}, {b}) -> {c}
      return %c : {c}
    }}"""


def tune(source, path, budget=0, report=len):
    program = _native.Program(source, "test")
    return program.tune(open_device(None), str(path), budget, report)


def read(path):
    return json.loads(path.read_text())["entries"]


def build(source, path=""):
    program = _native.Program(source, "test")
    return program.compile([open_device(None).description], tuning=str(path))


def set_candidates(path, *candidates):
    content = json.loads(path.read_text())
    content["entries"][0]["candidates"] = candidates
    path.write_text(json.dumps(content, indent=2))


def stop(line):
    raise KeyboardInterrupt


@pytest.fixture
def path(tmp_path):
    return tmp_path / "tuning.json"


def test_the_fastest_candidate_that_did_not_fail_is_compiled(path):
    source = NEGATE.format(4096)
    assert tune(source, path)
    (entry,) = read(path)
    assert entry["complete"]
    assert len(entry["candidates"]) >= 4
    assert all(each["microseconds"] > 0 for each in entry["candidates"])
    set_candidates(
        path,
        {"schedule": "loop, tile = 4", "microseconds": 3},
        {"schedule": "loop, tile = 1", "failure": "mismatch: result 0 differs"},
        {"schedule": "loop, tile = 2", "microseconds": 2},
    )
    pin = "%x {tuff.schedule = #tuff.schedule<loop, tile = 2>} :"
    pinned = source.replace("%x :", pin)
    assert build(source, path) == build(pinned) != build(source)


@pytest.mark.parametrize(
    "schedule",
    ["tiled, tile = [512, 512, 64]", "tiled, tile = [128, 128, 64]", "sort", "loop, 1"],
)
def test_a_stored_choice_that_is_not_legal_gives_way_to_the_heuristic(path, schedule):
    source = matmul(16, 16, 16)
    with pytest.raises(KeyboardInterrupt):
        tune(source, path, report=stop)
    set_candidates(path, {"schedule": schedule, "microseconds": 1})
    assert build(source, path) == build(source)


def test_a_choice_serves_the_other_shapes_of_its_key(path):
    with pytest.raises(KeyboardInterrupt):
        tune(matmul(512, 128, 8), path, report=stop)
    choice = "row, rows = 8, vector = 32"
    set_candidates(path, {"schedule": choice, "microseconds": 1})
    assert build(matmul(504, 120, 8), path) != build(matmul(504, 120, 8))
    for m, k, n in (504, 120, 8), (512, 128, 7), (512, 126, 8):
        with tuff.using(tuning=path, target="native"):
            module = tuff.compile(matmul(m, k, n))
        y = module(np.ones((m, k), np.float32), np.ones((k, n), np.float32))
        assert (np.asarray(y) == k).all()


def test_an_interrupted_search_goes_on_where_it_stopped(path):
    source = NEGATE.format(4096)
    assert not tune(source, path, budget=1e-9)
    with pytest.raises(KeyboardInterrupt):
        tune(source, path, report=stop)
    (before,) = read(path)
    assert not before["complete"]
    assert tune(source, path)
    (after,) = read(path)
    count = len(before["candidates"])
    assert after["candidates"][:count] == before["candidates"]
    assert len({each["schedule"] for each in after["candidates"]}) > count
    lines = []
    assert tune(source, path, report=lines.append)
    assert lines == ["[1/1] neg: tuned already"]


def test_indices_into_an_axis_of_extent_one_are_tuned(path):
    with tuff.using(tuning=path, tune=True):
        y = tuff.ops.index_select(np.float32([7]), 0, np.zeros(50, np.int64))
    assert y.tolist() == [7] * 50
    assert all("microseconds" in each for each in read(path)[0]["candidates"])


def test_eight_processes_share_a_file(path, tmp_path):
    def run(size):
        source = tmp_path / f"{size}.mlir"
        source.write_text(NEGATE.format(size))
        command = ["tuff-run", source, "--tune", f"--tuning={path}", "--check"]
        return subprocess.run(
            command, capture_output=True, text=True, check=True
        ).stdout

    with ThreadPoolExecutor(8) as pool:
        assert all("check: passed" in text for text in pool.map(run, range(1, 9)))
    assert [entry["complete"] for entry in read(path)] == [True] * 8


@pytest.mark.parametrize("share", [0, 0.5])
def test_a_damaged_file_is_set_aside_and_tuned_again(path, share, capsys):
    tune(NEGATE.format(3), path)
    cut = path.read_text()[: int(path.stat().st_size * share)]
    path.write_text(cut)
    with pytest.raises(_native.Error, match="empty or cut short"):
        build(NEGATE.format(3), path)
    with tuff.using(tuning=path, tune=True):
        assert tuff.ops.neg(np.float32([1, 2, 3])).tolist() == [-1, -2, -3]
    assert "it is kept as" in capsys.readouterr().err
    assert path.with_suffix(".json.damaged").read_text() == cut
    assert read(path)[0]["complete"]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("func.func @main()", "not a tuning file"),
        ("[" * 100_000, "not a tuning file"),
        ('{"tuff_tuning": 2}', "format 2 is unknown"),
        ('{"tuff_tuning": 1, "entries": [{"device": 1}]}', r"entries\[0\].device"),
    ],
    ids=["source", "deep", "newer", "wrong"],
)
def test_any_other_file_is_refused_and_left_alone(path, text, message):
    path.write_text(text)
    with pytest.raises(_native.Error, match=message):
        tune(NEGATE.format(3), path)
    assert path.read_text() == text


def test_tuning_needs_a_file():
    with tuff.using(tune=True), pytest.raises(tuff.Error, match="needs a file"):
        tuff.compile(NEGATE.format(3))
