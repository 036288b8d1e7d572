"""How near a result must be to the oracle's.

Error is counted in units of the type that an op computes in: f64 for f64, and
f32 otherwise. A result may be off by one unit of its own type more, for the last
rounding. So f16 and bf16 results must be all but correctly rounded.
"""

from collections.abc import Callable
from dataclasses import dataclass

import torch


@dataclass(frozen=True)
class Tolerance:
    # None asks for the oracle's result, rounded to the result's type.
    units: float | None
    # Gives, from the oracle, its arguments and its results, what each result's
    # error scales with beside its own size.
    terms: Callable | None = None
    zero_signs: bool = False
    # For an op whose matrix units round an intermediate to its 16-bit type: gives,
    # from the oracle's arguments, the size that this rounding is relative to.
    rounded: Callable | None = None


# Equal values, where NaN equals NaN; and the same with the signs of zeros.
EXACT = Tolerance(None)
EXACT_SIGNS = Tolerance(None, zero_signs=True)


def ulps(units, *, zero_signs=False):
    """Allows an error of `units` times epsilon, relative to each element."""
    return Tolerance(units, zero_signs=zero_signs)


def summed(units=8):
    """For sums of products: relative to the oracle on the operands' magnitudes.

    When terms cancel, the error follows their size, not that of the sum.
    """
    return Tolerance(units, lambda oracle, args, _: args.map(magnitude).call(oracle))


def scaled(units, terms=None, rounded=None):
    """Allows an error relative to each element plus `terms`.

    `terms` is a number, or a function of the oracle's arguments that gives one
    tensor, or one for each result. It defaults to the result's largest element.
    """

    def measure(oracle, args, results):
        if terms is None:
            return [magnitude(r).max() if r.numel() else 0 for r in results]
        return args.call(terms) if callable(terms) else terms

    return Tolerance(units, measure, rounded=rounded)


def magnitude(tensor):
    """Returns the size of each finite float, and 0 for the others."""
    if not tensor.is_floating_point():
        return tensor
    return tensor.abs().nan_to_num(0, 0, 0)


def get_allowed_error(tolerance, expected, dtype, terms):
    if tolerance.units is None or not dtype.is_floating_point:
        return None
    own = torch.finfo(dtype)
    computed = torch.finfo(dtype if dtype == torch.float64 else torch.float32)
    size = magnitude(expected.double())
    terms = magnitude(torch.as_tensor(terms, dtype=torch.float64))
    # A device may flush f32 subnormals; those of f16 are normal in f32.
    underflow = max(own.tiny * own.eps, computed.tiny)
    return tolerance.units * computed.eps * (size + terms) + own.eps * size + underflow


def assert_close(actual, expected, allowed, zero_signs=False):
    """Asserts |actual - expected| <= allowed. `expected` may be unrounded."""
    assert actual.shape == expected.shape, (
        f"the shape is {list(actual.shape)}, expected {list(expected.shape)}"
    )
    rounded = expected.to(actual.dtype)
    good = actual == rounded
    if actual.is_floating_point():
        good |= actual.isnan() & expected.isnan()
        if allowed is not None:
            # Near the end of the range, a small error can overflow.
            largest = torch.finfo(actual.dtype).max
            error = (actual.double().clamp(-largest, largest) - expected.double()).abs()
            good |= error <= allowed
        if zero_signs:
            zeros = (actual == 0) & (expected == 0)
            good &= ~zeros | (actual.signbit() == expected.signbit())
    if not good.all():
        index = tuple(torch.argwhere(~good)[0].tolist())
        margin = "" if allowed is None else f" ± {allowed[index].item():.3g}"
        raise AssertionError(
            f"{(~good).sum()} of {good.numel()} elements differ; {list(index)} is "
            f"{actual[index].item()!r}, expected {expected[index].item()!r}{margin}"
        )
