"""Runs one drawn call in PyTorch and in Tuff, and compares the results."""

import functools

import torch

import tuff
from differential.cases import Args
from differential.compare import assert_close, get_allowed_error

# PyTorch has few ops for these.
WIDE_UNSIGNED = (torch.uint16, torch.uint32, torch.uint64)


def widen(tensor):
    if tensor.is_floating_point():
        return tensor.to(torch.float64, copy=True)
    return tensor.long() if tensor.dtype in WIDE_UNSIGNED else tensor.clone()


def as_list(results):
    return list(results) if isinstance(results, tuple | list) else [results]


def run(case, args, **settings):
    """Returns Tuff's results as tensors of PyTorch."""
    schedules = {case.op: args.schedule} if args.schedule else None
    with tuff.using(schedules=schedules, **settings):
        results = args.call(case.run or getattr(tuff.ops, case.op))
    return [
        torch.from_dlpack(r) if isinstance(r, tuff.Tensor) else torch.as_tensor(r)
        for r in as_list(results)
    ]


def get_dtypes(case, args, expected):
    """Returns the types that a result may have, given the oracle's."""
    tensors = args.tensors()
    if expected.dtype == torch.int64:
        if index_dtype := args.kwargs.get("index_dtype"):
            own = [
                x.dtype for x in tensors[:1] if x.dtype in (torch.int64, *WIDE_UNSIGNED)
            ]
            return [index_dtype, *own]
        return [torch.int64, *(x.dtype for x in tensors if x.dtype in WIDE_UNSIGNED)]
    floats = [x for x in tensors if x.is_floating_point()]
    named = torch.float64 in [
        value
        for value in (*args.args, *args.kwargs.values())
        if type(value) is torch.dtype
    ]
    if expected.dtype != torch.float64 or named or not (case.widen and floats):
        return [expected.dtype]
    deciding = [x for x in floats if x.ndim] or floats
    return [functools.reduce(torch.promote_types, (x.dtype for x in deciding))]


def check(case, args, leg):
    """Asserts that the call gives on `leg` what it gives in PyTorch."""
    given = args.map(widen if case.widen else torch.clone)
    kwargs = {k: v for k, v in given.kwargs.items() if k != "index_dtype"}
    given = Args(*given.args, **kwargs)
    expected = given.map(torch.clone).call(case.oracle)
    expected = [torch.as_tensor(result).detach() for result in as_list(expected)]

    tolerance = args.tolerance or case.tolerance
    terms = tolerance.terms(case.oracle, given, expected) if tolerance.terms else 0
    if not isinstance(terms, tuple | list):
        terms = [terms] * len(expected)

    reference = run(case, args, device="reference")
    actual = reference if leg == "reference" else run(case, args, target=leg)
    assert len(actual) == len(expected), f"expected {len(expected)} results"
    for index, (got, wanted) in enumerate(zip(actual, expected, strict=True)):
        against = "PyTorch"
        try:
            dtypes = get_dtypes(case, args, wanted)
            dtypes = [args.dtypes[index]] if args.dtypes else dtypes
            assert got.dtype in dtypes, f"the type is {got.dtype}, expected {dtypes[0]}"
            allowed = get_allowed_error(tolerance, wanted, got.dtype, terms[index])
            if tolerance.rounded and leg == "native" and got.element_size() == 2:
                allowed += (
                    torch.finfo(got.dtype).eps / 2 * given.call(tolerance.rounded)
                )
            assert_close(got, wanted, allowed, tolerance.zero_signs)
            if leg != "reference":
                against = "the reference"
                doubled = None if allowed is None else 2 * allowed
                assert_close(got, reference[index], doubled, tolerance.zero_signs)
        except AssertionError as error:
            raise AssertionError(f"result {index} against {against}: {error}") from None
