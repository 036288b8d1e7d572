"""A seeded share of PyTorch's operator samples. `python3 -m opinfo` runs them all."""

import random

import pytest

from dice import SCALE
from opinfo import OPS, check_op

# Each file of rules, and forms that PyTorch's decompositions must be kept from.
PASSING = """
    fmax nn.functional.elu select_scatter as_strided unfold nn.functional.pad.replicate
    nn.functional.embedding scatter_reduce.amax masked.sum var_mean sort addmm
    nn.functional.conv_transpose2d nn.functional.avg_pool2d nn.functional.group_norm
    nn.functional.interpolate.bilinear nn.functional.scaled_dot_product_attention
"""


@pytest.mark.parametrize("name", PASSING.split())
def test_an_operator_passes_on_the_device(name):
    assert check_op(name, None, 1) == ("passed with gradients", "")


@pytest.mark.parametrize(
    "name", OPS if SCALE > 1 else random.Random(0).sample(list(OPS), 40)
)
def test_no_operator_is_wrong(name):
    verdict, cause = check_op(name, "reference", 3)
    assert verdict != "wrong", cause
