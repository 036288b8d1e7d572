"""Traces as much of a graph as can run before the host must read a value.

A node that needs the value of a computed tensor waits, as do the nodes that follow
from it. All others join the stage, so that one wait serves as many nodes as it can.
"""

from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

from tuff import ops
from tuff._dtypes import DType
from tuff._native import Error
from tuff._tensor import Tensor
from tuff.onnx._functions import Functions
from tuff.onnx._graph import Node
from tuff.onnx._registry import get_tensor
from tuff.onnx._tracing import apply_node, require
from tuff.onnx._values import RANDOM, Computed, Known, NeedsValues, Value, Want

# These take an extent wherever they take a size or a bound.
_TAKE_EXTENTS = (
    "ConstantOfShape",
    "Expand",
    "Pad",
    "Range",
    "Reshape",
    "Slice",
    "Tile",
)


class Held(NamedTuple):
    """Describes a tensor that stays on the device between stages."""

    dtype: DType
    # None for an input whose rank is open.
    shape: tuple[Any, ...] | None
    # How many of its elements are not zero, once that has been read.
    nonzeros: Any = None


class Question(NamedTuple):
    name: str
    want: Want
    place: str


class Cut:
    """What is left of a graph between two stages. It is equal only to itself."""

    def __init__(
        self,
        nodes: Sequence[Node],
        known: Mapping[str, Known],
        held: Mapping[str, Held],
        questions: Sequence[Question] = (),
    ) -> None:
        self.nodes = nodes
        self.known = known
        self.held = held
        self.questions = questions


class Outcome(NamedTuple):
    """What a stage gives: the graph's outputs, or else a cut and its tensors."""

    outputs: list[tuple[Tensor, DType]]
    cut: Cut | None
    # Those of the cut's tensors that this stage computed, and the counts it asks for.
    tensors: dict[str, Tensor]
    counts: dict[str, Tensor]


def make_edge(name: str, tensor: Tensor, dtype: DType) -> Computed:
    """Returns a value that a later stage can ask for by its name."""
    value = Computed(tensor, dtype)
    value.name, value.sources = name, frozenset([name])
    return value


def _name(name: str, value: Value) -> Value:
    if not isinstance(value, Computed):
        return value
    edge = make_edge(name, value.tensor(), value.dtype)
    if value.fold and not value.sources:
        edge.sources, edge.fold = value.sources, value.fold
    return edge


def _ask(node: Node, need: NeedsValues) -> list[Question]:
    if RANDOM in need.names:
        raise Error(
            f"{need.place}: a shape or an attribute that is drawn at random within "
            "a function or a subgraph is not supported"
        )
    is_exact = need.want == Want.EXTENTS and node.op not in _TAKE_EXTENTS
    want = Want.ELEMENTS if is_exact else need.want
    return [Question(name, want, need.place) for name in sorted(need.names)]


def trace_stage(
    nodes: Sequence[Node],
    given: Mapping[str, Value],
    outputs: Sequence[str],
    functions: Functions,
) -> Outcome:
    scope: dict[str, Value | None] = {"": None, **given}
    waiting: list[Node] = []
    missing: set[str] = set()
    questions: dict[str, Question] = {}
    for node in nodes:
        if missing.isdisjoint(node.reads):
            try:
                results = apply_node(node, scope, functions)
            except NeedsValues as need:
                for new in _ask(node, need):
                    old = questions.get(new.name, new)
                    questions[new.name] = max(old, new, key=lambda q: q.want)
            else:
                scope |= {name: x and _name(name, x) for name, x in results.items()}
                continue
        waiting.append(node)
        missing.update(filter(None, node.outputs))
    if not waiting:
        values = [require(scope, name) for name in outputs]
        return Outcome([(x.tensor(), x.dtype) for x in values], None, {}, {})

    live = set(outputs).union(*(node.reads for node in waiting))
    known, held, tensors = {}, {}, {}
    for name, value in scope.items():
        if name in live and isinstance(value, Known):
            known[name] = value
        elif name in live and isinstance(value, Computed):
            held[name] = Held(value.dtype, value.shape, value.nonzeros)
            if name not in given:
                tensors[name] = value.tensor()
    counts = {
        name: ops.sum(get_tensor(require(scope, name)) != 0)
        for name, question in questions.items()
        if question.want == Want.NONZEROS
    }
    return Outcome(
        [], Cut(waiting, known, held, [*questions.values()]), tensors, counts
    )
