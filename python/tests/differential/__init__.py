"""Compares every op on the device, on the reference interpreter and in PyTorch.

Each file cases_<family>.py here registers generators. A generator turns a seeded
`Draw` into the `Args` of one call, which go to the function in `tuff.ops` and to
the oracle, by default PyTorch's function of the same name:

    @case("add", "mul", tolerance=ulps(1))
    def binary(draw):
        dtype = draw.dtype(NUMBERS)
        a, b = draw.broadcast_shapes(2)
        return Args(draw.values(a, dtype), draw.values(b, dtype))

    @case("log_sigmoid", oracle=torch.nn.functional.logsigmoid, tolerance=ulps(4))
    def unary(draw):
        return Args(draw.values(draw.shape(), draw.dtype(FLOATS), extreme=True))

Operands are PyTorch tensors. The oracle gets floats as f64, and the unsigned types
that PyTorch lacks ops for as int64. Its f64 results are expected in the operands'
promoted type. `index_dtype` is kept from it. Integers must match exactly, and
floats within the tolerance: `EXACT`, `ulps`, `summed` or `scaled`.

A test is one op on one leg: `reference`, `native` or `portable`. The last two are
targets on the device, and are compared with the reference as well as PyTorch.

    pytest python/tests/differential -k "shape- and reference"
    pytest python/tests/differential -k "activation-gelu-native"

A call depends only on its op, leg and number. TUFF_SWEEP_SCALE=N makes N times as
many. An op of the dialect that has no case fails `test_every_op_has_a_case`.
"""

from differential.cases import Args, case
from differential.compare import EXACT, EXACT_SIGNS, scaled, summed, ulps
from differential.draw import (
    ALL,
    BOOL,
    FLOATS,
    INDICES,
    INTEGERS,
    NUMBERS,
    SIGNED,
    UNSIGNED,
    Draw,
)

__all__ = [
    "ALL",
    "BOOL",
    "EXACT",
    "EXACT_SIGNS",
    "FLOATS",
    "INDICES",
    "INTEGERS",
    "NUMBERS",
    "SIGNED",
    "UNSIGNED",
    "Args",
    "Draw",
    "case",
    "scaled",
    "summed",
    "ulps",
]
