"""Cases for arithmetic, functions, comparisons, logic and casts."""

import torch

from differential import (
    ALL,
    BOOL,
    EXACT_SIGNS,
    FLOATS,
    INTEGERS,
    NUMBERS,
    Args,
    case,
    scaled,
    ulps,
)

FUNCTIONS = [
    *("reciprocal", "sqrt", "rsqrt", "exp", "exp2", "expm1", "log", "log2", "log1p"),
    *("erf", "erfc", "sin", "cos", "tan", "asin", "acos", "atan", "sinh", "cosh"),
    *("tanh", "asinh", "acosh", "atanh", "deg2rad", "rad2deg"),
]


def operands(draw, count, dtypes, **options):
    dtype = draw.dtype(dtypes)
    return [draw.values(s, dtype, **options) for s in draw.broadcast_shapes(count)]


@case(*FUNCTIONS, tolerance=ulps(4))
def function(draw):
    return Args(*operands(draw, 1, FLOATS, extreme=True))


@case("sqrt", "sin", tolerance=ulps(4), widen=False, calls=0.25)
def function_of_integers(draw):
    return Args(draw.plain(draw.shape(), draw.dtype([torch.int32, torch.uint8])))


@case("hypot", "atan2", tolerance=ulps(4))
def function_of_two(draw):
    return Args(*operands(draw, 2, FLOATS, extreme=True))


@case("neg", "abs", "sign", "round", "floor", "ceil", "trunc", tolerance=EXACT_SIGNS)
def exact(draw):
    return Args(*operands(draw, 1, NUMBERS, extreme=True))


@case("round", widen=False, tolerance=ulps(0), calls=0.5)
def decimals(draw):
    x = draw.values(draw.shape(), draw.dtype([torch.float32, torch.float64]))
    return Args(x * 100, decimals=draw.pick([-1, 1, 2]))


@case("square", tolerance=ulps(0))
def square(draw):
    return Args(*operands(draw, 1, NUMBERS, extreme=True))


@case("add", "sub", "mul", tolerance=ulps(0), calls=2)
def arithmetic(draw):
    return Args(*operands(draw, 2, NUMBERS if draw.op == "sub" else ALL, extreme=True))


def add_magnitudes(a, b, alpha):
    return a.abs() + b.abs() * abs(alpha)


@case("add", "sub", tolerance=scaled(1, add_magnitudes), calls=0.5)
def alpha(draw):
    return Args(*operands(draw, 2, [*FLOATS, torch.int32]), alpha=draw.pick([3, -2]))


@case("div", tolerance=ulps(1))
def quotient(draw):
    return Args(*operands(draw, 2, FLOATS, extreme=True))


@case("div", tolerance=ulps(0), widen=False, calls=0.25)
def true_quotient_of_integers(draw):
    return Args(*operands(draw, 2, [torch.int32, torch.uint8]))


def dividend_and_divisor(draw, dtypes):
    a, b = operands(draw, 2, dtypes, extreme=True)
    if a.is_floating_point():
        return a, b
    # PyTorch refuses to divide by 0, and traps on the lowest integer over -1.
    wide = b.long()
    is_undefined = (wide == 0) | ((wide == -1) & b.dtype.is_signed)
    return a, wide.masked_fill(is_undefined, 7).to(b.dtype)


@case("div", "floor_divide", calls=2)
def rounded_quotient(draw):
    mode = {"rounding_mode": draw.pick(["trunc", "floor"])} if draw.op == "div" else {}
    if draw.chance(0.5):
        return Args(*dividend_and_divisor(draw, INTEGERS), **mode)
    # Quotients of eighths are whole, or too far from it for a rounding to matter.
    a, b = operands(draw, 2, FLOATS)
    return Args(*((x.clamp(-8, 8) * 8).round() / 8 for x in (a, b)), **mode)


def one_by_one(function):
    """PyTorch's vector code gives NaN where the quotient overflows."""

    def oracle(a, b):
        a, b = torch.broadcast_tensors(a, b)
        pairs = torch.stack([a.flatten(), b.flatten()], -1)
        return function(pairs[:, 0], pairs[:, 1]).reshape(a.shape)

    return oracle


