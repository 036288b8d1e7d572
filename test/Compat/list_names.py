"""Lists the public names of the build on PATH, with their positions and defaults.

Each line is a promise, so a later list may only have more lines.
"""

import inspect
import json
import re
import shutil
import subprocess
from importlib import resources
from pathlib import Path

import tuff
import tuff.onnx
from tuff._torch.model import Model
from tuff._torch.training import TrainingStep


def run(*command):
    return subprocess.check_output(command, text=True)


def list_symbols():
    folder = Path(shutil.which("tuff-run")).parents[1] / "lib"
    for library in "runtime", "compiler":
        listing = run("nm", "-D", "--defined-only", folder / f"libtuff_{library}.so")
        for name in re.findall(r" (tuff_(?!internal)\w+)", listing):
            yield f"{library} {name}"


def list_flags():
    for command in "tuff-compile", "tuff-run", "tuff-tune":
        own = run(command, "--help").partition("Tuff options")[2]
        for flag in re.findall(r"(?m)^  (-[-\w]+)", own):
            yield f"{command} {flag}"
    passes = re.findall(
        r"(?m)^      (--tuff-\S+).*((?:\n        .*)*)", run("tuff-opt", "--help")
    )
    for name, options in passes:
        yield f"tuff-opt {name}"
        for option in re.findall(r"(?m)^        --([-\w]+)", options):
            yield f"tuff-opt {name} {option}"


def list_ops():
    for file in "_ops.json", "_program_ops.json":
        for op in json.loads(resources.files("tuff").joinpath(file).read_text()):
            name = f"op {op['name']}"
            yield name
            for index, operand in enumerate(op["operands"]):
                yield f"{name} {index} {operand['name']}"
            for clause in op["clauses"]:
                yield f"{name} {clause['name']}={clause['default']}"
                for choice in clause["choices"]:
                    yield f"{name} {clause['name']} {choice}"


def list_python(name, value):
    yield name
    if inspect.isclass(value) and value.__module__.startswith("tuff"):
        for member in vars(value):
            if not member.startswith("_") or member == "__call__":
                yield from list_python(f"{name}.{member}", getattr(value, member))
    elif inspect.isfunction(value):
        for index, each in enumerate(inspect.signature(value).parameters.values()):
            place = "*" if each.kind >= each.KEYWORD_ONLY else index
            is_plain = isinstance(each.default, int | float | str | tuple | None)
            yield f"{name} {place} {each.name}" + f"={each.default!r}" * is_plain


names = [*list_symbols(), *list_flags(), *list_ops()]
names += list_python("from_torch()", Model)
names += list_python("training_step()", TrainingStep)
for module in tuff, tuff.onnx, tuff.ops:
    for name in module.__all__:
        names += list_python(f"{module.__name__}.{name}", getattr(module, name))
print(*sorted(set(names)), sep="\n")
