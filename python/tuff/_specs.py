"""What the build recorded of each op's operands, clauses and results."""

import json
from pathlib import Path
from typing import Any, NamedTuple


class Value(NamedTuple):
    """An operand or a result."""

    name: str
    # The element types that it may have, the usual one first.
    elements: tuple[str, ...]
    # "one", "optional" or "many".
    arity: str

    @property
    def is_index(self) -> bool:
        return self.elements == ("i64", "i32")

    @property
    def is_data(self) -> bool:
        """Whether it has the op's own element type, unlike a mask or an index."""
        return len(self.elements) > 1 and not self.is_index


class Op(NamedTuple):
    name: str
    family: str
    operands: list[Value]
    # The kind of each clause, by name.
    clauses: dict[str, str]
    results: list[Value]
    pointwise: bool
    segmented: bool
    list_length: int


def _read_op(record: dict[str, Any]) -> Op:
    def read_values(field: str) -> list[Value]:
        return [
            Value(v["name"], tuple(v["elements"]), v["count"]) for v in record[field]
        ]

    return Op(
        record["name"],
        record["family"],
        read_values("operands"),
        {clause["name"]: clause["kind"] for clause in record["clauses"]},
        read_values("results"),
        record["pointwise"],
        record["segmented"],
        record["list_length"],
    )


OPS = {
    record["name"]: _read_op(record)
    for record in json.loads(Path(__file__).with_name("_ops.json").read_bytes())
}
