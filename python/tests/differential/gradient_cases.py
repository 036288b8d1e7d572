"""What the gradient tests change in the registered cases, and why."""

from functools import partial

import torch
from torch.nn import functional

import tuff
from differential.cases import Args
from differential.check import as_list
from differential.derivatives import Function, Smooth, floats
from tuff.ops import _generated

# The allowed error, in units of the type that an op computes in.
DEFAULT_UNITS = 128
UNITS = {}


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


ORACLES = {"masked_select": masked_select} | {
    f"{name}_norm{suffix}": partial(channel_norm, norm, flag)
    for name, norm, flag in [
        ("batch", functional.batch_norm, "training"),
        ("instance", functional.instance_norm, "use_input_stats"),
    ]
    for suffix in ("", "_with_update")
}
RUNS = {"masked_select": _generated.masked_select}
ASSIGNING = {"scatter", "index_copy", "max_unpool1d", "max_unpool2d", "max_unpool3d"}


def adapt(case, args, draw):
    """Returns a drawn call as a function."""
    run, oracle = RUNS.get(case.op), ORACLES.get(case.op, case.oracle)
    if case.op in ASSIGNING or any(
        isinstance(x, str) and x == "assign" for x in args.args
    ):
        oracle = last_write_wins(oracle)
    if case.op == "ctc_loss" and isinstance(draw, Smooth):
        run = ctc_loss_of_scores
    return Function.of(case, args, run, oracle)
