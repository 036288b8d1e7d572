"""Says how far rounding can move each value of a program.

PyTorch evaluates each op in f64 several times over. The first sample rounds as the
reference interpreter does. The others add noise of the size of a device's errors,
and keep or drop the roundings that fusion may drop. A program is fit to be a test
only if the samples stay well within the tolerances of `--check`, and no discrete
result changes when its operands move by many times their spread.
"""

from dataclasses import dataclass, replace

import torch

from programs.ir import DTYPES, FLOATS

# The tolerances of `--check`: relative and of the scale, then absolute.
TOLERANCES = {
    "f64": (1e-12, 2.0**-1022),
    "f32": (1e-5, 2.0**-126),
    "f16": (2.0**-10, 2.0**-24),
    "bf16": (2.0**-7, 2.0**-126),
}
HALF_ULP = {"f64": 2.0**-53, "f32": 2.0**-24, "f16": 2.0**-11, "bf16": 2.0**-8}
NARROW = ("f16", "bf16")


def _names(text):
    return frozenset(text.split())


# Ops whose float results are elements of their operands.
MOVES = _names(
    """constant reshape flatten squeeze unsqueeze permute transpose movedim expand
    repeat slice narrow split flip roll cat stack pad slice_assign unfold_copy tril
    index_select gather embedding where masked_fill neg abs relu maximum minimum clamp
    amax amin max_with_indices cummax sort topk max_pool1d max_pool2d ones_like
    zeros_like max_pool1d_with_indices max_pool2d_with_indices detach"""
)
# Ops that only add and multiply, and so are exact on small, round numbers.
RING = _names(
    """add sub mul square sum cumsum matmul linear conv1d conv2d conv_transpose1d
    conv_transpose2d index_add scatter_add"""
)
# Ops whose constant weights may absorb a later scale, and are then rounded again.
LAYERS = _names("linear conv1d conv2d conv_transpose1d conv_transpose2d")
JUMPS = _names("floor ceil round trunc sign")
# Ops whose gradients jump.
KINKS = _names(
    """abs relu leaky_relu hardtanh hardswish elu maximum minimum clamp amax amin sort
    topk cummax max_with_indices max_pool1d max_pool2d max_pool1d_with_indices
    max_pool2d_with_indices"""
)
# Ops that take a difference of terms near 1, whatever the size of the result.
CANCELS = _names("log_softmax logsumexp")
# Ops for which the order of the work cannot change where NaN and infinities go.
TAKES_SPECIALS = (MOVES - _names("sort topk cummax clamp")) | _names(
    "add sub mul square sum mean matmul tanh sigmoid exp cast eq ne lt le gt ge isnan"
)


class Unfit(Exception):
    """The program is invalid, or would not make a fair test."""


@dataclass
class Estimate:
    # For each call, one tensor or as many as there are samples.
    calls: list
    # Whether every correct implementation gives the same bits.
    exact: bool = True
    # The narrowest float that the value has been rounded to along the way.
    grade: str = "f64"


def get_excess(actual, expected, element):
    """Returns the worst error as a multiple of what `--check` allows."""
    same = (actual == expected) | (actual.isnan() & expected.isnan())
    if same.all():
        return 0.0
    if element not in FLOATS or not (actual[~same] - expected[~same]).isfinite().all():
        return float("inf")
    relative, absolute = TOLERANCES[element]
    size = expected.abs().nan_to_num(0, 0)
    allowed = relative * (size + size.max()) + absolute
    return ((actual - expected).abs() / allowed)[~same].max().item()


def round_to(tensor, element):
    if element not in FLOATS:
        return tensor.to(DTYPES[element])
    rounded = tensor.detach().to(FLOATS[element]).double()
    return tensor + (rounded - tensor.detach()) if tensor.requires_grad else rounded


def _pick(samples, number):
    return samples and samples[min(number, len(samples) - 1)]


def _is_round(tensor):
    return bool(((tensor * 16 % 1 == 0) & (tensor.abs() <= 16)).all())


def _get_size(tensor):
    return tensor.detach().abs().nan_to_num(0, 0).max() if tensor.numel() else 0


