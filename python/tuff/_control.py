"""Branches and loops that a traced function keeps, in place of Python's own."""

import operator
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from tuff import ops
from tuff._dtypes import DTYPES, describe, get_element
from tuff._errors import locate
from tuff._extents import Extent, are_same
from tuff._native import Error
from tuff._tensor import Tensor, tensor
from tuff._trace import Block, Trace, active, get_type
from tuff._trees import Structure, flatten, flatten_like, name_leaves, unflatten


def _is_numeric(leaf: Any) -> bool:
    return isinstance(leaf, int | float | np.generic | Extent) or hasattr(
        type(leaf), "__dlpack__"
    )


def _lift_all(trace: Trace, value: Any) -> tuple[Structure, list[Any]]:
    """Returns the structure and the leaves, with numbers and arrays as tensors."""
    leaves: list[Any] = []
    structure = flatten(value, leaves)
    return structure, [trace.lift(x) if _is_numeric(x) else x for x in leaves]


def _lift_like(
    trace: Trace, structure: Structure, models: Sequence[Any], value: Any, name: str
) -> list[Any]:
    """Returns the leaves of `value`, which must have the types of the `models`."""
    lifted = []
    leaves = flatten_like(structure, value, name)
    names = name_leaves(structure, name)
    for path, model, leaf in zip(names, models, leaves, strict=True):
        if isinstance(model, Tensor) and _is_numeric(leaf):
            # A float would lose its fraction in the type of an integer model.
            keeps = isinstance(leaf, float) and model.dtype.kind in "biu"
            leaf = trace.lift(leaf, None if keeps else get_element(model.dtype))
            fits = leaf.dtype == model.dtype and are_same(leaf.shape, model.shape)
        else:
            fits = (
                not (isinstance(model, Tensor) or _is_numeric(leaf)) and leaf == model
            )
        if not fits:
            raise Error(
                f"expects {_describe(model)} for {path}, but got {_describe(leaf)}"
            )
        lifted.append(leaf)
    return lifted


def _describe(leaf: Any) -> str:
    return describe(leaf.dtype, leaf.shape) if isinstance(leaf, Tensor) else repr(leaf)


def _get_tensors(leaves: Sequence[Any]) -> list[Tensor]:
    return [x for x in leaves if isinstance(x, Tensor)]


def _get_names(trace: Trace, leaves: Sequence[Any]) -> list[str]:
    return [trace.get_name(x, get_element(x.dtype)) for x in _get_tensors(leaves)]


def _write_types(leaves: Sequence[Any]) -> str:
    return ", ".join(map(get_type, _get_tensors(leaves)))


def _rename(trace: Trace, leaves: Sequence[Any]) -> list[Any]:
    """Returns the leaves with a new value, of the same type, for each tensor."""
    return [
        trace.make_tensor(trace.make_name(), get_element(x.dtype), x.shape)
        if isinstance(x, Tensor)
        else x
        for x in leaves
    ]


def _write_yield(trace: Trace, leaves: Sequence[Any]) -> None:
    names = ", ".join(_get_names(trace, leaves))
    trace.write(f"scf.yield {names} : {_write_types(leaves)}")


def _write_block(block: Block) -> str:
    body = "".join(f"\n{line}" for line in block.lines).replace("\n", "\n    ")
    return f"{{{body}\n  }}"


def _define_results(trace: Trace, leaves: Sequence[Any], text: str) -> list[Any]:
    results = _rename(trace, leaves)
    if names := _get_names(trace, results):
        trace.write(f"{', '.join(names)} = {text}")
    return results


def _extract(trace: Trace, value: Tensor, element: str, name: str) -> str:
    """Returns the name of the only element of `value`, as a scalar."""
    if not all(isinstance(extent, int) and extent == 1 for extent in value.shape):
        raise Error(f"expects one element for {name}, but got {_describe(value)}")
    value = value.reshape(())
    if value.dtype != DTYPES[element]:
        value = value.astype(DTYPES[element])
    source = trace.get_name(value, element)
    return trace.define(f"tensor.extract {source}[] : tensor<{element}>")


