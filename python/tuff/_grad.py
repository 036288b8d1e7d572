"""Reverse-mode derivatives of Python functions, which the compiler works out."""

from __future__ import annotations

import functools
import threading
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from tuff import _keys, ops
from tuff._arguments import Arguments, Roles
from tuff._arrays import Array
from tuff._device import choose_options
from tuff._dtypes import describe, get_element, is_float
from tuff._eager import as_operand
from tuff._errors import find_caller, locate, make_error
from tuff._extents import may_be_same
from tuff._jit import Jitted, find_device, get_title, jit
from tuff._native import Error
from tuff._program import Parameter, Program
from tuff._tensor import Tensor, tensor
from tuff._trace import Trace, active, get_type
from tuff._trees import Structure, flatten, flatten_like, name_leaves, unflatten


def _is_differentiable(leaf: Any) -> bool:
    if isinstance(leaf, float | np.floating):
        return True
    return hasattr(type(leaf), "__dlpack__") and is_float(as_operand(leaf).dtype)


def _define_like(trace: Trace, op: str, value: Any) -> Tensor:
    """Appends an op whose result has the type of its one operand."""
    value = trace.lift(value)
    element = get_element(value.dtype)
    name = trace.define(
        f"tuff.{op} {trace.get_name(value, element)} : {get_type(value)}"
    )
    return trace.make_tensor(name, element, value.shape)


class _Pullback:
    """Traces a function, and then any number of products with its Jacobian."""

    def __init__(
        self,
        trace: Trace,
        name: str,
        function: Callable[..., Any],
        args: Sequence[Any],
        has_aux: bool,
    ) -> None:
        self._trace = trace
        self._name = name
        leaves: list[Any] = []
        self._structure = flatten(tuple(args), leaves)
        self._inputs = self._lift(leaves, lambda x: _define_like(trace, "watch", x))
        watched = (
            x if w is None else w for x, w in zip(leaves, self._inputs, strict=True)
        )
        trace.gradient_depth += 1
        try:
            result = function(*unflatten(self._structure, watched))
        finally:
            trace.gradient_depth -= 1
        self.aux = None
        if has_aux:
            if not (isinstance(result, list | tuple) and len(result) == 2):
                message = "expects a pair (result, aux) from the function under has_aux"
                raise make_error(name, f"{message}, but got {_describe(result)}")
            result, self.aux = result
        leaves = []
        self.result_structure = flatten(result, leaves)
        # A tensor for each leaf of the result that has a gradient, and else None.
        self.outputs = self._lift(leaves, trace.lift)
        lifted = (
            x if y is None else y for x, y in zip(leaves, self.outputs, strict=True)
        )
        self.result = unflatten(self.result_structure, lifted)

    def _lift(
        self, leaves: Sequence[Any], lift: Callable[[Any], Tensor]
    ) -> list[Tensor | None]:
        try:
            return [lift(x) if _is_differentiable(x) else None for x in leaves]
        except Error as error:
            raise locate(self._name, error) from None

    def __call__(self, gradient: Any) -> tuple[Any, ...]:
        try:
            return self.pull(_match(self.result_structure, self.outputs, gradient))
        except Error as error:
            raise locate(self._name, error) from None

    def pull(self, gradients: Sequence[Any]) -> tuple[Any, ...]:
        trace = self._trace
        if active.get() is not trace:
            raise Error(f"the pullback has escaped from the trace of {trace.title}")
        outputs, seeds = [], []
        for output, gradient in zip(self.outputs, gradients, strict=True):
            if output is not None and gradient is not None:
                seed = trace.lift(gradient, get_element(output.dtype))
                if seed.dtype != output.dtype:
                    seed = seed.astype(output.dtype)
                outputs.append(output)
                seeds.append(seed if seed.shape else ops.expand(seed, output.shape))
        inputs = [x for x in self._inputs if x is not None]
        if outputs and inputs:
            results = _write_pullback(trace, outputs, seeds, inputs)
        else:
            results = list(map(ops.zeros_like, inputs))
        found = iter(results)
        leaves = (None if x is None else next(found) for x in self._inputs)
        return tuple(unflatten(self._structure, leaves))


def _write_pullback(
    trace: Trace, outputs: list[Tensor], seeds: list[Tensor], inputs: list[Tensor]
) -> list[Tensor]:
    operands = [*outputs, *seeds, *inputs]
    used = ", ".join(trace.get_name(x, get_element(x.dtype)) for x in operands)
    names = [trace.make_name() for _ in inputs]
    trace.write(
        f"{', '.join(names)} = tuff.pullback {used} outputs = {len(outputs)} : "
        f"({', '.join(map(get_type, operands))}) -> ({', '.join(map(get_type, inputs))})"
    )
    return [
        trace.make_tensor(name, get_element(x.dtype), x.shape)
        for name, x in zip(names, inputs, strict=True)
    ]


