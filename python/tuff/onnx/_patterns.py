"""Puts an op back together where a graph spells it out and so loses accuracy."""

from collections.abc import Mapping

from onnx import NodeProto, helper, numpy_helper


def _find_axis(node: NodeProto, producers: Mapping[str, NodeProto]) -> int | None:
    """Returns the one axis of a reduction that keeps it."""
    attributes = {a.name: helper.get_attribute_value(a) for a in node.attribute}
    axes = attributes.get("axes", [])
    constant = producers.get(node.input[-1]) if len(node.input) == 2 else None
    if constant and constant.op_type == "Constant" and constant.attribute:
        tensor = constant.attribute[0].t
        is_inline = tensor.dims == [1] and not tensor.external_data
        axes = numpy_helper.to_array(tensor).tolist() if is_inline else []
    return axes[0] if len(axes) == 1 and attributes.get("keepdims", 1) else None


def match_log_softmax(
    node: NodeProto, producers: Mapping[str, NodeProto]
) -> NodeProto | None:
    """Matches `d - log(sum(exp(d)))` for `d = x - max(x)`, along one axis."""

    def follow(user: NodeProto | None, index: int, op: str) -> NodeProto | None:
        found = user and index < len(user.input) and producers.get(user.input[index])
        return found if found and (found.domain, found.op_type) == ("", op) else None

    if (node.domain, node.op_type) != ("", "Sub"):
        return None
    total = follow(follow(node, 1, "Log"), 0, "ReduceSum")
    shifted = follow(follow(total, 0, "Exp"), 0, "Sub")
    largest = follow(shifted, 1, "ReduceMax")
    if not (total and shifted and largest) or follow(node, 0, "Sub") is not shifted:
        return None
    axis = _find_axis(total, producers)
    is_same = largest.input[:1] == shifted.input[:1]
    if axis is None or not is_same or axis != _find_axis(largest, producers):
        return None
    return helper.make_node(
        "LogSoftmax", shifted.input[:1], node.output, node.name, axis=axis
    )
