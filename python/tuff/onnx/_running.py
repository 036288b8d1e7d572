"""Runs a graph stage by stage, each as the most general program that works.

Symbols are the graph's symbolic axes and the sizes that the host has read. They
keep their names in every stage, so shapes that were equal remain known to be.

A program that serves every call has its weights compiled in. Those for one shape or
value may be many, so they share one copy on the device.
"""

import itertools
import re
import weakref
from collections.abc import Iterator, Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np

import tuff
from tuff import ops
from tuff._arrays import Array
from tuff._device import TargetLike
from tuff._dtypes import DType
from tuff._extents import Extent, are_same, parse_extent
from tuff._inference import simplify_extent
from tuff._jit import Jitted
from tuff._native import Error
from tuff._tensor import Tensor
from tuff.onnx._answers import Answer, is_sizes, leave_open, read
from tuff.onnx._functions import Functions
from tuff.onnx._graph import Graph
from tuff.onnx._inputs import Input
from tuff.onnx._stages import Cut, Held, Outcome, make_edge, trace_stage
from tuff.onnx._values import Known, Value, Want, freezing

type _Sizes = Mapping[str, int]
type _Tensors = Mapping[str, Tensor | Array]
# For each argument, its dynamic axes and their names.
type _Axes = tuple[tuple[tuple[int, str], ...], ...]


class _Form(NamedTuple):
    """One way to compile the stage that follows a cut."""

    answers: tuple[Answer, ...]
    # The symbols whose values are compiled in, which is all or none.
    fixed: tuple[tuple[str, int], ...] = ()
    is_frozen: bool = False


def _substitute(extent: Any, sizes: _Sizes) -> Any:
    if not (sizes and isinstance(extent, Extent)):
        return extent
    text = re.sub(r"\w+", lambda word: str(sizes.get(word[0], word[0])), repr(extent))
    return parse_extent(simplify_extent(text))


def _restore(cut: Cut, form: _Form, tensors: Sequence[Tensor]) -> dict[str, Value]:
    """Returns the values with which the stage after `cut` begins."""
    fixed = dict(form.fixed)
    scope: dict[str, Value] = dict(cut.known)
    for name, value in cut.known.items():
        if fixed and value.entries().dtype == object:
            entries = [_substitute(e, fixed) for e in value.entries().flat]
            scope[name] = Known(np.reshape(entries, value.shape), value.dtype)
    answers = {q.name: (q, a) for q, a in zip(cut.questions, form.answers, strict=True)}
    for (name, held), x in zip(cut.held.items(), tensors, strict=False):
        # An argument's axis can only be a symbol, and this makes it `2 * n` again.
        if not (fixed or held.shape is None or are_same(x.shape, held.shape)):
            x = ops.reshape(x, held.shape)
        scope[name] = edge = make_edge(name, x, held.dtype)
        edge.nonzeros = _substitute(held.nonzeros, fixed)
        if name in answers:
            question, answer = answers[name]
            if question.want == Want.NONZEROS:
                edge.nonzeros = answer.to_known().entries().item()
            else:
                scope[name] = answer.to_known()
    return scope


def _make_names(stem: str, taken: _Sizes) -> Iterator[str]:
    names = (f"{stem}{index}" for index in itertools.count())
    return (name for name in names if name not in taken)


def _name_axes(cut: Cut, sizes: _Sizes) -> list[dict[int, str]]:
    names = {symbol: symbol for symbol in sizes}
    fresh = _make_names("axis", sizes)
    found = []
    for held in cut.held.values():
        axes = {a: repr(e) for a, e in enumerate(held.shape or ()) if type(e) is Extent}
        names |= {text: next(fresh) for text in axes.values() if text not in names}
        found.append({axis: names[text] for axis, text in axes.items()})
    return found


def _list_forms(
    cut: Cut, answers: Sequence[Answer], sizes: _Sizes, is_general: bool
) -> list[tuple[_Form, _Sizes]]:
    """Returns the forms from the most general on, each with its symbols' values."""
    names, opened, added = _make_names("size", sizes), [], dict[str, int]()
    for question, answer in zip(cut.questions, answers, strict=True):
        is_general &= is_sizes(answer, question.want)
        answer, values = leave_open(answer, question.want, names)
        opened.append(answer)
        added |= values
    forms: list[tuple[_Form, _Sizes]] = [
        (_Form(tuple(opened), is_frozen=is_general), {**sizes, **added})
    ]
    if added:
        forms.append((_Form(tuple(answers)), sizes))
    if sizes:
        forms.append((_Form(tuple(answers), tuple(sizes.items())), {}))
    return forms


