"""Rows for the general ops, on inputs of about 128 MB."""

import dataclasses
import math
from collections.abc import Callable
from typing import Any

import torch
import torch.nn.functional as F

from rows import F16, F32, I64, Operand, Row, Shape, beside

# Gives the extents back, or smaller ones for a smoke test.
type Shrink = Callable[..., Shape]


def _along(name: str, op: str, x: Operand, dim: int) -> Row:
    """A reduction or a scan along `dim`."""
    kept = x.shape if op == "cumsum" else x.shape[:dim] + x.shape[dim + 1 :]
    result = Operand(kept, I64 if op == "argmax" else x.dtype)
    return Row(
        name, op, f"dim = {dim}", [x], [result], lambda x: getattr(torch, op)(x, dim)
    )


def _permute(name: str, x: Operand, *dims: int) -> Row:
    result = Operand(tuple(x.shape[dim] for dim in dims), x.dtype)
    clauses = f"dims = {list(dims)}"

    def peer(x: torch.Tensor) -> torch.Tensor:
        return x.new_empty(result.shape).copy_(x.permute(dims))

    return Row(name, "permute", clauses, [x], [result], peer)


def _cat(name: str, part: Operand, dim: int) -> Row:
    shape = tuple(e * 2 if axis == dim else e for axis, e in enumerate(part.shape))
    result = Operand(shape, part.dtype)
    return Row(
        name, "cat", f"dim = {dim}", [part] * 2, [result], lambda *x: torch.cat(x, dim)
    )


def _slice(name: str, x: Operand, start: int) -> Row:
    """Drops `start` columns, which makes the rest start off a vector if it is odd."""
    rows, columns = x.shape
    return Row(
        name,
        "slice",
        f"start = [0, {start}]",
        [x],
        [Operand((rows, columns - start), x.dtype)],
        lambda x: x[:, start:].contiguous(),
    )


def _shuffled(count: int) -> Callable[[torch.Tensor], torch.Tensor]:
    def draw(x: torch.Tensor) -> torch.Tensor:
        generator = torch.Generator().manual_seed(0)
        return torch.randperm(count, generator=generator).to(x.device)

    return draw


def _index_select(name: str, x: Operand, dim: int) -> Row:
    return Row(
        name,
        "index_select",
        f"dim = {dim}",
        [x, Operand((x.shape[dim],), I64)],
        [x],
        lambda x, index: torch.index_select(x, dim, index),
        find_indices=_shuffled(x.shape[dim]),
    )


def _index_add(name: str, x: Operand) -> Row:
    index = Operand(x.shape[:1], I64)
    return Row(
        name,
        "index_add",
        "dim = 0",
        [x, index, x],
        [x],
        lambda x, index, source: torch.index_add(x, 0, index, source),
        find_indices=lambda x: _shuffled(len(x))(x) // 2,
    )


def _layer_norm(name: str, x: Operand) -> Row:
    features = Operand(x.shape[-1:], x.dtype)
    return Row(
        name,
        "layer_norm",
        f"normalized_shape = {list(features.shape)}",
        [x, features, features],
        [x],
        lambda x, weight, bias: F.layer_norm(x, features.shape, weight, bias),
    )


def streaming(shrink: Shrink) -> list[Row]:
    """Ops that read each element about once."""
    x, odd = Operand(shrink(8192, 4096), F32), Operand(shrink(8191, 4099), F32)
    half = Operand(shrink(8192, 2048), F32)
    flat = Operand((math.prod(x.shape),), F32)
    images = Operand(shrink(64, 128, 64, 64), F32)
    row = Operand(x.shape[1:], F32)

    def unary(op: str) -> Row:
        return Row(op, op, "", [x], [x], getattr(torch, op))

    return [
        Row("add", "add", "", [x, x], [x], torch.add),
        Row("mul_broadcast", "mul", "", [x, row], [x], torch.mul),
        unary("exp"),
        Row("cast", "cast", "", [x], [Operand(x.shape, F16)], torch.Tensor.half),
        _cat("cat_first", half, 0),
        _cat("cat_last", half, 1),
        _slice("slice", x, 4),
        _permute("transpose", x, 1, 0),
        _along("sum_last", "sum", x, 1),
        _along("sum_first", "sum", x, 0),
        _along("amax_last", "amax", x, 1),
        _along("amax_first", "amax", x, 0),
        _along("cumsum_last", "cumsum", x, 1),
        _along("cumsum_first", "cumsum", x, 0),
        _index_select("index_select", x, 0),
        _layer_norm("layer_norm", Operand(shrink(43690, 768), F32)),
        _layer_norm("layer_norm_f16", Operand(shrink(32768, 768), F16)),
        *beside(
            Row("div", "div", "", [x, x], [x], torch.div),
            unary("tanh"),
            unary("sin"),
            _cat("cat_odd", Operand(shrink(8191, 2049), F32), 1),
            _slice("slice_odd", odd, 1),
            _permute("transpose_odd", odd, 1, 0),
            _permute("transpose_batched", Operand(shrink(64, 128, 4096), F32), 0, 2, 1),
            _along("sum_flat", "sum", flat, 0),
            _along("sum_middle", "sum", images, 1),
            _along("sum_last_odd", "sum", odd, 1),
            _along("sum_first_odd", "sum", odd, 0),
            _along("argmax_last", "argmax", x, 1),
            _along("cumsum_flat", "cumsum", flat, 0),
            _index_select("index_select_last", x, 1),
            _index_add("index_add", x),
        ),
    ]


def _sort(name: str, x: Operand, dim: int) -> Row:
    return Row(
        name,
        "sort",
        f"dim = {dim}",
        [x],
        [x, Operand(x.shape, I64)],
        lambda x: torch.sort(x, dim),
        oracle=lambda x: torch.sort(x, dim=dim, stable=True),
    )


def _topk(name: str, x: Operand, k: int) -> Row:
    def oracle(x: torch.Tensor) -> Any:
        return tuple(y[:, :k] for y in torch.sort(x, descending=True, stable=True))

    results = [Operand((x.shape[0], k), dtype) for dtype in (x.dtype, I64)]
    row = Row(name, "topk", f"k = {k}", [x], results, lambda x: torch.topk(x, k))
    return dataclasses.replace(row, oracle=oracle)


def sorting(shrink: Shrink) -> list[Row]:
    x = Operand(shrink(8192, 4096), F32)
    return [
        _sort("sort_last", x, 1),
        _topk("topk", x, *shrink(64)),
        *beside(
            _sort("sort_flat", Operand((math.prod(x.shape),), F32), 0),
            _topk("topk_long", Operand(shrink(640, 50257), F32), *shrink(40)),
        ),
    ]