def _match(
    structure: Structure, outputs: Sequence[Tensor | None], gradient: Any
) -> list[Any]:
    """Returns the leaves of `gradient`, with None for any that counts for nothing."""
    if structure is None and isinstance(gradient, list):
        gradient = as_operand(gradient)
    leaves = flatten_like(structure, gradient, "the gradient")
    names = name_leaves(structure, "the gradient")
    matched = []
    for name, output, leaf in zip(names, outputs, leaves, strict=True):
        if output is None:
            leaf = None
        elif leaf is not None and not isinstance(leaf, int | float):
            leaf = as_operand(leaf)
            if leaf.shape and not may_be_same(leaf.shape, output.shape):
                raise Error(
                    f"expects {name} to have the result's shape {output.shape}, "
                    f"but got {leaf.shape}"
                )
        matched.append(leaf)
    return matched


def _describe(value: Any) -> str:
    if isinstance(value, Tensor):
        return describe(value.dtype, value.shape)
    return f"a {value.__class__.__name__}"


def _differentiate(
    name: str, function: Callable[..., Any], argnums: int | Sequence[int], has_aux: bool
) -> Jitted[..., Any]:
    if not callable(function):
        raise make_error(name, f"expects a function, but got {_describe(function)}")
    chosen = list(argnums) if isinstance(argnums, Sequence) else [argnums]
    if not (chosen and all(isinstance(index, int) for index in chosen)):
        raise make_error(name, f"expects one or more positions, not {argnums!r}")

    @functools.wraps(function, updated=())
    def derivative(*args: Any, **kwargs: Any) -> Any:
        positions = _check_positions(name, chosen, args)

        def partial(*values: Any) -> Any:
            changed = dict(zip(positions, values, strict=True))
            return function(*(changed.get(i, x) for i, x in enumerate(args)), **kwargs)

        trace = active.get()
        assert trace
        pull = _Pullback(trace, name, partial, [args[i] for i in positions], has_aux)
        value = pull.result
        if not (
            isinstance(value, Tensor) and is_float(value.dtype) and not value.shape
        ):
            raise make_error(
                name,
                f"expects {get_title(function)} to return a float of rank 0, but got "
                f"{_describe(value)}; reduce it, set has_aux, or use tuff.vjp",
            )
        gradients = pull(1.0)
        result = gradients if isinstance(argnums, Sequence) else gradients[0]
        if name == "value_and_grad":
            return ((value, pull.aux) if has_aux else value), result
        return (result, pull.aux) if has_aux else result

    if isinstance(function, Jitted):
        return function._derive(derivative)
    return jit(derivative)


def _check_positions(
    name: str, chosen: Sequence[int], args: Sequence[Any]
) -> list[int]:
    for index in chosen:
        if not -len(args) <= index < len(args):
            message = (
                f"argnums has {index}, but the call passes {len(args)} by position"
            )
            raise make_error(name, message)
        leaves: list[Any] = []
        flatten(args[index], leaves)
        if not any(map(_is_differentiable, leaves)):
            message = f"expects floats in argument {index}"
            raise make_error(name, f"{message}, but got {_describe(args[index])}")
    positions = [index % len(args) for index in chosen]
    if len(set(positions)) < len(positions):
        raise make_error(name, f"argnums repeats an argument: {tuple(chosen)}")
    return positions


def grad(
    function: Callable[..., Any],
    argnums: int | Sequence[int] = 0,
    has_aux: bool = False,
) -> Jitted[..., Any]:
    """Returns a jitted function that gives the gradient of a float of rank 0.

    The gradient is nested as argument `argnums` is, with None for each leaf that is
    no float; for a sequence of positions, it is a tuple of those. Under `has_aux`,
    `function` returns `(value, aux)`, and the new one `(gradient, aux)`.
    """
    return _differentiate("grad", function, argnums, has_aux)


def value_and_grad(
    function: Callable[..., Any],
    argnums: int | Sequence[int] = 0,
    has_aux: bool = False,
) -> Jitted[..., Any]:
    """Like `grad`, but the new function gives `(what function returns, gradient)`."""
    return _differentiate("value_and_grad", function, argnums, has_aux)


