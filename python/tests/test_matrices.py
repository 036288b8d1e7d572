"""Products on matrix units. Inputs are small integers, so every sum is exact."""

import pytest
import torch
from torch.nn import functional

import tuff
from units import get_side, need_bindings, run

F16, BF16 = torch.float16, torch.bfloat16


def draw(*shapes, dtype=F16, limit=2):
    generator = torch.Generator().manual_seed(0)
    low = 0 if dtype == torch.uint8 else -limit
    return [
        torch.randint(low, limit + 1, shape, generator=generator).to(dtype)
        for shape in shapes
    ]


def check(formula, tensors, op=None, schedule="", **settings):
    """`formula` takes the namespace of ops, and then the tensors."""
    side = get_side({BF16: "bf16", torch.int8: "i8"}.get(tensors[0].dtype, "f16"))
    pins = {op: schedule.format(*(side * n for n in range(17)))} if schedule else {}
    (actual,), module = run(
        lambda *x: formula(tuff.ops, *x), *tensors, schedules=pins, **settings
    )
    expected = formula(functional, *(x.double() for x in tensors))
    assert torch.equal(actual, expected.to(tensors[0].dtype).double())
    assert b"matrix_" in module
    return module


# {n} is n times the side of a matrix.
TILES = [
    "",
    "tile = [{4}, {2}, {4}], subgroup = [{2}, {2}], pipeline = 1",
    "tile = [{3}, {5}, {2}], subgroup = [{3}, {1}], pipeline = 2, split = 3",
    "tile = [{2}, {1}, {1}], subgroup = [{1}, {1}], pipeline = 1, pack = [1, 1]",
]


@pytest.mark.parametrize("tile", TILES)
@pytest.mark.parametrize(
    ("shapes", "flips"),
    [
        (((48, 160), (160, 72)), (False, False)),
        (((131, 37), (45, 131)), (True, True)),
        (((2, 1, 19, 133), (3, 21, 133)), (False, True)),
        (((3, 140, 10), (140, 30)), (True, False)),
    ],
)
def test_matmul(shapes, flips, tile):
    def formula(ops, *pair):
        a, b = (x.mT if flip else x for x, flip in zip(pair, flips, strict=True))
        return a @ b

    check(formula, draw(*shapes), "matmul", tile and f"tiled, {tile}")


@pytest.mark.parametrize("dtype", [BF16, torch.int8])
def test_other_operands(dtype):
    limit = 2 if dtype == BF16 else 100
    a, b = draw((40, 150), (150, 48), dtype=dtype, limit=limit)
    get_side("bf16" if dtype == BF16 else "i8")
    (actual,), module = run(lambda a, b: a @ b, a, b)
    assert torch.equal(actual, (a.long() @ b.long()).to(dtype).double())
    assert b"matrix_" in module


@pytest.mark.parametrize("dtype", [torch.int8, torch.uint8])
def test_bytes_are_summed_in_32_bits_with_their_sign(dtype):
    get_side("i8" if dtype == torch.int8 else "ui8")
    a, b = draw(
        (24, 300), (40, 300), dtype=dtype, limit=127 + 128 * (not dtype.is_signed)
    )
    (actual,), module = run(
        lambda a, b: a.astype(tuff.int32) @ b.astype(tuff.int32).mT, a, b
    )
    assert torch.equal(actual, a.double() @ b.double().T)
    assert b"matrix_" in module


def test_sums_pass_the_range_of_f16():
    a = torch.full((16, 512), 64, dtype=F16)
    b = torch.cat([a[:, :256], -a[:, :255], a[:, :1] / 64], 1)
    check(lambda ops, a, b: ops.linear(a, b), [a, b])


def test_nothing_past_the_depth_is_multiplied():
    a, b = draw((20, 64), (24, 64))
    a[:, 37:], b[:, 37:] = torch.inf, torch.nan
    check(lambda ops, a, b: ops.linear(a[:, :37], b[:, :37]), [a, b])


def test_an_epilogue_and_a_permute_share_the_kernel():
    def formula(ops, a, b, bias, residual):
        return ops.relu(a @ b + bias).mT + residual

    module = check(formula, draw((24, 40), (40, 56), (56,), (56, 24)))
    need_bindings()
    assert tuff._native.report(module)[0][2][1] == 1