def cond(
    predicate: Any,
    if_true: Callable[..., Any],
    if_false: Callable[..., Any],
    *operands: Any,
) -> Any:
    """Returns `if_true(*operands)` or `if_false(*operands)`, and runs only that one.

    In a traced function, `predicate` may be a tensor of one element. Both branches
    are then traced, and must give results of the same nesting, shapes and types.
    """
    trace = active.get()
    if trace is None or not isinstance(predicate, Tensor):
        return (if_true if predicate else if_false)(*operands)
    try:
        condition = _extract(trace, predicate, "i1", "the predicate")
        first, second = Block(), Block()
        with trace.nest(first):
            structure, leaves = _lift_all(trace, if_true(*operands))
            _write_yield(trace, leaves)
        with trace.nest(second):
            name = "the second branch's result"
            others = _lift_like(trace, structure, leaves, if_false(*operands), name)
            _write_yield(trace, others)
    except Error as error:
        raise locate("cond", error) from None
    text = (
        f"scf.if {condition} -> ({_write_types(leaves)}) "
        f"{_write_block(first)} else {_write_block(second)}"
    )
    return unflatten(structure, iter(_define_results(trace, leaves, text)))


def _write_bound(trace: Trace, bound: Any, name: str) -> str:
    if isinstance(bound, Extent):
        vector = ops.iota([bound], dtype=DTYPES["i32"])
        source, axis = trace.get_name(vector, "i32"), _write_bound(trace, 0, name)
        return trace.define(f"tensor.dim {source}, {axis} : {get_type(vector)}")
    if isinstance(bound, int | np.integer):
        if not -(2**31) <= bound < 2**31:
            raise Error(f"expects {name} to fit in int32, but got {bound!r}")
        # A gradient saves a value for each turn, so it must know their number.
        if trace.gradient_depth or not trace.tape.holds(bound):
            return trace.define(f"arith.constant {operator.index(bound)} : index")
        bound = trace.lift(bound, "i32")
    if not (isinstance(bound, Tensor) and bound.dtype.kind in "iu"):
        raise Error(f"expects an integer for {name}, but got {_describe(bound)}")
    scalar = _extract(trace, bound, "i32", name)
    return trace.define(f"arith.index_cast {scalar} : i32 to index")


def fori_loop(
    lower: Any, upper: Any, body: Callable[[Tensor, Any], Any], initial: Any
) -> Any:
    """Does `value = body(i, value)` for each `i` from `lower` up to before `upper`.

    `i` is an int32 tensor of rank 0, and numbers in `initial` become tensors too. In
    a traced function, `body` is traced once and must keep the nesting, shapes and
    types of `initial`. The bounds may then be tensors or dynamic extents.
    """
    trace = active.get()
    if trace is None:
        return _run_loop(lower, upper, body, initial)
    try:
        start = _write_bound(trace, lower, "the lower bound")
        end = _write_bound(trace, upper, "the upper bound")
        step = _write_bound(trace, 1, "the step")
        structure, leaves = _lift_all(trace, initial)
        index, block = trace.make_name(), Block()
        with trace.nest(block):
            scalar = trace.define(f"arith.index_cast {index} : index to i32")
            name = trace.define(f"tensor.from_elements {scalar} : tensor<i32>")
            block.counter = trace.make_tensor(name, "i32", ())
            carried = _rename(trace, leaves)
            pairs = zip(
                _get_names(trace, carried), _get_names(trace, leaves), strict=True
            )
            value = body(block.counter, unflatten(structure, iter(carried)))
            name = "the body's result"
            _write_yield(trace, _lift_like(trace, structure, leaves, value, name))
    except Error as error:
        raise locate("fori_loop", error) from None
    text = (
        f"scf.for {index} = {start} to {end} step {step} "
        f"iter_args({', '.join(map(' = '.join, pairs))}) -> ({_write_types(leaves)}) "
        f"{_write_block(block)}"
    )
    return unflatten(structure, iter(_define_results(trace, leaves, text)))


def _run_loop(
    lower: Any, upper: Any, body: Callable[[Tensor, Any], Any], initial: Any
) -> Any:
    leaves: list[Any] = []
    structure = flatten(initial, leaves)
    device = next((x.device for x in _get_tensors(leaves)), None)
    lifted = (tensor(x, device=device) if _is_numeric(x) else x for x in leaves)
    value = unflatten(structure, lifted)
    for index in range(lower, upper):
        value = body(tensor(index, DTYPES["i32"], device), value)
    return value
