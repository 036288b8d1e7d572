"""Faults of types, overflow, and what SPIR-V leaves undefined or to the device.

Each case runs on the reference and on each target, with its values passed at run
time, where no constant folding can hide a fault.
"""

import itertools
import math
from fractions import Fraction

import numpy as np
import pytest

import tuff
from tuff import ops

INF, NAN = math.inf, math.nan
INTEGERS = {
    f"{prefix}i{width}": np.dtype(f"{prefix}int{width}")
    for prefix in ("", "u")
    for width in (8, 16, 32, 64)
}
# The digits, and the power of two at which the type overflows.
FORMATS = {"f16": (11, 16), "bf16": (8, 128), "f32": (24, 128), "f64": (53, 1024)}

pytestmark = [
    pytest.mark.usefixtures("everywhere"),
    # NumPy's, about the special values that it is asked for.
    pytest.mark.filterwarnings("ignore::RuntimeWarning"),
]


@pytest.fixture
def floats(everywhere):
    """The float types that are to be had, with the NumPy type that holds each."""
    types = dict.fromkeys(["f16", "bf16", "f32"], np.float32)
    try:
        ops.neg(np.ones(1))
    except tuff.Error as error:
        assert "f64" in str(error)
        return types
    return types | {"f64": np.float64}


@pytest.fixture(params=["f32", "f64"])
def dtype(request, floats):
    if request.param not in floats:
        pytest.skip("the target has no f64")
    return floats[request.param]


def f32(*values):
    return np.array(values, np.float32)


def check(actual, expected, tolerance=0, name=""):
    """Compares values, within a relative tolerance, and the signs of zeros."""
    actual = np.asarray(actual)
    expected = np.asarray(expected, actual.dtype)
    np.testing.assert_allclose(actual, expected, rtol=tolerance, err_msg=name)
    zeros = expected == 0
    assert (np.signbit(actual) == np.signbit(expected))[zeros].all(), name


def run_together(element, operands, lines):
    """Runs many ops in one module. Each line is an op on %a and %b, and its type."""
    count = len(operands[0])
    given = f"tensor<{count}x{element}>"
    types = [f"tensor<{count}x{result}>" for _, result in lines]
    body = "".join(
        f"%{i} = tuff.{text} : ({', '.join([given] * text.count('%'))}) -> {types[i]}\n"
        for i, (text, _) in enumerate(lines)
    )
    parameters = ", ".join(f"%{name}: {given}" for name in "ab"[: len(operands)])
    results = ", ".join(f"%{i}" for i in range(len(lines)))
    source = (
        f"func.func @main({parameters}) -> ({', '.join(types)}) {{\n"
        f"{body}return {results} : {', '.join(types)}\n}}"
    )
    return [np.asarray(result).tolist() for result in tuff.compile(source)(*operands)]


def wrap(number, element):
    info = np.iinfo(INTEGERS[element])
    return (number - info.min) % 2**info.bits + info.min


