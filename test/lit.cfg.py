"""Configures lit for the tests in this folder: `lit test`.

It needs no file from CMake, so it also runs on a copy of a build's bin, lib and
python folders. The build is `--param build=DIR`, else $TUFF_BUILD_DIR, else
build/. FileCheck, not and split-file come from PATH, and $TUFF_DEVICE
chooses the device.
"""

import os
import shlex
import shutil
import sys
from pathlib import Path

import lit.formats

source = Path(__file__).resolve().parent
default_build = os.environ.get("TUFF_BUILD_DIR", source.parent / "build")
build = Path(lit_config.params.get("build", default_build)).resolve()

config.name = "Tuff"
config.test_format = lit.formats.ShTest()
config.suffixes = [".mlir", ".test"]
config.excludes = ["Embedding", "Fuzz", "Inputs", "Runtime", "Unit"]
config.test_source_root = str(source)
config.test_exec_root = str(build / "test" / "lit")

# lit passes on only a few variables by itself.
PASSED_ON = (
    "TUFF_",
    "GALLIVM_",
    "VK_",
    "XDG_",
    "LP_",
    "MESA_",
    "NVIDIA_",
    "__GL",
    "__EGL",
)
for name, value in os.environ.items():
    if name.startswith(PASSED_ON) or name == "HOME":
        config.environment[name] = value

# A machine without the validation layer ignores these.
for line in (source / "validation.env").read_text().splitlines():
    if line.startswith("VK_"):
        name, value = line.split("=", 1)
        config.environment.setdefault(name, value)

# A sanitizer reserves more memory than any cap allows.
if "ASAN_OPTIONS" not in os.environ:
    config.available_features.add("no-sanitizer")

if (build / "python/tuff").is_dir():
    config.available_features.add("python")

path = os.pathsep.join([str(build / "bin"), config.environment["PATH"]])
config.environment["PATH"] = path
config.environment["PYTHONPATH"] = str(build / "python")
for program in ("tuff-opt", "FileCheck", "not", "split-file"):
    if not shutil.which(program, path=path):
        lit_config.fatal(f"cannot find {program}; build, and source build/env.sh")

exits = shlex.quote(str(source / "Inputs" / "exits.sh"))
config.substitutions += [
    # `%exits N COMMAND` passes if the command ends with exactly that status.
    ("%exits", f"sh {exits}"),
    ("%python", shlex.quote(sys.executable)),
    # `env %no_driver COMMAND` runs it as on a machine without a Vulkan driver.
    ("%no_driver", "-u TUFF_DEVICE -u VK_ADD_DRIVER_FILES VK_DRIVER_FILES=/dev/null"),
]
