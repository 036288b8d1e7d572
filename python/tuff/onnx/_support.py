"""Lists all that a model uses and the importer lacks, before anything is traced."""

from collections import defaultdict
from collections.abc import Iterable

import onnx

from tuff._native import Error
from tuff.onnx._control import CONTROL
from tuff.onnx._functions import (
    Functions,
    find_local,
    find_schema,
    has_body,
    instantiate,
)
from tuff.onnx._graph import Node, Opsets
from tuff.onnx._registry import CONVERTERS
from tuff.onnx._types import to_numpy_dtype

_MAX_PLACES = 8
_MAX_DEPTH = 64
# ONNX defines this as a function of ops that have no converter.
_UNEXPANDABLE = ("SequenceMap",)


class _Survey:
    def __init__(self, functions: Functions) -> None:
        self._functions = functions
        # The places at which each missing thing is used.
        self.missing: dict[str, list[str]] = defaultdict(list)

    def visit_graph(self, graph: onnx.GraphProto, opsets: Opsets, depth: int) -> None:
        for tensor in graph.initializer:
            self.visit_type(tensor.data_type, f"the initializer {tensor.name!r}")
        self._visit_nodes((Node(node, opsets) for node in graph.node), depth)

    def visit_type(self, code: int, place: str) -> None:
        try:
            to_numpy_dtype(code)
        except Error as error:
            self.missing[str(error).removesuffix(" is not supported")].append(place)

    def _visit_nodes(self, nodes: Iterable[Node], depth: int) -> None:
        if depth > _MAX_DEPTH:
            raise Error(f"functions and graphs are nested more than {_MAX_DEPTH} deep")
        for node in nodes:
            if local := find_local(node, self._functions):
                self._visit_nodes(instantiate(node, local).nodes, depth + 1)
                continue
            known = _find_attributes(node)
            if known is None:
                self.missing[node.op].append(node.label)
            for attribute in node.proto.attribute:
                if known is not None and attribute.name not in known:
                    what = f"the attribute {attribute.name} of {node.op}"
                    self.missing[what].append(node.label)
                if attribute.HasField("g"):
                    self.visit_graph(attribute.g, node.opsets, depth + 1)


def _find_attributes(node: Node) -> set[str] | None:
    """Returns the attributes that are implemented, or None if the op is not."""
    schema = find_schema(node)
    if schema is None or node.op in _UNEXPANDABLE:
        return None
    if node.op in CONVERTERS:
        return CONVERTERS[node.op].attributes & set(schema.attributes)
    if node.op in CONTROL:
        return CONTROL[node.op].attributes
    return set(schema.attributes) if has_body(node) else None


def check_support(model: onnx.ModelProto, opsets: Opsets, functions: Functions) -> None:
    newest = onnx.defs.onnx_opset_version()
    if opsets.get("", 0) > newest:
        raise Error(f"opset {opsets['']} is newer than the package onnx, at {newest}")
    survey = _Survey(functions)
    survey.visit_graph(model.graph, opsets, 0)
    for role, values in ("input", model.graph.input), ("output", model.graph.output):
        for value in values:
            place, kind = f"the {role} {value.name!r}", value.type.WhichOneof("value")
            code = value.type.tensor_type.elem_type
            if kind not in (None, "tensor_type"):
                survey.missing[f"the type {kind.removesuffix('_type')}"].append(place)
            elif code or role == "input":
                survey.visit_type(code, place)
    lines = []
    for what, places in sorted(survey.missing.items()):
        more = len(places) - _MAX_PLACES
        listed = ", ".join(places[:_MAX_PLACES]) + f" and {more} more" * (more > 0)
        lines.append(f"\n  {what}, at {listed}")
    if lines:
        raise Error("the model uses what is not supported:" + "".join(lines))
