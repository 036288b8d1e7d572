"""Convolution, pooling, resampling, norms and attention, each kept whole."""

import math
from collections.abc import Sequence
from typing import Any

from tuff import ops
from tuff._torch.rules.table import pull_back, require, rule, share

share("_adaptive_avg_pool2d _adaptive_avg_pool2d_backward")
share("_adaptive_avg_pool3d _adaptive_avg_pool3d_backward")
share("adaptive_max_pool2d_backward adaptive_max_pool3d_backward")
rule("adaptive_max_pool2d")(ops.adaptive_max_pool2d_with_indices)
rule("adaptive_max_pool3d")(ops.adaptive_max_pool3d_with_indices)
rule("im2col")(ops.unfold)
rule("col2im")(ops.fold)


def _per_axis(settings: Sequence[Any], rank: int) -> list[Any]:
    """In ATen, a list of one value stands for all axes."""
    return [x * rank if isinstance(x, list) and len(x) == 1 else x for x in settings]


def get_window(settings: Sequence[Any], rank: int) -> list[Any]:
    # No stride means that of the window.
    return [x or None if isinstance(x, list) else x for x in _per_axis(settings, rank)]


@rule("convolution")
def _convolve(x: Any, weight: Any, bias: Any, *settings: Any) -> Any:
    rank = weight.ndim - 2
    stride, padding, dilation, transposed, extra, groups = _per_axis(settings, rank)
    if transposed:
        convolve = getattr(ops, f"conv_transpose{rank}d")
        return convolve(x, weight, bias, stride, padding, extra, groups, dilation)
    return getattr(ops, f"conv{rank}d")(
        x, weight, bias, stride, padding, dilation, groups
    )


@rule("convolution_backward")
def _convolve_back(
    gradient: Any, x: Any, weight: Any, bias: Any, *settings: Any
) -> Any:
    *window, wanted = settings
    window = _per_axis(window, weight.ndim - 2)
    return ops.convolution_backward(gradient, x, weight, None, *window, wanted)


def _register_pooling(name: str, rank: int) -> None:
    @rule(name)
    def pool(*arguments: Any) -> Any:
        # PyTorch's i64 would double what the gradient keeps and reads.
        plane = math.prod(arguments[0].shape[-rank:])
        is_narrow = name.endswith("indices") and type(plane) is int and plane < 2**31
        options = {"index_dtype": "int32"} if is_narrow else {}
        return getattr(ops, name)(*get_window(arguments, rank), **options)


for _rank in 2, 3:
    for _name in f"avg_pool{_rank}d", f"max_pool{_rank}d_with_indices":
        _register_pooling(_name, _rank)
        _register_pooling(f"{_name}_backward", _rank)


def _register_resampling(name: str, mode: str, antialias: bool = False) -> None:
    def get_options(size: list[Any], *settings: Any) -> dict[str, Any]:
        aligned = not mode.startswith("nearest") and settings[0]
        scales = settings[-len(size) :]
        options = {"mode": mode, "align_corners": aligned, "antialias": antialias}
        if None in scales:
            require(not any(scales), "a scale for each axis, or for none,")
            return {"size": size, **options}
        return {"scale_factor": scales, **options}

    @rule(f"{name}.default")
    def resample(x: Any, *settings: Any) -> Any:
        return ops.interpolate(x, **get_options(*settings))

    @rule(f"{name}_backward.default")
    def resample_back(
        gradient: Any, size: list[Any], shape: list[Any], *rest: Any
    ) -> Any:
        x = ops.zeros(shape, dtype=gradient.dtype)
        return ops.interpolate_backward(gradient, x, **get_options(size, *rest))


for _rank, _mode in enumerate(["linear", "bilinear", "trilinear"], 1):
    _register_resampling(f"upsample_nearest{_rank}d", "nearest")
    _register_resampling(f"_upsample_nearest_exact{_rank}d", "nearest-exact")
    _register_resampling(f"upsample_{_mode}{_rank}d", _mode)
_register_resampling("upsample_bicubic2d", "bicubic")
for _mode in "bilinear", "bicubic":
    _register_resampling(f"_upsample_{_mode}2d_aa", _mode, antialias=True)


@rule("grid_sampler_2d grid_sampler_3d")
def _sample(x: Any, grid: Any, mode: int, padding: int, aligned: bool) -> Any:
    modes, paddings = (
        ("bilinear", "nearest", "bicubic"),
        ("zeros", "border", "reflection"),
    )
    return ops.grid_sample(x, grid, modes[mode], paddings[padding], aligned)


@rule("grid_sampler_2d_backward grid_sampler_3d_backward")
def _sample_back(gradient: Any, x: Any, grid: Any, *settings: Any) -> Any:
    *options, _ = settings
    return pull_back(lambda *pair: _sample(*pair, *options), gradient, x, grid)


