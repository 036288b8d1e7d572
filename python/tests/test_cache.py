"""The disk cache: a repeated call compiles nothing, and no fault in it matters."""

import os
import subprocess
import sys

import numpy as np
import pytest

import tuff
from tuff import _native
from tuff._files import write_whole

# With the argument "cached", the compiler is out of reach.
SCRIPT = """
import sys, numpy as np, tuff
if sys.argv[1] == "cached":
    tuff._native.Program = None
x = np.float32([1, 2, 3])
print(tuff.ops.mul(x, float(sys.argv[2])).tolist())
try:
    if sys.argv[1] == "cached":
        tuff.ops.index_select(x, 0, [3])
    tuff.ops.index_select(x, 0, [0])
except tuff.Error as error:
    print(error)
"""


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.setenv("TUFF_CACHE_DIR", str(tmp_path / "cache"))
    return tmp_path / "cache"


def negate(length=2, comment="", **options):
    kind = f"tensor<{length}xf32>"
    source = f"""func.func @main(%x: {kind}) -> {kind} {{
      %y = tuff.neg %x : {kind}
      return %y : {kind}
    }} // {comment}"""
    result = tuff.compile(source, **options)(np.ones(length, np.float32))
    assert result.tolist() == [-1] * length


def test_a_new_process_compiles_nothing_and_still_locates_errors():
    def run(*arguments):
        command = [sys.executable, "-c", SCRIPT, *arguments]
        return subprocess.check_output(command, text=True).splitlines()

    assert run("fresh", "2") == ["[2.0, 4.0, 6.0]"]
    product, error = run("cached", "3")
    assert product == "[3.0, 6.0, 9.0]"
    assert error.startswith("<string>:9: index_select: ")


def test_a_repeated_op_needs_no_disk(compiled, monkeypatch, folder):
    monkeypatch.setenv("TUFF_CACHE_SIZE", "0")
    for _ in range(3):
        tuff.ops.neg(np.ones((1, 13, 1, 7), np.float32))
    assert len(compiled) == 1
    assert not folder.exists()


def test_the_key_has_the_source_the_target_and_the_build(compiled, monkeypatch):
    for _ in range(2):
        negate(2, target="portable")
        negate(3, target="portable")
        negate(3, target="native")
    assert len(compiled) == 3
    monkeypatch.setattr(_native, "build_id", lambda: "another")
    negate(3, target="native")
    assert len(compiled) == 4


def test_a_description_is_keyed_by_its_text(tmp_path):
    path = tmp_path / "device.json"
    path.write_text(tuff._device.open_device(None).description)
    negate(target=path)
    path.write_text("{")
    with pytest.raises(tuff.Error):
        negate(target=path)


@pytest.mark.parametrize(
    "damage",
    [lambda data: b"", lambda data: data[:-9], lambda data: data[:99] + data[:98:-1]],
    ids=["empty", "short", "scrambled"],
)
def test_a_damaged_entry_is_replaced(damage, folder, compiled):
    negate()
    (entry,) = folder.iterdir()
    entry.write_bytes(damage(entry.read_bytes()))
    negate()
    negate()
    assert len(compiled) == 2


def test_a_folder_that_cannot_be_made_is_harmless(folder, compiled):
    folder.write_text("a file")
    negate()
    negate()
    assert len(compiled) == 2


def test_the_entries_used_longest_ago_go_first(folder, monkeypatch, compiled):
    # Only comments differ, so the entries have one size on every device.
    negate(comment="first")
    (first,) = folder.iterdir()
    negate(comment="second")
    (second,) = set(folder.iterdir()) - {first}
    os.utime(first, (1, 1))
    os.utime(second, (2, 2))
    (folder / "notes.txt").write_text("not the cache's")
    limit = first.stat().st_size * 5 // 2
    monkeypatch.setenv("TUFF_CACHE_SIZE", str(limit))
    negate(comment="first")
    negate(comment="third")
    assert len(compiled) == 3
    assert (first.exists(), second.exists()) == (True, False)
    assert sum(entry.stat().st_size for entry in folder.glob("*.tuff")) <= limit
    assert (folder / "notes.txt").exists()


def test_the_default_folder_is_in_the_xdg_cache(tmp_path, monkeypatch):
    monkeypatch.delenv("TUFF_CACHE_DIR")
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path))
    negate()
    assert len(list(tmp_path.glob("tuff/modules/*.tuff"))) == 1


def start(script, *arguments):
    command = sys.executable, "-c", script, *arguments
    return subprocess.Popen(command, stdout=subprocess.PIPE, text=True)


def test_eight_processes_share_small_caches(folder, monkeypatch, tmp_path):
    monkeypatch.setenv("TUFF_CACHE_SIZE", "20000")
    monkeypatch.setenv("TUFF_PIPELINE_CACHE", str(tmp_path / "pipelines"))
    script = """import numpy as np, tuff
print(sum(tuff.ops.neg(np.ones(n, "f4")).numpy().sum() for n in range(1, 21)))"""
    for process in [start(script) for _ in range(8)]:
        assert process.communicate()[0] == "-210.0\n"
    assert {path.suffix for path in folder.iterdir()} == {".tuff"}
    assert {path.suffix for path in (tmp_path / "pipelines").iterdir()} == {
        ".pipelines"
    }
    for path in folder.iterdir():
        tuff.load(path)


def test_a_full_disk_loses_nothing(folder, monkeypatch, tmp_path):
    monkeypatch.setenv("TUFF_PIPELINE_CACHE", str(folder))
    monkeypatch.setenv("MESA_SHADER_CACHE_DISABLE", "true")
    monkeypatch.chdir(tmp_path)
    for name in "old.tuff", "old.mlir", "old.safetensors":
        (tmp_path / name).write_text("old")
    # lavapipe keeps descriptors in a file, so nothing runs while files cannot grow.
    script = """from resource import *
import numpy as np, tuff
x = np.ones(9, "f4")
w = tuff.tensor(x)
usual = getrlimit(RLIMIT_FSIZE)
setrlimit(RLIMIT_FSIZE, (40, usual[1]))
traced = tuff.jit(lambda x: -x * w).trace(x)
module = tuff.jit(tuff.ops.neg).trace(x).compile()
for save, path in (traced.save, "old.tuff"), (traced.save_mlir, "old.mlir"):
    try:
        save(path)
    except tuff.Error as error:
        print("File too large" in str(error))
setrlimit(RLIMIT_FSIZE, usual)
print(module(x).tolist()[0])"""
    assert start(script).communicate()[0].split() == ["True", "True", "-1.0"]
    # The pipelines may have been saved once there was room again.
    files = [x for x in tmp_path.rglob("*") if x.is_file() and x.suffix != ".pipelines"]
    assert [path.read_bytes() for path in files] == [b"old"] * 3


def test_an_interrupted_write_leaves_the_old_file(tmp_path):
    def pieces():
        yield b"new"
        raise KeyboardInterrupt

    (path := tmp_path / "file").write_text("old")
    with pytest.raises(KeyboardInterrupt):
        write_whole(path, pieces())
    assert [each.read_text() for each in tmp_path.iterdir()] == ["old"]
