"""ONNX's own node tests: each passes at its own tolerance, or is refused by name.

A few expect what ONNX does not specify: the numbers that NumPy draws, or its rounding
errors. They do not count as passed, and are held to what ONNX does specify.

As a script, this prints the counts on the default device, or for the cases whose
names hold one of its arguments.
"""

import collections
import functools
import random
import sys
import warnings

import numpy as np
import pytest

import tuff

onnx = pytest.importorskip("onnx")

from onnx.backend.test.loader import load_model_tests  # noqa: E402
from onnx.backend.test.runner import Runner  # noqa: E402

from tuff.onnx import Backend  # noqa: E402

# With onnx 1.24.
FLOOR = 2095
SHARE = 150


def walk(graph):
    for node in graph.node:
        yield node
        for attribute in node.attribute:
            yield from walk(attribute.g)


def is_left_out(case):
    """Strings, sequences, optionals, and the training and ML domains."""
    graph = case.model.graph
    types = [value.type for value in (*graph.input, *graph.output)]
    return (
        any(not kind.HasField("tensor_type") for kind in types)
        or any(kind.tensor_type.elem_type == onnx.TensorProto.STRING for kind in types)
        or any(
            node.domain in ("ai.onnx.ml", "ai.onnx.preview.training")
            or node.op_type.startswith(("Optional", "Sequence"))
            for node in walk(graph)
        )
    )


@functools.cache
def load_cases():
    # The cases draw their inputs from NumPy's global generator, and overflow on purpose.
    state = np.random.get_state()
    with warnings.catch_warnings(action="ignore"):
        cases = load_model_tests(kind="node")
    np.random.set_state(state)
    return sorted(cases, key=lambda case: case.name)


def to_arrays(values):
    read = onnx.numpy_helper.to_array
    return [
        read(x) if isinstance(x, onnx.TensorProto) else np.asarray(x) for x in values
    ]


def invert_dft(x):
    y = np.fft.ifft(x.astype(np.float64) @ [1, 1j], axis=1)
    return np.stack([y.real, y.imag], -1)


def attend(q, k, v, finish=np.float16, within_softmax=np.float64):
    """Evaluates each node in f64, and rounds its result to the type `finish`."""

    def node(x):
        return finish(x).astype(np.float64)

    def step(x):
        return within_softmax(x).astype(np.float64)

    q, k, v, scale = map(node, (q, k, v, q.shape[-1] ** -0.25))
    scores = node(node(q * scale) @ node(k * scale).mT)
    scores += np.triu(np.full(scores.shape[-2:], -np.inf), 1)
    powers = step(np.exp(step(scores - scores.max(-1, keepdims=True))))
    return finish(node(powers / step(powers.sum(-1, keepdims=True))) @ v)


# For the cases whose expected values are inexact, what gives the exact ones.
EXACT = {
    "test_attention_4d_causal_fp16_expanded": attend,
    "test_dft_inverse": lambda x, axis: invert_dft(x),
    "test_dft_inverse_opset19": invert_dft,
}


def is_drawn(case):
    draws = ("test_bernoulli", "test_training_dropout")
    return case.name.startswith(draws) and "zero_ratio" not in case.name


def check_draw(case, inputs, outputs, expected):
    """Checks all but which elements were chosen. See also test_onnx_random.py."""
    assert [(y.dtype, y.shape) for y in outputs] == [
        (y.dtype, y.shape) for y in expected
    ]
    if "bernoulli" in case.name:
        assert np.isin(outputs[0], [0, 1]).all()
    else:
        x, ratio, _ = inputs
        kept = outputs[1] if len(outputs) > 1 else outputs[0] != 0
        assert 0 < kept.sum() < kept.size
        np.testing.assert_allclose(
            outputs[0], x * kept / (1 - ratio), case.rtol, case.atol
        )


def judge(case):
    """Returns "passed", "exact", "drawn", "refused" or "wrong", and the reason."""
    verdict = "exact" if case.name in EXACT else "drawn" if is_drawn(case) else "passed"
    try:
        prepared = Backend.prepare(case.model)
        for data in case.data_sets:
            inputs, expected = map(to_arrays, data)
            outputs = prepared.run(inputs)
            if verdict == "exact":
                expected = [EXACT[case.name](*inputs).astype(expected[0].dtype)]
            if verdict == "drawn":
                check_draw(case, inputs, outputs, expected)
            else:
                Runner.assert_similar_outputs(expected, outputs, case.rtol, case.atol)
    except tuff.Error as error:
        is_named = any(node.op_type in str(error) for node in walk(case.model.graph))
        is_refusal = is_named and "not supported" in str(error)
        return "refused" if is_refusal else "wrong", str(error)
    except AssertionError as error:
        return "wrong", str(error)
    return verdict, ""


def judge_all(cases):
    verdicts = collections.defaultdict(dict)
    for case in cases:
        verdict, reason = ("left out", "") if is_left_out(case) else judge(case)
        verdicts[verdict][case.name] = reason
    return verdicts


def test_every_case_passes_or_is_refused_in_the_interpreter():
    with tuff.using(device="reference"):
        verdicts = judge_all(load_cases())
    assert verdicts["wrong"] == {}
    assert len(verdicts["passed"]) >= FLOOR


def test_a_share_of_the_cases_passes_on_the_device():
    cases = [case for case in load_cases() if not is_left_out(case)]
    share = random.Random(0).sample(cases, SHARE)
    verdicts = judge_all(share)
    with tuff.using(device="reference"):
        assert verdicts["refused"].keys() == judge_all(share)["refused"].keys()
    assert verdicts["wrong"] == {}


def find_case(name):
    (case,) = (case for case in load_cases() if case.name == name)
    ((inputs, (expected,)),) = case.data_sets
    return case, to_arrays(inputs), expected


@pytest.mark.parametrize("name", EXACT)
def test_an_exact_evaluation_agrees_with_tuff_and_not_with_the_case(name, everywhere):
    case, inputs, expected = find_case(name)
    exact = EXACT[name](*inputs).astype(np.float64)
    assert not np.allclose(exact, expected, case.rtol, case.atol)
    assert judge(case) == ("exact", "")


def test_the_attention_case_rounds_within_its_softmax(everywhere):
    case, inputs, expected = find_case("test_attention_4d_causal_fp16_expanded")
    (actual,) = Backend.run_model(case.model, inputs)
    np.testing.assert_array_equal(expected, attend(*inputs, within_softmax=np.float16))
    np.testing.assert_array_equal(actual, attend(*inputs))
    unrounded = attend(*inputs, finish=np.float64)
    own, theirs = (np.abs(y / unrounded - 1).max() for y in (actual, expected))
    assert own < theirs < case.rtol


if __name__ == "__main__":
    words = sys.argv[1:] or [""]
    found = judge_all(c for c in load_cases() if any(word in c.name for word in words))
    for kind in "refused", "wrong":
        for name, reason in found[kind].items():
            print(f"{kind}: {name}: {' '.join(reason.split())[:300]}")
    print(", ".join(f"{len(names)} {kind}" for kind, names in sorted(found.items())))