def _widen(x: Any) -> Any:
    return x.astype("float32") if x.dtype.itemsize == 2 else x


def match_types(x: Any, *parameters: Any) -> list[Any]:
    """Under autocast, a norm's parameters can be wider than its input."""
    if all(each is None or each.dtype == x.dtype for each in parameters):
        return [x, *parameters]
    return [None if each is None else _widen(each) for each in (x, *parameters)]


def _get_statistics(x: Any, axes: list[int], eps: float, keepdim: bool = False) -> Any:
    variance, mean = ops.var_mean(_widen(x), axes, correction=0, keepdim=keepdim)
    return mean, ops.rsqrt(variance + eps)


@rule("native_layer_norm")
def _layer_norm(x: Any, shape: list[Any], weight: Any, bias: Any, eps: float) -> Any:
    x, weight, bias = match_types(x, weight, bias)
    statistics = _get_statistics(x, list(range(-len(shape), 0)), eps, keepdim=True)
    return ops.layer_norm(x, shape, weight, bias, eps), *statistics


@rule("native_group_norm")
def _group_norm(x: Any, weight: Any, bias: Any, *settings: Any) -> Any:
    count, channels, plane, groups, eps = settings
    x, weight, bias = match_types(x, weight, bias)
    grouped = x.reshape(count, groups, channels // groups * plane)
    return ops.group_norm(x, groups, weight, bias, eps), *_get_statistics(
        grouped, [2], eps
    )


@rule("_native_batch_norm_legit_no_training")
def _batch_norm(
    x: Any, weight: Any, bias: Any, mean: Any, var: Any, *settings: Any
) -> Any:
    _, eps = settings
    y = ops.batch_norm(*match_types(x, mean, var, weight, bias), eps=eps)
    return y, ops.zeros(0), ops.zeros(0)


@rule("_native_batch_norm_legit_functional")
def _batch_norm_updating(x: Any, weight: Any, bias: Any, *settings: Any) -> Any:
    mean, var, training, momentum, eps = settings
    if not training:
        return *_batch_norm(x, weight, bias, mean, var, momentum, eps), mean, var
    x, mean, var, weight, bias = match_types(x, mean, var, weight, bias)
    y, *updated = ops.batch_norm_with_update(x, mean, var, weight, bias, momentum, eps)
    return y, *_get_statistics(x, [0, *range(2, x.ndim)], eps), *updated


@rule("_native_batch_norm_legit.no_stats")
def _batch_norm_alone(x: Any, weight: Any, bias: Any, *settings: Any) -> Any:
    training, _, eps = settings
    require(training, "training")
    x, weight, bias = match_types(x, weight, bias)
    y = ops.batch_norm(x, None, None, weight, bias, training=True, eps=eps)
    return y, *_get_statistics(x, [0, *range(2, x.ndim)], eps)


def _get_attention(
    query: Any, key: Any, dropout: float, **options: Any
) -> dict[str, Any]:
    require(dropout == 0, "a dropout_p of 0")
    return {"enable_gqa": query.shape[1] != key.shape[1], **options}


@rule("_scaled_dot_product_flash_attention_for_cpu")
def _attend(
    query: Any, key: Any, value: Any, dropout: float, is_causal: bool, **options: Any
) -> Any:
    options = _get_attention(query, key, dropout, is_causal=is_causal, **options)
    # The second result is for the backward op, which has no use for it here.
    return ops.scaled_dot_product_attention(query, key, value, **options), None


@rule("_scaled_dot_product_flash_attention_for_cpu_backward")
def _attend_back(
    gradient: Any, query: Any, key: Any, *rest: Any, **options: Any
) -> Any:
    value, output, _, dropout, is_causal = rest
    options = _get_attention(query, key, dropout, is_causal=is_causal, **options)
    backward = ops.scaled_dot_product_attention_backward
    return backward(gradient, query, key, value, output, **options)


@rule("scaled_dot_product_attention")
def _attend_whole(
    query: Any, key: Any, value: Any, *settings: Any, **options: Any
) -> Any:
    mask, dropout, is_causal = settings
    attend = ops.scaled_dot_product_attention
    if dropout == 0:
        return attend(query, key, value, mask, 0, is_causal, **options)
    # With the identity for values, the result is the weights.
    count = key.shape[-2]
    identity = (ops.iota([count, 1]) == ops.iota([count])).astype(key.dtype)
    identity = ops.expand(identity, [*key.shape[:-1], count])
    weights = ops.dropout(
        attend(query, key, identity, mask, 0, is_causal, **options), dropout
    )
    if options["enable_gqa"]:
        heads = query.shape[-3]
        value = ops.index_select(
            value, -3, ops.iota([heads]) // (heads // value.shape[-3])
        )
    return weights @ value
