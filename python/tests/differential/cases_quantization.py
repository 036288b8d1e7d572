"""Cases for quantization.

The oracles compute in f32, like the ops, so that codes and scales match exactly.
PyTorch's own ops and observers judge the schemes that they have.
"""

import itertools
import math

import torch
import torch.ao.quantization.fx._decomposed  # Registers quantized_decomposed.
import torch.nn.functional as F

from differential import FLOATS, Args, case, ulps

INTEGERS = {
    "i8": (-128, 127),
    "i4": (-8, 7),
    "i2": (-2, 1),
    "ui8": (0, 255),
    "ui4": (0, 15),
    "ui2": (0, 3),
}


def list_values(dtype, count):
    codes = torch.arange(count).to(torch.uint8 if count <= 256 else torch.uint16)
    return codes.view(dtype).float()


# The value of each code.
E2M1 = torch.tensor([0, 0.5, 1, 1.5, 2, 3, 4, 6])
SMALL_FLOATS = {
    "e4m3": list_values(torch.float8_e4m3fn, 256),
    "e5m2": list_values(torch.float8_e5m2, 256),
    "e2m1": torch.cat([E2M1, -E2M1]),
}
SCALES = {
    "f16": list_values(torch.float16, 0x7C00),
    "bf16": list_values(torch.bfloat16, 0x7F80),
    "ue8m0": list_values(torch.float8_e8m0fnu, 255),
    "ue4m3": list_values(torch.float8_e4m3fn, 127),
}
FORMATS = [*INTEGERS, *SMALL_FLOATS]
SCALE_FORMATS = ["f32", *SCALES]
WORDS = {"ui32": (32, torch.uint32), "ui8": (8, torch.uint8)}


def get_bits(format):
    return {"e4m3": 8, "e5m2": 8, "e2m1": 4}.get(format) or int(format[-1])


def get_range(format, quant_min=None, quant_max=None):
    if format in SMALL_FLOATS:
        largest = SMALL_FLOATS[format].nan_to_num(0, 0, 0).max().item()
        return -largest, largest
    return INTEGERS[format] if quant_min is None else (quant_min, quant_max)


def store_scale(scale, scale_format):
    if scale_format == "f32":
        return scale.clamp(max=torch.finfo().max)
    values = SCALES[scale_format]
    codes = torch.searchsorted(values, scale.contiguous()).clamp(max=len(values) - 1)
    if scale_format.startswith("ue"):
        return codes.where(~scale.isnan(), len(values)).to(torch.uint8)
    dtype = torch.float16 if scale_format == "f16" else torch.bfloat16
    return values[codes].where(~scale.isnan(), math.nan).to(dtype)


def load_scale(stored, scale_format):
    if stored.is_floating_point():
        return stored.float()
    return F.pad(SCALES[scale_format], [0, 1], value=math.nan)[stored.long()]


