"""Suite `contraction`: matmul, convolution with its gradients, and attention."""

import math
from collections.abc import Callable
from typing import Any

import torch
import torch.nn.functional as F

from rows import F16, F32, Operand, Row, Shape, Table, beside, compose

type Shrink = Callable[..., Shape]


def _linear(name: str, sizes: Shape, dtype: torch.dtype) -> Row:
    """A matmul whose second operand is transposed."""
    m, k, n = sizes
    inputs = [Operand((m, k), dtype), Operand((n, k), dtype)]
    result = Operand((m, n), dtype)
    return Row(name, "linear", "", inputs, [result], F.linear, flops=2 * m * k * n)


def _matmul(name: str, sizes: Shape, dtype: torch.dtype) -> Row:
    *batch, m, k, n = sizes
    inputs = [Operand((*batch, m, k), dtype), Operand((*batch, k, n), dtype)]
    result = Operand((*batch, m, n), dtype)
    flops = 2 * math.prod(sizes)
    return Row(name, "matmul", "", inputs, [result], torch.matmul, flops=flops)


def _four_bits(name: str, m: int, k: int, n: int) -> Row:
    """Weights of 4 bits, with a scale for each 32. PyTorch has them as f16."""
    block = min(k, 32)
    x, codes = Operand((m, k), F16), Operand((n, k // 2), torch.uint8)
    scales, weight = Operand((n, k // block), F16), Operand((n, k), F16)
    result = Operand((m, n), F16)

    def unpack(x: torch.Tensor, codes: torch.Tensor, scales: torch.Tensor) -> Any:
        fields = torch.stack([codes << 4, codes], -1).view(torch.int8) >> 4
        return [x, (fields.view(n, -1, block) * scales[..., None]).half().view(n, k)]

    body = (
        f'  %w = tuff.dequantize %in1, %in2 format = "i4" block_size = [{block}] '
        f'packing = "ui8" : ({codes}, {scales}) -> {weight}\n'
        f"  %out0 = tuff.linear %in0, %w {{pin}} : ({x}, {weight}) -> {result}\n"
    )
    inputs = [x, codes, scales]
    return Row(name, "", "", inputs, [result], F.linear, body=body, prepare=unpack)


def _convolutions(
    name: str, x: Operand, weight: Operand, stride: int = 1, last: bool = False
) -> list[Row]:
    """A convolution, the gradient of its input, and that of its weight."""
    padding, groups = weight.shape[-1] // 2, x.shape[1] // weight.shape[1]
    extents = (
        (extent + 2 * padding - kernel) // stride + 1
        for extent, kernel in zip(x.shape[2:], weight.shape[2:], strict=True)
    )
    y = Operand((x.shape[0], weight.shape[0], *extents), x.dtype)
    bias = Operand(weight.shape[:1], x.dtype)
    clauses = f"stride = {stride} padding = {padding} groups = {groups} {{pin}}"
    flops = 2 * math.prod(y.shape) * math.prod(weight.shape[1:])

    def forward(x: torch.Tensor, weight: torch.Tensor) -> Any:
        return F.conv2d(x, weight, None, stride, padding, 1, groups)

    def gradient(number: int, suffix: str) -> Row:
        def peer(*tensors: torch.Tensor) -> Any:
            window = [stride] * 2, [padding] * 2, [1, 1], False, [0, 0], groups
            wanted = [number == 0, number == 1, False]
            backward = torch.ops.aten.convolution_backward
            return backward(*tensors, None, *window, wanted)[number]

        inputs = [y, x, weight]
        result = inputs[1 + number]
        inputs[1 + number] = Operand(result.shape, result.dtype, needed=False)
        line = (
            f"{'%other, %y' if number else '%y, %other'}, %bias = "
            f"tuff.convolution_backward %x0, %x1, %x2 {clauses} "
            f": ({y}, {x}, {weight}) -> ({x}, {weight}, {bias})"
        )
        row = Row(name.format(suffix), "", "", inputs, [result], peer, flops=flops)
        return compose(row, line, inputs, last)

    row = Row(name.format(""), "", "", [x, weight], [y], forward, flops=flops)
    line = f"%y = tuff.conv2d %x0, %x1 {clauses} : ({x}, {weight}) -> {y}"
    return [
        compose(row, line, row.inputs, last),
        gradient(0, "_data"),
        gradient(1, "_weight"),
    ]


def _attention(name: str, query: Shape, key: Shape, causal: bool) -> list[Row]:
    """The forward op, and that followed by its gradients."""
    q, k = Operand(query, F16), Operand(key, F16)
    grouped = query[1] != key[1]
    clauses = f"is_causal = {causal} enable_gqa = {grouped}".lower()
    flops = (2 if causal else 4) * math.prod(query) * key[2]

    def forward(*tensors: torch.Tensor) -> Any:
        attend: Any = F.scaled_dot_product_attention
        return attend(*tensors, is_causal=causal, enable_gqa=grouped)

    def both(gradient: torch.Tensor, *tensors: torch.Tensor) -> Any:
        inputs = [x.detach().requires_grad_() for x in tensors]
        return torch.autograd.grad(forward(*inputs), inputs, gradient)

    op = "scaled_dot_product_attention"
    body = (
        f"  %y = tuff.{op} %in1, %in2, %in3 {clauses} : ({q}, {k}, {k}) -> {q}\n"
        f"  %out0, %out1, %out2 = tuff.{op}_backward %in0, %in1, %in2, %in3, %y "
        f"{clauses} {{pin}} : ({q}, {q}, {k}, {k}, {q}) -> ({q}, {k}, {k})\n"
    )
    trained: dict[str, Any] = {
        "flops": flops * 7 // 2,
        "body": body,
        "judged_by_peer": True,
    }
    return [
        Row(
            name, op, clauses, [q, k, k], [q], forward, flops=flops, judged_by_peer=True
        ),
        Row(f"{name}_training", "", "", [q, q, k, k], [q, k, k], both, **trained),
    ]


def _convolution_rows(shrink: Shrink, dtype: torch.dtype) -> list[Row]:
    def rows(name: str, x: Shape, weight: Shape, **settings: Any) -> list[Row]:
        suffix = "{}_f16" if dtype == F16 else "{}"
        first, second = (Operand(shrink(*shape), dtype) for shape in (x, weight))
        return _convolutions(name + suffix, first, second, **settings)

    others = [
        *rows("conv_1x1", (64, 256, 56, 56), (64, 256, 1, 1), last=True),
        *rows("conv_deep", (64, 512, 14, 14), (512, 512, 3, 3), stride=2, last=True),
        *rows("conv_odd", (63, 127, 29, 27), (129, 127, 3, 3), last=True)[:1],
        *rows("conv_planar", (64, 128, 28, 28), (128, 128, 3, 3))[:1],
    ]
    return [
        *rows("conv_stem", (64, 3, 224, 224), (64, 3, 7, 7), stride=2, last=True),
        *rows("conv_3x3", (64, 128, 28, 28), (128, 128, 3, 3), last=True),
        *rows("conv_depthwise", (64, 96, 56, 56), (96, 1, 7, 7)),
        *beside(*(others if dtype == F16 else others[-1:])),
    ]


def make_tables(shrink: Shrink) -> list[Table]:
    cube, heads = shrink(4096, 4096, 4096), shrink(8, 12, 1024, 64)
    products = [
        _linear("matmul", cube, F32),
        _linear("matmul_f16", cube, F16),
        _matmul("batched_f16", shrink(32, 2048, 2048, 2048), F16),
        _linear("matvec_f16", shrink(1, 16384, 16384), F16),
        _four_bits("matvec_i4", *shrink(1, 16384, 16384)),
        *beside(
            _linear("matmul_4095_f16", shrink(4095, 4095, 4095), F16),
            _linear("matmul_4097_f16", shrink(4097, 4097, 4097), F16),
            _matmul("matmul_plain_f16", cube, F16),
            _linear("tokens_f16", shrink(12608, 768, 2304), F16),
            _linear("few_tokens_f16", shrink(197, 3072, 768), F16),
            _four_bits("few_tokens_i4", *shrink(16, 8192, 8192)),
            _matmul("vecmat", shrink(1, 8192, 8192), F32),
        ),
    ]
    long = shrink(2, 16, 4096, 128)
    attention = [
        *_attention("attention", heads, heads, causal=True),
        *beside(
            *_attention("attention_wide", long, long, causal=False)[:1],
            *_attention(
                "decode", shrink(16, 32, 1, 128), shrink(16, 8, 4096, 128), False
            )[:1],
        ),
    ]
    tables = {
        "matmul": products,
        "convolution in true f32": _convolution_rows(shrink, F32),
        "convolution in f16": _convolution_rows(shrink, F16),
        "attention in f16": attention,
    }
    return [
        Table("contraction", f"Suite `contraction`, {title}", rows)
        for title, rows in tables.items()
    ]
