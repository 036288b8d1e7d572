"""Ops that make tensors, random ones too."""

from typing import Any

from tuff import ops
from tuff._torch.rules.table import Context, rule


@rule(
    "empty empty_like empty_permuted empty_strided zeros zeros_like _efficientzerotensor",
    context=True,
)
def _zeros(result: Context, *unused: Any, **dtype: Any) -> Any:
    return ops.zeros(result.shape, dtype=result.dtype)


@rule("full full_like", context=True)
def _full(result: Context, like: Any, value: Any, **dtype: Any) -> Any:
    return ops.full(result.shape, value, dtype=result.dtype)


@rule("scalar_tensor prims.scalar_tensor", context=True)
def _scalar(result: Context, value: Any, **dtype: Any) -> Any:
    return ops.full((), value, dtype=result.dtype)


@rule("arange.start_step", context=True)
def _arange(result: Context, start: Any, end: Any, step: Any, **dtype: Any) -> Any:
    return ops.arange(start, end, step, dtype=result.dtype)


@rule("prims.iota")
def _iota(length: Any, *, start: Any, step: Any, **unused: Any) -> Any:
    return ops.iota([length]) * step + start


@rule("rand rand_like", context=True)
def _uniform(result: Context, *unused: Any, **dtype: Any) -> Any:
    return ops.rand(result.shape, dtype=result.dtype)


@rule("randn randn_like", context=True)
def _normal(result: Context, *unused: Any, **dtype: Any) -> Any:
    return ops.randn(result.shape, dtype=result.dtype)


@rule("randperm.default")
def _permutation(count: Any, **dtype: Any) -> Any:
    return ops.argsort(ops.randint(0, 2**62, [count]))


@rule("bernoulli.p")
def _bernoulli(x: Any, p: float) -> Any:
    return ops.rand(x.shape) < p


@rule("native_dropout")
def _dropout(x: Any, p: float, train: bool | None) -> Any:
    if train is False:
        return x, ops.ones(x.shape, dtype=bool)
    kept = ops.rand(x.shape) >= p
    return x * kept * (0 if p == 1 else 1 / (1 - p)), kept
