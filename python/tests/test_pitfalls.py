"""Faults that users of GPU tensor libraries have met, each with its right result.

A case is written for one spatial axis in f32, and stands for its kind: it also
runs along each axis of the 2-d and 3-d ops, in f16, and under each schedule.
"""

import numpy as np
import pytest

import tuff
from op_calls import CONV_SCHEDULES, TARGETS, Call

NAN, INF = np.nan, np.inf

# What a per-axis clause holds for an axis that is left alone.
NEUTRAL = {"padding": 0, "padding_end": 0, "output_padding": 0}
NEUTRAL |= {"kernel_size": 1, "stride": 1, "dilation": 1, "output_size": 1}

# (spatial rank, the axis that the case lies along, float type, index type, target)
LINES = [
    (1, 0, np.float32, np.int32, "native"),
    (1, 0, np.float16, np.int64, "portable"),
    (2, 0, np.float32, np.int64, "portable"),
    (2, 1, np.float16, np.int32, "native"),
    (3, 1, np.float32, np.int64, "native"),
]


def check(call, expected, target, absolute=0.0):
    relative = max(1e-6, float(np.finfo(expected[0].dtype).eps))
    allowed = relative * np.abs(expected[0].astype(np.float64)) + absolute
    call.check(expected, allowed, target=target)


class Line:
    """Lays a 1-d case along one spatial axis of an op of any rank."""

    def __init__(self, rank, axis, dtype, index_dtype, target):
        self.rank, self.axis, self.target = rank, axis, target
        self.dtype, self.index_dtype = dtype, index_dtype

    def per_axis(self, value, neutral):
        return [value if axis == self.axis else neutral for axis in range(self.rank)]

    def floats(self, values):
        array = np.array(values, self.dtype, ndmin=3)
        return array.reshape(*array.shape[:2], *self.per_axis(array.shape[2], 1))

    def indices(self, values):
        array = np.array(values, self.index_dtype)
        return array.reshape(1, 1, *self.per_axis(array.size, 1))

    def check(self, op, inputs, expected, schedule=None, **clauses):
        for name in clauses.keys() & NEUTRAL.keys():
            clauses[name] = self.per_axis(clauses[name], NEUTRAL[name])
        call = Call(op.format(self.rank), inputs, clauses, schedule)
        check(call, expected, self.target)

    def check_max_pool(self, x, values, indices, **clauses):
        expected = [self.floats(values), self.indices(indices)]
        for schedule in ("loop", "row"):
            op = "max_pool{}d_with_indices"
            self.check(op, [self.floats(x)], expected, schedule, **clauses)
        self.check("max_pool{}d", [self.floats(x)], expected[:1], **clauses)

    def check_max_backward(self, gradient, indices, expected, **clauses):
        expected = self.floats(expected)
        inputs = [self.floats(gradient), np.zeros_like(expected), self.indices(indices)]
        self.check("max_pool{}d_with_indices_backward", inputs, [expected], **clauses)

    def check_average(self, op, x, expected, **clauses):
        for schedule in ("loop", "row"):
            self.check(
                op, [self.floats(x)], [self.floats(expected)], schedule, **clauses
            )

    def check_average_backward(self, op, gradient, expected, **clauses):
        expected = self.floats(expected)
        inputs = [self.floats(gradient), np.zeros_like(expected)]
        self.check(op + "_backward", inputs, [expected], **clauses)

    def check_conv(self, x, weight, expected, bias=None, **clauses):
        inputs = [self.floats(x), self.floats(weight)]
        inputs += [] if bias is None else [np.array(bias, self.dtype)]
        for schedule in CONV_SCHEDULES:
            op = "conv_transpose{}d"
            self.check(op, inputs, [self.floats(expected)], schedule, **clauses)


@pytest.fixture(
    params=LINES, ids=lambda p: f"{p[0]}d-axis{p[1]}-{p[2].__name__}-{p[4]}"
)
def line(request):
    return Line(*request.param)


@pytest.fixture(params=TARGETS)
def target(request):
    return request.param


@pytest.fixture(params=[np.float32, np.float16])
def dtype(request):
    return request.param


# Pooling: windows, divisors and special values.


def test_ceil_mode_starts_no_window_in_the_trailing_padding(line):
    window = {"kernel_size": 2, "stride": 2, "padding": 1, "ceil_mode": True}
    line.check_max_pool([-1, -2, -3, -4, -5], [-1, -2, -4], [0, 1, 3], **window)
    line.check_average("avg_pool{}d", [2, 4, 6, 8, 10], [1, 5, 9], **window)


def test_last_nan_wins_wherever_it_sits(line):
    x = [1, NAN, 5, 6, NAN, 2, NAN, 3]
    line.check_max_pool(x, [NAN, NAN], [1, 6], kernel_size=4, stride=4)


