"""The benchmark commands work, on tiny shapes, and notice a wrong result."""

import json
import math
import re
import runpy
import subprocess
import sys
from pathlib import Path

import pytest
import torch

from units import need_bindings

FOLDER = Path(__file__).parents[2] / "benchmarks"


def run(script, *arguments):
    command = [sys.executable, FOLDER / script, "--smoke", *arguments]
    done = subprocess.run(command, capture_output=True, text=True, check=False)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


def test_every_row_matches_and_is_reported(tmp_path):
    output = run("run.py", "--json", tmp_path / "results.json")
    tables = json.loads((tmp_path / "results.json").read_text())["tables"]
    own_rows = [[row for row in t["rows"] if not row["extra"]] for t in tables]
    assert [len(rows) for rows in own_rows] == [13, 17, 2, 5, 9, 9, 2, 6, 6, 6, 8]
    for table, rows in zip(tables, own_rows, strict=True):
        assert all(f"| {row['name']} " in output for row in table["rows"])
        product = math.prod(row["torch_seconds"] / row["tuff_seconds"] for row in rows)
        assert table["geometric_mean"] == pytest.approx(product ** (1 / len(rows)))
    fused = tables[-1]["rows"]
    assert all(row["dynamic_seconds"] and row["compiled_seconds"] for row in fused)
    need_bindings()
    assert {row["launches"] for row in fused if "backward" not in row["name"]} == {1}


def test_a_failure_of_torch_compile_costs_only_its_column(monkeypatch, capsys):
    def refuse(*args, **kwargs):
        raise RuntimeError("no Triton")

    need_bindings()
    monkeypatch.syspath_prepend(FOLDER)
    monkeypatch.setattr(torch, "compile", refuse)
    monkeypatch.setattr(sys, "argv", ["run.py", "--smoke", "--rows=^adam$"])
    assert runpy.run_path(str(FOLDER / "run.py"))["main"]() == 0
    output = capsys.readouterr().out
    assert re.search(r"\| adam .* \| 1 \| - \| - \| [\d.]+ \| [\d.]+ \|", output)
    assert "torch.compile failed on adam: no Triton" in output


def test_schedules_are_sorted_and_a_bad_one_is_listed(tmp_path):
    path = tmp_path / "variants.txt"
    path.write_text("unet nonsense\n\n# a comment\nunet default\nunet col2im\n")
    *timed, failed = run("schedules.py", path).splitlines()[2:]
    assert sorted(line.split()[1] for line in timed) == ["col2im", "default"]
    assert timed == sorted(timed, key=lambda line: float(line.split()[0]))
    assert failed.startswith(" FAILED nonsense")


@pytest.mark.parametrize(
    ("dtype", "wrong"),
    [
        (torch.float32, 3.003),
        (torch.float32, math.nan),
        (torch.float16, 3.03),
        (torch.int32, 4),
    ],
)
def test_one_wrong_element_is_a_mismatch(monkeypatch, dtype, wrong):
    monkeypatch.syspath_prepend(FOLDER)
    from tuff_side import MismatchError, compare

    actual = torch.tensor([1, 2, 3], dtype=dtype)
    expected = actual.clone() if dtype == torch.int32 else actual.float().clone()
    compare(0, actual, expected)
    actual[2] = wrong
    with pytest.raises(MismatchError, match="1 wrong elements of 3; element 2"):
        compare(0, actual, expected)
