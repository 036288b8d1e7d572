"""The CTC loss at its edges, where every class is equally likely."""

import math

import numpy as np
import pytest

import tuff
from tuff import ops

pytestmark = pytest.mark.usefixtures("everywhere")


def problem(time, targets, input_lengths, target_lengths):
    log_probs = np.full((time, len(input_lengths), 3), -math.log(3), np.float32)
    lists = (targets, input_lengths, target_lengths)
    return [log_probs, *(np.array(values, np.int64) for values in lists)]


def test_a_repeated_label_needs_a_blank_between():
    operands = problem(3, [[1, 1], [1, 1], [1, 2]], [3, 2, 3], [2, 2, 2])
    losses = ops.ctc_loss(*operands, reduction="none")
    np.testing.assert_allclose(losses, [math.log(27), math.inf, math.log(27 / 5)], 1e-6)


def test_empty_inputs_and_targets():
    operands = problem(2, [[1], [1], [1]], [0, 0, 2], [0, 1, 0])
    losses = ops.ctc_loss(*operands, reduction="none")
    np.testing.assert_allclose(losses, [0, math.inf, math.log(9)], 1e-6)


def test_an_impossible_target_spoils_no_other_gradient():
    operands = problem(2, [1, 2, 1, 2], [2, 1], [3, 1])
    one = np.ones((), np.float32)
    gradient = ops.ctc_loss_backward(
        one, *operands, reduction="sum", zero_infinity=True
    )
    expected = np.zeros((2, 2, 3))
    expected[0, 1] = [1 / 3, 1 / 3, -2 / 3]
    np.testing.assert_allclose(gradient, expected, 1e-6)


def test_a_target_with_more_states_than_workgroup_memory_holds():
    labels, time = 2100, 2103
    operands = problem(time, [[1, 2] * (labels // 2)], [time], [labels])
    paths = math.comb(time + labels, 2 * labels)
    expected = time * math.log(3) - math.log(paths)
    np.testing.assert_allclose(ops.ctc_loss(*operands, reduction="sum"), expected, 1e-4)


@pytest.mark.parametrize(
    ("label", "input_length", "target_length"),
    [(3, 4, 2), (1, 5, 2), (1, -1, 2), (1, 2**32 + 1, 2), (1, 4, 3), (1, 4, -1)],
)
def test_a_label_or_length_out_of_range_fails(label, input_length, target_length):
    operands = problem(4, [[label, 2]], [input_length], [target_length])
    with pytest.raises(tuff.Error, match=r"ctc_loss.*index"):
        ops.ctc_loss(*operands)
