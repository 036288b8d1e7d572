"""What PyTorch gives for each op, on the CPU in f64, and how near is near enough.

Where a call uses something that PyTorch lacks, such as `padding_end`, the answer
is put together from PyTorch's ops and explicit padding.
"""

import math
import re
from dataclasses import replace

import numpy as np
import torch
from torch.nn import functional

from op_calls import count_windows, window_axes

DIRECT = {
    "add": torch.add,
    "sub": torch.sub,
    "mul": torch.mul,
    "div": torch.div,
    "neg": torch.neg,
    "exp": torch.exp,
    "log": torch.log,
    "cast": torch.clone,
    "relu": functional.relu,
    "gelu": functional.gelu,
    "gelu_backward": torch.ops.aten.gelu_backward,
    "sigmoid": torch.sigmoid,
    "log_sigmoid": functional.logsigmoid,
    "prelu": functional.prelu,
    "softmax": functional.softmax,
    "log_softmax": functional.log_softmax,
    "softmin": functional.softmin,
    "sum": lambda x, dim=(), keepdim=False: torch.sum(x, dim, keepdim),
    "amax": torch.amax,
}


def pad(x, before, after, value=0.0):
    """Pads the trailing axes of `x`; a negative amount crops."""
    pairs = reversed(list(zip(before, after, strict=True)))
    return functional.pad(x, [n for pair in pairs for n in pair], value=value)


def crop(x, extents):
    return x[(..., *map(slice, extents))]


def max_pool(rank, x, **clauses):
    pool = getattr(functional, f"max_pool{rank}d_with_indices")
    extents = x.shape[2:]
    if "padding_end" not in clauses:
        values, indices = pool(x, **clauses)
        reach = pool(torch.zeros_like(x), **clauses)[0]
    else:
        # Trailing -inf never beats a real element, and surplus windows are cut.
        kernel, stride, padding, _, dilation = zip(*window_axes(clauses), strict=True)
        extra = [k + s for k, s in zip(kernel, stride, strict=True)]

        def pool_extended(tensor):
            extended = pad(tensor, [0] * rank, extra, -math.inf)
            results = pool(extended, kernel, stride, padding, dilation)
            return [crop(r, count_windows(extents, clauses)) for r in results]

        values, indices = pool_extended(x)
        reach = pool_extended(torch.zeros_like(x))[0]
        positions = torch.arange(math.prod(extents)).reshape(extents)
        positions = pad(positions, [0] * rank, extra).flatten()
        indices = positions[indices.where(reach == 0, 0)]
    # For a window that misses the input, PyTorch's index means nothing.
    return values, indices.where(reach == 0, -1)


def max_pool_backward(rank, gradient, x, indices, **clauses):
    indices = indices % math.prod(x.shape[2:])
    inside = torch.ones_like(indices, dtype=torch.bool)
    coordinates = torch.unravel_index(indices, x.shape[2:])
    for axis, (kernel, stride, padding, _, dilation) in enumerate(window_axes(clauses)):
        outputs = torch.arange(indices.shape[2 + axis])
        starts = outputs.reshape(-1, *[1] * (rank - axis - 1)) * stride - padding
        inside &= torch.isin(
            coordinates[axis] - starts, torch.arange(kernel) * dilation
        )
    sums = torch.zeros_like(x).flatten(2)
    sums.scatter_add_(
        2, indices.where(inside, 0).flatten(2), gradient.where(inside, 0).flatten(2)
    )
    return sums.reshape(x.shape)


def avg_pool(rank, x, **clauses):
    kernel, stride, padding, padding_end, _ = zip(*window_axes(clauses), strict=True)
    extents = x.shape[2:]
    divisor = clauses.get("divisor_override")
    if not (
        "padding_end" in clauses
        or (rank == 1 and divisor)
        or (rank == 3 and any(np.less(extents, kernel)))
    ):
        return getattr(functional, f"avg_pool{rank}d")(x, **clauses)

    def sum_windows(tensor, padding_value):
        tensor = pad(tensor, padding, padding_end, padding_value)
        tensor = pad(tensor, [0] * rank, stride)
        for axis in range(rank):
            tensor = tensor.unfold(2 + axis, kernel[axis], stride[axis]).sum(-1)
        return crop(tensor, count_windows(extents, clauses))

    counted = float(clauses.get("count_include_pad", True))
    return sum_windows(x, 0.0) / (divisor or sum_windows(torch.ones_like(x), counted))


def adaptive_avg_pool(rank, x, output_size):
    return getattr(functional, f"adaptive_avg_pool{rank}d")(x, output_size)


def pull_back(forward, rank, gradient, x, **clauses):
    if gradient.numel() == 0:
        return torch.zeros_like(x)
    x = x.clone().requires_grad_()
    y = forward(rank, x, **clauses)
    return torch.autograd.grad(y, x, gradient, create_graph=gradient.requires_grad)[0]


