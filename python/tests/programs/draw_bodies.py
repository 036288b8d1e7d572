"""Rules that draw calls, gradients, loops and branches."""

from programs.draw import Drawer, require, rule
from programs.draw_ops import apply, reduce
from programs.ir import DTYPES, Statement, Value


def _copy(value):
    return Value(value.element, value.extents)


def _choose_operands(d):
    require(d.depth < 2)
    operands = [d.pick()]
    for _ in range(d.between(0, 2)):
        operands.append(
            d.partner(operands[0]) if d.chance(0.7) else d.pick(kinds=DTYPES)
        )
    return operands


def _start_body(d, operands, watched=()):
    arguments = list(map(_copy, operands))
    for position, (argument, operand) in enumerate(
        zip(arguments, operands, strict=True)
    ):
        estimate = d.model.estimates[operand]
        if position in watched:
            estimate = d.model.watch(estimate)
        d.model.estimates[argument] = estimate
    body = Drawer(d.setting, arguments, d.depth + 1, d.differentiated or bool(watched))
    body.grow(d.between(1, 6))
    return body


def _yield_like(body, models):
    """Ends `body` with the latest values of the types of `models`."""
    for model in models:
        fitting = [value for value in body.values if value.is_like(model)]
        fresh = [value for value in fitting if value not in body.function.results]
        body.function.results.append((fresh or fitting)[-1])
    return body.function


@rule(2, "calls")
def call(d):
    operands = _choose_operands(d)
    body = _start_body(d, operands)
    function = body.function
    function.results = body.unused()[-3:]
    d.add(
        Statement(
            "call", operands, {}, None, list(map(_copy, function.results)), [function]
        )
    )


@rule(4, "gradients")
def gradient(d):
    operands = _choose_operands(d)
    wide = ("f32", "f64")
    require(all(value.element in wide or not value.is_float for value in operands))
    wrt = [
        i for i, v in enumerate(operands) if v.is_float and (i == 0 or d.chance(0.8))
    ]
    body = _start_body(d, operands, wrt)
    function = body.function
    function.results = [value for value in body.unused() if value.is_float][-2:]
    require(function.results)
    seeds = [d.like(value.element, value.extents) for value in function.results]
    clauses = {"wrt": wrt, "with_results": d.chance(0.5)}
    results = function.results * clauses["with_results"] + [operands[i] for i in wrt]
    results = list(map(_copy, results))
    d.add(Statement("vjp", seeds + operands, clauses, None, results, [function]))


@rule(2, "loops")
def loop(d):
    require(not d.differentiated)
    operands = _choose_operands(d)
    carried = operands[: d.between(1, len(operands))]
    function = _yield_like(_start_body(d, operands), carried)
    require(function.results != function.arguments[: len(carried)])
    clauses = {"steps": d.choice([0, 1, 2, 2, 3, 3, 4])}
    d.add(
        Statement("for", operands, clauses, None, list(map(_copy, carried)), [function])
    )


@rule(2, "branches")
def branch(d):
    require(not d.differentiated)
    operands = _choose_operands(d)
    if d.chance(0.5):
        condition = d.like("i1", ())
    else:
        x = d.pick(range(1, 6))
        total = reduce(d, "sum", x, list(range(x.rank)), False)
        condition = apply(d, "gt", total, d.splat(0, x.element))
    models = operands[: d.between(1, len(operands))]
    bodies = [_yield_like(_start_body(d, operands), models) for _ in range(2)]
    d.add(
        Statement(
            "if", [condition, *operands], {}, None, list(map(_copy, models)), bodies
        )
    )
