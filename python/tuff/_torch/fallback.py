"""Runs a graph in parts: Tuff's, and between them the ops that it leaves to PyTorch."""

import itertools
import operator
import warnings
from collections.abc import Callable, Sequence
from typing import Any

import torch
from torch import fx

from tuff._torch import graph

type _Boxed = Callable[[list[Any]], Sequence[Any]]


def _extract(
    module: fx.GraphModule,
    nodes: Sequence[fx.Node],
    inputs: Sequence[fx.Node],
    outputs: Sequence[fx.Node],
) -> fx.GraphModule:
    part, copies = fx.Graph(), {}
    for node in inputs:
        copies[node] = part.placeholder(node.name)
        copies[node].meta = dict(node.meta)
    for node in nodes:
        copies[node] = part.node_copy(node, copies.__getitem__)
    part.output([copies[node] for node in outputs])
    return fx.GraphModule(module, part)


def _get_source(node: fx.Node) -> fx.Node:
    """Returns the op whose result a node picks, or else the node."""
    return node.all_input_nodes[0] if node.target is operator.getitem else node


def split(
    module: fx.GraphModule, compile: Callable[[fx.GraphModule], _Boxed]
) -> _Boxed:
    """Returns a function of the list of inputs. Tensors pass through the host."""
    missing = set(graph.find_missing(module.graph))
    if missing:
        listed = graph.describe_missing(module.graph)
        warnings.warn(f"PyTorch runs these ops, not Tuff:{listed}", stacklevel=1)
    parameters = module.graph.find_nodes(op="placeholder")
    sizes = [n for n in parameters if isinstance(n.meta.get("val"), torch.SymInt)]
    output = module.graph.output_node()
    order = {node: index for index, node in enumerate(module.graph.nodes)}
    # A size may come from a tensor that nothing else needs.
    needed = set(graph.list_live(module.graph))
    for node in reversed(order):
        if node in needed:
            needed.update(node.all_input_nodes)
    body = sorted(
        needed - {output, *parameters}, key=lambda n: (order[_get_source(n)], order[n])
    )

    parts = []
    for is_missing, run in itertools.groupby(body, lambda n: _get_source(n) in missing):
        nodes = list(run)
        read = [*sizes, *(each for node in nodes for each in node.all_input_nodes)]
        own = set(nodes)
        inputs = [node for node in dict.fromkeys(read) if node not in own]
        outputs = [node for node in nodes if (node.users.keys() - own) & needed]
        part = _extract(module, nodes, inputs, outputs)
        function = (lambda values, f=part: f(*values)) if is_missing else compile(part)
        parts.append((function, inputs, outputs))

    def run_parts(arguments: list[Any]) -> Any:
        values = dict(zip(parameters, arguments, strict=True))
        for function, inputs, outputs in parts:
            results = function([values[node] for node in inputs])
            values.update(zip(outputs, results, strict=True))
        return fx.node.map_arg(output.args[0], values.__getitem__)

    vars(run_parts)["_boxed_call"] = True
    return run_parts