class _DeferredPullback:
    """A pullback outside any trace, whose program runs the forward ops again."""

    def __init__(
        self, function: Callable[..., Any], args: Sequence[Any], has_aux: bool
    ) -> None:
        self._function, self._has_aux = function, has_aux
        self._place = find_caller()
        leaves: list[Any] = []
        structure = flatten(tuple(args), leaves)
        self._options = choose_options(find_device(leaves))
        try:
            # An array may change before the pullback is called.
            self._args = unflatten(structure, map(self._upload, leaves))
            arguments = Arguments(Roles(function, (), (), {}), self._args, {})
        except Error as error:
            raise locate("vjp", error) from None
        self._tensors = arguments.tensors
        trace = self._trace = Trace(get_title(function), self._options.device)
        with trace.recording():
            self._parameters, traced, _ = arguments.trace(trace)
            pull = self._pull = _Pullback(trace, "vjp", function, traced, has_aux)
            forward = self._finish([], (pull.result, pull.aux))
        self._forward_length = len(trace.root.lines)
        self._forward_constants = dict(trace.root.constants)
        self._keys = forward.draw_keys(trace.tape.values)
        self._programs: dict[object, Program] = {}
        self._lock = threading.Lock()
        self.result, self.aux = forward.run(
            self._tensors, trace.tape.values, self._keys
        )

    def _upload(self, leaf: Any) -> Any:
        if type(leaf) is Tensor or not hasattr(type(leaf), "__dlpack__"):
            return leaf
        return tensor(leaf, device=self._options.device)

    def _finish(self, seeds: Sequence[Tensor], result: Any) -> Program:
        parameters = [*self._parameters, *map(Parameter, seeds)]
        return Program(self._trace, parameters, result, self._options, self._place)

    def __call__(self, gradient: Any) -> tuple[Any, ...]:
        if trace := active.get():
            seeds = zip(self._trace.keys.values(), self._keys, strict=True)
            with _keys.replaying([key for seed, key in seeds if seed is None]):
                pull = _Pullback(
                    trace, "vjp", self._function, self._args, self._has_aux
                )
            return pull(gradient)
        outputs = self._pull.outputs
        try:
            leaves = _match(self._pull.result_structure, outputs, gradient)
            given: list[Tensor | Array | None] = [
                tensor(x, y.dtype, self._options.device)
                if isinstance(x, int | float) and y is not None
                else x
                for x, y in zip(leaves, outputs, strict=True)
            ]
            types = [x if x is None else (get_element(x.dtype), x.shape) for x in given]
        except Error as error:
            raise locate("vjp", error) from None
        with self._lock:
            if (key := tuple(types)) not in self._programs:
                self._programs[key] = self._trace_backward(types)
        inputs = [*self._tensors, *(x for x in given if x is not None)]
        return tuple(
            self._programs[key].run(inputs, self._trace.tape.values, self._keys)
        )

    def _trace_backward(self, types: Sequence[Any]) -> Program:
        trace = self._trace
        del trace.root.lines[self._forward_length :]
        trace.root.constants = dict(self._forward_constants)
        with trace.recording():
            seeds = [t and trace.make_tensor(trace.make_name(), *t) for t in types]
            gradients = self._pull.pull(seeds)
            return self._finish([s for s in seeds if s is not None], gradients)


def vjp(function: Callable[..., Any], *args: Any, has_aux: bool = False) -> Any:
    """Returns `function(*args)`, and a function `pull` for its gradients.

    `pull` takes the gradient of the result, nested as the result is, with None for
    zeros. It returns a tuple with the gradient of each argument. Under `has_aux`,
    `function` returns `(result, aux)`, and `vjp` gives `(result, pull, aux)`.
    """
    if not callable(function):
        raise make_error("vjp", f"expects a function, but got {_describe(function)}")
    pull: _Pullback | _DeferredPullback
    if trace := active.get():
        pull = _Pullback(trace, "vjp", function, args, has_aux)
    else:
        pull = _DeferredPullback(function, args, has_aux)
    return (pull.result, pull, pull.aux) if has_aux else (pull.result, pull)


def stop_gradient(value: Any) -> Any:
    """Returns the same values, through which no gradient flows. They may be nested."""
    trace = active.get()
    if trace is None:
        return value
    leaves: list[Any] = []
    structure = flatten(value, leaves)
    try:
        detached = [
            _define_like(trace, "detach", x)
            if isinstance(x, Tensor) and is_float(x.dtype)
            else x
            for x in leaves
        ]
    except Error as error:
        raise locate("stop_gradient", error) from None
    return unflatten(structure, iter(detached))
