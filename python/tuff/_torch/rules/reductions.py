"""Reductions, scans, sorts and products."""

from typing import Any

import numpy as np

from tuff import ops
from tuff._torch.rules.table import pull_back, rule, share

share("amax amin argmax argmin bmm cummax cummin cumprod cumsum dot linear mv")
share("max.default min.default max.dim min.dim median.default median.dim topk")
rule("mm")(ops.matmul)


def _register(name: str) -> None:
    @rule(name)
    def reduce(x: Any, dim: Any = None, keepdim: bool = False, **options: Any) -> Any:
        dim = None if isinstance(dim, list) and not dim else dim
        return getattr(ops, name)(x, dim, keepdim=keepdim, **options)


for _name in "sum", "mean", "prod", "logsumexp":
    _register(_name)


@rule("any")
def _any(x: Any, dim: Any = None, keepdim: bool = False) -> Any:
    return x != 0 if dim == [] else ops.any(x, dim, keepdim)


@rule("var.correction")
def _var(x: Any, dim: Any, *, correction: Any, keepdim: bool) -> Any:
    return ops.var(x, dim or None, correction=correction, keepdim=keepdim)


@rule("var_mean.correction")
def _var_mean(x: Any, dim: Any, *, correction: Any, keepdim: bool) -> Any:
    return ops.var_mean(x, dim or None, correction=correction, keepdim=keepdim)


@rule("sort")
def _sort(x: Any, dim: int = -1, descending: bool = False, stable: Any = None) -> Any:
    return ops.sort(x, dim, descending, stable=True)


@rule("_softmax")
def _softmax(x: Any, dim: int, half_to_float: bool) -> Any:
    return ops.softmax(x, dim, "float32" if half_to_float else None)


@rule("_log_softmax")
def _log_softmax(x: Any, dim: int, half_to_float: bool) -> Any:
    return ops.log_softmax(x, dim, "float32" if half_to_float else None)


@rule("addmm")
def _addmm(bias: Any, a: Any, b: Any, *, beta: Any, alpha: Any) -> Any:
    product = a @ b if alpha == 1 else a @ b * alpha
    return product if beta == 0 else product + (bias if beta == 1 else bias * beta)


@rule("_cdist_forward")
def _distances(a: Any, b: Any, p: float, mode: Any) -> Any:
    return ops.vector_norm(a[..., None, :] - b[..., None, :, :], p, -1)


@rule("linalg_vector_norm")
def _norm(x: Any, order: float, dim: Any, keepdim: bool, dtype: Any) -> Any:
    return ops.vector_norm(x.astype(dtype or x.dtype), order, dim or None, keepdim)


@rule("_pdist_forward")
def _pair_distances(x: Any, p: float) -> Any:
    first, second = np.triu_indices(int(x.shape[0]), 1)
    return ops.vector_norm(x[first] - x[second], p, -1)


@rule("_pdist_backward")
def _pair_distances_back(gradient: Any, x: Any, p: float, distances: Any) -> Any:
    return pull_back(lambda x: _pair_distances(x, p), gradient, x)[0]
