"""Rules that draw the runs of ops which the compiler's passes look for."""

import torch

from programs import draw_ops as ops
from programs.draw import require, rule
from programs.draw_ops import NUMBERS, apply
from programs.ir import DTYPES, Statement, Value


@rule(1)
def written_softmax(d):
    x = d.pick(range(1, 6))
    dim = [-1 if d.chance(0.7) else d.axis(x)]
    powers = apply(d, "exp", apply(d, "sub", x, ops.reduce(d, "amax", x, dim, True)))
    apply(d, "div", powers, ops.reduce(d, "sum", powers, dim, True))


@rule(1)
def written_norm(d):
    x = d.pick(range(1, 6))
    dim = [-1 if d.chance(0.7) else d.axis(x)]
    centred = apply(d, "sub", x, ops.reduce(d, "mean", x, dim, True))
    variance = ops.reduce(d, "mean", apply(d, "square", centred), dim, True)
    variance = apply(d, "add", variance, d.splat(0.0625, x.element))
    apply(d, "mul", centred, apply(d, "rsqrt", variance))


@rule(3)
def scaled_layer(d):
    x = d.pick([2, 3, 4])
    is_linear = x.rank == 2 or d.chance(0.2)
    y = (ops.linear if is_linear else ops.convolve)(d, x, d.constant)
    if d.chance(0.5):
        d.size(y, 1)
        ops.batch_norm(d, y, d.constant)
        return
    axis = d.choice([-1, 1]) if d.chance(0.2) else -1 if is_linear else 1
    extents = y.extents[axis:][:1] + d.fixed(1) * (len(y.extents[axis:]) - 1)
    for _ in range(d.between(1, 3)):
        name = d.choice(["mul", "mul", "add", "sub", "div"])
        low, high = (0.5, 2) if name == "div" else (-2, 2)
        operands = [y, d.constant(y.element, extents, low, high)]
        y = apply(d, name, *operands[:: 1 if name == "div" else d.choice([1, -1])])


@rule(3)
def in_another_layout(d):
    x = d.pick([3, 4])
    order = d.random.sample(range(x.rank), x.rank)
    if d.chance(0.6):
        order = d.choice([[0, *range(2, x.rank), 1], [0, -1, *range(1, x.rank - 1)]])
        order = [axis % x.rank for axis in order]
    y = ops.permute(d, x, order)
    for _ in range(d.between(0, 3)):
        match d.between(0, 5):
            case 0:
                y = ops.convolve(d, y, d.fresh, same=True)
            case 1:
                y = ops.layer_norm(d, y)
            case 2:
                y = apply(d, "softmax", y, dim=d.axis(y))
            case 3:
                y = apply(d, "add", y, d.partner(y))
            case _:
                y = apply(d, d.choice(["relu", "gelu"]), y)
    require(y.rank == x.rank)
    y = ops.permute(d, y, [order.index(axis) for axis in range(x.rank)])
    if y.is_like(x) and d.chance(0.6):
        apply(d, "add", x, y)


@rule(3)
def with_a_splat(d):
    x = d.pick(kinds=NUMBERS)
    number = d.choice([0.0, -0.0, 1, 1, 2] + [-1, 0.5] * x.is_float)
    if number in (0, 1) and d.chance(0.3):
        other = apply(d, "ones_like" if number else "zeros_like", x)
    else:
        other = d.splat(number, x.element, x.extents if d.chance(0.4) else ())
    name = d.choice(
        ["add", "sub", "mul", "mul"] + ["div"] * (x.is_float and number > 0)
    )
    apply(d, name, *[x, other][:: 1 if name == "div" else d.choice([1, -1])])


@rule(3)
def there_and_back(d):
    x = d.pick(range(1, 6), NUMBERS)
    dim = d.between(0, x.rank - 1)
    match d.between(0, 4):
        case 0:
            apply(d, "neg", apply(d, "neg", x))
        case 1:
            require(not d.differentiated)
            via = d.choice([element for element in DTYPES if element != "f64"])
            ops.cast(d, ops.cast(d, x, via), x.element)
        case 2:
            joined = ops.cat(d, [x, d.like(x.element, x.extents)], dim)
            size = d.size(x, dim)
            start = d.choice([0, size, d.between(0, size)])
            bounds = [0] * dim + [start], [999] * dim + [start + size]
            ops.take_slice(d, joined, *bounds, [1] * (dim + 1))
        case 3:
            padded = ops.pad(d, x, [d.between(0, 2), d.between(0, 2)])
            bounds = [d.between(0, 2)], [d.choice([-2, -1, 999])]
            whole = x.rank - 1
            start, end = [0] * whole + bounds[0], [999] * whole + bounds[1]
            ops.take_slice(d, padded, start, end, [1] * x.rank)
        case 4:
            middle, total = d.between(0, d.size(x, dim)), []
            for start, end in ((0, middle), (middle, 999)):
                bounds = [0] * dim + [start], [999] * dim + [end]
                total.append(ops.take_slice(d, x, *bounds, [1] * (dim + 1)))
            if d.chance(0.5):
                ops.cat(d, total, dim)
                return
            after = [0, 0] * (x.rank - 1 - dim)
            first = ops.pad(d, total[0], [*after, 0, d.size(x, dim) - middle])
            apply(d, "add", first, ops.pad(d, total[1], [*after, middle, 0]))


@rule(2)
def again(d):
    """Repeats an op, for the compiler to merge."""
    plain = [s for s in d.function.statements if not s.bodies and s.name != "constant"]
    require(plain)
    op = d.choice(plain)
    results = [Value(value.element, value.extents) for value in op.results]
    d.add(Statement(op.name, op.operands, op.clauses, op.compute, results))


@rule(1)
def adam_update(d):
    weight = d.pick()
    gradient, mean = (d.like(weight.element, weight.extents) for _ in range(2))
    variance = d.fresh(weight.element, weight.extents, 0.5, 2)

    def blend(old, new):
        kept = apply(d, "mul", old, d.splat(0.875, weight.element))
        return apply(d, "add", kept, apply(d, "mul", new, d.splat(0.125, old.element)))

    mean = blend(mean, gradient)
    variance = blend(variance, d.op("square", [gradient], torch.square))
    apply(d, "sub", weight, apply(d, "div", mean, apply(d, "sqrt", variance)))