class Model:
    """`margins` is how many times narrow and wide floats must fit their tolerance.

    The layers in `rounded` count as inexact if their weights are constant.
    """

    def __init__(self, calls, samples=4, margins=(2, 4), rounded=frozenset()):
        self.rounded = rounded
        self.calls = calls
        self.samples = samples
        self.margins = margins
        self.noise = torch.Generator().manual_seed(0)
        self.estimates = {}
        self.constants = set()

    def bind(self, argument):
        self.estimates[argument] = Estimate([[tensor] for tensor in argument.data])

    def run(self, function):
        """Raises Unfit unless the program's results can be judged."""
        for argument in function.arguments:
            self.bind(argument)
        for statement in function.statements:
            self.step(statement)
        if not all(self.fits(self.estimates[v], v.element) for v in function.results):
            raise Unfit("a result is too inexact")

    def step(self, statement):
        estimates = self.evaluate(statement)
        self.estimates.update(zip(statement.results, estimates, strict=True))

    def fits(self, estimate, element):
        return estimate.exact or all(
            get_excess(sample.detach(), samples[0].detach(), element)
            <= 1 / self.margins[element not in NARROW]
            for samples in estimate.calls
            for sample in samples[1:]
        )

    def evaluate(self, statement):
        operands = [value and self.estimates[value] for value in statement.operands]
        if statement.bodies:
            results = getattr(self, f"_evaluate_{statement.name}")(statement, operands)
        else:
            results = self._evaluate_op(statement, operands)
        for value, estimate in zip(statement.results, results, strict=True):
            if value.is_float and not estimate.exact:
                estimate.grade = max(estimate.grade, value.element, key=HALF_ULP.get)
                if not self.fits(estimate, estimate.grade):
                    raise Unfit(f"{statement.name} is too inexact")
        return results

    def _signs(self, tensor):
        return torch.randint(2, tensor.shape, generator=self.noise).double() * 2 - 1

    def _shake(self, tensor, amount):
        if tensor is None or not tensor.is_floating_point():
            return tensor
        spread = torch.rand(tensor.shape, generator=self.noise, dtype=torch.float64)
        return tensor * (1 + (2 * spread - 1) * amount)

    def _evaluate_op(self, op, operands):
        present = [operand for operand in operands if operand]
        exact = all(operand.exact for operand in present)
        grade = max((o.grade for o in present), key=HALF_ULP.get, default="f64")
        if all(value in self.constants for value in op.operands if value):
            self.constants.update(op.results)
        calls = []
        lossless = op.name not in self.rounded or op.operands[1] not in self.constants
        for call in range(self.calls):
            samples = [operand and operand.calls[call] for operand in operands]
            first = [_pick(s, 0) for s in samples]
            ideal = self._compute(op, call, first)
            self._check_range(op, first, ideal)
            if not exact:
                self._check_stable(op, call, samples, ideal)
            lossless &= self._is_lossless(op, exact, first, ideal)
            calls.append(samples)

        calls = [self._sample(op, c, s, lossless) for c, s in enumerate(calls)]
        results = []
        for number, value in enumerate(op.results):
            tensors = [[sample[number] for sample in call] for call in calls]
            if not value.is_float or op.name in JUMPS:
                results.append(Estimate([[call[0].detach()] for call in tensors]))
            elif exact and lossless:
                results.append(Estimate(tensors))
            else:
                results.append(Estimate(tensors, False, grade))
        return results

    @staticmethod
    def _compute(op, call, tensors):
        results = op.compute(call, *tensors)
        return list(results) if isinstance(results, tuple | list) else [results]

    @staticmethod
    def _check_range(op, operands, results):
        """Keeps clear of overflow and underflow, and of making NaN or infinities."""
        finite = all(t is None or t.isfinite().all() for t in operands)
        if not finite and op.name not in TAKES_SPECIALS:
            raise Unfit("an operand is not finite")
        for result in results:
            if result.is_floating_point() and op.name not in MOVES:
                size = result.detach().abs()
                size = size if finite else size.nan_to_num(0, 0)
                if not ((size == 0) | ((size > 1e-12) & (size < 1e4))).all():
                    raise Unfit("a result is out of range")

    @staticmethod
    def _is_lossless(op, exact, operands, results):
        """Returns whether the op adds no error to that of its operands."""
        element = op.results[0].element
        if op.name in MOVES | JUMPS or element not in FLOATS:
            return True
        if op.name == "cast":
            source = op.operands[0].element
            return exact or (source not in NARROW and source == element)
        return (
            exact
            and op.name in RING
            and all(_is_round(t) for t in operands if t is not None)
            and torch.equal(round_to(results[0], element), results[0])
        )

    def _sample(self, op, call, operands, lossless):
        count = max((len(s) for s in operands if s), default=1)
        samples = []
        for number in range(count if lossless else self.samples):
            tensors = [_pick(s, number) for s in operands]
            if number and not lossless:
                samples.append(self._compute_with_noise(op, call, tensors, number))
                continue
            results = self._compute(op, call, tensors)
            if op.name not in MOVES or number == 0:
                pairs = zip(results, op.results, strict=True)
                results = [round_to(tensor, value.element) for tensor, value in pairs]
            samples.append(results)
        return samples

    def _compute_with_noise(self, op, call, tensors, number):
        element = op.results[0].element
        if op.name == "cast":
            # An inexact operand may lie on either side of a rounding boundary.
            return [round_to(self._shake(tensors[0], HALF_ULP[element]), element)]
        unit = HALF_ULP["f64" if element == "f64" else "f32"]
        tensors = [self._shake(tensor, 3 * unit) for tensor in tensors]
        results = [self._shake(t, 6 * unit) for t in self._compute(op, call, tensors)]
        if op.name in CANCELS:
            results = [t + 2 * unit * self._signs(t) for t in results]
        # The second sample is all fused, the third not at all, and later ones partly.
        if number == 2 or (number > 2 and self._signs(torch.empty(())) > 0):
            return [round_to(tensor, element) for tensor in results]
        return results

    def _check_stable(self, op, call, operands, ideal):
        """Checks that what is discrete stays as it is when the operands move."""
        kinked = op.name in KINKS and ideal[0].requires_grad
        discrete = [op.name in JUMPS or not v.is_float for v in op.results]
        if not (kinked or any(discrete)):
            return
        weights = self._signs(ideal[0]).cumsum(-1) if kinked else None

        def observe(tensors):
            results = self._compute(op, call, tensors)
            seen = [t.double() for t, d in zip(results, discrete, strict=True) if d]
            if kinked:
                leaves = [t for t in tensors if t is not None and t.requires_grad]
                seen += torch.autograd.grad(results[0], leaves, weights)
            return seen

        def move(samples, sign):
            if not samples or not samples[0].is_floating_point():
                return _pick(samples, 0)
            stack = torch.stack(samples).detach()
            spread = (stack - stack[0]).abs().nan_to_num(0, 0).amax(0)
            sign = self._signs(spread) if sign is None else sign
            moved = stack[0] + 4 * self.margins[1] * spread * sign
            return moved.requires_grad_(kinked)

        expected = observe([move(samples, 0) for samples in operands])
        for sign in [1, -1] + [None] * 2 * self.samples:
            signs = [sign and sign * (-1) ** i for i in range(len(operands))]
            seen = observe(list(map(move, operands, signs)))
            for actual, wanted in zip(seen, expected, strict=True):
                if not torch.allclose(actual, wanted, 0, 0.1, equal_nan=True):
                    raise Unfit(f"{op.name} is near a jump")

    def _evaluate_body(self, body, operands):
        self.estimates.update(zip(body.arguments, operands, strict=True))
        for statement in body.statements:
            self.step(statement)
        return [replace(self.estimates[value]) for value in body.results]

    def _evaluate_call(self, op, operands):
        return self._evaluate_body(op.bodies[0], operands)

    def _evaluate_for(self, op, operands):
        carried = [replace(operand) for operand in operands[: len(op.results)]]
        for _ in range(op.clauses["steps"]):
            fixed = operands[len(carried) :]
            carried = self._evaluate_body(op.bodies[0], carried + fixed)
        return carried

    def _evaluate_if(self, op, operands):
        taken = [bool(samples[0]) for samples in operands[0].calls]
        branches = [self._evaluate_body(body, operands[1:]) for body in op.bodies]
        return [
            Estimate(
                [(one if t else other).calls[call] for call, t in enumerate(taken)],
                one.exact and other.exact,
                max(one.grade, other.grade, key=HALF_ULP.get),
            )
            for one, other in zip(*branches, strict=True)
        ]

    def watch(self, estimate):
        """Returns a copy whose every sample autograd can differentiate by."""
        calls = [
            [_pick(samples, n).clone().requires_grad_() for n in range(self.samples)]
            for samples in estimate.calls
        ]
        return replace(estimate, calls=calls)

    def _evaluate_vjp(self, op, operands):
        body, wrt = op.bodies[0], op.clauses["wrt"]
        seeds, inputs = operands[: len(body.results)], operands[len(body.results) :]
        tensors = [samples[0] for operand in operands for samples in operand.calls]
        if not all(tensor.isfinite().all() for tensor in tensors):
            raise Unfit("an operand is not finite")
        nested = any(tensor.requires_grad for tensor in tensors)
        inputs = [self.watch(x) if i in wrt else x for i, x in enumerate(inputs)]
        outputs = self._evaluate_body(body, inputs)
        elements = [v.element for s in body.walk() for v in s.results if v.is_float]
        elements += [body.arguments[i].element for i in wrt]
        grade = max([*elements, *(o.grade for o in operands)], key=HALF_ULP.get)

        def differentiate(call, number):
            def take(estimates):
                return [_pick(e.calls[call], number) for e in estimates]

            unit = 4 * HALF_ULP[grade] if number else 0
            leaves = take(inputs[i] for i in wrt)
            # Zeros tie in the inputs that no output depends on.
            total = sum((0 * leaf).sum() for leaf in leaves)
            for output, seed in zip(take(outputs), take(seeds), strict=True):
                total = total + (output * self._shake(seed, unit)).sum()
            gradients = torch.autograd.grad(
                total, leaves, retain_graph=True, create_graph=nested
            )
            # A derivative such as 1 - tanh(x)^2 is only as accurate as its terms.
            floor = unit / 4 * max(map(_get_size, take(seeds)))
            return [
                self._shake(g, unit) + floor * self._signs(g) * (g != 0)
                for g in gradients
            ]

        calls = [
            [differentiate(call, number) for number in range(self.samples)]
            for call in range(self.calls)
        ]
        results = outputs if op.clauses["with_results"] else []
        for position in range(len(wrt)):
            tensors = [[sample[position] for sample in call] for call in calls]
            if not all(call[0].abs().lt(1e4).all() for call in tensors):
                raise Unfit("a gradient is out of range")
            results.append(Estimate(tensors, False, grade))
        if not nested:
            for result in results:
                result.calls = [[t.detach() for t in call] for call in result.calls]
        return results