@pytest.mark.parametrize("ahead", range(4))
def test_an_epilogue_may_load_ahead(ahead):
    def formula(ops, a, b, residual):
        return ops.relu(a @ b + residual)

    pins = f"tiled, tile = [{{4}}, {{6}}, {{2}}], subgroup = [{{4}}, {{3}}], ahead = {ahead}"
    check(formula, draw((101, 40), (40, 72), (101, 72)), "matmul", pins)


def test_one_module_serves_every_size():
    get_side()
    jitted = tuff.jit(
        lambda a, b: a @ b,
        target="native",
        dynamic_axes={0: {0: "m", 1: "k"}, 1: {0: "k"}},
    )
    for m, k in (33, 70), (9, 0):
        a, b = draw((m, k), (k, 24))
        assert torch.equal(
            torch.from_dlpack(jitted(a, b)).double(), a.double() @ b.double()
        )


def lay_out(function, last):
    """With `last`, has `function` take and give tensors with their channels last."""

    def formula(ops, *tensors):
        if not last:
            return function(ops, *tensors)
        rank = tensors[0].ndim
        inward, outward = [0, rank - 1, *range(1, rank - 1)], [0, *range(2, rank), 1]
        permute = torch.permute if ops is functional else ops.permute
        return permute(function(ops, *(permute(x, inward) for x in tensors)), outward)

    return formula


def draw_laid_out(shapes, last):
    return [x.movedim(1, -1).contiguous() if last else x for x in draw(*shapes)]


@pytest.mark.parametrize("last", [False, True])
@pytest.mark.parametrize(
    "pins", ["", "tiled, matrix = 1, planar = 0, pack = [1, 1], split = 2"]
)
@pytest.mark.parametrize(
    ("shapes", "settings"),
    [
        (((2, 3, 13, 11), (16, 3, 5, 5)), {"stride": 2, "padding": 2}),
        (((2, 20, 23), (18, 10, 3)), {"dilation": 2, "groups": 2}),
        (((1, 16, 4, 5, 4), (8, 16, 2, 3, 1)), {"padding": 1}),
        (((2, 24, 4, 6), (12, 24, 1, 1)), {}),
    ],
)
def test_convolution(shapes, settings, pins, last):
    op = f"conv{len(shapes[0]) - 2}d"
    formula = lay_out(lambda ops, *x: getattr(ops, op)(*x, **settings), last)
    check(formula, draw_laid_out(shapes, last), op, pins)


@pytest.mark.parametrize("last", [False, True])
@pytest.mark.parametrize(
    "pins", ["phases", "phases, pack = [0, 1], split = 2", "col2im"]
)
@pytest.mark.parametrize(
    ("shapes", "settings"),
    [
        (((2, 20, 5, 4), (20, 3, 4, 4)), {"stride": 2, "padding": 1}),
        (((1, 12, 9), (12, 9, 3)), {"stride": 2, "output_padding": 1, "groups": 2}),
        (((1, 16, 2, 3, 4), (16, 8, 2, 2, 2)), {"stride": 2}),
    ],
)
def test_transposed_convolution(shapes, settings, pins, last):
    op = f"conv_transpose{len(shapes[0]) - 2}d"
    if "pack" in pins and (last or len(shapes[0]) == 5):
        pins = "phases, split = 2"
    formula = lay_out(lambda ops, *x: getattr(ops, op)(*x, **settings), last)
    check(formula, draw_laid_out(shapes, last), op, pins)


