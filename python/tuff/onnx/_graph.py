"""Reads ONNX's messages into plain nodes and graphs."""

from __future__ import annotations

import math
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import onnx
from onnx import AttributeProto, helper, numpy_helper

from tuff._native import Error
from tuff.onnx._patterns import match_log_softmax
from tuff.onnx._types import to_numpy_dtype
from tuff.onnx._values import Known

type Opsets = Mapping[str, int]


def name_domain(domain: str) -> str:
    return "" if domain == "ai.onnx" else domain


def read_opsets(imports: Iterable[onnx.OperatorSetIdProto]) -> dict[str, int]:
    return {name_domain(entry.domain): entry.version for entry in imports}


def _read_tensor(tensor: onnx.TensorProto) -> Known:
    to_numpy_dtype(tensor.data_type)
    if tensor.data_location == onnx.TensorProto.EXTERNAL:
        raise Error(
            f"the external data of {tensor.name!r} is not loaded; pass the model's path"
        )
    try:
        return Known(numpy_helper.to_array(tensor))
    except ValueError as error:
        raise Error(f"cannot read the tensor {tensor.name!r}: {error}") from None


def _read_sparse(sparse: onnx.SparseTensorProto) -> Known:
    values = _read_tensor(sparse.values).array()
    indices = _read_tensor(sparse.indices).array()
    if indices.ndim == 2:
        indices = np.ravel_multi_index(tuple(indices.T), tuple(sparse.dims))
    dense = np.zeros(math.prod(sparse.dims), values.dtype)
    dense[indices] = values
    return Known(dense.reshape(tuple(sparse.dims)))


def _read_attribute(attribute: AttributeProto, opsets: Opsets) -> Any:
    match attribute.type:
        case AttributeProto.TENSOR:
            return _read_tensor(attribute.t)
        case AttributeProto.SPARSE_TENSOR:
            return _read_sparse(attribute.sparse_tensor)
        case AttributeProto.GRAPH:
            return Graph.read(attribute.g, opsets)
        case AttributeProto.STRING:
            return attribute.s.decode(errors="replace")
        case AttributeProto.STRINGS:
            return [text.decode(errors="replace") for text in attribute.strings]
    return helper.get_attribute_value(attribute)


def _list_reads(node: onnx.NodeProto) -> Iterator[str]:
    yield from node.input
    for attribute in node.attribute:
        yield from (value.name for value in attribute.g.output)
        for inner in attribute.g.node:
            yield from _list_reads(inner)


class Node:
    def __init__(self, proto: onnx.NodeProto, opsets: Opsets) -> None:
        self.proto = proto
        self.opsets = opsets
        self.domain = name_domain(proto.domain)
        self.op = f"{self.domain}.{proto.op_type}" if self.domain else proto.op_type
        self.opset = opsets.get(self.domain, 0)
        self.inputs = list(proto.input)
        self.outputs = list(proto.output)
        while self.outputs and not self.outputs[-1]:
            self.outputs.pop()
        # The function bodies that it has been expanded to, by its inputs' types.
        self.bodies: dict[object, Graph] = {}

    @cached_property
    def attributes(self) -> dict[str, Any]:
        return {a.name: _read_attribute(a, self.opsets) for a in self.proto.attribute}

    @cached_property
    def reads(self) -> frozenset[str]:
        """The names of its inputs, and of all that its subgraphs use."""
        return frozenset(_list_reads(self.proto)) - {""}

    @property
    def label(self) -> str:
        if self.proto.name:
            return f"node {self.proto.name!r}"
        return f"the node that gives {next(filter(None, self.outputs), '')!r}"


def _read_nodes(protos: Iterable[onnx.NodeProto], opsets: Opsets) -> list[Node]:
    producers: dict[str, onnx.NodeProto] = {}
    nodes = []
    for proto in protos:
        whole = match_log_softmax(proto, producers)
        # Opset 13 is the first whose LogSoftmax takes one axis alone.
        nodes.append(Node(whole, {"": 13}) if whole else Node(proto, opsets))
        producers |= dict.fromkeys(proto.output, proto)
    return nodes


@dataclass(frozen=True)
class Graph:
    inputs: list[str]
    outputs: list[str]
    constants: dict[str, Known]
    nodes: list[Node]

    @staticmethod
    def read(proto: onnx.GraphProto, opsets: Opsets) -> Graph:
        constants = {tensor.name: _read_tensor(tensor) for tensor in proto.initializer}
        constants |= {s.values.name: _read_sparse(s) for s in proto.sparse_initializer}
        return Graph(
            [value.name for value in proto.input if value.name not in constants],
            [value.name for value in proto.output],
            constants,
            _read_nodes(proto.node, opsets),
        )
