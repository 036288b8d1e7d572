"""Runs drawn calls under the tuner, which tries each schedule that it can find.

The tuner compares every candidate with the heuristic's choice, and the call
then compares the winner with PyTorch.
"""

import json

import pytest

import tuff
from dice import SCALE
from differential.cases import CASES
from differential.check import check
from differential.draw import SIZES, Draw
from differential.test_ops import has_f64

# One op of each kind of kernel. A longer sweep takes them all.
QUICK = {"matmul", "conv2d", "conv_transpose2d", "softmax", "cumsum", "max_pool2d"}
NUMBERS = [SIZES.index(size) for size in ("odd", "large", "aligned", "tiny", "empty")]


@pytest.mark.parametrize(
    ("family", "op"), [key for key in CASES if SCALE > 1 or key[1] in QUICK]
)
def test_every_candidate_is_right(family, op, tmp_path):
    path = tmp_path / "tuning.json"
    for case in CASES[family, op][:SCALE]:
        for number in NUMBERS[:SCALE]:
            args = case.generator(Draw(op, number, "tuned", has_f64("native")))
            with tuff.using(tuning=path, tune=True):
                check(case, args.pinned(None), "native")
    entries = json.loads(path.read_text())["entries"] if path.exists() else []
    assert entries or op not in QUICK
    for entry in entries:
        for outcome in entry["candidates"]:
            failure = outcome.get("failure", "")
            assert not failure or "workgroup memory" in failure, (
                entry["types"],
                outcome,
            )
