"""Writes the Python function of each op, and the type stub of `tuff.ops`."""

import ast
import keyword
import textwrap
from collections.abc import Sequence
from pathlib import Path

from definitions import Clause, Op, Value

_HEADER = '''"""One function for each op of the dialect. Generated from its .td files."""

from collections.abc import Sequence

from tuff._device import DeviceLike
from tuff._dtypes import DTypeLike
from tuff._eager import Operand, apply
from tuff._tensor import Tensor
'''

_CLAUSE_TYPES = {
    "ints": "int | Sequence[int]",
    "extents": "int | Sequence[int]",
    "floats": "float | Sequence[float]",
    "number": "float",
    "elements": "Operand",
}

# PyTorch lacks these, so they are keywords and take no place among its parameters.
_EXTRA_CLAUSES = {"padding_end"}


def _spell(name: str) -> str:
    return f"{name}_" if keyword.iskeyword(name) else name


def _declare_operand(operand: Value) -> str:
    types = {
        "one": "Operand",
        "optional": "Operand | None = None",
        "many": "Sequence[Operand]",
    }
    return f"{_spell(operand.name)}: {types[operand.count]}"


def _declare_clause(clause: Clause) -> str:
    text = f"{_spell(clause.name)}: {_CLAUSE_TYPES.get(clause.kind, clause.kind)}"
    if clause.required:
        return text
    if clause.default in (None, []):
        return f"{text} | None = None"
    default = clause.default
    return f"{text} = {tuple(default) if isinstance(default, list) else default!r}"


def _gives_indices(op: Op) -> bool:
    return any(set(result.elements) == {"i32", "i64"} for result in op.results)


def _declare_parameters(op: Op) -> list[str]:
    parameters = [
        *map(_declare_operand, op.operands),
        *(_declare_clause(c) for c in op.clauses if c.name not in _EXTRA_CLAUSES),
    ]
    # A required parameter can follow an optional one only as a keyword.
    optional = [" = " in parameter for parameter in parameters]
    late = (i for i in range(1, len(optional)) if optional[i - 1] > optional[i])
    parameters.insert(next(late, len(parameters)), "*")
    parameters += [_declare_clause(c) for c in op.clauses if c.name in _EXTRA_CLAUSES]
    if _gives_indices(op):
        parameters.append("index_dtype: DTypeLike | None = None")
    return [*parameters, "device: DeviceLike = None"]


def _declare_results(op: Op) -> str:
    if any(result.count != "one" for result in op.results):
        return "tuple[Tensor, ...]"
    count = len(op.results)
    return "Tensor" if count == 1 else f"tuple[{', '.join(['Tensor'] * count)}]"


def _write_function(op: Op) -> str:
    parameters = "".join(f"    {p},\n" for p in _declare_parameters(op))
    prose = op.description.partition("```")[0].strip().replace("\\", "\\\\")
    docstring = textwrap.indent(f'"""{op.summary}.\n\n{prose}\n"""', "    ")
    operands = ", ".join(_spell(operand.name) for operand in op.operands)
    clauses = ", ".join(f'"{c.name}": {_spell(c.name)}' for c in op.clauses)
    hints = "index_dtype=index_dtype, " if _gives_indices(op) else ""
    return (
        f"def {op.name}(\n{parameters}) -> {_declare_results(op)}:\n{docstring}\n"
        f'    return apply("{op.name}", [{operands}], {{{clauses}}}, '
        f"{hints}device=device)\n"
    )


def write_functions(ops: Sequence[Op]) -> str:
    """Returns the source of `tuff.ops._generated`."""
    return "\n\n".join([_HEADER, *map(_write_function, ops)])


def write_stub(ops: Sequence[Op], folder: Path) -> str:
    """Returns the stub of `tuff.ops`, whose hand-written modules are in `folder`."""
    homes = {op.name: "_generated" for op in ops}
    for path in sorted(folder.glob("[!_]*.py")):
        for node in ast.parse(path.read_text()).body:
            if isinstance(node, ast.FunctionDef) and not node.name.startswith("_"):
                homes[node.name] = path.stem
    return "".join(
        f"from tuff.ops.{home} import {name} as {name}\n"
        for name, home in sorted(homes.items())
    )