class Runner:
    """Threads may share it."""

    def __init__(
        self,
        graph: Graph,
        inputs: Sequence[Input],
        functions: Functions,
        device: str,
        target: TargetLike,
    ) -> None:
        def onnx_model(cut: Cut, form: _Form, *tensors: Tensor) -> Outcome:
            with freezing(form.is_frozen):
                scope = _restore(cut, form, tensors)
                return trace_stage(cut.nodes, scope, graph.outputs, functions)

        held = {entry.name: Held(entry.dtype, entry.extents) for entry in inputs}
        self._start = Cut(graph.nodes, graph.constants, held)
        self._inputs = inputs
        self._function = onnx_model
        self._device, self._target = device, target
        self._jitted: dict[tuple[int, bool, _Axes], Jitted[..., Outcome]] = {}
        self._untraceable = weakref.WeakKeyDictionary[Cut, set[_Form]]()

    def run(self, given: Sequence[Tensor | Array]) -> list[tuple[Tensor, DType]]:
        pairs = list(zip(self._inputs, given, strict=True))
        tensors = {entry.name: x for entry, x in pairs}
        sizes: _Sizes = {
            s: x.shape[a] for entry, x in pairs for a, s in entry.axes.items()
        }
        cut, answers = self._start, list[Answer]()
        is_general = all(entry.shape is not None for entry in self._inputs)
        for stage in itertools.count():
            forms = _list_forms(cut, answers, sizes, is_general)
            outcome, index = self._run_stage(stage, cut, forms, tensors)
            form, sizes = forms[index]
            is_general = form.is_frozen
            if outcome.cut is None:
                break
            cut = outcome.cut
            tensors |= outcome.tensors
            answers = [
                read(q, outcome.counts[q.name])
                if q.want == Want.NONZEROS
                else read(q, tensors[q.name], cut.held[q.name].dtype)
                for q in cut.questions
            ]
            tensors = {name: self._upload(tensors[name]) for name in cut.held}
        return outcome.outputs

    def _upload(self, x: Tensor | Array) -> Tensor:
        return x if isinstance(x, Tensor) else tuff.tensor(x, device=self._device)

    def _run_stage(
        self,
        stage: int,
        cut: Cut,
        forms: Sequence[tuple[_Form, _Sizes]],
        tensors: _Tensors,
    ) -> tuple[Outcome, int]:
        """Also returns the position of the first form that worked."""
        failed = []
        for index, (form, symbols) in enumerate(forms):
            is_last = index == len(forms) - 1
            if form in self._untraceable.get(cut, ()) and not is_last:
                continue
            function, arguments = self._prepare(stage, cut, form, tensors, symbols)
            try:
                outcome = function(cut, form, *arguments)
                break
            except Error:
                # Such as a symbolic axis of 1 that broadcasts, which fails at launch.
                if is_last:
                    raise
                failed.append((function, form, arguments))
        for function, form, arguments in failed:
            try:
                function.trace(cut, form, *arguments)
            except Error:
                self._untraceable.setdefault(cut, set()).add(form)
        return outcome, index

    def _prepare(
        self, stage: int, cut: Cut, form: _Form, tensors: _Tensors, symbols: _Sizes
    ) -> tuple[Jitted[..., Outcome], list[Any]]:
        """Returns a function that leaves these symbols open, and its tensors."""
        arguments = [tensors[name] for name in cut.held]
        axes = _name_axes(cut, symbols) if symbols else []
        named = {name for entry in axes for name in entry.values()}
        for symbol, size in symbols.items():
            if symbol not in named:
                # A program learns an extent from a shape, and this one takes no memory.
                arguments.append(np.empty((size, 0), np.float32))
                axes.append({0: symbol})
        key = stage, form.is_frozen, tuple(tuple(entry.items()) for entry in axes)
        if key not in self._jitted:
            self._jitted[key] = tuff.jit(
                self._function,
                static_argnums=(0, 1),
                dynamic_axes=dict(enumerate(axes, 2)),
                freeze=form.is_frozen,
                device=self._device,
                target=self._target,
            )
        return self._jitted[key], arguments
