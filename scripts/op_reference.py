"""Writes the op reference, docs/ops/, from the package that the build made.

    cmake --build build && . build/env.sh && python3 scripts/op_reference.py

The text is that of the .td files, the errors are those of docs/accuracy.json, and the
ops without a gradient are those of docs/no-gradient.json.
"""

import inspect
import itertools
import json
import re
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any

import tuff

DOCS = Path(__file__).resolve().parents[1] / "docs"
NO_GRADIENT = json.loads((DOCS / "no-gradient.json").read_text())
NOTICE = "<!-- Written by scripts/op_reference.py. Do not edit. -->"

type Record = dict[str, Any]

FLOATS = ["f32", "f16", "bf16", "f64"]
INTEGERS = [f"{sign}i{bits}" for sign in ("", "u") for bits in (8, 16, 32, 64)]
CLAUSE_KINDS = {
    "bool": "boolean",
    "int": "integer",
    "float": "float",
    "ints": "list of integers",
    "extents": "list of extents",
    "floats": "list of floats",
    "str": "string",
    "number": "integer or float",
    "elements": "dense elements",
    "function": "a function's name",
}


def write_table(header: Sequence[str], rows: Iterable[Sequence[str]]) -> str:
    lines = [f"| {' | '.join(row)} |" for row in [header, *rows]]
    lines.insert(1, "|---" * len(header) + "|")
    return "\n".join(lines)


def write_page(title: str, blocks: Iterable[str]) -> str:
    return "\n\n".join([NOTICE, f"# {title}", *blocks]) + "\n"


def split_words(family: str) -> str:
    return re.sub(r"(?<=.)(?=[A-Z])", " ", family).capitalize()


def get_file_name(family: str) -> str:
    return split_words(family).lower().replace(" ", "-") + ".md"


def describe_value(value: Record) -> str:
    rest = list(value["elements"])
    names = []
    for name, group in (("float", FLOATS), ("integer", INTEGERS)):
        if set(group) <= set(rest):
            names.append(name)
            rest = [element for element in rest if element not in group]
    types = "any type" if len(names) == 2 and rest else " or ".join(names + rest)
    count = {"one": "", "optional": "; optional", "many": "; a list"}
    return types + count[value["count"]]


def describe_clause(clause: Record) -> str:
    kind = CLAUSE_KINDS[clause["kind"]]
    if clause["choices"]:
        kind = ", ".join(f'`"{choice}"`' for choice in clause["choices"])
    if clause["default"] is not None:
        return f"{kind}; default `{json.dumps(clause['default'])}`"
    return kind if clause["required"] else f"{kind}; optional"


def write_signature(name: str) -> str:
    signature = inspect.signature(getattr(tuff.ops, name))
    parameters = [p.replace(annotation=p.empty) for p in signature.parameters.values()]
    return f"`tuff.ops.{name}{inspect.Signature(parameters)}`"


def write_errors(name: str, accuracy: Record) -> list[str]:
    measured = {device: ops[name] for device, ops in accuracy.items() if name in ops}
    types = [t for t in FLOATS if any(t in errors for errors in measured.values())]
    rows = [
        [device, *(str(errors.get(t, "")) for t in types)]
        for device, errors in measured.items()
    ]
    return [write_table(["Largest error measured, in ULP", *types], rows)] * bool(rows)


def write_gradient(op: Record) -> list[str]:
    """The tests differentiate every other op from floats to floats."""
    if not op["eager"]:
        return []
    if not all(
        any("f32" in value["elements"] for value in op[side])
        for side in ("operands", "results")
    ):
        return ["Gradient: none flows through it."]
    if reason := NO_GRADIENT.get(op["name"]):
        return [f"Gradient: an error, since {reason}."]
    return ["Gradient: [yes](../autodiff.md#conventions)."]


def write_op(op: Record, accuracy: Record) -> list[str]:
    rows = [
        [f"`{member['name']}`", role, describe(member)]
        for role, describe in (
            ("operand", describe_value),
            ("clause", describe_clause),
            ("result", describe_value),
        )
        for member in op[f"{role}s"]
    ]
    return [
        f"## {op['name']}",
        f"{op['summary']}.",
        op["description"],
        write_table(["Name", "Role", "Takes"], rows),
        *write_gradient(op),
        *write_errors(op["name"], accuracy),
        *(write_function(op["name"]) if op["eager"] else []),
    ]


def write_function(name: str) -> list[str]:
    """A generated function's docstring only repeats the op's description."""
    function = getattr(tuff.ops, name)
    if function.__module__.endswith("_generated"):
        return [write_signature(name)]
    return [write_signature(name), inspect.getdoc(function) or ""]


def make_pages() -> dict[str, str]:
    """Returns the text of each page, by its file's name."""
    files = map(Path(tuff.__file__).with_name, ["_ops.json", "_program_ops.json"])
    ops = [op for file in files for op in json.loads(file.read_text())]
    ops.sort(key=lambda op: (op["family"], op["name"]))
    measured = DOCS / "accuracy.json"
    accuracy = json.loads(measured.read_text()) if measured.exists() else {}
    pages = {}
    contents = []

    def add(family: str, names: Iterable[str], sections: Iterable[list[str]]) -> None:
        title, file = split_words(family), get_file_name(family)
        pages[file] = write_page(title, itertools.chain(*sections))
        links = ", ".join(f"[{name}]({file}#{name})" for name in names)
        contents.append([f"[{title}]({file})", links])

    for family, group in itertools.groupby(ops, lambda op: op["family"]):
        members = list(group)
        names = [op["name"] for op in members]
        add(family, names, (write_op(op, accuracy) for op in members))
    extras = sorted(set(tuff.ops.__all__) - {op["name"] for op in ops})
    add("PythonOnly", extras, ([f"## {n}", *write_function(n)] for n in extras))

    opening = (
        f"The dialect has {len(ops)} ops. Each is a function of `tuff.ops` too, but\n"
        "for those that ask for [gradients](../autodiff.md) or read weights.\n"
        "[ops.md](../ops.md) gives their syntax and types, and "
        "[burn.md](../burn.md) their names in Burn."
    )
    table = write_table(["Family", "Ops"], contents)
    return pages | {"README.md": write_page("Op reference", [opening, table])}


def main() -> None:
    pages = make_pages()
    folder = DOCS / "ops"
    folder.mkdir(exist_ok=True)
    for old in folder.glob("*.md"):
        old.unlink()
    for name, text in pages.items():
        (folder / name).write_text(text)


if __name__ == "__main__":
    main()
