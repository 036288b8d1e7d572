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
from tuff._torch.rules.table import COMPLEX_RULES, COMPOSITE_RULES, RULES, Rule

# isort: split
# These build on the rules above.
from tuff._torch.rules import complex_ops, composites

__all__ = [
    "COMPLEX_RULES",
    "COMPOSITE_RULES",
    "RULES",
    "Rule",
    "complex_ops",
    "composites",
    "creation",
    "embedding",
    "indexing",
    "layers",
    "pointwise",
    "reductions",
    "views",
]
