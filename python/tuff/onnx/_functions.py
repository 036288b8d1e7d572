"""Finds the bodies of the ops that ONNX, or the model, defines as functions."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any

import onnx
from onnx import AttributeProto, FunctionProto, helper

from tuff._native import Error
from tuff.onnx._graph import Graph, Node, name_domain, read_opsets
from tuff.onnx._values import Value

# A model's own functions, by domain, name and overload.
type Functions = Mapping[tuple[str, str, str], FunctionProto]


def read_functions(model: onnx.ModelProto) -> Functions:
    return {(name_domain(f.domain), f.name, f.overload): f for f in model.functions}


def find_local(node: Node, functions: Functions) -> FunctionProto | None:
    return functions.get((node.domain, node.proto.op_type, node.proto.overload))


def find_schema(node: Node) -> Any:
    try:
        return onnx.defs.get_schema(node.proto.op_type, node.opset, node.domain)
    except onnx.defs.SchemaError:
        return None


def has_body(node: Node) -> bool:
    schema = find_schema(node)
    return bool(schema) and (
        schema.has_function or schema.has_context_dependent_function
    )


def _bind(nodes: Iterable[onnx.NodeProto], given: Mapping[str, AttributeProto]) -> None:
    """Replaces each reference to an attribute of the function by its value."""
    for node in nodes:
        for index in reversed(range(len(node.attribute))):
            attribute = node.attribute[index]
            name, reference = attribute.name, attribute.ref_attr_name
            if not reference:
                _bind(attribute.g.node, given)
            elif reference in given:
                attribute.CopyFrom(given[reference])
                attribute.name = name
            else:
                del node.attribute[index]


def instantiate(
    node: Node, function: FunctionProto, defaults: Iterable[AttributeProto] = ()
) -> Graph:
    body = FunctionProto()
    body.CopyFrom(function)
    attributes = (*defaults, *function.attribute_proto, *node.proto.attribute)
    _bind(body.node, {attribute.name: attribute for attribute in attributes})
    opsets = {**node.opsets, **read_opsets(body.opset_import)}
    nodes = [Node(inner, opsets) for inner in body.node]
    return Graph(list(body.input), list(body.output), {}, nodes)


def _write_type(value: Value | None) -> bytes:
    if value is None:
        return b""
    shape = [extent if isinstance(extent, int) else None for extent in value.shape]
    code = helper.np_dtype_to_tensor_dtype(value.dtype)
    return bytes(helper.make_tensor_type_proto(code, shape).SerializeToString())


def _pick_version(node: Node, versions: Sequence[int]) -> int:
    # A body may need a later opset than the op itself does.
    return max((v for v in versions if v <= node.opset), default=min(versions))


def _expand_schema(node: Node, types: Sequence[bytes]) -> Graph:
    schema, text = find_schema(node), b""
    if schema and schema.has_context_dependent_function:
        versions = schema.context_dependent_function_opset_versions
        text = schema.get_context_dependent_function_with_opset_version(
            _pick_version(node, versions), node.proto.SerializeToString(), list(types)
        )
    elif schema and schema.has_function:
        version = _pick_version(node, schema.function_opset_versions)
        text = schema.get_function_with_opset_version(version)
    if not text:
        raise Error("these inputs and attributes are not supported")
    defaults = (attribute.default_value for attribute in schema.attributes.values())
    return instantiate(node, FunctionProto.FromString(text), defaults)


def expand(node: Node, inputs: Sequence[Value | None], functions: Functions) -> Graph:
    local = find_local(node, functions)
    types = () if local else tuple(map(_write_type, inputs))
    if types not in node.bodies:
        body = instantiate(node, local) if local else _expand_schema(node, types)
        node.bodies[types] = body
    return node.bodies[types]
