"""How each ATen op is traced with Tuff's ops. PyTorch decomposes the others."""

from tuff._torch.rules import (
    creation,
    embedding,
    indexing,
    layers,
    pointwise,
    reductions,
    views,
)
from tuff._torch.rules.table import COMPLEX_RULES, RULES, Rule

# isort: split
# It builds on the rules for real tensors.
from tuff._torch.rules import complex_ops

__all__ = [
    "COMPLEX_RULES",
    "RULES",
    "Rule",
    "complex_ops",
    "creation",
    "embedding",
    "indexing",
    "layers",
    "pointwise",
    "reductions",
    "views",
]
