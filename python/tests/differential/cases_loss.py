"""Cases for the CTC loss."""

import math

import torch
import torch.nn.functional as F

from differential import FLOATS, INDICES, Args, case, scaled


def draw_problem(draw):
    """Returns the operands and clauses of a loss, of which some are infinite."""
    large = draw.size == "large"
    time = draw.integer(1, 2) if draw.size == "tiny" else draw.integer(4, 24)
    time += 300 * large
    longest = 0 if draw.size == "empty" else draw.integer(1, 6) + 140 * large
    batch = 1 if draw.size == "scalar" else draw.integer(2, 4)
    classes = draw.pick([2, 3, 11])
    blank = draw.pick([0, draw.integer(0, classes - 1)])

    scores = draw.plain([time, batch, classes], torch.float64) * draw.pick([1, 4])
    log_probs = scores.log_softmax(-1).to(draw.dtype(FLOATS))
    if draw.chance(0.2):
        log_probs[draw.mask(log_probs.shape, 0.03)] = -math.inf
    index = draw.pick(INDICES)
    targets = draw.uniform([batch, longest], index, 0, classes - 2)
    targets += targets >= blank
    input_lengths = draw.uniform([batch], index, draw.pick([0, time // 2, time]), time)
    target_lengths = draw.uniform([batch], index, 0, longest)
    is_label = torch.arange(longest) < target_lengths[:, None]
    if draw.size == "scalar":
        operands = [
            log_probs[:, 0],
            targets[is_label],
            input_lengths[0],
            target_lengths[0],
        ]
    else:
        padded = targets.where(is_label, 99)
        targets = targets[is_label] if draw.chance(0.4) else padded
        operands = [log_probs, targets, input_lengths, target_lengths]
    clauses = draw.some(
        reduction=draw.pick(["none", "none", "sum", "mean"]),
        zero_infinity=draw.chance(0.6),
    )
    return operands, {"blank": blank, **clauses}


@case("ctc_loss", tolerance=scaled(16, 1))
def loss(draw):
    operands, clauses = draw_problem(draw)
    return Args(*operands, **clauses)


def gradient(grad_output, log_probs, *rest, reduction="mean", **clauses):
    """PyTorch's gradient, with the classes' shares of each step made to sum to 1.

    PyTorch divides them by a likelihood that is rounded apart from them. Over 317
    steps in f64 that is off by 4e-13, where Tuff is off by 2e-14.
    """
    log_probs = log_probs.detach().requires_grad_()
    loss = F.ctc_loss(log_probs, *rest, reduction="sum", **clauses)
    (unit,) = torch.autograd.grad(loss, log_probs)
    shares = (log_probs.detach().exp() - unit).nan_to_num(0)
    excess = shares - shares / shares.sum(-1, keepdim=True)
    unit = unit + excess.where(unit.any(-1, keepdim=True), 0)
    if reduction == "mean":
        target_lengths = rest[-1]
        grad_output = grad_output / target_lengths.clamp(min=1) / target_lengths.numel()
    return unit * grad_output[..., None]


def path_length(grad_output, log_probs, *rest, **clauses):
    """A share is the exponential of sums as large as a whole path's logarithm."""
    worst = log_probs.nan_to_num(0, 0, 0).abs().mean(-1).sum(0).max()
    return (1 + worst) * grad_output.abs().max()


@case("ctc_loss_backward", oracle=gradient, tolerance=scaled(4, path_length))
def backward(draw):
    operands, clauses = draw_problem(draw)
    log_probs = operands[0]
    shape = log_probs.shape[1:-1] if clauses.get("reduction") == "none" else []
    return Args(draw.plain(list(shape), log_probs.dtype), *operands, **clauses)


def alpha(emissions, skips):
    states = emissions.shape[2]
    rows = [emissions[:, 0] + torch.where(torch.arange(states) < 2, 0, -math.inf)]
    for step in emissions.unbind(1)[1:]:
        before = F.pad(rows[-1], [2, 0], value=-math.inf)
        skipped = before[:, :-2].where(skips, -math.inf)
        terms = torch.stack([before[:, 2:], before[:, 1:-1], skipped])
        rows.append(step + terms.logsumexp(0))
    return torch.stack(rows, 1)


@case("ctc_alpha", oracle=alpha, tolerance=scaled(16))
def recursion(draw):
    batch = 0 if draw.size == "empty" else draw.integer(1, 3)
    time, states = draw.extents(2, 200) if draw.size != "large" else (400, 701)
    emissions = draw.values([batch, time, states], draw.dtype(FLOATS))
    return Args(-emissions.abs(), draw.mask([batch, states]))
