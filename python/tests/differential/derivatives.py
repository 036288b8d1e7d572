"""Turns a drawn call into a function, differentiates it, and judges the result.

A derivative is again a `Function`, of the operands and of a random gradient for
each result. So the checks of first derivatives serve for second ones too.
"""

from collections.abc import Callable
from dataclasses import dataclass

import torch

import tuff
from differential.cases import Args
from differential.check import as_list, widen
from differential.compare import assert_close, magnitude
from differential.draw import FLOATS, Draw

# The error allowed against PyTorch, in units of the type that an op computes in.
UNITS = 128
# The step of the central differences, and their error relative to their terms.
STEP = 1e-6
DIFFERENCE_ERROR = 1e-6


class Finite(Draw):
    """Draws finite floats, among which are ties, zeros and the usual kinks."""

    def dtype(self, choices=FLOATS):
        return super().dtype([t for t in choices if t.is_floating_point] or choices)

    def values(self, shape, dtype, *, extreme=False, finite=False):
        return super().values(shape, dtype, finite=True)


class Smooth(Draw):
    """Draws f64 numbers that lie on no kink, unless a case puts them there."""

    def dtype(self, choices=FLOATS):
        return torch.float64 if torch.float64 in choices else super().dtype(choices)

    def values(self, shape, dtype, *, extreme=False, finite=False):
        return self.plain(shape, dtype)


def is_float(x):
    if isinstance(x, torch.Tensor):
        return x.is_floating_point()
    return x.dtype in (tuff.float16, tuff.bfloat16, tuff.float32, tuff.float64)


def floats(tensors):
    return [x for x in tensors if is_float(x)]


@dataclass(frozen=True)
class Function:
    """`ours` and `theirs` take all `operands`, and give a list of float tensors."""

    ours: Callable
    theirs: Callable
    operands: list[torch.Tensor]

    @staticmethod
    def of(case, args, run=None, oracle=None):
        def bind(function, args):
            def call(*tensors):
                rest = iter(tensors)
                return floats(as_list(args.map(lambda _: next(rest)).call(function)))

            return call

        kwargs = {k: v for k, v in args.kwargs.items() if k != "index_dtype"}
        theirs = bind(oracle or case.oracle, Args(*args.args, **kwargs))
        return Function(
            bind(run or case.run or getattr(tuff.ops, case.op), args),
            # Some oracles overwrite their operands.
            lambda *tensors: theirs(*(x.clone() for x in tensors)),
            args.tensors(),
        )

    def run(self, operands=None):
        results = tuff.jit(self.ours)(*(operands or self.operands))
        return [torch.from_dlpack(result) for result in results]

    def expect(self):
        return [y.detach() for y in self.theirs(*map(widen, self.operands))]

    def differentiate(self, gradients):
        """Returns the function that gives a gradient for each float operand."""
        count = len(self.operands)

        def ours(*tensors):
            _, pull = tuff.vjp(self.ours, *tensors[:count])
            return [dx for dx in pull(list(tensors[count:])) if dx is not None]

        def theirs(*tensors):
            inputs = [x.requires_grad_() for x in floats(tensors[:count])]
            pairs = zip(self.theirs(*tensors[:count]), tensors[count:], strict=True)
            live = [(y, dy) for y, dy in pairs if y.requires_grad]
            if not live:
                return [torch.zeros_like(x) for x in inputs]
            outputs, given = zip(*live, strict=True)
            return torch.autograd.grad(
                outputs, inputs, given, create_graph=True, materialize_grads=True
            )

        return Function(ours, theirs, [*self.operands, *gradients])


@dataclass(frozen=True)
class Derivative:
    """A function, and its derivative under random gradients of its results."""

    function: Function
    gradients: list[torch.Tensor]

    @staticmethod
    def draw(function, draw):
        with tuff.using(device="reference"):
            results = function.run()
        # A result that is not finite has no slope to compare.
        gradients = [
            draw.plain(y.shape, y.dtype).where(y.isfinite(), 0) for y in results
        ]
        return Derivative(function, gradients)

    def as_function(self):
        return self.function.differentiate(self.gradients)

    def check_against_pytorch(self, actual):
        """Allows UNITS of error, relative to the largest gradient in or out.

        Narrow floats get more, since a rule reads results that were rounded. Where
        PyTorch gives NaN, any value passes.
        """
        expected = self.as_function().expect()
        operands = floats(self.function.operands)
        assert [x.dtype for x in actual] == [x.dtype for x in operands]
        types = [x.dtype for x in operands + self.gradients]
        own = max(torch.finfo(t).eps for t in types)
        error = UNITS * min(own, torch.finfo(torch.float32).eps) + 2 * own
        for index, (got, wanted) in enumerate(zip(actual, expected, strict=True)):
            size = largest([wanted]) + largest(self.gradients)
            if got.shape == wanted.shape:
                wanted = wanted.where(~wanted.isnan(), got.double())
            try:
                assert_close(got, wanted, error * (magnitude(wanted) + size))
            except AssertionError as failure:
                raise AssertionError(f"gradient {index}: {failure}") from None

    def check_against_differences(self, actual, draw):
        """Compares the slope along a random direction in each f64 operand.

        Returns how many slopes it compared: it leaves out those on a kink.
        """
        operands = self.function.operands
        places = [place for place, x in enumerate(operands) if is_float(x)]
        run = tuff.jit(self.function.ours)

        def weigh(operands):
            pairs = zip(run(*operands), self.gradients, strict=True)
            terms = [(torch.from_dlpack(y) * dy).where(dy != 0, 0) for y, dy in pairs]
            return torch.cat([term.flatten() for term in terms])

        middle, compared = weigh(operands), 0
        for place, dx in zip(places, actual, strict=True):
            direction = draw.plain(dx.shape, dx.dtype).where(dx.isfinite(), 0)

            def move(step, place=place, direction=direction):
                moved = operands[place] + step * direction
                return weigh([*operands[:place], moved, *operands[place + 1 :]])

            ahead, behind = move(STEP), move(-STEP)
            terms = (dx * direction).where(dx.isfinite(), 0)
            allowed = DIFFERENCE_ERROR * (terms.norm() + middle.norm() / 100 + 0.01)
            bend = (ahead - 2 * middle + behind).norm() / STEP
            if not bend <= 100 * allowed:
                continue
            slope = (ahead - behind).sum() / (2 * STEP)
            error = abs(terms.sum() - slope)
            # A slight kink within the step leaves the other side straight.
            for step, end in (STEP, ahead), (-STEP, behind):
                if error > allowed + bend / 100:
                    side = (end - middle).sum() / step
                    half = (move(step / 2) - middle).sum() / (step / 2)
                    if abs(side - half) <= allowed / 2:
                        error = abs(terms.sum() - side)
            assert error <= allowed + bend / 100, (
                f"operand {place} has the slope {terms.sum()}, but differences "
                f"give {slope} ± {allowed:.3g}"
            )
            compared += bool(direction.any())
        return compared


def largest(tensors):
    return max((magnitude(x).max().item() for x in tensors if x.numel()), default=0)