def test_window_of_minus_infinity_has_a_real_index(line):
    window = {"kernel_size": 2, "stride": 2, "padding": 1}
    line.check_max_pool([-INF] * 4, [-INF] * 3, [0, 1, 3], **window)
    line.check_max_backward([1, 1, 1], [0, 1, 3], [1, 1, 0, 1], **window)


def test_dilated_window_that_misses_the_input(line):
    window = {"kernel_size": 2, "padding": 1, "dilation": 2}
    line.check_max_pool([5], [-INF], [-1], **window)
    line.check_max_backward([1], [-1], [0], **window)


def test_first_maximum_wins_however_the_window_is_split(line):
    x = np.zeros(10000)
    x[[40, 1030, 4999]] = 7
    line.check_max_pool(x, [7, 0], [40, 5000], kernel_size=5000)


def test_index_outside_its_window_adds_nothing(line):
    gradient, indices = [1, 2, NAN, 8], [1, 0, 7, -1]
    expected = [0, 1, 0, 0, 0, 0, 0, 8]
    line.check_max_backward(gradient, indices, expected, kernel_size=2)


@pytest.mark.parametrize("bad", [4, -5])
def test_pool_index_out_of_range_fails_the_call(line, bad):
    with pytest.raises(tuff.Error, match="an index is out of range"):
        line.check_max_backward([1, 2], [0, bad], [1, 0, 0, 0], kernel_size=2)


def test_average_never_counts_past_the_padding(line):
    op, x = "avg_pool{}d", [3, 6, 9, 12]
    window = {"kernel_size": 3, "stride": 2, "padding": 1, "ceil_mode": True}
    line.check_average(op, x, [3, 9, 6], **window)
    line.check_average(op, x, [4.5, 9, 12], count_include_pad=False, **window)
    line.check_average_backward(op, [6, 6, 6], [2, 4, 2, 5], **window)


def test_adaptive_windows_differ_in_size_and_overlap(line):
    op = "adaptive_avg_pool{}d"
    line.check_average(op, [1, 2, 3, 4, 5], [1.5, 3, 4.5], output_size=3)
    line.check_average_backward(op, [1, 1, 1], [1 / 2, 5 / 6, 1 / 3, 5 / 6, 1 / 2])


# Transposed convolution: attributes in combination.


def test_groups(line):
    weight = np.arange(1, 13).reshape(4, 3, 1)
    expected = [[9], [12], [15], [61], [68], [75]]
    line.check_conv([[1], [2], [3], [4]], weight, expected, groups=2)


def test_output_padding_can_hold_real_sums(line):
    expected = [10, 102, 20, 203, 30, 300]
    line.check_conv(
        [1, 2, 3], [1, 10, 100], expected, stride=2, padding=1, output_padding=1
    )


def test_stride_with_dilation(line):
    expected = [1, 0, 2, 10, 3, 20, 100, 30, 200, 0, 300]
    line.check_conv([1, 2, 3], [1, 10, 100], expected, stride=2, dilation=3)


def test_outputs_that_no_tap_reaches_hold_the_bias(line):
    expected = [INF, 5, 5, 25, 5]
    line.check_conv([INF, 2], [10], expected, bias=[5], stride=3, output_padding=1)


# Gradients of the wrong shape.


def test_inputs_that_a_stride_skips_get_a_zero_gradient(line):
    expected = [1, 2, 3, 4, 0, 0, 0]
    line.check_conv([1], [1, 2, 3, 4], expected, stride=4, output_padding=3)
    line.check_average_backward(
        "avg_pool{}d", [4], [1, 1, 1, 1, 0, 0, 0], kernel_size=4
    )
    line.check_max_backward([4], [3], [0, 0, 0, 4, 0, 0, 0], kernel_size=4)


# Overflow on the way to a finite result.


@pytest.mark.parametrize("approximate", ["none", "tanh"])
def test_gelu_far_from_zero(approximate, dtype, target):
    x = np.array([-100, -14, 21, 100], dtype)
    clauses = {"approximate": approximate}
    forward = Call("gelu", [x], clauses)
    check(forward, [np.array([0, 0, 21, 100], dtype)], target, absolute=1e-6)
    backward = Call("gelu_backward", [np.ones_like(x), x], clauses)
    check(backward, [np.array([0, 0, 1, 1], dtype)], target, absolute=1e-6)


