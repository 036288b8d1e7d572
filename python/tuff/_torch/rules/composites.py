"""Ops that PyTorch composes from others, for graphs that are not decomposed."""

import functools
from typing import Any

from tuff import ops
from tuff._extents import is_same
from tuff._torch.rules.layers import get_window, match_types
from tuff._torch.rules.table import COMPOSITE_RULES, RULES, rule

_rule = functools.partial(rule, table=COMPOSITE_RULES)

for _name in "flatten.using_ints", "unflatten.int":
    COMPOSITE_RULES[_name] = RULES["reshape"]
for _name in "dropout.default", "to.dtype":
    COMPOSITE_RULES[_name] = RULES["alias"]
_rule("transpose.int")(ops.transpose)
_rule("matmul.default")(ops.matmul)
_rule("softmax.int")(ops.softmax)


def _register_windows(name: str, overload: str, rank: int) -> None:
    @_rule(f"{name}.{overload}")
    def apply(*arguments: Any) -> Any:
        return getattr(ops, name)(*get_window(arguments, rank))


for _rank in 1, 2, 3:
    _register_windows(f"conv{_rank}d", "default", _rank)
    _register_windows(
        f"conv_transpose{_rank}d", "input" if _rank > 1 else "default", _rank
    )
    _register_windows(f"max_pool{_rank}d", "default", _rank)


@_rule("adaptive_avg_pool1d adaptive_avg_pool2d adaptive_avg_pool3d")
def _pool_to(x: Any, size: list[Any]) -> Any:
    # A mean can take in the ops before it, and suits either layout.
    if all(is_same(extent, 1) for extent in size):
        return ops.mean(x, list(range(-len(size), 0)), keepdim=True)
    return getattr(ops, f"adaptive_avg_pool{len(size)}d")(x, size)


@_rule("batch_norm.default")
def _batch_norm(x: Any, weight: Any, bias: Any, mean: Any, var: Any, *rest: Any) -> Any:
    _, _, eps, _ = rest
    return ops.batch_norm(*match_types(x, mean, var, weight, bias), eps=eps)


@_rule("layer_norm.default")
def _layer_norm(x: Any, shape: list[Any], weight: Any, bias: Any, *rest: Any) -> Any:
    x, weight, bias = match_types(x, weight, bias)
    return ops.layer_norm(x, shape, weight, bias, rest[0])


@_rule("group_norm.default")
def _group_norm(x: Any, groups: int, weight: Any, bias: Any, *rest: Any) -> Any:
    x, weight, bias = match_types(x, weight, bias)
    return ops.group_norm(x, groups, weight, bias, rest[0])
