"""Builds the wheel, and uses it in a new virtual environment outside the checkout."""

import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parents[2]
README = (ROOT / "README.md").read_text()
# Only what says which Vulkan driver to use.
BARE = {k: v for k, v in os.environ.items() if k.startswith(("VK_", "TUFF_DEVICE"))}


def run(*command, **settings):
    done = subprocess.run(
        command, capture_output=True, text=True, check=False, **settings
    )
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


def install(folder, requirement):
    """Returns a function that runs a command of a new environment."""
    run(sys.executable, "-m", "venv", folder / "venv")
    outside = {k: v for k, v in os.environ.items() if k != "PYTHONPATH"}
    run(folder / "venv/bin/pip", "install", requirement, env=outside)
    variables = BARE | {"HOME": str(folder), "PATH": str(folder / "venv/bin")}
    return lambda *command: run(*command, env=variables, cwd=folder)


@pytest.fixture(scope="module")
def wheel(tmp_path_factory):
    folder = tmp_path_factory.mktemp("wheel")
    pip = sys.executable, "-m", "pip"
    run(*pip, "wheel", "--no-deps", "--no-build-isolation", "-w", folder, ROOT)
    (path,) = folder.iterdir()
    return path


def check_installation(folder, requirement):
    call = install(folder, requirement)
    example = re.search(r"```python\n(.*?)```", README, re.DOTALL)[1]
    output = call("python", "-c", example + "print(open('/proc/self/maps').read())")
    assert output.startswith(re.search(r"print.*  # (.*)", example)[1])
    ours = re.findall(r"\S*(?:tuff_|MLIR|LLVM\S*22|SPIRV-Tools\.so)\S*", output)
    assert ours
    assert all(path.startswith(str(folder)) for path in ours)

    program = re.search(r"```mlir\n(.*?)```", README, re.DOTALL)[1]
    (folder / "model.mlir").write_text(program)
    assert "check: passed" in call("tuff-run", "model.mlir", "--check")
    assert "spirv.module" in call("tuff-opt", "model.mlir", "--tuff-to-spirv")
    for command in "compile", "import", "tune":
        assert call(f"tuff-{command}", "--version").startswith(f"tuff-{command} ")


def test_the_wheel_runs_the_readmes_examples(wheel, tmp_path):
    assert "-cp312-abi3-" in wheel.name
    assert wheel.stat().st_size < 30e6
    check_installation(tmp_path, wheel)


@pytest.mark.skipif("TUFF_SWEEP_SCALE" not in os.environ, reason="scripts/test --full")
@pytest.mark.skipif(not shutil.which("git"), reason="needs git")
def test_pip_installs_from_the_repository(tmp_path):
    check_installation(tmp_path, f"git+{ROOT.as_uri()}")
