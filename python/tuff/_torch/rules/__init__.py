"""How each ATen op is traced with Tuff's ops. PyTorch decomposes the others."""

from tuff._torch.rules import creation, indexing, layers, pointwise, reductions, views
from tuff._torch.rules.table import RULES, Rule

__all__ = [
    "RULES",
    "Rule",
    "creation",
    "indexing",
    "layers",
    "pointwise",
    "reductions",
    "views",
]
