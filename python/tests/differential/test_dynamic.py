"""Runs every op's cases with dynamic extents, against the reference on static ones.

One module takes the drawn operands, and then others in which the axes of one extent
are empty, 1, shorter or longer. It must refuse what static shapes refuse.

By default each op makes one call on the reference, and a share of the ops one on
the device. Above 1, TUFF_SWEEP_SCALE is the number of calls of every op on each leg.
"""

import zlib

import pytest

import tuff
from dice import SCALE
from differential.cases import CASES
from differential.draw import SIZES, Draw
from differential.dynamic import Hiding, compare, resize, run_hidden, run_static
from differential.test_ops import CALLS, has_f64

# The ops that say of some axis that it must be static.
NEED_STATIC_AXES = {
    *(f"conv{kind}{rank}d" for kind in ("", "_transpose") for rank in (1, 2, 3)),
    *("convolution_backward", "deform_conv2d", "deform_conv2d_backward"),
    *("cross", "det", "lu", "qr"),
    *("interpolate", "interpolate_backward"),
    *("rfft", "irfft", "istft"),
}

DRAWN = [SIZES.index(size) for size in ("odd", "aligned", "large", "empty")]
SHARE = 16


def list_tests():
    for family, op in CASES:
        yield family, op, "reference"
        for number, leg in enumerate(list(CALLS)[1:]):
            if SCALE > 1 or zlib.crc32(op.encode()) % (2 * SHARE) == number:
                yield family, op, leg


def run_drawn(case, args, leg, hiding):
    """Gives up hidden extents until the op takes the rest."""
    while True:
        try:
            return run_hidden(case, args, leg, hiding)
        except tuff.Error as error:
            if case.op not in NEED_STATIC_AXES or "to be static" not in str(error):
                raise
            hiding.reveal_one()


def check_resized(case, args, leg, hiding):
    expected = run_static(case, args)
    if expected is not None:
        compare(case, args, run_hidden(case, args, leg, hiding), expected)
    else:
        with pytest.raises(tuff.Error):
            run_hidden(case, args, leg, hiding)


@pytest.mark.parametrize(("family", "op", "leg"), list(list_tests()))
def test_dynamic(family, op, leg):
    for case in CASES[family, op]:
        name = case.generator.__name__
        for turn in range(SCALE):
            number = turn * len(SIZES) + DRAWN[turn % len(DRAWN)]
            draw = Draw(op, number, f"{name} {leg} dynamic", has_f64(leg))
            args = drawn = case.generator(draw)
            hiding = Hiding(draw, drawn)
            try:
                actual = run_drawn(case, args, leg, hiding)
                compare(case, args, actual, run_static(case, args))
                free = [n for n in hiding.extents if n and n not in hiding.partly]
                for change in range(4 if free else 0):
                    old = draw.pick(free)
                    new = [0, 1, draw.integer(2, old), old + draw.integer(1, old)]
                    args = resize(drawn, old, new[change])
                    check_resized(case, args, leg, hiding)
            except (Exception, pytest.fail.Exception) as error:
                error.add_note(f"call {number} of {name}: {op}{args}, hiding {hiding}")
                raise
