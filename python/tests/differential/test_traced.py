"""Every function of `tuff.ops` means the same under `tuff.jit`.

The numbers among a call's arguments are traced too. Kernels are test_ops.py's job.
"""

import math

import pytest

import tuff
from dice import SCALE
from differential.cases import CASES
from differential.check import check
from differential.draw import SIZES, Draw

# The shapes of their results can depend on the data.
REFUSALS = {
    "argwhere": "depends on the data",
    "masked_select": "depends on the data",
    "nonzero": "depends on the data",
    "one_hot": "expects num_classes in a traced function",
}


@pytest.mark.parametrize(("family", "op"), CASES)
def test_traced_op(family, op, monkeypatch):
    monkeypatch.setattr(tuff.ops, op, tuff.jit(getattr(tuff.ops, op)))
    for case in CASES[family, op]:
        name = case.generator.__name__
        for number in range(math.ceil(len(SIZES) * case.calls * SCALE / 4)):
            args = case.generator(Draw(op, number, f"{name} traced", True))
            try:
                check(case, args, "reference")
            except Exception as error:
                if op in REFUSALS and REFUSALS[op] in str(error):
                    continue
                error.add_note(f"call {number} of {name}: {op}{args}")
                raise
