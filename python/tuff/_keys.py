"""The keys of random ops, and the generator that supplies those left out."""

import operator

import numpy as np
from numpy.typing import NDArray

from tuff._eager import Operand
from tuff._errors import make_error

# Two uint32 words, a seed, or None for the generator's next key.
type KeyLike = Operand | None

_generator = np.random.PCG64(0)


def _to_bits(name: str, seed: int) -> int:
    try:
        number = operator.index(seed)
    except TypeError:
        number = 2**64
    if not -(2**63) <= number < 2**64:
        raise make_error(name, f"expects a 64-bit integer as the seed, not {seed!r}")
    return number % 2**64


def key(seed: int) -> NDArray[np.uint32]:
    """Returns the key for a 64-bit `seed`: its low word, then its high word."""
    high, low = divmod(_to_bits("key", seed), 2**32)
    return np.array([low, high], np.uint32)


def manual_seed(seed: int) -> None:
    """Restarts the generator that all threads share. It begins with the seed 0."""
    with _generator.lock:
        _generator.state = np.random.PCG64(_to_bits("manual_seed", seed)).state


def choose_key(given: KeyLike) -> Operand:
    if given is None:
        return key(_generator.random_raw())
    return key(int(given)) if isinstance(given, int | np.integer) else given
