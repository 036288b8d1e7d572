"""Runs PyTorch's own samples of its operators through the back end, in f32.

    python3 -m opinfo [--samples=N] [--device=NAME] [--complex] [PATTERN]

An operator passes if every sample that it ran matches, forward and backward. It is
refused if Tuff names what it lacks, and wrong if any value differs.
"""

import argparse
import itertools
import re
import sys
import traceback
import warnings
from collections import Counter
from unittest import mock

import torch
import torch.nn.functional as F
from torch._dynamo.exc import BackendCompilerFailed, TorchDynamoException
from torch.utils import _pytree as pytree

import tuff

# The import would forbid every other test to set PyTorch's flags.
with mock.patch("torch.backends.disable_global_flags"):
    from torch.testing._internal.common_methods_invocations import op_db

# Their results are random or unspecified, or need CUDA.
UNDETERMINED = re.compile(
    r"empty|rand|dropout|bernoulli|normal$|normal\.|cauchy|exponential|geometric|uniform"
    r"|multinomial|rrelu|fractional_max|lowrank|resize|jiterator"
)


def get_name(op):
    return f"{op.name}.{op.variant_test_name}".rstrip(".")


OPS = {
    get_name(op): op
    for op in op_db
    if op.supports_dtype(torch.float32, "cpu") and not UNDETERMINED.search(get_name(op))
}


def has_complex_samples(name):
    # PyTorch itself cannot differentiate those of these three.
    is_broken = name in ("svd", "linalg.svd", "to_sparse")
    return OPS[name].supports_dtype(torch.complex64, "cpu") and not is_broken


def evaluate(function, arguments, backward):
    """Returns the results, the arguments afterwards, and any gradients."""

    def copy(x):
        if not isinstance(x, torch.Tensor) or x.layout != torch.strided:
            return x
        whole = torch.empty(0, dtype=x.dtype).set_(x.untyped_storage().clone())
        view = whole.as_strided(x.shape, x.stride(), x.storage_offset())
        return view.requires_grad_(backward and x.requires_grad)

    args, kwargs = pytree.tree_map(copy, arguments)
    results = pytree.tree_leaves(function(*args, **kwargs))
    tensors = [
        x for x in pytree.tree_leaves((args, kwargs)) if isinstance(x, torch.Tensor)
    ]
    outputs = [y for y in results if isinstance(y, torch.Tensor) and y.requires_grad]
    inputs = [x for x in tensors if x.requires_grad]
    gradients = []
    if outputs:
        generator = torch.Generator().manual_seed(0)
        seeds = [
            torch.randn(y.shape, dtype=y.dtype, generator=generator) for y in outputs
        ]
        found = torch.autograd.grad(outputs, inputs, seeds, allow_unused=True)
        pairs = zip(inputs, found, strict=True)
        gradients = [torch.zeros_like(x) if g is None else g for x, g in pairs]
    return results, tensors, gradients


def compare(actual, expected):
    for got, wanted in zip(*map(pytree.tree_leaves, (actual, expected)), strict=True):
        if torch.is_tensor(wanted) and wanted.dtype.to_real().is_floating_point:
            finite = wanted.detach().abs().nan_to_num(0, 0, 0)
            scale = max(float(finite.max()), 1) if finite.numel() else 0
            torch.testing.assert_close(
                got, wanted, rtol=1e-4, atol=1e-5 * scale, equal_nan=True
            )
        elif isinstance(wanted, torch.Tensor):
            torch.testing.assert_close(got, wanted, equal_nan=True)
        else:
            assert got == wanted


def check_sample(op, sample, device):
    """Returns whether Tuff ran any of it, and whether there were gradients."""
    arguments = (sample.input, *sample.args), sample.kwargs
    graphs = []
    # The entry for attention wraps it to set a seed, which Dynamo cannot trace.
    operator = F.scaled_dot_product_attention if "scaled_dot" in op.name else op.op

    def backend(module, examples):
        graphs.append(module)
        return torch._dynamo.lookup_backend("tuff")(
            module, examples, {"device": device}
        )

    def function(*args, **kwargs):
        return operator(*args, **kwargs)

    expected = evaluate(function, arguments, op.supports_autograd)
    torch._dynamo.reset()
    compiled = torch.compile(function, backend=backend, fullgraph=True, dynamic=False)
    compare(evaluate(compiled, arguments, op.supports_autograd), expected)
    return bool(graphs), bool(expected[2])


def check_op(name, device, count, dtype=torch.float32):
    """Returns the verdict, and its cause."""
    op = OPS[name]
    samples = list(op.sample_inputs("cpu", dtype, requires_grad=op.supports_autograd))
    samples = [sample for sample in samples if not sample.kwargs.get("dropout_p")]
    verdict = "not traced", ""
    for sample in itertools.islice(
        samples[::-1], 0, None, -(-len(samples) // count) or 1
    ):
        try:
            with warnings.catch_warnings(action="ignore"):
                ran, has_gradients = check_sample(op, sample, device)
        except AssertionError as error:
            return "wrong", f"{sample.summary()}: {error}"
        except (tuff.Error, BackendCompilerFailed) as error:
            cause = getattr(error, "inner_exception", error)
            kind = "refused" if isinstance(cause, tuff.Error) else "not traced"
            return kind, f"{type(cause).__name__}: {cause}"
        except TorchDynamoException:
            continue
        if ran and verdict[0] != "passed with gradients":
            verdict = "passed" + " with gradients" * has_gradients, ""
    return verdict


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("pattern", nargs="?", default="")
    parser.add_argument("--samples", type=int, default=3, help="at most so many an op")
    parser.add_argument("--device", default="reference")
    parser.add_argument("--complex", action="store_true", help="in complex64 instead")
    arguments = parser.parse_args()
    dtype = torch.complex64 if arguments.complex else torch.float32
    counts = Counter()
    for name in filter(re.compile(arguments.pattern).search, OPS):
        if arguments.complex and not has_complex_samples(name):
            continue
        try:
            verdict, cause = check_op(name, arguments.device, arguments.samples, dtype)
        except Exception:
            verdict, cause = "crashed", traceback.format_exc()[-400:]
        counts[verdict] += 1
        print(f"{name}: {verdict}", " ".join(cause.split())[:400], flush=True)
    print(dict(counts))
    return bool(counts["wrong"] or counts["crashed"])


if __name__ == "__main__":
    sys.exit(main())
