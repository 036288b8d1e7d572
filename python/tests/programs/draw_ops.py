"""Rules that draw one op, with the operands that it needs."""

import math

import torch
import torch.nn.functional as F

from programs.draw import require, rule
from programs.ir import DTYPES, FLOATS, INTEGERS, varies

NUMBERS = {**FLOATS, **INTEGERS}


def _gelu(x):
    """PyTorch's 1 + erf cancels to zero far below it."""
    return x * torch.erfc(-x * 0.5**0.5) / 2


def apply(d, name, *operands, **clauses):
    """Adds an op that PyTorch has under the same name and signature."""
    function = getattr(F, name, None) or getattr(torch, name)
    if name == "gelu":
        function = _gelu
    return d.op(name, list(operands), lambda *x: function(*x, **clauses), **clauses)


def keeps_dynamic_axes(result, *operands, first=0):
    """A `?` that an op transforms must still differ from call to call."""
    for operand in operands:
        for before, after in zip(operand.extents[first:], result.extents[first:]):  # noqa: B905
            require(varies(after) or not varies(before))
    return result


def cast(d, x, element):
    def compute(tensor):
        if element in FLOATS:
            return tensor.double()
        if x.is_float and element != "i1":
            limits = torch.iinfo(DTYPES[element])
            require(tensor.isfinite().all())
            tensor = tensor.clamp(limits.min, limits.max)
        return tensor.to(DTYPES[element])

    return d.op("cast", [x], compute, element=element)


def permute(d, x, dims):
    return d.op("permute", [x], lambda t: t.permute(dims), dims=list(dims))


def reshape(d, x, extents):
    require(sum(map(varies, extents)) == (not x.is_static))
    # The one `?` of the result is what the other extents leave.
    require(all(min(e) > 0 for e in extents if not varies(e)))

    def compute(call, tensor):
        return tensor.reshape([extent[call] for extent in extents])

    return d.op("reshape", [x], compute, by_call=True)


def reduce(d, name, x, dim, keepdim):
    def compute(tensor):
        require(name == "sum" or all(tensor.shape[axis] for axis in dim))
        return getattr(torch, name)(tensor, dim, keepdim=keepdim).to(tensor.dtype)

    return d.op(name, [x], compute, dim=dim, keepdim=keepdim)


def take_slice(d, x, start, end, step):
    def compute(tensor):
        for axis, bounds in enumerate(zip(start, end, step, strict=True)):
            taken = range(tensor.shape[axis])[slice(*bounds)]
            tensor = tensor.index_select(axis, torch.tensor(taken, dtype=torch.int64))
        return tensor

    result = d.op("slice", [x], compute, start=start, end=end, step=step)
    return keeps_dynamic_axes(result, x)


def cat(d, parts, dim):
    result = d.op("cat", parts, lambda *x: torch.cat(x, dim), dim=dim)
    return keeps_dynamic_axes(result, *parts)


def pad(d, x, amounts, mode="constant"):
    return d.op("pad", [x], lambda t: F.pad(t, amounts, mode), pad=amounts, mode=mode)


@rule(14)
def unary(d):
    names = """neg abs relu tanh sigmoid exp sin cos erf gelu silu square softplus elu
        leaky_relu hardtanh hardswish mish atan expm1 logsigmoid relu gelu tanh"""
    name, x = d.choice(names.split()), d.pick()
    if name == "logsigmoid":
        return d.op("log_sigmoid", [x], F.logsigmoid)
    return apply(d, name, x)


@rule(3)
def on_positive(d):
    x = d.pick()
    x = apply(d, d.choice(["abs", "square", "sigmoid"]), x)
    x = apply(d, "add", x, d.splat(d.choice([0.5, 1, 2]), x.element))
    name = d.choice(["log", "sqrt", "rsqrt", "reciprocal", "log1p", "div", "pow"])
    if name == "div":
        return apply(d, name, d.partner(x), x)
    return apply(d, name, x, d.partner(x)) if name == "pow" else apply(d, name, x)


@rule(20)
def binary(d):
    x = d.pick(kinds=NUMBERS)
    operands = [x, d.partner(x)]
    d.random.shuffle(operands)
    name = d.choice(["add", "add", "add", "sub", "mul", "mul", "maximum", "minimum"])
    return apply(d, name, *operands)


@rule(2)
def jump(d):
    return apply(d, d.choice(["floor", "ceil", "round", "trunc", "sign"]), d.pick())


