"""Flash attention, forward and backward, against its formula in f64."""

import math

import pytest
import torch

import tuff
from units import get_side, need_bindings, run

OP = "scaled_dot_product_attention"


def attend(q, k, v, mask=None, *, is_causal=False, causal_variant="", **clauses):
    k, v = (x.repeat_interleave(q.shape[1] // x.shape[1], 1) for x in (k, v))
    scores = q @ k.mT * clauses.get("scale", q.shape[-1] ** -0.5)
    if cap := clauses.get("softcap"):
        scores = cap * torch.tanh(scores / cap)
    if mask is not None:
        scores = (
            scores + mask if mask.is_floating_point() else scores.where(mask, -math.inf)
        )
    if is_causal:
        queries, keys = scores.shape[-2:]
        ahead = keys - queries if causal_variant == "lower_right" else 0
        scores = scores.where(torch.ones(queries, keys).tril(ahead).bool(), -math.inf)
    sees = (scores > -math.inf).any(-1, keepdim=True)
    return (scores.where(sees, 0).softmax(-1) * sees) @ v


def draw(queries, keys, features=(16, 16), heads=(2, 2), dtype=torch.float16):
    """Returns query, key, value and the result's gradient."""
    generator = torch.Generator().manual_seed(0)
    shapes = [
        (heads[0], queries, features[0]),
        (heads[1], keys, features[0]),
        (heads[1], keys, features[1]),
        (heads[0], queries, features[1]),
    ]
    return [torch.randn(2, *s, generator=generator).to(dtype) for s in shapes]


def check(tensors, mask=None, wrt=(0, 1, 2), pins=None, dynamic_axes=None, **clauses):
    dtype = tensors[0].dtype
    side = get_side("f16" if dtype == torch.float16 else "bf16")
    if pins:
        need_bindings()
    pins = {OP: "attention, " + pins.format(*range(0, 9 * side, side))} if pins else {}

    def both(q, k, v, dy, mask):
        def forward(*x):
            return tuff.ops.scaled_dot_product_attention(
                *x, mask, enable_gqa=True, **clauses
            )

        if not wrt:
            return forward(q, k, v)
        y, pull = tuff.vjp(forward, q, k, v)
        gradients = pull(dy)
        return [y, *(gradients[i] for i in wrt)]

    actual, module = run(
        both, *tensors, mask, schedules=pins, dynamic_axes=dynamic_axes
    )
    *inputs, dy = (x.double() for x in tensors)
    y, pull = torch.func.vjp(lambda *x: attend(*x, mask, **clauses), *inputs)
    for got, wanted in zip(actual, [y, *(pull(dy)[i] for i in wrt)], strict=True):
        allowed = 2 * torch.finfo(dtype).eps * wanted.abs().max()
        assert (got - wanted).abs().max() <= allowed
    need_bindings()
    assert b"attention_queries" in module
    assert (b"backward_keys" in module) == bool({1, 2} & set(wrt))
    return module


@pytest.mark.parametrize("dtype", [torch.float16, torch.bfloat16])
def test_plain(dtype):
    check(draw(64, 128, dtype=dtype))


def test_causal_with_grouped_heads_and_odd_sizes():
    check(draw(77, 77, features=(12, 21), heads=(4, 2)), is_causal=True)


@pytest.mark.parametrize(("queries", "keys"), [(20, 90), (90, 20)])
def test_lower_right(queries, keys):
    check(draw(queries, keys), is_causal=True, causal_variant="lower_right")


def test_a_mask_that_hides_whole_rows():
    mask = torch.rand(35, 70, generator=torch.Generator().manual_seed(1)) < 0.5
    mask[3], mask[9, :65] = False, False
    check(draw(35, 70), mask, scale=-0.3)


def test_softcap_and_a_bias_of_the_lowest_number():
    bias = torch.randn(2, 1, 35, 70, generator=torch.Generator().manual_seed(1))
    bias[:, :, 5:, :40] = torch.finfo(torch.float32).min
    bias[:, :, 7] = torch.finfo(torch.float32).min
    check(draw(35, 70), bias, softcap=1.5)


@pytest.mark.parametrize("wrt", [(0,), (2,)])
def test_only_some_gradients(wrt):
    check(draw(20, 40), wrt=wrt)


def test_scores_that_keep_rising():
    q, k, v, dy = draw(20, 200)
    q[..., 0], k[..., 0] = 4, torch.arange(200) / 2
    check([q, k, v, dy], wrt=(2,))


@pytest.mark.parametrize(
    "pins", ["queries = {4}, subgroup = {2}, keys = {2}", "queries = {1}, split = 3"]
)
def test_schedules(pins):
    check(draw(50, 150), wrt=(), pins=pins, is_causal=True)


def test_one_query_splits_its_keys():
    assert b"attention_merge" in check(draw(1, 700, heads=(8, 2)), wrt=())


def test_dynamic_lengths():
    lengths = {0: {2: "l"}, 1: {2: "s"}, 2: {2: "s"}, 3: {2: "l"}}
    check(draw(21, 45), dynamic_axes=lengths, is_causal=True)


def test_nan_stays_in_its_row():
    get_side()
    q, k, v, _ = draw(20, 70)
    q[0, 0, 3, 1] = math.nan
    (y,), _ = run(tuff.ops.scaled_dot_product_attention, q, k, v)
    assert torch.equal(y.isnan().all(-1), q.isnan().any(-1))
    assert torch.equal(y.isnan().any(-1), q.isnan().any(-1))
