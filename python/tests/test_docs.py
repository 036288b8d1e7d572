"""The op reference is current, and the examples and names in the docs are real."""

import re
import runpy
from pathlib import Path

import tuff

ROOT = Path(__file__).parents[2]
DOCS = ROOT / "docs"


def find_blocks(text, language):
    return re.findall(rf"```{language}\n(.*?)```", text, re.DOTALL)


def test_the_op_reference_is_current():
    pages = runpy.run_path(str(ROOT / "scripts/op_reference.py"))["make_pages"]()
    found = {path.name: path.read_text() for path in (DOCS / "ops").glob("*.md")}
    stale = {name for name in pages | found if pages.get(name) != found.get(name)}
    assert not stale, "run scripts/op_reference.py"


def test_the_dialects_example_parses():
    (example,) = find_blocks((DOCS / "ops.md").read_text(), "mlir")
    tuff.compile(example, device="reference")


def test_the_python_example_runs(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    (example,) = find_blocks((DOCS / "python.md").read_text(), "python")
    exec(example, {})
    assert capsys.readouterr().out.startswith("[[7.5 8.5]\n [3.5 4.5]]\n[[0.26894")


def test_the_training_example_runs(capsys):
    (example,) = find_blocks((DOCS / "jit.md").read_text(), "python")
    exec(example, {})
    assert capsys.readouterr().out == "0.50\n"


def test_the_pytorch_example_runs(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    (example,) = find_blocks((DOCS / "pytorch.md").read_text(), "python")
    exec(example, {})
    assert capsys.readouterr().out == "True\n(5, 1)\n"


def test_the_burn_table_names_only_what_exists():
    rows = re.findall(r"^\| .*? \| (.*?) \|", (DOCS / "burn.md").read_text(), re.M)
    names = {name for row in rows for name in re.findall(r"`(\w+)[`(]", row)}
    assert len(names) > 200
    assert names - set(tuff.ops.__all__) == set()
