"""Suite `models` works, on tiny models, and notices a wrong result."""

import importlib
import json
import re
import sys
from pathlib import Path

import pytest
import torch

FOLDER = Path(__file__).parents[2] / "benchmarks"
DEVICE = Path(__file__).parents[2] / "test" / "Inputs" / "h200.json"
QUICK = "--skip=startup", "--skip=compile"


@pytest.fixture
def command(monkeypatch):
    monkeypatch.syspath_prepend(FOLDER)
    return importlib.import_module("models")


@pytest.fixture
def run(command, monkeypatch, capsys):
    def run(*arguments, status=0):
        monkeypatch.setattr(sys, "argv", ["models.py", "--smoke", *map(str, arguments)])
        actual, output = command.main(), capsys.readouterr().out
        assert actual == status, output
        return output

    return run


def test_every_row_matches_and_is_reported(run, tmp_path):
    files = f"--json={tmp_path}/all.json", f"--chart={tmp_path}/all.png"
    output = run(*files, "--profile", "--skip=startup")
    rows = json.loads((tmp_path / "all.json").read_text())["rows"]
    assert [row["is_training"] for row in rows] == [False] * 9 + [True] * 3
    for row in rows:
        assert row["ratio"] == pytest.approx(row["graph_seconds"] / row["tuff_seconds"])
        assert row["eager_seconds"] and row["tuff_bytes"]
        assert bool(row["compiled_seconds"]) != row["is_training"]
        assert f"| {row['name']} | {row['workload']} |" in output
        table = output.split(f"### Kernels of {row['name']}\n\n")[1].split("\n\n")[0]
        kernels = [line.split(" | ") for line in table.splitlines()[2:]]
        assert (
            sum(int(cells[2]) for cells in kernels)
            == row["launches"] + row["transfers"]
        )
        assert kernels == sorted(kernels, key=lambda cells: -float(cells[3]))
    assert (tmp_path / "all.png").read_bytes().startswith(b"\x89PNG")


def test_each_case_of_the_startup_is_timed(run):
    output = run("--rows=resnet50_1", "--skip=compile")
    assert (
        len(re.findall(r"^\| (Cold|From the cache).*( \| [\d.]+){4} \|$", output, re.M))
        == 3
    )


def test_a_plan_needs_only_a_description(run, tmp_path):
    output = run("--rows=dcgan", "--plan", DEVICE, "--save", tmp_path)
    assert re.search(r"\| dcgan_training \| [1-9]\d* \| [1-9]", output)
    assert b"NVIDIA H200" in (tmp_path / "dcgan_training.tuff").read_bytes()


@pytest.mark.parametrize("row", ["mobilenet_v2_1", "resnet50_training"])
def test_wrong_results_are_not_timed(command, run, monkeypatch, row):
    compile_model = command.compile_model

    def compile_for_other_inputs(row, model, inputs):
        return compile_model(row, model, [-3 * inputs[0], *inputs[1:]])

    monkeypatch.setattr(command, "compile_model", compile_for_other_inputs)
    output = run(f"--rows={row}", *QUICK, status=1)
    assert re.search(rf"\| {row} \| [^|]* \| channels-\w+ \| - \|", output)
    assert re.search(rf"FAILED {row}: .* is off by", output)


def test_without_a_graph_the_baseline_is_eager(command, run, monkeypatch, tmp_path):
    def refuse(peer):
        raise RuntimeError("no capture")

    monkeypatch.setattr(command.Peer, "time_graph", refuse)
    output = run("--rows=mobilenet_v2_1", *QUICK, f"--json={tmp_path}/one.json")
    (row,) = json.loads((tmp_path / "one.json").read_text())["rows"]
    assert row["ratio"] == pytest.approx(row["eager_seconds"] / row["tuff_seconds"])
    assert "failed on mobilenet_v2_1: no capture" in output


@pytest.mark.parametrize(
    ("wrong", "theirs"), [(1.01, 1.001), (torch.nan, 1), (1.5, 1.3), (0, 2)]
)
def test_an_error_is_judged_by_that_of_pytorch(command, wrong, theirs):
    def scale(factor):
        return {"y": factor * torch.arange(5.0)}

    command.check(scale(1.0005), scale(theirs), scale(1), torch.float16)
    with pytest.raises(Exception, match="y is off by"):
        command.check(scale(wrong), scale(theirs), scale(1), torch.float16)


def test_the_networks_have_their_published_sizes(command):
    with torch.device("meta"):
        models = {row.name: row.make_model() for row in command.list_rows(False)}
    sizes = {k: sum(map(torch.numel, x.parameters())) for k, x in models.items()}
    assert sizes["resnet50_training"] == 25_557_032
    assert sizes["gpt2_decode"] == 124_439_808