@rule(3)
def compare(d):
    x = d.pick(kinds=NUMBERS)
    name = d.choice(["lt", "le", "gt", "ge", "eq", "ne"])
    return apply(d, name, x, d.partner(x))


@rule(2)
def on_bits(d):
    x = d.pick(kinds=[*INTEGERS, "i1"])
    if d.chance(0.25):
        return apply(d, "bitwise_not", x)
    return apply(d, "bitwise_" + d.choice(["and", "or", "xor"]), x, d.partner(x))


@rule(3)
def select(d):
    x = d.pick(kinds=NUMBERS)
    mask = d.partner(x, "i1")
    return apply(d, "where", mask, x, d.partner(x))


@rule(5)
def convert(d):
    x = d.pick(kinds=DTYPES)
    elements = [d.setting.element] * 4 + ["f32", "f32", *INTEGERS, "i1"]
    return cast(d, x, d.choice(elements + ["f16", "bf16"] * (not d.differentiated)))


@rule(8)
def move_axes(d):
    x = d.pick(range(2, 6), DTYPES)
    if d.chance(0.3):
        return apply(d, "transpose", x, dim0=d.axis(x), dim1=d.axis(x))
    return permute(d, x, d.random.sample(range(x.rank), x.rank))


@rule(6)
def regroup(d):
    x = d.pick(kinds=DTYPES)
    extents = list(x.extents)
    for _ in range(d.between(1, 2)):
        axis = d.between(0, len(extents))
        if axis + 1 < len(extents) and d.chance(0.5):
            pair = zip(*extents[axis : axis + 2], strict=True)
            extents[axis : axis + 2] = [tuple(map(math.prod, pair))]
        elif axis < len(extents):
            common = math.gcd(*extents[axis]) or 1
            part = d.choice([n for n in range(1, common + 1) if common % n == 0])
            halves = [tuple(n // part for n in extents[axis]), *d.fixed(part)]
            extents[axis : axis + 1] = halves[:: d.choice([1, -1])]
        else:
            extents.insert(d.between(0, axis), *d.fixed(1))
    return reshape(d, x, extents)


@rule(3)
def rename_axes(d):
    x = d.pick(range(1, 6), DTYPES)
    axis = d.axis(x)
    if x.extents[axis] == d.fixed(1)[0]:
        return apply(d, "squeeze", x, dim=[axis])
    if d.chance(0.5):
        return apply(d, "unsqueeze", x, dim=axis)
    result = apply(d, "flatten", x, start_dim=axis)
    require(result.is_static == x.is_static or not result.is_static)
    require(varies(result.extents[-1]) == any(map(varies, x.extents[axis:])))
    return result


@rule(3)
def expand(d):
    x = d.pick(range(5), DTYPES)
    sizes = [d.between(1, 5) if e == d.fixed(1)[0] else -1 for e in x.extents]
    sizes = [d.between(1, 4)] * d.chance(0.5) + sizes
    return d.op("expand", [x], lambda tensor: tensor.expand(sizes))


@rule(5)
def cut(d):
    x = d.pick(range(1, 6), DTYPES)
    ranges = []
    for extent in x.extents[: d.between(1, x.rank)]:
        size, step = max(extent), d.choice([1, 1, 1, 1, 2, 3, -1, -2])
        start, end = d.choice([0, 0, 1, size // 2, -2]), d.choice([999, 999, -1, size])
        if size < 3 and d.chance(0.95):
            start, end = 0, 999
        ranges.append((start, end, step) if step > 0 else (-1, -999, step))
    return take_slice(d, x, *map(list, zip(*ranges, strict=True)))


@rule(2)
def rearrange(d):
    x = d.pick(range(1, 6), DTYPES)
    axis = d.axis(x)
    match d.between(0, 3):
        case 0:
            return apply(d, "flip", x, dims=[axis])
        case 1:
            return apply(d, "roll", x, shifts=[d.between(-3, 3)], dims=[axis])
        case 2:
            size = -(-d.size(x, axis) // d.between(2, 3))
            require(size)
            return d.op(
                "split", [x], lambda t: t.split(size, axis), split_size=size, dim=axis
            )
    parts = [x, d.like(x.element, x.extents)]
    return d.op("stack", parts, lambda *t: torch.stack(t, axis), dim=axis)


@rule(4)
def join(d):
    x = d.pick(range(1, 6), DTYPES)
    axis, parts = d.axis(x), [x]
    for _ in range(d.between(1, 3)):
        extents = list(x.extents)
        if d.chance(0.5):
            (extents[axis],) = d.fixed(d.choice([0, 1, 1, 2, 3, 4, 8]))
        parts.insert(d.between(0, len(parts)), d.like(x.element, extents))
    return cat(d, parts, axis)


@rule(2)
def border(d):
    x = d.pick(range(1, 6))
    if x.rank in (3, 4) and d.chance(0.5):
        amounts = [d.between(0, 2) for _ in range(2 * x.rank - 4)]
        return pad(d, x, amounts, d.choice(["reflect", "replicate", "circular"]))
    return pad(d, x, [d.between(-1, 3) for _ in range(2 * d.between(1, x.rank))])


@rule(10)
def reduction(d):
    x = d.pick(range(1, 6), NUMBERS)
    dim = d.random.sample(range(x.rank), d.choice([1, 1, d.between(1, x.rank)]))
    dim = [-1] if d.chance(0.3) else dim
    names = ["sum", "sum", "amax", "amin"]
    name = d.choice(names + ["mean", "mean", "var", "logsumexp"] * x.is_float)
    if name == "var":
        shapes = [x.shape(call) for call in range(d.model.calls)]
        require(all(math.prod(s[a] for a in dim) > 1 and all(s) for s in shapes))
    return reduce(d, name, x, dim, d.chance(0.6))


@rule(3)
def along_a_line(d):
    x = d.pick(range(1, 6), NUMBERS)
    dim = d.axis(x)
    match d.between(0, 4):
        case 0 | 1:
            return d.op("cumsum", [x], lambda t: t.cumsum(dim).to(t.dtype), dim=dim)
        case 2:
            return d.op("sort", [x], lambda t: t.sort(dim=dim, stable=True), dim=dim)
        case 3:
            return d.op("max_with_indices", [x], lambda t: t.max(dim), dim=dim)
    return apply(d, "argmax", x, dim=dim, keepdim=d.chance(0.5))


@rule(4)
def softmax(d):
    x = d.pick(range(1, 6))
    dim = -1 if d.chance(0.5) else d.axis(x)
    return apply(d, d.choice(["softmax", "log_softmax"]), x, dim=dim)


def optional(d, x, extents, low=None, high=None):
    return d.fresh(x.element, extents, low, high) if d.chance(0.7) else None


def layer_norm(d, x, count=1):
    shape = [d.size(x, axis) for axis in range(-count, 0)]
    require(all(shape))
    weight, bias = (optional(d, x, x.extents[-count:]) for _ in range(2))
    if d.chance(0.3):
        return d.op(
            "rms_norm",
            [x, weight],
            lambda t, w: F.rms_norm(t, shape, w, 0.01),
            normalized_shape=shape,
            eps=0.01,
        )
    return d.op(
        "layer_norm",
        [x, weight, bias],
        lambda t, w, b: F.layer_norm(t, shape, w, b, 0.01),
        normalized_shape=shape,
        eps=0.01,
    )


def batch_norm(d, x, make):
    channels = x.extents[1:2]
    operands = [x, make(x.element, channels), make(x.element, channels, 0.5, 2)]
    operands += [make(x.element, channels) if d.chance(0.8) else None for _ in "wb"]

    def compute(tensor, *statistics):
        mean, variance, weight, bias = (
            s if s is None else s.reshape(-1, *[1] * (x.rank - 2)) for s in statistics
        )
        tensor = (tensor - mean) * (variance + 1e-5).rsqrt()
        tensor = tensor if weight is None else tensor * weight
        return tensor if bias is None else tensor + bias

    return d.op("batch_norm", operands, compute)


@rule(4)
def norm(d):
    x = d.pick(range(2, 5))
    if d.chance(0.5):
        return layer_norm(d, x, d.choice([1, 1, 2]))
    channels = d.size(x, 1)
    require(all(min(extent) for extent in x.extents))
    if d.chance(0.4):
        return batch_norm(d, x, d.fresh)
    weight, bias = (optional(d, x, x.extents[1:2]) for _ in range(2))
    if d.chance(0.5):
        return d.op(
            "batch_norm",
            [x, None, None, weight, bias],
            lambda *t: F.batch_norm(*t, training=True, eps=0.01),
            training=True,
            eps=0.01,
        )
    groups = d.choice([n for n in range(1, channels + 1) if channels % n == 0])
    require(weight or not bias)
    return d.op(
        "group_norm",
        [x, weight, bias],
        lambda t, w, b: F.group_norm(t, groups, w, b, 0.01),
        num_groups=groups,
        eps=0.01,
    )


def linear(d, x, make):
    (outputs,) = d.extents(1)
    weight = make(x.element, (outputs, x.extents[-1]), -1, 1)
    bias = make(x.element, (outputs,)) if d.chance(0.6) else None

    def compute(tensor, w, b):
        return tensor @ w.T if b is None else tensor @ w.T + b

    return d.op("linear", [x, weight, bias], compute)


@rule(7)
def product(d):
    x = d.pick(range(1, 5))
    if d.chance(0.35):
        return linear(d, x, d.fresh)

    def fits(other):
        inner = other.extents[-2 if other.rank > 1 else 0] if other.rank else None
        return (
            other.element == x.element
            and inner == x.extents[-1]
            and other.extents[:-2] in ((), x.extents[:-2])
        )

    other = d.chance(0.6) and d.find(fits)
    batch = x.extents[:-2] if d.chance(0.4) else ()
    other = other or d.fresh(x.element, (*batch, x.extents[-1], *d.extents(1)), -1, 1)
    return apply(d, "matmul", x, other)


def convolve(d, x, make, same=False):
    """With `same`, the result has the extents of `x`."""
    rank, channels = x.rank - 2, d.size(x, 1)
    require(channels and all(min(extent) for extent in x.extents[2:]))
    groups = d.choice([1, 1, channels] + [n for n in (2, 3) if channels % n == 0])
    each = channels // groups if same else d.choice([1, 2, 3, 4, 8])
    taps = [d.choice([1, 3] if same else [1, 2, 3, 3, 4]) for _ in range(rank)]
    clauses = {"groups": groups, "padding": [size // 2 for size in taps]}
    if not same:
        clauses["padding"] = [d.between(0, size // 2) for size in taps]
        clauses["stride"] = [d.choice([1, 1, 2, 3]) for _ in taps]
        clauses["dilation"] = [d.choice([1, 1, 1, 2]) for _ in taps]
    name, shape = f"conv{rank}d", (each * groups, channels // groups, *taps)
    if d.chance(0.35):
        name, shape = f"conv_transpose{rank}d", (channels, each, *taps)
        if not same:
            clauses["output_padding"] = [d.between(0, s - 1) for s in clauses["stride"]]
    weight = make(x.element, d.fixed(*shape), -1, 1)
    bias = make(x.element, d.fixed(each * groups)) if d.chance(0.6) else None
    result = apply(d, name, x, weight, bias, **clauses)
    require(all(min(extent) for extent in result.extents[2:]))
    return keeps_dynamic_axes(result, x)


@rule(5)
def convolution(d):
    return convolve(d, d.pick([3, 4]), d.fresh, same=d.chance(0.2))


@rule(4)
def pooling(d):
    x = d.pick([3, 4])
    rank = x.rank - 2
    require(all(min(extent) for extent in x.extents[1:]))
    if d.chance(0.15):
        sizes = [d.between(1, 4) for _ in range(rank)]
        return apply(d, f"adaptive_avg_pool{rank}d", x, output_size=sizes)
    taps = [d.between(1, 3) for _ in range(rank)]
    clauses = {
        "kernel_size": taps,
        "stride": [d.between(1, 3) for _ in taps],
        "padding": [d.between(0, size // 2) for size in taps],
        "ceil_mode": d.chance(0.2),
    }
    names = d.choice(["avg", "avg", "max", "indices", "indices max", "max indices"])
    for name in names.split():
        if name == "indices":
            result, _ = apply(d, f"max_pool{rank}d_with_indices", x, **clauses)
        else:
            result = apply(d, f"{name}_pool{rank}d", x, **clauses)
    return keeps_dynamic_axes(result, x)


@rule(5)
def indexing(d):
    x = d.pick(range(1, 5), NUMBERS)
    dim = d.axis(x)
    size = min(x.extents[dim])
    require(size)
    name = d.choice(["index_select", "gather"] * 2 + ["index_add", "scatter_add"])
    extents = list(x.extents)
    (extents[dim],) = d.extents(1)
    shape = [extents[dim]] if name.startswith("index") else extents
    index = d.fresh(d.choice(["i32", "i64"]), shape, -size, size - 1)
    sources = [d.like(x.element, extents)] if name.endswith("add") else []

    def compute(tensor, indices, *rest):
        indices = indices.long() % tensor.shape[dim]
        return getattr(torch, name)(tensor, dim, indices, *rest)

    return d.op(name, [x, index, *sources], compute, dim=dim)
