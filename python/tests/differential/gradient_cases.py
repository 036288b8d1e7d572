"""What the gradient tests change in the registered cases, and why."""

import math
from functools import partial

import torch
from torch.nn import functional

import tuff
from differential.cases import Args
from differential.check import as_list
from differential.derivatives import Function, Smooth, floats
from tuff.ops import _generated

# The ops whose gradient differences in f64 cannot measure, and why.
NO_DIFFERENCES = {
    "detach": "its gradient is not its slope",
    "calibrate": "it computes in f32",
    "dequantize": "it computes in f32",
    "dequantize_scale": "it computes in f32",
}


def last_write_wins(oracle):
    """PyTorch gives a gradient to writes that were overwritten, and says it errs.

    So this runs the oracle on numbered elements, and gathers what survives.
    """

    def moved(*args, **kwargs):
        given = Args(*args, **kwargs)
        elements = torch.cat([x.flatten() for x in floats(given.tensors())])
        first = 1000
        numbers = torch.arange(first, first + len(elements), dtype=torch.float64)

        def number(x):
            nonlocal numbers
            if not x.is_floating_point():
                return x
            own, numbers = numbers[: x.numel()], numbers[x.numel() :]
            return own.reshape(x.shape)

        (result,) = as_list(given.map(number).call(oracle))
        places = (result.long() - first).clamp(min=-1)
        return functional.pad(elements, [0, 1]).take(places).where(places >= 0, result)

    return moved


def channel_norm(
    norm, flag, x, mean, var, weight, bias, momentum=0.1, eps=1e-5, **rest
):
    """PyTorch has no gradient for running statistics, old or new."""
    if not rest.get(flag, True):
        rows = (x.movedim(1, -1) - mean) * (var + eps).rsqrt()
        rows = rows * (1 if weight is None else weight) + (0 if bias is None else bias)
        return rows.movedim(-1, 1)
    y = norm(x, None, None, weight, bias, eps=eps, **{flag: True}) if x.numel() else x
    if mean is None:
        return y
    if not x.numel():
        return y, mean, var
    rows = x.transpose(0, 1).flatten(1)[None] if flag == "training" else x.flatten(2)
    return (
        y,
        mean.lerp(rows.mean((0, 2)), momentum),
        var.lerp(rows.var(2).mean(0), momentum),
    )


def masked_select(x, mask):
    """The op itself, whose result is filled up with zeros."""
    taken = x.masked_select(mask)
    return functional.pad(
        taken, [0, torch.broadcast_tensors(x, mask)[0].numel() - len(taken)]
    )


def ctc_loss_of_scores(scores, *args, **kwargs):
    """Only after `log_softmax` is PyTorch's gradient the loss's slope."""
    return tuff.ops.ctc_loss(tuff.ops.log_softmax(scores, -1), *args, **kwargs)


def scatter_what_is_read(oracle):
    """PyTorch's gradient fails on a source that is larger than the index."""

    def trimmed(x, dim, index, source, *args, **kwargs):
        read = source[tuple(map(slice, index.shape))]
        return oracle(x, dim, index, read, *args, **kwargs)

    return trimmed


def without_excluded_ties(oracle):
    """PyTorch lets an element that `include_self` excludes take part in a tie."""

    def reduced(x, dim, index, source, reduce, include_self=True):
        if not include_self and reduce in ("amax", "amin"):
            ones = torch.ones_like(source)
            writes = oracle(torch.zeros_like(x), dim, index, ones, "sum")
            x = x.where(writes == 0, -math.inf if reduce == "amax" else math.inf)
        return oracle(x, dim, index, source, reduce, include_self)

    return reduced


def embedding_backward(grad, indices, count, padding_idx=-1, scale_grad_by_freq=False):
    """PyTorch's gradient of this op forgets `scale_grad_by_freq`."""
    rows = indices.flatten().long()
    terms = grad.reshape(len(rows), grad.shape[-1])
    if scale_grad_by_freq:
        terms = terms / rows.bincount()[rows, None]
    terms = terms.where((rows != padding_idx)[:, None], 0)
    return terms.new_zeros(count, terms.shape[1]).index_add(0, rows, terms)


def clamp(x, *bounds):
    """PyTorch's gradient fails where only a bound has the result's shape."""
    shape = torch.clamp(x, *bounds).shape
    return torch.clamp(
        *(v.expand(shape) if torch.is_tensor(v) else v for v in (x, *bounds))
    )


def cosine_similarity(x1, x2, dim, eps=1e-8):
    """PyTorch's gradient treats a norm below `eps` as if it had not been raised."""
    both = torch.broadcast_tensors(x1, x2)
    u, v = (functional.normalize(x, dim=dim, eps=eps) for x in both)
    return (u * v).sum(dim)


def acos(x):
    return 2 * torch.atan2((1 - x).sqrt(), (1 + x).sqrt())


ORACLES = {
    "masked_select": masked_select,
    "embedding_backward": embedding_backward,
    "clamp": clamp,
    "cosine_similarity": cosine_similarity,
    # PyTorch's gradients of these have 1 - x * x, which loses digits near 1.
    "acos": acos,
    "asin": lambda x: math.pi / 2 - acos(x),
    "acosh": lambda x: 2 * ((x - 1) / 2).sqrt().asinh(),
    "atanh": lambda x: (x.log1p() - (-x).log1p()) / 2,
} | {
    f"{name}_norm{suffix}": partial(channel_norm, norm, flag)
    for name, norm, flag in [
        ("batch", functional.batch_norm, "training"),
        ("instance", functional.instance_norm, "use_input_stats"),
    ]
    for suffix in ("", "_with_update")
}
RUNS = {"masked_select": _generated.masked_select, "empty_like": tuff.ops.empty_like}
ASSIGNING = {"scatter", "index_copy", "max_unpool1d", "max_unpool2d", "max_unpool3d"}


def adapt_oracle(case, args):
    oracle = ORACLES.get(case.op, case.oracle)
    if case.op in ("scatter_reduce", "index_reduce"):
        oracle = without_excluded_ties(oracle)
    if case.op in ("scatter_reduce", "scatter_add"):
        oracle = scatter_what_is_read(oracle)
    if case.op in ASSIGNING or any(
        isinstance(x, str) and x == "assign" for x in args.args
    ):
        oracle = last_write_wins(oracle)
    return oracle


def adapt(case, args, draw):
    """Returns a drawn call as a function."""
    run = RUNS.get(case.op)
    if case.op == "ctc_loss" and isinstance(draw, Smooth):
        run = ctc_loss_of_scores
    if case.op in ("sinh", "cosh"):
        # Further out the slope overflows f32, but not the oracle's f64.
        args = args.map(lambda x: x.clamp(-80, 80))
    if case.op == "qr" and args.args[0].shape[-2] > args.args[0].shape[-1]:
        # The further columns of a complete Q have no gradient in PyTorch.
        args = args if isinstance(draw, Smooth) else Args(*args.args)
    return Function.of(case, args, run, adapt_oracle(case, args))
