"""Measures the worst error of each floating-point function on a device, in ULP.

    python benchmarks/accuracy.py [--device=NAME] [--output=docs/accuracy.json]

Arguments are seeded, and span every exponent as well as the places where functions
lose digits. The truth is the C library's `long double`. A device may flush subnormal
numbers, so they are no arguments, and results within 2^10 of them are not counted.
The figures are merged into the output, from which the op reference takes them.
"""

import argparse
import ctypes
import ctypes.util
import json
import math
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

import tuff
from tuff._device import open_device

type Array = NDArray[Any]

OUTPUT = Path(__file__).parents[1] / "docs/accuracy.json"
TYPES: dict[str, Any] = {"f32": np.float32, "f64": np.float64}


class LongDouble(ctypes.c_longdouble):
    """Unlike its base, this is not rounded to a float on its way out of a call."""


def call_libm(name: str, x: Array) -> Array:
    function = getattr(ctypes.CDLL(ctypes.util.find_library("m")), name)
    function.argtypes, function.restype = [LongDouble], LongDouble
    arguments = (LongDouble * x.size).from_buffer(x)
    return np.frombuffer(b"".join(map(function, arguments)), np.longdouble)


def sigmoid(x: Array) -> Any:
    return 1 / (1 + np.exp(-x))


UNARY: dict[str, Callable[..., Any]] = {
    **{
        name: getattr(np, name)
        for name in (
            *("reciprocal", "sqrt", "exp", "exp2", "expm1", "log", "log2", "log1p"),
            *("sin", "cos", "tan", "sinh", "cosh", "tanh", "deg2rad", "rad2deg"),
        )
    },
    **{
        f"a{name}": getattr(np, f"arc{name}")
        for name in ("sin", "cos", "tan", "sinh", "cosh", "tanh")
    },
    "rsqrt": lambda x: 1 / np.sqrt(x),
    "erf": lambda x: call_libm("erfl", x),
    "erfc": lambda x: call_libm("erfcl", x),
    "gelu": lambda x: x * call_libm("erfcl", -x / np.sqrt(np.longdouble(2))) / 2,
    "sigmoid": sigmoid,
    "log_sigmoid": lambda x: -np.logaddexp(0, -x),
    "silu": lambda x: x * sigmoid(x),
    "mish": lambda x: x * np.tanh(np.logaddexp(0, x)),
    "elu": lambda x: np.where(x > 0, x, np.expm1(x)),
    "softplus": lambda x: np.where(x > 20, x, np.logaddexp(0, x)),
}
BINARY: dict[str, Callable[..., Any]] = {
    "div": np.divide,
    "fmod": np.fmod,
    "remainder": np.remainder,
    "pow": np.power,
    "hypot": np.hypot,
    "atan2": np.arctan2,
}
FUNCTIONS = UNARY | BINARY


def draw_numbers(rng: np.random.Generator, dtype: Any, count: int) -> Array:
    info, n = np.finfo(dtype), count // 8
    sizes = [
        np.exp2(rng.uniform(info.minexp, info.maxexp - 0.001, n)),
        np.exp2(rng.uniform(-30, 30, n)),
        rng.uniform(0, 1, n),
        rng.uniform(0, 4, n),
        rng.uniform(0, 40, n),
        rng.uniform(0, 0.7 * info.maxexp, n),
        1 + rng.choice([-1, 1], n) * np.exp2(rng.uniform(-info.nmant, -1, n)),
        np.floor(np.exp2(rng.uniform(0, 24, n))) * (np.pi / 2),
    ]
    return (np.concatenate(sizes) * rng.choice([-1, 1], 8 * n)).astype(dtype)


def draw_operands(name: str, dtype: Any, count: int) -> list[Array]:
    rng = np.random.default_rng(0)
    x = draw_numbers(rng, dtype, count)
    if name in UNARY:
        return [x]
    if name != "pow":
        return [x, rng.permutation(draw_numbers(rng, dtype, count))]
    # Exponents whose powers span the type's range; whole ones for a negative base.
    y = rng.uniform(-1, 1, x.size) * np.finfo(dtype).maxexp / np.log2(abs(x))
    return [x, np.where(x < 0, np.round(y), y).astype(dtype)]


def count_ulps(actual: Array, truth: Array) -> Array:
    info = np.finfo(actual.dtype)
    # An infinity stands for the power of two after the largest number.
    end = np.ldexp(np.longdouble(1), info.maxexp)
    actual, truth = np.clip(actual.astype(end), -end, end), np.clip(truth, -end, end)
    unit = np.ldexp(np.longdouble(1), np.frexp(truth)[1] - info.nmant - 1)
    errors = np.nan_to_num(abs(actual - truth) / unit, nan=np.inf)
    is_tiny = np.maximum(abs(actual), abs(truth)) < info.tiny * 2**10
    return np.where(is_tiny | (np.isnan(actual) & np.isnan(truth)), 0, errors)


def measure(name: str, dtype: Any, count: int) -> tuple[float, list[float]]:
    """Returns the worst error of `tuff.ops.<name>`, and the operands that gave it."""
    with np.errstate(all="ignore"):
        operands = draw_operands(name, dtype, count)
        truth = FUNCTIONS[name](*(x.astype(np.longdouble) for x in operands))
        errors = count_ulps(np.asarray(getattr(tuff.ops, name)(*operands)), truth)
    worst = errors.argmax()
    return float(errors[worst]), [float(x[worst]) for x in operands]


def list_types() -> dict[str, Any]:
    """Returns the types that the device has, and the host can judge."""
    try:
        tuff.ops.neg(np.ones(1, np.float64))
    except tuff.Error as error:
        if "f64" not in str(error):
            raise
        return {"f32": np.float32}
    return {
        n: t for n, t in TYPES.items() if np.finfo(np.longdouble).eps < np.finfo(t).eps
    }


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("--device")
    parser.add_argument("--output", type=Path, default=OUTPUT)
    parser.add_argument("--count", type=int, default=2**16, help="arguments a function")
    arguments = parser.parse_args()

    figures: dict[str, dict[str, float]] = {}
    with tuff.using(device=arguments.device, target="native"):
        types = list_types()
        for name in sorted(FUNCTIONS):
            for element, dtype in types.items():
                error, operands = measure(name, dtype, arguments.count)
                print(f"{name:12} {element} {error:8.2f} at {operands}")
                if not math.isfinite(error):
                    raise SystemExit(f"{name} is wrong about NaN in {element}")
                figures.setdefault(name, {})[element] = math.ceil(error * 10) / 10

    output: Path = arguments.output
    devices = json.loads(output.read_text()) if output.exists() else {}
    devices[open_device(arguments.device).name] = figures
    output.write_text(json.dumps(devices, indent=1, sort_keys=True) + "\n")


if __name__ == "__main__":
    main()