@pytest.mark.parametrize("kind", ["conv", "conv_transpose"])
@pytest.mark.parametrize("split", [1, 2])
@pytest.mark.parametrize(
    ("plane", "taps", "settings"),
    [
        ((5, 9), (3, 3), {"padding": 1}),
        ((4, 7), (2, 3), {"padding": 0}),
        ((6, 8), (1, 2), {"padding": (0, 3)}),
        ((3, 1), (3, 3), {"padding": 1}),
        ((37,), (3,), {"padding": 2, "groups": 2}),
    ],
)
def test_tiles_slide_along_a_line(plane, taps, settings, split, kind):
    op, groups = f"{kind}{len(plane)}d", settings.get("groups", 1)
    weight = (24, 64 // groups) if kind == "conv" else (64, 24 // groups)
    tensors = draw_laid_out([(3, 64, *plane), (*weight, *taps)], last=True)
    formula = lay_out(lambda ops, *x: getattr(ops, op)(*x, **settings), last=True)
    pins = "tiled" if kind == "conv" else "phases"
    pins += f", slide = 1, split = {split}, tile = [{{1}}, {{3}}, {{1}}]"
    pins += ", subgroup = [{1}, {1}]"
    check(formula, tensors, op, pins)


@pytest.mark.parametrize("last", [False, True])
@pytest.mark.parametrize("dtype", [F16, torch.float32])
@pytest.mark.parametrize(
    ("shapes", "settings"),
    [
        (((4, 3, 24, 22), (16, 3, 3, 3)), {"stride": 2, "padding": 1}),
        (((3, 20, 12, 12), (24, 10, 3, 3)), {"padding": 1, "groups": 2}),
        (((8, 4, 12, 16), (4, 1, 3, 5)), {"padding": 2, "groups": 4}),
    ],
)
def test_gradients_of_a_convolution(shapes, settings, dtype, last):
    formula = lay_out(lambda ops, *x: ops.conv2d(*x, **settings), last)
    x, w = (x.to(dtype) for x in draw_laid_out(shapes, last))
    y, pull = torch.func.vjp(lambda *x: formula(functional, *x), x.double(), w.double())
    (dy,) = draw(y.shape, dtype=dtype, limit=1)
    actual, _ = run(
        lambda x, w, dy: tuff.vjp(lambda *x: formula(tuff.ops, *x), x, w)[1](dy),
        x,
        w,
        dy,
    )
    assert all(map(torch.equal, actual, pull(dy.double())))


@pytest.mark.parametrize("op", ["conv2d", "conv_transpose2d"])
def test_constant_weights_are_repacked_by_the_compiler(op):
    get_side()
    x, w = draw((2, 10, 40, 40), (10, 10, 3, 3))
    result = getattr(functional, op)(x.double(), w.double(), padding=1)
    source = f"""!x = tensor<2x10x40x40xf16>
    func.func @main(%x: !x) -> !x {{
      %w = tuff.constant dense<{w.tolist()}> : tensor<10x10x3x3xf16>
      %y = tuff.{op} %x, %w padding = 1 : (!x, tensor<10x10x3x3xf16>) -> !x
      return %y : !x
    }}"""
    actual = tuff.compile(source, target="native")(x)
    assert torch.equal(torch.from_dlpack(actual).double(), result)


@pytest.mark.parametrize("rows", [1, 16])
@pytest.mark.parametrize(("kind", "packing"), [("i4", "ui32"), ("i8", "none")])
def test_quantized_weights_are_unpacked_in_the_product(kind, packing, rows):
    x, weight = draw((rows, 1024), (1024, 1024))
    scales = torch.ones(1024, 32, dtype=F16)
    clauses = {"format": kind, "block_size": [32], "packing": packing}
    codes = tuff.ops.quantize(weight, scales, **clauses, device="reference")

    def formula(x, codes, scales):
        unpacked = tuff.ops.dequantize(codes, scales, **clauses, dtype=tuff.float16)
        return tuff.ops.linear(x, unpacked)

    (actual,), module = run(formula, x, torch.from_dlpack(codes), scales)
    assert torch.equal(actual, x.double() @ weight.double().T)
    assert tuff._native.report(module)[0][2][4] < weight.numel()


@pytest.mark.parametrize(
    ("precision", "bits"), [("highest", 21), ("high", 17), ("medium", 8)]
)
def test_precision(precision, bits):
    """The error, as a share of the root of the sum of the terms' squares."""
    generator = torch.Generator().manual_seed(0)
    a, b = (torch.randn(72, 200, generator=generator) * 1e15 for _ in range(2))
    (actual,), _ = run(lambda a, b: a @ b.mT, a, b, matmul_precision=precision)
    a, b = a.double(), b.double()
    errors = (actual - a @ b.T) / (a.square() @ b.square().T).sqrt()
    assert errors.square().mean().sqrt() < 2**-bits


def test_an_unknown_precision_is_refused():
    with tuff.using(matmul_precision="low"), pytest.raises(tuff.Error, match="'low'"):
        tuff.ops.matmul(*draw((2, 2), (2, 2)))
