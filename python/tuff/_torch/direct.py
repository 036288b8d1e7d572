"""Takes an exported graph as it is, where that is safe.

To decompose a graph and rid it of in-place ops, PyTorch traces it a second time, which
takes longer than the export. Many models need neither: each op has a rule, and an
in-place op overwrites only a tensor that nothing else can see.
"""

import copy

import torch
from torch import fx
from torch._ops import OpOverload

from tuff._torch import graph

_ATEN = torch.ops.aten
# Nothing reads their results.
_CHECKS = _ATEN._assert_scalar.default, _ATEN._assert_tensor_metadata.default


def _is_private(value: object) -> bool:
    """Returns whether a value is a new tensor with one reader."""
    return (
        isinstance(value, fx.Node)
        and isinstance(value.target, OpOverload)
        and not any(each.alias_info for each in value.target._schema.returns)
        and len(value.users) == 1
    )


def _find_pure_twin(op: OpOverload) -> OpOverload | None:
    name = op.overloadpacket.__name__
    if not name.endswith("_") or torch.Tag.inplace_view in op.tags:
        return None
    return getattr(getattr(_ATEN, name[:-1], None), op._overloadname, None)


def _is_training(node: fx.Node, op: OpOverload) -> bool:
    """In that mode, a norm changes its statistics, and dropout draws numbers."""
    names = (each.name for each in op._schema.arguments)
    given = dict(zip(names, node.args, strict=False)) | dict(node.kwargs)
    return bool(given.get("training") or given.get("train"))


def make_functional(module: fx.GraphModule) -> fx.GraphModule | None:
    """Returns a copy that Tuff can trace, or None if PyTorch must decompose it first."""
    pure = copy.deepcopy(module.graph)
    for node in pure.nodes:
        if node.op != "call_function" or node.target in _CHECKS:
            continue
        if isinstance(op := node.target, OpOverload):
            if _is_training(node, op):
                return None
            if op._schema.is_mutable and _is_private(node.args[0]):
                node.target = _find_pure_twin(op) or op
        if not graph.can_trace(node):
            return None
    return fx.GraphModule(module, pure)
