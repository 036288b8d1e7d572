"""The seeded choices that the sweeps of single ops share, and how long sweeps are."""

import math
import os

import numpy as np

SCALE = int(os.environ.get("TUFF_SWEEP_SCALE", "1"))


class Dice:
    """`size` is the style of the shapes, such as "tiny", "aligned" or "large"."""

    def __init__(self, seed, size):
        self.rng = np.random.default_rng(seed)
        self.size = size

    def chance(self, probability):
        return bool(self.rng.random() < probability)

    def integer(self, low, high):
        """Returns an integer in [low, high]."""
        return int(self.rng.integers(low, high, endpoint=True))

    def real(self, low, high):
        return float(self.rng.uniform(low, high))

    def pick(self, choices):
        return choices[self.integer(0, len(choices) - 1)]

    def some(self, **clauses):
        """Returns some of `clauses`, leaving the others to their defaults."""
        return {name: value for name, value in clauses.items() if self.chance(0.65)}

    def extents(self, rank, elements):
        """Returns `rank` positive extents, with about `elements` at most."""
        if self.size in ("tiny", "scalar"):
            return [self.integer(1, 1 + (self.size == "tiny")) for _ in range(rank)]
        aligned = self.size == "aligned" or (self.size == "large" and self.chance(0.5))
        shares = self.rng.dirichlet([1.5] * rank) if rank else []
        extents = [max(1, round(elements**share)) for share in shares]
        if not aligned:
            return extents
        extents = [2 ** int(math.log2(extent)) for extent in extents]
        return extents[:-1] + [max(extent, 8) for extent in extents[-1:]]

    def broadcastable(self, shape):
        """Returns a shape that broadcasts to `shape`."""
        if self.chance(0.4):
            return list(shape)
        kept = shape[self.integer(0, len(shape)) :] if self.chance(0.5) else shape
        return [1 if self.chance(0.3) else extent for extent in kept]

    def axis(self, rank):
        """Returns an axis, which may be negative. A scalar counts as having one."""
        return self.integer(-max(rank, 1), max(rank, 1) - 1)