def list_edges(element):
    info = np.iinfo(INTEGERS[element])
    small = [0, 1, 2, 3, 7, 100, info.bits - 1, info.bits]
    large = [info.max, info.max // 2 + 1, info.max // 3, 2**32 - 1, 2**32 + 1]
    # Ties of f16, bf16, f32 and f64, and the numbers just above them.
    ties = [2049, 2**30 + 2**22, 2**62 + 2**54, 2**62 + 2**38, 2**62 + 2**9]
    numbers = small + large + ties + [tie + 1 for tie in ties]
    return sorted({wrap(sign * n, element) for n in numbers for sign in (1, -1)})


def test_tanh_and_gelu_do_not_overflow_on_the_way():
    check(ops.tanh(f32(-100, 100)), [-1, 1])
    check(ops.tanh(np.float16([12])), [1])
    for form in ("none", "tanh"):
        y = ops.gelu(f32(-100, -14, 21, 100), form)
        np.testing.assert_allclose(y, [0, 0, 21, 100], atol=1e-30)


def test_the_log_of_an_exp_stays_finite():
    check(ops.softplus(f32(100)), [100])
    check(ops.softplus(f32(20), beta=5), [20])
    check(ops.softplus(f32(100, 1e30), threshold=INF), [100, 1e30])
    x = f32(-100, 100)
    np.testing.assert_allclose(ops.log_sigmoid(x), [-100, 0], atol=1e-30)
    np.testing.assert_allclose(ops.log_sigmoid_backward(1, x), [1, 0], atol=1e-30)
    check(ops.quiet_softmax(f32(1000, 1000, -INF), 0), [0.5, 0.5, 0])
    check(ops.quiet_softmax(f32(-INF, -INF), 0), [0, 0])


def test_pow_with_a_negative_or_zero_base():
    y = ops.pow(f32(-2, -2, -2, 0, -8), f32(2, 3, -1, 0, 0.5))
    check(y, [4, -8, -0.5, 1, NAN])


def test_signed_remainders():
    a, b = np.int32([-7, 7, -7, -1]), np.int32([3, -3, -3, 768])
    check(ops.remainder(a, b), [2, -2, -1, 767])
    check(ops.fmod(a, b), [-1, 1, -1, -1])


def test_unsigned_bytes_are_not_sign_extended():
    numbers = [1, 127, 128, 200, 255]
    for target in (tuff.int32, tuff.float32):
        check(ops.cast(np.uint8(numbers), target), numbers)


@pytest.mark.parametrize("narrow", [np.float32, np.float16])
def test_a_cast_there_and_back_rounds(dtype, narrow):
    x = np.array([0.1, -1 / 3, np.finfo(dtype).max, -0.0, NAN], dtype)
    there_and_back = tuff.jit(lambda x: x.astype(narrow).astype(dtype))
    check(there_and_back(x), x.astype(narrow).astype(dtype))


def test_what_looks_like_zero_keeps_nan(dtype):
    x = np.array([NAN, INF, -INF, -2, 3], dtype)
    times, minus = tuff.jit(lambda x: (ops.zeros_like(x) * x, x - x))(x)
    check(times, [NAN, NAN, NAN, -0.0, 0])
    check(minus, [NAN, NAN, NAN, 0, 0])


def test_halves_round_to_even(dtype):
    x = np.array([-2.5, -0.5, 0.5, 1.5, 2.5, 3.5, 0.49999997, 8388609], dtype)
    check(ops.round(x), [-2, -0.0, 0, 2, 2, 4, 0, 8388609])


def test_quotients_round_correctly_at_both_ends_of_the_range(dtype):
    info, rng = np.finfo(dtype), np.random.default_rng(0)
    quotients = np.concatenate(
        [info.max * rng.uniform(0.99, 1, 400), info.tiny * 2 ** rng.uniform(1, 30, 400)]
    )
    divisors = np.concatenate(
        [2 ** rng.uniform(-120, 0, 400), 2 ** rng.uniform(0, 120, 400)]
    )
    a, b = (quotients * divisors).astype(dtype), divisors.astype(dtype)
    check(ops.div(a, b), a / b)


def test_whole_results_are_exact(dtype):
    a, b = (x.ravel().astype(dtype) for x in np.mgrid[1:200, 1:200])
    check(ops.div(a * b, b), a)
    check(ops.div(a, b), a / b)
    check(ops.sqrt(a * a), a)
    check(ops.pow(a, b % 4), a ** (b % 4))
    check(ops.hypot(3 * a, 4 * a), 5 * a)
    check(ops.exp2(a - 100), np.ldexp(1.0, a.astype(int) - 100))
    check(ops.log2(np.ldexp(dtype(1), a.astype(int) - 100)), a - 100)
    check(ops.floor_divide(dtype([1]), dtype([0.1])), [9])


def test_subnormals_have_logarithms_and_roots(dtype):
    x = np.finfo(dtype).smallest_subnormal * np.array([1, 2, 1000, 2**22], dtype)
    tolerance = 4 * np.finfo(dtype).eps
    check(ops.log(x), np.log(x), tolerance)
    check(ops.sqrt(x), np.sqrt(x), tolerance)
    check(ops.rsqrt(x), 1 / np.sqrt(x), tolerance)


def list_special_floats(dtype):
    info = np.finfo(dtype)
    sizes = [0, 0.5, 1, 2, 3, 1e-20, 1e20, info.max, INF, NAN]
    return np.array([sign * size for size in sizes for sign in (1, -1)], dtype)


def check_unless_subnormal(actual, expected, name):
    info = np.finfo(expected.dtype)
    normal = ~((expected != 0) & (abs(expected) < info.tiny))
    check(np.asarray(actual)[normal], expected[normal], 4 * info.eps, name)


def test_functions_at_zeros_infinities_and_nan(dtype):
    x = list_special_floats(dtype)
    plain = "sqrt exp exp2 expm1 log log2 log1p sin cos tan sinh cosh tanh floor ceil"
    inverse = "sin cos tan sinh cosh tanh"
    expected = {name: getattr(np, name)(x) for name in plain.split()}
    expected |= {f"a{name}": getattr(np, f"arc{name}")(x) for name in inverse.split()}
    expected |= {"rsqrt": 1 / np.sqrt(x), "reciprocal": 1 / x, "trunc": np.trunc(x)}
    for name in ("erf", "erfc"):
        expected[name] = np.array([getattr(math, name)(v) for v in x], dtype)
    for name, values in expected.items():
        check_unless_subnormal(getattr(ops, name)(x), values, name)


def test_functions_of_two_at_zeros_infinities_and_nan(dtype):
    a, b = (x.ravel() for x in np.meshgrid(*[list_special_floats(dtype)] * 2))
    expected = {
        "div": a / b,
        "floor_divide": a // b,
        "fmod": np.fmod(a, b),
        "pow": a**b,
        "atan2": np.arctan2(a, b),
        "hypot": np.hypot(a, b),
    }
    for name, values in expected.items():
        check_unless_subnormal(getattr(ops, name)(a, b), values, name)


def truncate(a, b):
    return math.trunc(Fraction(a, b))


def raise_integer(a, b):
    return pow(a, abs(b), 2**64) if b >= 0 or abs(a) == 1 else 0


@pytest.mark.parametrize("element", INTEGERS)
def test_integers_at_their_limits(element):
    width = 8 * INTEGERS[element].itemsize
    numbers = {
        "add %a, %b": lambda a, b: a + b,
        "sub %a, %b": lambda a, b: a - b,
        "mul %a, %b": lambda a, b: a * b,
        "div %a, %b": lambda a, b: truncate(a, b) if b else -1,
        'div %a, %b rounding_mode = "floor"': lambda a, b: a // b if b else -1,
        "fmod %a, %b": lambda a, b: a - truncate(a, b) * b if b else a,
        "remainder %a, %b": lambda a, b: a % b if b else a,
        "pow %a, %b": raise_integer,
        "maximum %a, %b": max,
        "minimum %a, %b": min,
        "bitwise_left_shift %a, %b": lambda a, b: a << (b if 0 <= b < width else 64),
        "bitwise_right_shift %a, %b": lambda a, b: a >> (b if 0 <= b < width else 64),
        "bitwise_not %a": lambda a, _: ~a,
        "neg %a": lambda a, _: -a,
        "abs %a": lambda a, _: abs(a),
        "sign %a": lambda a, _: (a > 0) - (a < 0),
    }
    pairs = list(itertools.product(list_edges(element), repeat=2))
    operands = [np.array(x, INTEGERS[element]) for x in zip(*pairs, strict=True)]
    lines = [*((text, element) for text in numbers), ("lt %a, %b", "i1")]
    *results, less = run_together(element, operands, lines)
    assert less == [a < b for a, b in pairs]
    for (text, function), result in zip(numbers.items(), results, strict=True):
        assert result == [wrap(function(a, b), element) for a, b in pairs], text


def round_once(number, element):
    """Rounds an int, or a float that is not tiny, to nearest with ties to even."""
    if number == 0 or not math.isfinite(number):
        return number
    digits, top = FORMATS[element]
    unit = Fraction(2) ** (math.frexp(number)[1] - digits)
    rounded = round(Fraction(number) / unit) * unit
    return float(rounded) if abs(rounded) < 2**top else math.copysign(INF, number)


@pytest.mark.parametrize("element", INTEGERS)
def test_casts_of_integers_wrap_or_round_once(element, floats):
    numbers = list_edges(element)
    targets = [*INTEGERS, *floats]
    operands = [np.array(numbers, INTEGERS[element])]
    results = run_together(element, operands, [("cast %a", t) for t in targets])
    for target, result in zip(targets, results, strict=True):
        convert = wrap if target in INTEGERS else round_once
        assert result == [convert(n, target) for n in numbers], target


def saturate(number, element):
    info = np.iinfo(INTEGERS[element])
    return 0 if math.isnan(number) else int(min(max(number, info.min), info.max))


def test_casts_of_floats_saturate_or_round_once(dtype):
    powers = [2.0**n for n in (7, 8, 15, 16, 31, 32, 40, 63, 64)]
    ties = [1 + 2.0**-n for n in (8, 11, 24)] + [1 + 3 * 2.0**-8, 65520]
    edges = np.array([0, 0.9, 2.5, 3e9 + 0.5, 1e30, INF, NAN, *powers, *ties], dtype)
    x = np.concatenate([edges, *(np.nextafter(edges[1:], to) for to in (0, INF))])
    x = np.concatenate([x, -x])
    targets = [*INTEGERS, "f16", "bf16", "f32"]
    lines = [("cast %a", target) for target in targets]
    results = run_together(f"f{8 * x.itemsize}", [x], lines)
    for target, result in zip(targets, results, strict=True):
        if target in INTEGERS:
            assert result == [saturate(n, target) for n in x.tolist()], target
        else:
            expected = [round_once(n, target) for n in x.tolist()]
            np.testing.assert_array_equal(result, expected, target)


def test_one_hot_refuses_a_class_out_of_range():
    with pytest.raises(tuff.Error, match=r"one_hot.*(range|index)"):
        np.asarray(ops.one_hot(np.int32([0, 3]), 3))
