"""ONNX's own node tests: each passes at its own tolerance, or is refused by name.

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
FLOOR = 2094
# These miss their tolerance by rounding: the transforms expect 1.9e-7 for a 0, and two
# of the float16 results are two units off in the last place.
MISSES = {
    "test_attention_4d_causal_fp16_expanded",
    "test_dft_inverse",
    "test_dft_inverse_opset19",
}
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


def judge(case):
    """Returns "passed", "refused" or "wrong", and the reason."""
    try:
        prepared = Backend.prepare(case.model)
        for inputs, expected in case.data_sets:
            outputs = prepared.run(to_arrays(inputs))
            Runner.assert_similar_outputs(
                to_arrays(expected), outputs, case.rtol, case.atol
            )
    except tuff.Error as error:
        is_named = any(node.op_type in str(error) for node in walk(case.model.graph))
        is_refusal = is_named and "not supported" in str(error)
        return "refused" if is_refusal else "wrong", str(error)
    except AssertionError as error:
        return "wrong", str(error)
    return "passed", ""


def judge_all(cases):
    verdicts = collections.defaultdict(dict)
    for case in cases:
        verdict, reason = ("left out", "") if is_left_out(case) else judge(case)
        verdicts[verdict][case.name] = reason
    return verdicts


def test_every_case_passes_or_is_refused_in_the_interpreter():
    with tuff.using(device="reference"):
        verdicts = judge_all(load_cases())
    assert {n: why for n, why in verdicts["wrong"].items() if n not in MISSES} == {}
    assert len(verdicts["passed"]) >= FLOOR


def test_a_share_of_the_cases_passes_on_the_device():
    cases = [
        case for case in load_cases() if not (is_left_out(case) or case.name in MISSES)
    ]
    share = random.Random(0).sample(cases, SHARE)
    verdicts = judge_all(share)
    with tuff.using(device="reference"):
        assert verdicts["refused"].keys() == judge_all(share)["refused"].keys()
    assert verdicts["wrong"] == {}


if __name__ == "__main__":
    words = sys.argv[1:] or [""]
    found = judge_all(c for c in load_cases() if any(word in c.name for word in words))
    for kind in "refused", "wrong":
        for name, reason in found[kind].items():
            print(f"{kind}: {name}: {' '.join(reason.split())[:300]}")
    print(", ".join(f"{len(names)} {kind}" for kind, names in sorted(found.items())))
