"""The op reference is current, and the examples and names in the docs are real."""

import re
import runpy
import subprocess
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


def test_the_tutorial_prints_what_it_shows(tmp_path):
    text = (DOCS / "tutorial.md").read_text()
    (tmp_path / "pool.mlir").write_text(find_blocks(text, "mlir")[0])
    steps = zip(find_blocks(text, "sh"), find_blocks(text, "text"), strict=True)
    for commands, excerpt in steps:
        output = subprocess.check_output(
            ["sh", "-ec", commands], cwd=tmp_path, text=True
        )
        lines = (re.escape(line.strip()) for line in excerpt.splitlines())
        pattern = r"$(?s:.*)^ *".join(lines).replace(r"\.\.\.", ".*")
        assert re.search(rf"(?m)^ *{pattern}$", output), commands
    for stage in (tmp_path / "stages/0-portable").glob("*-tuff-*"):
        assert f"`{stage.stem[3:]}`" in text


def test_the_guide_to_adding_an_op_quotes_the_sources():
    text = (DOCS / "adding-an-op.md").read_text()
    quotes = re.findall(r" in `([\w/.]+)`.*?```\w+\n(.*?)```", text, re.DOTALL)
    assert len(quotes) == 3
    for path, quote in quotes:
        assert quote in (ROOT / path).read_text()


def test_each_part_uses_only_those_that_the_architecture_lists_above_it():
    table = (DOCS / "architecture.md").read_text()
    parts = re.findall(r"(?m)^\| `lib/(\w+)`", table)
    assert set(parts) == {p.name for p in (ROOT / "lib").iterdir() if p.is_dir()}
    for number, part in enumerate(parts):
        folders = ROOT / "lib" / part, ROOT / "include/tuff" / part
        for path in (p for folder in folders for p in folder.rglob("*.*")):
            used = re.findall(r'include "tuff/(\w+)/', path.read_text())
            assert not set(used) & set(parts[number + 1 :]), path


PAGES = [ROOT / "README.md", *sorted(DOCS.glob("*.md"))]


def test_every_whole_program_in_the_docs_compiles():
    blocks = [
        block for page in PAGES for block in find_blocks(page.read_text(), "mlir")
    ]
    programs = [block for block in blocks if "func.func @" in block]
    assert len(programs) > 6
    for program in programs:
        tuff.compile(program, target="portable")


def test_every_link_in_the_docs_leads_somewhere():
    broken = []
    for page in PAGES:
        prose = re.sub(r"(?s)```.*?```", "", page.read_text())
        for file, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", prose):
            target = page.parent / file if file else page
            if not target.exists() or (anchor and anchor not in list_anchors(target)):
                broken.append(f"{page.name}: {file}#{anchor}")
    assert not broken


def list_anchors(page):
    headings = re.findall(r"(?m)^#+ (.*)", page.read_text())
    return [re.sub(r"[^-\w ]", "", each.lower()).replace(" ", "-") for each in headings]