def number_groups(shape, axis=None, block_size=None):
    """Returns the number of each element's group, and the shape of the parameters."""
    if block_size:
        block = [1] * (len(shape) - len(block_size)) + block_size
        counts = grid = [
            -(-n // length) for n, length in zip(shape, block, strict=True)
        ]
    else:
        block, counts, grid = [max(n, 1) for n in shape], [1] * len(shape), []
        if axis is not None:
            block[axis], counts[axis], grid = 1, shape[axis], [shape[axis]]
    numbers = torch.arange(math.prod(counts)).reshape(counts)
    for dim, (n, length) in enumerate(zip(shape, block, strict=True)):
        numbers = numbers.index_select(dim, torch.arange(n) // length)
    return numbers, grid


def calibrate(x, method="min_max", **groups):
    numbers, grid = number_groups(x.shape, **groups)

    def reduce(values, how):
        # PyTorch's gradient would count a start of 0 into a tie.
        starts = values.new_full([math.prod(grid)], math.nan if x.numel() else 0)
        arguments = (0, numbers.flatten(), values.flatten(), how)
        return (
            starts.scatter_reduce(*arguments, include_self=False).reshape(grid).float()
        )

    if method == "min_max":
        return reduce(x.float(), "amin"), reduce(x.float(), "amax")
    mean = reduce(x.float().abs().double(), "mean")
    return -mean, mean


def choose_qparams(
    least,
    greatest,
    format="i8",
    scale_format="f32",
    symmetric=False,
    eps=2**-23,
    truncate_zero_point=False,
    **limits,
):
    low, high = get_range(format, **limits)
    below, above = -least.float().clamp(max=0), greatest.float().clamp(min=0)
    symmetric |= format in SMALL_FLOATS
    width = 2 * below.maximum(above) if symmetric else below + above
    stored = store_scale((width / (high - low)).clamp(min=eps), scale_format)
    if symmetric:
        middle = (low + high + 1) // 2 if format.startswith("ui") else 0
        return stored, torch.full(stored.shape, middle, dtype=torch.int32)
    steps = below / load_scale(stored, scale_format)
    zero = low + (steps if truncate_zero_point else steps.round())
    return stored, zero.nan_to_num(0).clamp(low, high).int()


def encode(steps, format):
    """Picks the nearest value, and of two the one with the even code."""
    half = len(SMALL_FLOATS[format]) // 2
    values = SMALL_FLOATS[format][:half].double()
    values = values[values.isfinite()]
    middles, sizes = (values[1:] + values[:-1]) / 2, steps.abs().double().contiguous()
    down, up = (torch.searchsorted(middles, sizes, right=r) for r in (False, True))
    codes = down.where(down % 2 == 0, up) + half * steps.signbit()
    return codes.where(~steps.isnan(), 0 if format == "e2m1" else half - 1)


def store_codes(codes, format, packing="none", packed_dim=-1):
    if packing == "none":
        return codes.to(torch.int8 if format.startswith("i") else torch.uint8)
    bits, (width, dtype) = get_bits(format), WORDS[packing]
    fields = codes.long().movedim(packed_dim, -1) % 2**bits
    fields = F.pad(fields, [0, -fields.shape[-1] % (width // bits)])
    fields = fields.unflatten(-1, [fields.shape[-1] * bits // width, width // bits])
    words = (fields << torch.arange(0, width, bits)).sum(-1)
    return words.movedim(-1, packed_dim).to(dtype)


def take(clauses, *names):
    return {name: clauses[name] for name in names if name in clauses}


def quantize(x, scale, zero_point=None, *, format, **clauses):
    numbers, _ = number_groups(x.shape, **take(clauses, "axis", "block_size"))
    scale = load_scale(scale, clauses.get("scale_format")).take(numbers)
    zero = 0 if zero_point is None else zero_point.take(numbers)
    round_last = clauses.get("round_last")
    steps = x.float() / scale if round_last else x.float() * (1 / scale)
    if format in SMALL_FLOATS:
        codes = encode(steps, format)
    else:
        steps = steps.nan_to_num(0)
        codes = (steps + zero).round() if round_last else steps.round() + zero
        codes = codes.clamp(
            *get_range(format, **take(clauses, "quant_min", "quant_max"))
        )
    return store_codes(codes, format, **take(clauses, "packing", "packed_dim"))


def quantize_dynamic(x, **clauses):
    extremes = calibrate(x, **take(clauses, "method", "axis", "block_size"))
    choice = ("scale_format", "symmetric", "eps", "truncate_zero_point")
    chosen = take(clauses, "format", "quant_min", "quant_max", *choice)
    scale, zero_point = choose_qparams(*extremes, **chosen)
    return quantize(x, scale, zero_point, **clauses), scale, zero_point


def draw_groups(draw, shape):
    if not shape or draw.chance(0.25):
        return {}
    if draw.chance(0.3):
        return {"axis": draw.axis(len(shape))}
    count = draw.integer(1, min(len(shape), 3))
    return {"block_size": [draw.pick([1, 2, 3, 4, 32]) for _ in range(count)]}


def draw_format(draw):
    format = draw.pick(FORMATS)
    if format in SMALL_FLOATS or draw.chance(0.6):
        return {"format": format}
    low, high = INTEGERS[format]
    return {"format": format, "quant_min": low + 1, "quant_max": high}


def draw_packing(draw, shape):
    if not shape or draw.chance(0.4):
        return {}
    packing = draw.pick(["ui32", "ui32", "ui8"])
    return {"packing": packing, **draw.some(packed_dim=draw.axis(len(shape)))}


def draw_choice(draw):
    return draw.some(
        scale_format=draw.pick(SCALE_FORMATS),
        symmetric=draw.chance(0.5),
        eps=draw.pick([1e-20, 0.01]),
        truncate_zero_point=draw.chance(0.5),
    )


def draw_parameters(draw, shape, clauses):
    """Returns a scale and perhaps a zero point, and adds the scale's clause."""
    _, grid = number_groups(shape, **take(clauses, "axis", "block_size"))
    clauses["scale_format"] = scale_format = draw.pick(SCALE_FORMATS)
    exponents = draw.uniform(grid, torch.float32, -9, 4)
    # Powers of two keep the ties that the values have.
    scale = store_scale(
        (exponents.round() if draw.chance(0.5) else exponents).exp2(), scale_format
    )
    if clauses["format"] in SMALL_FLOATS or draw.chance(0.3):
        return [scale]
    return [scale, draw.uniform(grid, torch.int32, *INTEGERS[clauses["format"]])]


@case("calibrate", oracle=calibrate, widen=False)
def ranges(draw):
    x = draw.values(draw.shape(), draw.dtype(FLOATS))
    args = Args(x, **draw_groups(draw, x.shape))
    if draw.chance(0.5):
        args.kwargs["method"] = "abs_mean"
        return args.within(ulps(8))
    return args


@case("choose_qparams", oracle=choose_qparams, widen=False, calls=2)
def parameters(draw):
    shape, dtype = draw.shape(), draw.dtype(FLOATS)
    ends = torch.stack([draw.values(shape, dtype) for _ in range(2)])
    least, greatest = (ends * draw.pick([1, 1e-4, 100])).aminmax(dim=0)
    return Args(least, greatest, **draw_format(draw), **draw_choice(draw))


@case("quantize", oracle=quantize, widen=False, calls=2)
def codes(draw):
    shape = draw.shape()
    clauses = draw_format(draw) | draw_groups(draw, shape) | draw_packing(draw, shape)
    parameters = draw_parameters(draw, shape, clauses)
    x = draw.values(shape, draw.dtype(FLOATS), extreme=True)
    return Args(x, *parameters, **clauses, **draw.some(round_last=draw.chance(0.5)))


@case("quantize_dynamic", oracle=quantize_dynamic, widen=False)
def dynamic(draw):
    shape = draw.shape()
    clauses = draw_format(draw) | draw_groups(draw, shape) | draw_packing(draw, shape)
    clauses |= draw_choice(draw) | draw.some(round_last=draw.chance(0.5))
    return Args(draw.values(shape, draw.dtype(FLOATS), finite=True), **clauses)


def dequantize(words, scale, zero_point=None, *, format, dtype, **clauses):
    codes, bits = words.long(), get_bits(format)
    if "packing" in clauses:
        dim = clauses.get("packed_dim", -1)
        starts = torch.arange(0, WORDS[clauses["packing"]][0], bits)
        codes = (codes.movedim(dim, -1)[..., None] >> starts).flatten(-2) % 2**bits
        codes = codes[..., : clauses["packed_size"]].movedim(-1, dim)
        if format.startswith("i"):
            codes = codes - (codes >> (bits - 1) << bits)
    numbers, _ = number_groups(codes.shape, **take(clauses, "axis", "block_size"))
    steps = (
        SMALL_FLOATS[format].take(codes) if format in SMALL_FLOATS else codes.float()
    )
    if zero_point is not None:
        steps = steps - zero_point.take(numbers)
    return (steps * load_scale(scale, clauses["scale_format"]).take(numbers)).to(dtype)


@case("dequantize", oracle=dequantize, widen=False, calls=2)
def values(draw):
    shape, format = draw.shape(), draw.pick(FORMATS)
    low, high = INTEGERS.get(format, (0, 2 ** get_bits(format) - 1))
    packing = draw_packing(draw, shape)
    words = store_codes(draw.uniform(shape, torch.int64, low, high), format, **packing)
    clauses = {"format": format} | draw_groups(draw, shape) | packing
    if packing:
        clauses["packed_size"] = shape[packing.get("packed_dim", -1)]
    parameters = draw_parameters(draw, shape, clauses)
    return Args(words, *parameters, **clauses, dtype=draw.dtype(FLOATS))


def quantize_scale(scale, scale_format):
    largest = SCALES[scale_format][-1] if scale_format in SCALES else torch.finfo().max
    top = F.pad(scale.float().flatten(), [0, 1]).max()
    factor = (top / largest).clamp(min=2**-126)
    return store_scale(scale.float() / factor, scale_format), factor


@case("quantize_scale", oracle=quantize_scale, widen=False)
def two_levels(draw):
    scale = draw.uniform(draw.shape(), draw.dtype(FLOATS), -12, 8).exp2()
    return Args(scale, scale_format=draw.pick(SCALE_FORMATS))


def dequantize_scale(block_scale, global_scale, scale_format):
    return load_scale(block_scale, scale_format) * global_scale


@case("dequantize_scale", oracle=dequantize_scale, widen=False)
def one_level(draw):
    scale_format = draw.turn(SCALE_FORMATS)
    block = store_scale(
        draw.uniform(draw.shape(), torch.float32, -20, 20).exp2(), scale_format
    )
    return Args(
        block, draw.uniform([], torch.float32, 0.1, 9), scale_format=scale_format
    )


def quantize_in_pytorch(x, format, symmetric, axis=None):
    dtype = {"i8": torch.int8, "ui8": torch.uint8}[format]
    schemes = [
        [torch.per_tensor_affine, torch.per_tensor_symmetric],
        [torch.per_channel_affine, torch.per_channel_symmetric],
    ]
    options = {"dtype": dtype, "qscheme": schemes[axis is not None][symmetric]}
    observers, ops = torch.ao.quantization, torch.ops.quantized_decomposed
    if axis is None:
        observer = observers.MinMaxObserver(**options)
        observer(x)
        scale, zero = (p.reshape([]) for p in observer.calculate_qparams())
        codes = ops.quantize_per_tensor(
            x, scale.item(), zero.item(), *INTEGERS[format], dtype
        )
    else:
        observer = observers.PerChannelMinMaxObserver(axis, **options)
        observer(x)
        scale, zero = observer.calculate_qparams()
        codes = ops.quantize_per_channel(x, scale, zero, axis, *INTEGERS[format], dtype)
    return codes, scale, zero.int()


@case("quantize_dynamic", oracle=quantize_in_pytorch, widen=False)
def as_in_pytorch(draw):
    x = draw.values(draw.shape(2, empty=False), torch.float32, finite=True)
    format, symmetric = draw.turn(list(itertools.product(["i8", "ui8"], [False, True])))
    axis = draw.some(axis=draw.integer(0, x.ndim - 1))
    return Args(x, format=format, symmetric=symmetric, **axis)
