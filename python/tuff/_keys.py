"""The keys of random ops, and the generator that supplies those left out."""

import operator
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from typing import Any, SupportsIndex

import numpy as np
from numpy.typing import NDArray

from tuff._dtypes import DTYPES
from tuff._eager import Operand, apply
from tuff._errors import make_error
from tuff._trace import active

# Two uint32 words, a seed, or None for the generator's next key.
type KeyLike = Operand | None

_generator = np.random.PCG64(0)
_replayed: ContextVar[Iterator[Operand] | None] = ContextVar("replayed", default=None)


def _to_bits(name: str, seed: SupportsIndex) -> int:
    try:
        number = operator.index(seed)
    except TypeError:
        number = 2**64
    if not -(2**63) <= number < 2**64:
        raise make_error(name, f"expects a 64-bit integer as the seed, not {seed!r}")
    return number % 2**64


def key(seed: SupportsIndex) -> Any:
    """Returns the key for a 64-bit `seed`: its low word, then its high word.

    It is an array, or a tensor if the seed is an argument of a traced function.
    """
    trace = active.get()
    if trace and trace.tape.holds(seed) and isinstance(seed, int):
        return trace.add_key(seed)
    high, low = divmod(_to_bits("key", seed), 2**32)
    return np.array([low, high], np.uint32)


def manual_seed(seed: int) -> None:
    """Restarts the generator that all threads share. It begins with the seed 0."""
    with _generator.lock:
        _generator.state = np.random.PCG64(_to_bits("manual_seed", seed)).state


def draw_key() -> NDArray[np.uint32]:
    drawn: NDArray[np.uint32] = key(_generator.random_raw())
    return drawn


@contextmanager
def replaying(keys: Iterable[Operand]) -> Iterator[None]:
    """Gives these keys, in order, to the traced ops that have none."""
    token = _replayed.set(iter(keys))
    try:
        yield
    finally:
        _replayed.reset(token)


def choose_key(given: KeyLike) -> Operand:
    if given is not None:
        return key(given) if isinstance(given, int | np.integer) else given
    trace = active.get()
    if trace is None:
        return draw_key()
    chosen = next(_replayed.get() or iter(()), None)
    if chosen is None:
        chosen = trace.add_key(None)
    # Each turn of a loop has a key of its own.
    for counter in trace.get_counters():
        words = apply("expand", [counter.astype(DTYPES["ui32"])], shape=(4,))
        chosen = apply("random_bits", [chosen, words], shape=(2,))
    return chosen
