"""Cases for attention."""

import math

import torch
from torch.nn import functional
from torch.nn.attention import SDPBackend, sdpa_kernel

from differential import Args, case, scaled
from differential.compare import magnitude

NAME = "scaled_dot_product_attention"


def rounding_of_scores(query, key, value, *_, **__):
    """An error in a score follows the size of its terms, and scales the weights."""
    if min(query.numel(), key.numel(), value.numel()) == 0:
        return 0
    return magnitude(value).max() * (1 + query.abs().max() * key.abs().max())


def get_largest(*tensors):
    return max((magnitude(x).max() for x in tensors if x.numel()), default=0)


# Weights that add up to 1 are rounded before they meet the values.
FORWARD = scaled(
    8, rounding_of_scores, lambda _, __, value, *a, **k: get_largest(value)
)


def draw_operands(draw, grouped=False):
    """Returns query, key and value, and the shape of the scores."""
    dtype = draw.dtype()
    queries, keys, features = draw.extents(3, 60_000 if draw.size == "large" else 600)
    heads = draw.integer(1, 2)
    batch = [draw.integer(1, 2) for _ in range(draw.integer(0, 2))]
    if draw.size == "empty":
        queries, keys = draw.pick([(0, keys), (queries, 0)])
    own = [*batch, heads * (draw.integer(1, 3) if grouped else 1)]
    shared = [*batch, heads]
    if not grouped and draw.chance(0.3):
        own = own[1:]
        shared = draw.broadcastable(own)
    shapes = (
        [*own, queries, features],
        [*shared, keys, features],
        [*shared, keys, draw.integer(1, 20)],
    )
    return [draw.plain(shape, dtype) for shape in shapes], [*own, queries, keys]


def draw_mask(draw, scores, dtype):
    """Returns a mask, which at times hides whole rows."""
    shape = [1, 1, *draw.broadcastable(scores)][-len(scores) :]
    keep = draw.mask(shape)
    return keep if draw.chance(0.5) else draw.plain(shape, dtype).where(keep, -math.inf)


@case(NAME, tolerance=FORWARD, calls=2)
def as_in_pytorch(draw):
    grouped = draw.chance(0.3)
    operands, scores = draw_operands(draw, grouped)
    clauses = draw.turn(
        [
            {},
            {"is_causal": True},
            {"attn_mask": draw_mask(draw, scores, operands[0].dtype)},
        ]
    )
    return Args(
        *operands, enable_gqa=grouped, **clauses, **draw.some(scale=draw.real(-1, 1))
    )


def extended_attention(
    query, key, value, attn_mask, bias, is_causal, causal_variant, softcap=None
):
    """Hands the finished scores to PyTorch as a mask, beside a query of zeros."""
    scores = query @ key.mT / math.sqrt(query.shape[-1])
    if softcap:
        scores = softcap * torch.tanh(scores / softcap)
    if attn_mask.dtype == torch.bool:
        attn_mask = torch.where(attn_mask, 0, -math.inf)
    scores = scores + bias + attn_mask
    if is_causal:
        queries, keys = scores.shape[-2:]
        ahead = keys - queries if causal_variant == "lower_right" else 0
        scores = scores.where(torch.ones(queries, keys).tril(ahead).bool(), -math.inf)
    return functional.scaled_dot_product_attention(0 * query, key, value, scores)


@case(NAME, oracle=extended_attention, tolerance=FORWARD)
def beyond_pytorch(draw):
    operands, scores = draw_operands(draw)
    dtype = operands[0].dtype
    return Args(
        *operands,
        draw_mask(draw, scores, dtype),
        bias=draw.plain(draw.broadcastable(scores), dtype),
        is_causal=draw.chance(0.7),
        causal_variant=draw.pick(["upper_left", "lower_right", "lower_right"]),
        **draw.some(softcap=draw.real(0.5, 5)),
    )


def attention_backward(gradient, query, key, value, output, mask, bias, **clauses):
    group = query.shape[-3] // key.shape[-3] if clauses.pop("enable_gqa") else 1

    def forward(query, key, value):
        key, value = (x.repeat_interleave(group, -3) for x in (key, value))
        with sdpa_kernel(SDPBackend.MATH):
            return extended_attention(query, key, value, mask, bias, **clauses)

    y, pull = torch.func.vjp(forward, query, key, value)
    return pull(gradient) if output is not None else y


def size_of_gradients(gradient, query, key, value, *_, **__):
    return get_largest(gradient) * (1 + get_largest(value) * get_largest(query, key))


def rounding_of_gradients(gradient, query, key, *others, **_):
    size = size_of_gradients(gradient, query, key, *others)
    return size * (1 + get_largest(query) * get_largest(key))


@case(
    f"{NAME}_backward",
    oracle=attention_backward,
    tolerance=scaled(8, rounding_of_gradients, size_of_gradients),
)
def backward(draw):
    (query, key, value), scores = draw_operands(draw, grouped=True)
    masks = draw.mask(draw.broadcastable(scores)), draw.plain(scores[-1:], query.dtype)
    clauses = {
        "is_causal": draw.chance(0.5),
        "causal_variant": draw.pick(["upper_left", "lower_right"]),
        "enable_gqa": True,
        **draw.some(softcap=draw.real(0.5, 5)),
    }
    exact = (x.double() for x in (query, key, value))
    output = attention_backward(
        None, *exact, None, masks[0], masks[1].double(), **clauses
    )
    gradient = draw.plain(output.shape, query.dtype)
    return Args(gradient, query, key, value, output.to(query.dtype), *masks, **clauses)
