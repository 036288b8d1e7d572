"""Reads the ops of the tuff dialect from their TableGen files."""

import ast
import json
import re
import shutil
import subprocess
import sys
import textwrap
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

ROOT = Path(__file__).resolve().parents[2]

type _Record = dict[str, Any]

# How a type constraint's predicate tests for each element type.
_ELEMENT_TESTS = {
    "f32": r"isF32|Float32Type|FloatType",
    "f16": r"isF16|\bFloat16Type|FloatType",
    "bf16": r"isBF16|BFloat16Type|FloatType",
    "f64": r"isF64|Float64Type|FloatType",
    **{f"i{n}": rf"isSignlessInteger\({n}\)" for n in (64, 32, 16, 8)},
    **{f"ui{n}": rf"isUnsignedInteger\({n}\)" for n in (64, 32, 16, 8)},
    "i1": r"is(Signless)?Integer\(1\)",
}
ELEMENTS = list(_ELEMENT_TESTS)

_CLAUSE_KINDS = {
    "BoolAttr": "bool",
    "IntegerAttr": "int",
    "FloatAttr": "float",
    "StringAttr": "str",
    "DenseI64ArrayAttr": "ints",
    "ExtentsAttr": "extents",
    "DenseF64ArrayAttr": "floats",
    "DenseElementsAttr": "elements",
    "TypedAttr": "number",
    "Attribute": "number",
    "FlatSymbolRefAttr": "function",
}


@dataclass
class Value:
    """An operand or a result."""

    name: str
    elements: list[str]
    # "one", "optional" or "many".
    count: str


@dataclass
class Clause:
    name: str
    kind: str
    required: bool
    # None if there is no default, or it is not a literal.
    default: Any
    # The strings that a mode may be.
    choices: list[str]


@dataclass
class Op:
    name: str
    family: str
    summary: str
    description: str
    operands: list[Value]
    clauses: list[Clause]
    results: list[Value]
    pointwise: bool
    # Whether the op records how many values each operand holds.
    segmented: bool
    # How many entries a list clause gets when it is given as one integer.
    list_length: int
    # Whether it can run alone, and so is a function of `tuff.ops`.
    eager: bool


def read_ops(tablegen: Path | None = None, includes: Sequence[Path] = ()) -> list[Op]:
    """Returns every op, by family and then by name."""
    if tablegen is None:
        # Take it from the LLVM that has MLIR.
        found = shutil.which("mlir-tblgen") or sys.exit("mlir-tblgen is not on PATH")
        tablegen = Path(found).resolve().with_name("llvm-tblgen")
    folders = [ROOT / "include", *(includes or [tablegen.parents[1] / "include"])]
    command = [str(tablegen), "--dump-json", *(f"-I{folder}" for folder in folders)]
    ops: dict[str, Op] = {}
    for path in sorted(ROOT.glob("include/tuff/Dialect/Ops/*.td")):
        records = json.loads(subprocess.check_output([*command, str(path)]))
        for name in records["!instanceof"].get("Op", []):
            op = _read_op(records, records[name], path.stem)
            ops.setdefault(op.name, op)
    return sorted(ops.values(), key=lambda op: (op.family, op.name))


def _read_op(records: _Record, record: _Record, family: str) -> Op:
    def members(field: str) -> list[tuple[str, _Record]]:
        return [(name, records[ref["def"]]) for ref, name in record[field]["args"]]

    arguments = members("arguments")
    traits = {records[trait["def"]].get("trait") for trait in record["traits"]}
    return Op(
        name=record["opName"],
        family=family,
        summary=record["summary"],
        description=_tidy(record["description"]),
        operands=[_read_value(records, *a) for a in arguments if not _is_attr(a[1])],
        clauses=[_read_clause(records, *a) for a in arguments if _is_attr(a[1])],
        results=[_read_value(records, *result) for result in members("results")],
        pointwise="Pointwise" in traits or family == "Elementwise",
        segmented="AttrSizedOperandSegments" in traits,
        list_length=record.get("listLength", 1),
        eager="Tuff_ProgramOp" not in record["!superclasses"],
    )


def _is_attr(record: _Record) -> bool:
    return "Attr" in record["!superclasses"]


def _tidy(description: str) -> str:
    """Removes the indentation, which pasted pieces leave uneven outside examples."""
    pieces = re.split(r"(^ *```.*?```)", description, flags=re.DOTALL | re.MULTILINE)
    pieces[1::2] = map(textwrap.dedent, pieces[1::2])
    pieces[::2] = (re.sub(r"(?m)^ +| +$", "", piece) for piece in pieces[::2])
    return re.sub(r"\n{3,}", "\n\n", "".join(pieces)).strip()


def _get_conditions(records: _Record, predicate: _Record) -> Iterator[str]:
    yield predicate.get("predExpr", "")
    for child in predicate.get("children", []):
        yield from _get_conditions(records, records[child["def"]])


def _get_predicate(records: _Record, constraint: _Record) -> str:
    """Returns all the C++ conditions of a constraint."""
    return " ".join(_get_conditions(records, records[constraint["predicate"]["def"]]))


def _read_value(records: _Record, name: str, record: _Record) -> Value:
    code = _get_predicate(records, record)
    elements = [e for e, test in _ELEMENT_TESTS.items() if re.search(test, code)]
    counts = {"Optional": "optional", "Variadic": "many"}
    count = next((counts[c] for c in record["!superclasses"] if c in counts), "one")
    return Value(name, elements or ELEMENTS, count)


def _read_clause(records: _Record, name: str, record: _Record) -> Clause:
    kind = _CLAUSE_KINDS[record["storageType"].strip().rpartition("::")[2]]
    code = record["defaultValue"]
    required = not (code or record["isOptional"])
    default = _read_default(kind, code) if code else None
    choices = re.findall(r'== "(.*?)"', _get_predicate(records, record))
    return Clause(name, kind, required, default, choices)


def _read_default(kind: str, code: str) -> Any:
    if kind == "bool":
        return code == "true"
    try:
        value = ast.literal_eval(code.replace("{", "[").replace("}", "]"))
    except (SyntaxError, ValueError):
        return None
    return float(value) if kind == "float" else value