@pytest.mark.parametrize(
    ("op", "clauses", "x", "expected"),
    [
        ("log_sigmoid", {}, [-100, 100], [-100, 0]),
        ("sigmoid", {}, [-200, 200, -INF, INF], [0, 1, 0, 1]),
        ("softmax", {"dim": 0}, [1000, 1000, -1000, -INF], [0.5, 0.5, 0, 0]),
        ("softmin", {"dim": 0}, [-1000, -1000, 1000, INF], [0.5, 0.5, 0, 0]),
        ("log_softmax", {"dim": 0}, [1000, -1000, -INF], [0, -2000, -INF]),
        ("softmax", {"dim": 0}, [-INF, -INF], [NAN, NAN]),
        ("relu", {}, [NAN, -INF, INF], [NAN, 0, INF]),
        ("log", {}, [0, -1, INF], [-INF, NAN, INF]),
    ],
)
def test_extreme_inputs(op, clauses, x, expected, dtype, target):
    call = Call(op, [np.array(x, dtype)], clauses)
    check(call, [np.array(expected, dtype)], target, absolute=1e-30)


@pytest.mark.parametrize("schedule", [None, "loop", "row"])
@pytest.mark.parametrize(
    ("op", "clauses"),
    [("adaptive_avg_pool2d", {"output_size": 1}), ("avg_pool2d", {"kernel_size": 256})],
)
def test_f16_mean_passes_65504_on_the_way(op, clauses, schedule, target):
    call = Call(op, [np.full((1, 1, 256, 256), 2, np.float16)], clauses, schedule)
    check(call, [np.full((1, 1, 1, 1), 2, np.float16)], target)


@pytest.mark.parametrize("schedule", CONV_SCHEDULES)
def test_f16_convolution_sums_in_f32(schedule, target):
    # Each tap's sum over the channels is 80000 or -80000; two taps cancel.
    x = np.full((1, 8, 3), 100, np.float16)
    weight = np.tile(np.array([100, -100], np.float16), (8, 1, 1))
    call = Call("conv_transpose1d", [x, weight], {"padding": 1}, schedule)
    check(call, [np.zeros((1, 1, 2), np.float16)], target)


def test_f16_sum_keeps_small_terms(target):
    call = Call("sum", [np.ones(5000, np.float16)])
    check(call, [np.array(5000, np.float16)], target)


def test_cast_rounds_ties_to_even(target):
    x = np.array([2049, 2051, 65519, 65520, -1e9, 3 * 2**-25, NAN], np.float32)
    expected = np.array([2048, 2052, 65504, INF, -INF, 2**-23, NAN], np.float16)
    Call("cast", [x]).check([expected], 0, target=target)


# Empty and very large tensors.


@pytest.mark.parametrize("schedule", CONV_SCHEDULES)
def test_convolution_of_no_channels_is_its_bias(schedule, target):
    inputs = [np.ones(shape, np.float32) for shape in [(1, 0, 2), (0, 2, 2), (2,)]]
    call = Call("conv_transpose1d", inputs, schedule=schedule)
    check(call, [np.ones((1, 2, 3), np.float32)], target)


def test_empty_operands(target):
    empty, zeros = np.zeros((2, 0), np.float32), np.zeros((2, 3), np.float32)
    check(Call("sum", [empty], {"dim": 1}), [zeros[:, 0]], target)
    check(Call("softmax", [empty], {"dim": 1}), [empty], target)
    check(Call("adaptive_avg_pool1d", [zeros], {"output_size": 0}), [empty], target)
    check(Call("adaptive_avg_pool1d_backward", [empty, zeros + 1]), [zeros], target)


def filled_with_batch_number(*shape):
    numbers = np.arange(70000, dtype=np.float32).reshape(-1, 1, 1)
    return numbers * np.ones(shape, np.float32)


@pytest.mark.parametrize("schedule", ["loop", "row"])
def test_pooling_more_than_65535_batches(schedule, target):
    x = filled_with_batch_number(1, 4)
    call = Call("avg_pool1d", [x], {"kernel_size": 4}, schedule)
    check(call, [filled_with_batch_number(1, 1)], target)


@pytest.mark.parametrize("schedule", CONV_SCHEDULES)
def test_convolving_more_than_65535_batches(schedule, target):
    inputs = [filled_with_batch_number(3, 2), np.ones((3, 2, 1), np.float32)]
    call = Call("conv_transpose1d", inputs, schedule=schedule)
    check(call, [3 * filled_with_batch_number(2, 2)], target)


def test_softmax_of_more_than_65535_rows(target):
    call = Call("softmax", [filled_with_batch_number(1, 4)], {"dim": -1})
    check(call, [np.full((70000, 1, 4), 0.25, np.float32)], target)


# Broadcasting.


def test_last_axis_of_size_one_with_a_broadcast(dtype, target):
    call = Call("add", [np.array([[1], [2], [3]], dtype), np.array([0.5], dtype)])
    check(call, [np.array([[1.5], [2.5], [3.5]], dtype)], target)
