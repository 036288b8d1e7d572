"""Checks oracles of our own against PyTorch, in the versions that have the op."""

import pytest
import torch

from differential import Draw
from differential.cases_resample import antialiased, draw_resize, lanczos


def test_lanczos_is_that_of_pytorch():
    try:
        antialiased(torch.ones(1, 1, 2, 2), "lanczos", [3, 3], antialias=True)
    except (NotImplementedError, ValueError):
        pytest.skip(f"PyTorch {torch.__version__} has no such mode")
    for number in range(100):
        draw = Draw("interpolate", number)
        shape, clauses = draw_resize(draw, "lanczos")
        x = draw.plain([2, 1, *shape[2:]], torch.float64)
        expected = antialiased(x, **clauses)
        torch.testing.assert_close(lanczos(x, **clauses), expected, rtol=0, atol=1e-12)
