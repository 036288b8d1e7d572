"""Seeded choices of shapes, types, clauses and values."""

import math
import zlib

import numpy as np
import torch

from dice import Dice

FLOATS = [torch.float32, torch.float16, torch.bfloat16, torch.float64]
SIGNED = [torch.int32, torch.int8, torch.int64, torch.int16]
UNSIGNED = [torch.uint8, torch.uint32, torch.uint16, torch.uint64]
INTEGERS = SIGNED + UNSIGNED
NUMBERS = FLOATS + INTEGERS
BOOL = [torch.bool]
ALL = NUMBERS + BOOL
INDICES = [torch.int64, torch.int32]

# Calls take these in turn, so that even a short sweep meets each. "large" spans
# several tiles and workgroups, and "aligned" allows the widest vectors.
SIZES = ["odd", "aligned", "tiny", "empty", "large", "odd", "scalar"]

# Small enough that no order of summation overflows.
SPECIAL = [math.nan, math.inf, -math.inf, 0.0, -0.0, 1.0, -1.0, 0.5, -2.5, 20, -100]
EXTREME = {
    torch.float16: [65504, -65504, 1e-7, 1e-4, 12],
    torch.bfloat16: [1e30, -1e30, 1e-30, 1e-4, 100],
    torch.float32: [1e30, -1e30, 1e-30, 1e-4, 100],
    torch.float64: [1e300, -1e300, 1e-300, 1e30, 1e-9, 800],
}


class Draw(Dice):
    """The random choices of one call.

    `op` is the name that the call is for, `rng` a NumPy generator, and `size` one
    of SIZES, which the methods that give shapes follow.
    """

    def __init__(self, op, number, salt="", has_f64=True):
        self.op = op
        self.number = number
        self.has_f64 = has_f64
        self._seed = zlib.crc32(f"{op} {salt}".encode())
        self._dtypes_drawn = 0
        super().__init__([self._seed, number], SIZES[number % len(SIZES)])

    def turn(self, choices):
        """Returns each of `choices` in turn, from one call to the next."""
        return choices[self.number % len(choices)]

    def dtype(self, choices=FLOATS):
        """Returns a type that the leg has. A call's first goes round all of them."""
        choices = [t for t in choices if self.has_f64 or t != torch.float64]
        self._dtypes_drawn += 1
        if self._dtypes_drawn > 1:
            return self.pick(choices)
        if self.number == 0:
            return choices[0]
        lap, place = divmod(self.number, len(choices))
        order = np.random.default_rng([self._seed, lap]).permutation(len(choices))
        return choices[order[place]]

    def shape(self, min_rank=0, max_rank=8, *, empty=True, elements=600, large=30_000):
        """Returns a list of extents, of which one is at times 0 if `empty`.

        It has about `elements` at most, or `large` in a large call.
        """
        most = max_rank if self.chance(0.15) else min(max_rank, max(min_rank + 1, 4))
        rank = self.integer(min(max(min_rank, 1), most), most)
        if self.size == "scalar":
            rank = min_rank
        shape = self.extents(rank, large if self.size == "large" else elements)
        if self.size == "empty" and empty and rank:
            shape[self.integer(0, rank - 1)] = 0
        return shape

    def broadcast_shapes(self, count, **options):
        """Returns `count` shapes that broadcast together."""
        shape = self.shape(**options)
        return [self.broadcastable(shape) for _ in range(count)]

    def axes(self, rank, least=1):
        """Returns distinct axes in any order, some of them negative."""
        count = self.integer(min(least, rank), rank)
        chosen = self.rng.permutation(rank)[:count].tolist()
        return [axis - rank * self.chance(0.5) for axis in chosen]

    def uniform(self, shape, dtype, low, high):
        """Returns floats in [low, high), or integers in [low, high]."""
        if dtype.is_floating_point:
            return _tensor(self.rng.uniform(low, high, shape), dtype)
        kind = np.int64 if low < 0 else np.uint64
        return _tensor(self.rng.integers(low, high, shape, kind, endpoint=True), dtype)

    def mask(self, shape, share=None):
        """Returns booleans, of which about `share` are true."""
        if share is None:
            share = self.pick([0.5, 0.5, 0.5, 0.05, 0.95, 0, 1])
        return _tensor(self.rng.random(shape) < share, torch.bool)

    def indices(self, shape, extent, dtype=None, *, negative=False):
        """Returns positions on an axis of `extent`, at times heavily repeated."""
        high = max(min(extent, self.pick([extent, extent, 3])) - 1, 0)
        positions = self.uniform(shape, dtype or self.pick(INDICES), 0, high)
        if negative:
            return positions.where(self.mask(shape, 0.7), positions - extent)
        return positions

    def plain(self, shape, dtype):
        """Returns normal floats or small integers, with nothing special."""
        if dtype.is_floating_point:
            return _tensor(self.rng.standard_normal(shape), dtype)
        if dtype == torch.bool:
            return self.mask(shape)
        return self.uniform(shape, dtype, -9 if dtype.is_signed else 0, 9)

    def values(self, shape, dtype, *, extreme=False, finite=False):
        """Returns values that often have ties, NaN, infinities and signed zeros.

        `extreme` adds huge and tiny floats, and integers over their whole range,
        which for uint64 ends where the oracle's int64 does.
        """
        if dtype == torch.bool:
            return self.mask(shape)
        if not dtype.is_floating_point:
            return self._integers(shape, dtype, extreme)
        array = self.rng.standard_normal(shape) * self.pick([1, 1, 4])
        array = np.asarray(array + self.pick([0, 0, 0, -8, 3]))
        if self.chance(0.25):
            array = array.round()
        if self.chance(0.6):
            specials = SPECIAL + (EXTREME[dtype] if extreme else [])
            specials = self.pick([specials, specials, specials, [-math.inf, -0.0]])
            specials = [s for s in specials if math.isfinite(s) or not finite]
            array = self._sprinkle(array, specials)
        return _tensor(array, dtype)

    def _integers(self, shape, dtype, extreme):
        low, high = torch.iinfo(dtype).min, min(torch.iinfo(dtype).max, 2**63 - 1)
        reach = self.pick([3, 100, high, high] if extreme else [3, 100])
        array = self.rng.integers(max(low, -reach), reach, shape, endpoint=True)
        if extreme:
            array = self._sprinkle(array, [low, high, 0, 1, max(low, -1)])
        return _tensor(array, dtype)

    def _sprinkle(self, array, specials):
        shape = np.shape(array)
        share = self.pick([3 / max(np.size(array), 3), 0.02, 0.5])
        chosen = self.rng.random(shape) < share
        return np.where(chosen, self.rng.choice(specials, shape), array)


def _tensor(array, dtype):
    return torch.from_numpy(np.array(array)).to(dtype)