@case("fmod", oracle=one_by_one(torch.fmod), calls=2)
@case("remainder", oracle=one_by_one(torch.remainder), tolerance=ulps(0), calls=2)
def remainder(draw):
    return Args(*dividend_and_divisor(draw, NUMBERS))


@case("pow", tolerance=ulps(2), calls=2)
def power(draw):
    return Args(*operands(draw, 2, NUMBERS, extreme=True))


@case("pow", tolerance=ulps(2))
def constant_power(draw):
    (x,) = operands(draw, 1, FLOATS)
    return Args(x, draw.turn([2, 0.5, -0.5, -1, 3, 0, 1.5]))


@case("maximum", "minimum", "eq", "ne", "gt", "ge", "lt", "le", calls=2)
@case("logical_and", "logical_or", "logical_xor")
def relation(draw):
    return Args(*operands(draw, 2, ALL, extreme=True))


@case("isnan", "isinf", "isfinite", "logical_not")
def predicate(draw):
    return Args(*operands(draw, 1, ALL, extreme=True))


@case("clamp_min", "clamp_max")
def one_bound(draw):
    return Args(*operands(draw, 2, NUMBERS, extreme=True))


@case("clamp", calls=2)
def bounds(draw):
    x, low, high = operands(draw, 3, NUMBERS, extreme=True)
    if draw.chance(0.3):
        low, high = 1, draw.pick([0, 3])
    return Args(x, *draw.pick([(low, high), (low, high), (low, None), (None, high)]))


def isclose(a, b, **clauses):
    """PyTorch up to 2.11 fails to broadcast `a` under `equal_nan`."""
    return torch.isclose(*torch.broadcast_tensors(a, b), **clauses)


def allclose(a, b, **clauses):
    return isclose(a, b, **clauses).all()


@case("isclose", "allclose", oracle={"isclose": isclose, "allclose": allclose})
def closeness(draw):
    a, b = operands(draw, 2, FLOATS)
    b = draw.pick([b, a, a * (1 + 2**-7)])
    return Args(a, b, **draw.some(rtol=2**-4, atol=2**-3, equal_nan=True))


@case("bitwise_and", "bitwise_or", "bitwise_xor", "bitwise_not")
def bits(draw):
    count = 1 if draw.op == "bitwise_not" else 2
    return Args(*operands(draw, count, INTEGERS + BOOL, extreme=True))


@case("bitwise_left_shift", "bitwise_right_shift", calls=2)
def shift(draw):
    x, counts = operands(draw, 2, INTEGERS, extreme=True)
    low = -2 if x.dtype.is_signed else 0
    return Args(x, draw.uniform(counts.shape, x.dtype, low, 8 * x.itemsize + 2))


@case("where", tolerance=EXACT_SIGNS, calls=2)
def where(draw):
    dtype, shapes = draw.dtype(ALL), draw.broadcast_shapes(3)
    choices = (draw.values(shape, dtype, extreme=True) for shape in shapes[1:])
    return Args(draw.mask(shapes[0]), *choices)


@case("masked_fill", tolerance=EXACT_SIGNS)
def masked_fill(draw):
    x = draw.values(draw.shape(), draw.dtype(ALL), extreme=True)
    value = draw.pick([draw.values([], x.dtype), 1, 0])
    return Args(x, draw.mask(draw.broadcastable(list(x.shape))), value)


@case("cast", oracle=torch.Tensor.to, widen=False, calls=3)
def cast(draw):
    source, target = draw.dtype(ALL), draw.dtype(ALL)
    if source.is_floating_point and target in INTEGERS:
        # PyTorch leaves numbers out of range to the processor.
        low = -120 if target.is_signed else -0.9
        return Args(draw.uniform(draw.shape(), source, low, 120), target)
    # It also rounds twice on its way from a wide type to a narrow float.
    x = draw.values(draw.shape(), source, extreme=True)
    return Args(x, target).within(ulps(0) if source.itemsize > 2 else EXACT_SIGNS)
