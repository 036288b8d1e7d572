"""Installs Tuff, and builds the examples against it from outside the tree."""

import os
import re
import shutil
import subprocess
from pathlib import Path

import numpy as np
import pytest
from PIL import Image

ROOT = Path(__file__).resolve().parents[2]
BUILD = Path(os.environ.get("TUFF_BUILD_DIR", ROOT / "build"))
GELU = "-0.1587 0.0000 0.8413 1.9545\n"


def get_setting(name):
    return re.search(
        rf"^{name}:\w+=(.*)", (BUILD / "CMakeCache.txt").read_text(), re.M
    )[1]


def run(*command, **variables):
    result = subprocess.run(
        command, capture_output=True, text=True, env=os.environ | variables, check=False
    )
    assert result.returncode == 0, result.stdout + result.stderr
    return result.stdout


def run_app(*command, libraries=()):
    """The loader's folder also has the C++ library that its drivers need."""
    folders = [*libraries, Path(get_setting("TUFF_VULKAN_LOADER")).parent]
    return run(*command, LD_LIBRARY_PATH=os.pathsep.join(map(str, folders)))


def build(source, folder, *flags, prefix=""):
    prefixes = f"-DCMAKE_PREFIX_PATH={prefix};{get_setting('CMAKE_PREFIX_PATH')}"
    run("cmake", "-GNinja", "-S", source, "-B", folder, prefixes, *flags)
    run("cmake", "--build", folder)
    return folder


def build_example(name, prefix, folder, *flags):
    source = shutil.copytree(ROOT / "examples" / name, folder / "example é")
    return build(source, folder / "example-build", *flags, prefix=prefix)


@pytest.fixture(scope="module")
def prefix(tmp_path_factory):
    """The installation is moved, as an archive of it would be."""
    folder = tmp_path_factory.mktemp("installed")
    run("cmake", "--install", BUILD, "--prefix", folder / "first")
    return (folder / "first").rename(folder / "moved")


def test_the_c_example(prefix, tmp_path):
    assert run_app(build_example("c", prefix, tmp_path) / "gelu") == GELU


@pytest.mark.parametrize("static", [False, True])
def test_pkg_config(prefix, tmp_path, static):
    example = ROOT / "examples/c"
    source, program = tmp_path / "gelu.h", tmp_path / "gelu"
    run(
        prefix / "bin/tuff-compile", example / "gelu.mlir", "--embed=gelu", "-o", source
    )
    (folder,) = prefix.glob("lib*/**/pkgconfig")
    query = ["pkg-config", "--cflags", "--libs", "tuff", *["--static"] * static]
    flags = run(*query, PKG_CONFIG_PATH=str(folder))
    if static:
        flags = flags.replace("-ltuff_runtime", "-l:libtuff_runtime.a")
    run("cc", example / "main.c", f"-I{tmp_path}", *flags.split(), "-o", program)
    assert run_app(program, libraries=[] if static else [folder.parent]) == GELU


def test_the_example_that_compiles_at_run_time(prefix, tmp_path):
    assert run_app(build_example("jit", prefix, tmp_path) / "jit") == "1 3 6 10\n"


def test_the_example_that_owns_its_device(prefix, tmp_path):
    picture = tmp_path / "upscaled.ppm"
    run_app(build_example("upscale", prefix, tmp_path) / "upscale", picture)
    axis = (np.arange(512) + 0.5) / 4 - 64
    radius = np.hypot(axis[:, None], axis)[..., None]
    rings = 0.5 + 0.5 * np.cos(0.2 * radius + 2 * np.arange(3))
    # Cubics follow the rings closely, but for their centre and the image's edge.
    errors = np.abs(np.asarray(Image.open(picture)) / 255 - rings)
    assert errors[((radius > 3) & (radius < 60))[..., 0]].max() < 0.01


TOOLCHAINS = {
    "gcc": ("gcc", "g++", None),
    "clang": ("clang-22", "clang++-22", None),
    "aarch64": ("aarch64-linux-gnu-gcc", "aarch64-linux-gnu-g++", "Linux"),
    "mingw": (
        "x86_64-w64-mingw32-gcc-posix",
        "x86_64-w64-mingw32-g++-posix",
        "Windows",
    ),
}


@pytest.mark.parametrize("toolchain", TOOLCHAINS)
def test_the_runtime_builds_alone(toolchain, tmp_path):
    c, cxx, system = TOOLCHAINS[toolchain]
    flags = [f"-DCMAKE_SYSTEM_NAME={system}"] if system else []
    folder = build(
        ROOT / "runtime",
        BUILD / "alone" / toolchain,
        *flags,
        f"-DCMAKE_CXX_COMPILER={cxx}",
        "-DCMAKE_CXX_FLAGS=-Wall -Werror",
        "-DCMAKE_CXX_COMPILER_LAUNCHER=ccache",
        "-DCMAKE_UNITY_BUILD=ON",
    )
    run("cmake", "--install", folder, "--prefix", tmp_path / "prefix")
    flags += [f"-DCMAKE_C_COMPILER={c}", f"-DTUFF_COMPILE={BUILD}/bin/tuff-compile"]
    example = build_example("c", tmp_path / "prefix", tmp_path, *flags)
    if not system:
        assert run_app(example / "gelu") == GELU

    if system == "Windows":
        tables = run("llvm-readobj", "--coff-exports", folder / "libtuff_runtime.dll")
        names = re.findall(r"Name: (\S+)", tables)
        assert "tuff_device_open" in names
        assert all(name.startswith("tuff_") for name in names)
    else:
        run(
            "cmake",
            f"-DSHARED={folder}/libtuff_runtime.so",
            f"-DSTATIC={folder}/libtuff_runtime.a",
            *(f"-D{tool.upper()}=llvm-{tool}" for tool in ("nm", "readelf", "strip")),
            "-P",
            ROOT / "test/Runtime/CheckLibrary.cmake",
        )
