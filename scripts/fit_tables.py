"""Writes lib/Codegen/Math/Tables.cpp: the polynomials and digits behind the kernels'
floating-point functions.

Each polynomial is a weighted least-squares fit at Chebyshev nodes, with the fewest
terms that meet its tolerance. Run this, then clang-format, after changing a range.
"""

import struct
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import mpmath  # type: ignore[import-untyped]
from mpmath import mp

mp.prec = 400
NODES = 120
PRECISIONS = (24, 53)
OUTPUT = Path(__file__).parent.parent / "lib/Codegen/Math/Tables.cpp"
HEADER = """\
//===- Tables.cpp - Coefficients of the floating-point functions ----------===//
//
// Written by scripts/fit_tables.py. Do not edit.
//
//===----------------------------------------------------------------------===//

#include "Tables.h"

using namespace tuff::scalar;
"""

Function = Callable[[Any], Any]


@dataclass(frozen=True)
class Fit:
    """`weight` turns an error in `function` into a relative error of the kernel's
    result, which must stay `guard_bits` below the last bit."""

    function: Function
    weight: Function
    low: float
    high: float
    guard_bits: int = 1


def scaled_erfc(u: Any) -> Any:
    a = 3 * (1 + u) / (1 - u)
    return (a + 3) * mpmath.exp(a * a) * mpmath.erfc(a)


def odd_ratio(function: Function) -> Function:
    """f(x) / x as a function of x^2."""
    return lambda z: function(mpmath.sqrt(z)) / mpmath.sqrt(z)


def odd_fit(function: Function, high: float) -> Fit:
    """p in f(x) = x + x z p(z), with z = x^2."""
    ratio = odd_ratio(function)
    return Fit(lambda z: (ratio(z) - 1) / z, lambda z: z / ratio(z), 0, high)


def list_fits(precision: int) -> dict[str, Fit]:
    atanh, erf = odd_ratio(mpmath.atanh), odd_ratio(mpmath.erf)
    underflow = 10.3 if precision == 24 else 27.4
    return {
        "Expm1": Fit(lambda r: (mpmath.expm1(r) - r) / r**2, abs, -0.348, 0.348),
        "Atanh": odd_fit(mpmath.atanh, 0.0295),
        "AtanhTail": Fit(
            lambda z: (3 * atanh(z) - 3 - z) / z**2, lambda z: z * z / 3, 0, 0.0295, 10
        ),
        "Sin": odd_fit(mpmath.sin, 0.62),
        "Cos": Fit(lambda z: (mpmath.cos(mpmath.sqrt(z)) - 1) / z, abs, 0, 0.62),
        "Atan": odd_fit(mpmath.atan, 1),
        "Asin": odd_fit(mpmath.asin, 0.25),
        "Erf": Fit(lambda z: erf(z) - 1, lambda z: 1 / erf(z), 0, 1, 0),
        "Erfc": Fit(
            scaled_erfc,
            lambda u: 1 / scaled_erfc(u),
            -1,
            (underflow - 3) / (underflow + 3),
            0,
        ),
    }


def round_to(value: Any, precision: int) -> float:
    code = "f" if precision == 24 else "d"
    return float(struct.unpack(code, struct.pack(code, float(value)))[0])


def solve(rows: list[list[Any]], targets: list[Any]) -> Any:
    matrix = mpmath.matrix(rows)
    return mpmath.lu_solve(matrix.T * matrix, matrix.T * mpmath.matrix(targets))


def fit_polynomial(fit: Fit, precision: int) -> list[float]:
    middle, radius = (fit.high + fit.low) / 2, (fit.high - fit.low) / 2
    nodes = [middle + radius * mpmath.cospi((i + 0.5) / NODES) for i in range(NODES)]
    weights = [fit.weight(x) for x in nodes]
    targets = [w * fit.function(x) for x, w in zip(nodes, weights, strict=True)]
    rows = [[w] for w in weights]
    tolerance = 2.0 ** -(precision + fit.guard_bits)
    while True:
        fitted = mpmath.matrix(rows) * solve(rows, targets)
        if mpmath.norm(fitted - mpmath.matrix(targets), mpmath.inf) < tolerance:
            break
        rows = [[*row, row[-1] * x] for row, x in zip(rows, nodes, strict=True)]

    # The later terms are fitted again, to make up for the rounding of each one.
    coefficients = []
    while rows[0]:
        first = round_to(solve(rows, targets)[0], precision)
        coefficients.append(first)
        targets = [t - first * row[0] for t, row in zip(targets, rows, strict=True)]
        rows = [row[1:] for row in rows]
    return coefficients


def cut(value: Any, bits: int, count: int, precision: int) -> list[float]:
    """`value` as a sum of `count` numbers, all but the last of `bits` bits."""
    parts = []
    for _ in range(count - 1):
        parts.append(float(mpmath.fadd(value, 0, prec=bits, rounding="d")))
        value -= parts[-1]
    return [*parts, round_to(value, precision)]


def list_tables(precision: int) -> dict[str, list[float]]:
    fits = list_fits(precision)
    half = precision // 2
    bits, count = (11, 5) if precision == 24 else (31, 4)
    return {name: fit_polynomial(fit, precision) for name, fit in fits.items()} | {
        "Ln2": cut(mp.ln2, half, 2, precision),
        "AtanhToLog2": cut(2 / (3 * mp.ln2), half, 2, precision),
        "HalfPi": cut(mp.pi / 2, bits, count, precision),
    }


def list_two_over_pi(words: int) -> list[int]:
    with mp.workprec(32 * words + 64):
        digits = int(mpmath.ldexp(2 / mp.pi, 32 * words))
    return [digits >> 32 * i & 0xFFFFFFFF for i in reversed(range(words))]


def main() -> None:
    single, double = map(list_tables, PRECISIONS)
    lines = [HEADER]
    for name in single:
        singles = ", ".join(f"{value:.9g}" for value in single[name])
        doubles = ", ".join(map(repr, double[name]))
        lines += [
            f"static constexpr double k{name}F32[] = {{{singles}}};",
            f"static constexpr double k{name}F64[] = {{{doubles}}};",
            f"const Table tables::k{name} = {{k{name}F32, k{name}F64}};\n",
        ]
    words = ", ".join(f"0x{word:08X}" for word in list_two_over_pi(37))
    lines.append(f"const std::array<uint32_t, 37> tables::kTwoOverPi = {{{words}}};\n")
    OUTPUT.write_text("\n".join(lines))


if __name__ == "__main__":
    main()
