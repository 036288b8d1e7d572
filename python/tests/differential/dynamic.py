"""Runs a drawn call through a module that has `?` for some of its extents."""

import contextlib

import pytest
import torch

import tuff
from differential.cases import Args
from differential.check import run, widen
from differential.compare import assert_close, get_allowed_error
from tuff import _eager


class Hiding:
    """Which axes of a call's operands the compiler does not get to see.

    Axes of equal extent are hidden together, since an op may need them to agree.
    An extent of 1 is never hidden, since a `?` does not broadcast.
    """

    def __init__(self, draw, args):
        extents = sorted({n for x in args.tensors() for n in x.shape} - {1})
        self.draw = draw
        self.extents = [n for n in extents if draw.chance(0.7)] or extents[-1:]
        # Of these extents, some axes stay static and meet the `?` of others.
        self.partly = {n for n in self.extents[1:] if draw.chance(0.2)}
        # For each op that the call has run, whether it hid each operand's axes.
        self._masks = {}

    def reveal_one(self):
        self.extents.remove(self.draw.pick(self.extents))
        self._masks.clear()

    def _choose(self, extent):
        is_spared = extent in self.partly and self.draw.chance(0.5)
        return extent in self.extents and not is_spared

    def _hide(self, request, step):
        key = step, request.name, *(len(slot.shape) for slot in request.slots)
        if key not in self._masks:
            self._masks[key] = [list(map(self._choose, s.shape)) for s in request.slots]
        slots = []
        for slot, mask in zip(request.slots, self._masks[key], strict=True):
            shape = zip(slot.shape, mask, strict=True)
            slots.append(slot._replace(shape=tuple("?" if m else n for n, m in shape)))
        return request._replace(slots=tuple(slots))

    @contextlib.contextmanager
    def applied(self):
        """Hides the same axes each time, so that other sizes reuse the module."""
        run_op, steps = _eager._run, []

        def run_hidden(request, values):
            steps.append(request)
            return run_op(self._hide(request, len(steps)), values)

        with pytest.MonkeyPatch.context() as patch:
            patch.setattr(_eager, "_run", run_hidden)
            yield

    def __str__(self):
        masks = [mask for masks in self._masks.values() for mask in masks]
        return " ".join(f"[{''.join('.?'[m] for m in mask)}]" for mask in masks)


def resize(args, old, new):
    """Returns `args` with each axis of extent `old` cut short, or repeated."""

    def resize_tensor(x):
        for axis, extent in enumerate(x.shape):
            if extent == old:
                # Unlike indexing, this is there for every element type.
                x = torch.cat([x] * (new // old + 1), axis).narrow(axis, 0, new)
        return x.contiguous()

    resized = args.map(resize_tensor)
    return resized.within(args.tolerance).pinned(args.schedule)


def run_hidden(case, args, leg, hiding):
    with hiding.applied():
        return run(case, args, **{"device" if leg == "reference" else "target": leg})


def measure_terms(case, args, results):
    tolerance = args.tolerance or case.tolerance
    terms = 0
    # PyTorch refuses some empty operands, whose results need no tolerance.
    if tolerance.terms and all(x.numel() for x in args.tensors()):
        given = args.map(widen if case.widen else torch.clone)
        kwargs = {k: v for k, v in given.kwargs.items() if k != "index_dtype"}
        terms = tolerance.terms(case.oracle, Args(*given.args, **kwargs), results)
    return terms if isinstance(terms, tuple | list) else [terms] * len(results)


def run_static(case, args):
    """Returns the reference's results for static shapes, or None if it refuses."""
    try:
        return run(case, args, device="reference")
    except tuff.Error:
        return None


def compare(case, args, actual, expected):
    """Compares as check() compares a device with the reference."""
    tolerance = args.tolerance or case.tolerance
    terms = measure_terms(case, args, list(map(widen, expected)))
    for got, wanted, term in zip(actual, expected, terms[: len(actual)], strict=True):
        assert got.dtype == wanted.dtype
        allowed = get_allowed_error(tolerance, wanted, got.dtype, term)
        doubled = None if allowed is None else 2 * allowed
        assert_close(got, wanted, doubled, tolerance.zero_signs)