POOLS = {
    "max_pool": lambda *args, **clauses: max_pool(*args, **clauses)[0],
    "max_pool_with_indices": max_pool,
    "max_pool_with_indices_backward": max_pool_backward,
    "avg_pool": avg_pool,
    "avg_pool_backward": lambda *args, **clauses: pull_back(avg_pool, *args, **clauses),
    "adaptive_avg_pool": adaptive_avg_pool,
    "adaptive_avg_pool_backward": lambda rank, gradient, x: pull_back(
        adaptive_avg_pool, rank, gradient, x, output_size=gradient.shape[2:]
    ),
}


def pool_planes(pool, rank, inputs, clauses):
    """Pools each channel as a batch element, since PyTorch refuses 0 channels."""
    leading = inputs[0].shape[:-rank]
    planes = [x.reshape(math.prod(leading), 1, *x.shape[-rank:]) for x in inputs]
    results = as_tuple(pool(rank, *planes, **clauses))
    return tuple(r.reshape(*leading, *r.shape[2:]) for r in results)


def conv_transpose(rank, x, weight, bias=None, **clauses):
    convolve = getattr(functional, f"conv_transpose{rank}d")
    if "padding_end" not in clauses:
        return convolve(x, weight, bias, **clauses)
    before = -np.array(clauses.pop("padding", [0] * rank))
    after = clauses.pop("output_padding", 0) - np.array(clauses.pop("padding_end"))
    y = convolve(x, weight, **clauses)
    y = pad(y, [0] * rank, after.clip(min=0).tolist())
    y = pad(y, before.tolist(), after.clip(max=0).tolist())
    return y if bias is None else y + bias.reshape(-1, *[1] * rank)


def as_tuple(results):
    return results if isinstance(results, tuple) else (results,)


def split_rank(op):
    """Returns ("max_pool_with_indices", 2) for "max_pool2d_with_indices"."""
    match = re.fullmatch(r"(\w+)(\d)d(\w*)", op)
    return (match[1] + match[3], int(match[2])) if match else (op, None)


def evaluate(call):
    """Returns the results of an op on floats, unrounded."""
    inputs = [torch.tensor(array) for array in call.inputs]
    inputs = [x.double() if x.is_floating_point() else x.long() for x in inputs]
    family, rank = split_rank(call.op)
    if family in POOLS:
        results = pool_planes(POOLS[family], rank, inputs, call.clauses)
    elif family == "conv_transpose":
        results = conv_transpose(rank, *inputs, **call.clauses)
    elif family == "gelu_backward":
        results = DIRECT[family](*torch.broadcast_tensors(*inputs), **call.clauses)
    else:
        results = DIRECT[family](*inputs, **call.clauses)
    return [result.numpy() for result in as_tuple(results)]


def expected_results(call):
    """Returns PyTorch's results, rounded to the op's result types."""
    if call.op == "constant":
        return [call.clauses["value"]]
    if call.op == "reshape":
        return [call.inputs[0].reshape(call.result_shape)]
    results = evaluate(call)
    dtypes = [call.inputs[0].dtype] * len(results)
    dtypes[-1] = call.result_dtype or dtypes[-1]
    with np.errstate(over="ignore"):
        return [r.astype(dtype) for r, dtype in zip(results, dtypes, strict=True)]


EXACT = {"constant", "reshape", "cast", "neg", "relu", "amax"}
EXACT |= {"max_pool", "max_pool_with_indices"}
EXPONENTIAL = {"exp", "sigmoid", "log_sigmoid", "softmax", "softmin"}


def finite_magnitude(array):
    return np.where(np.isfinite(array), np.abs(array), 0).astype(np.float64)


def term_sizes(call, size):
    """Returns what each element's error scales with, beside its own `size`."""
    family, rank = split_rank(call.op)
    if rank or family == "sum":
        # A sum's error follows the sum of its terms' magnitudes.
        terms = [finite_magnitude(x) if x.dtype.kind == "f" else x for x in call.inputs]
        return np.abs(evaluate(replace(call, inputs=terms))[0])
    if family in EXPONENTIAL:
        # exp(x) magnifies the error in x, and Vulkan allows 2|x| units more.
        return size * np.abs(np.log(np.where(size > 0, size, 1)))
    if family in ("gelu", "gelu_backward"):
        # The first operand is scaled by a factor known to an absolute error.
        return finite_magnitude(call.inputs[0])
    # Vulkan's logarithm has an absolute error near 1.
    return 1 if family in ("log", "log_softmax") else 0


def allowed_error(call, expected, relative, of_terms):
    """Returns each element's tolerance: never less than one unit in the last place.

    Unlike `tuff-run --check`, this gives a small element no slack for lying in
    the same tensor as a large one.
    """
    if split_rank(call.op)[0] in EXACT:
        return 0
    info = np.finfo(expected.dtype)
    # A device may flush f32 subnormals; those of f16 are normal in f32.
    underflow = max(float(info.smallest_subnormal), float(np.finfo(np.float32).tiny))
    size = finite_magnitude(expected)
    relative = max(relative, float(info.eps))
    return relative * size + of_terms * term_sizes(call, size) + underflow
