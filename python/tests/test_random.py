"""Random ops match Philox's published vectors, and pass statistical tests.

The keys are fixed, so each test always sees the same numbers. A statistic may lie
five standard errors from its expectation.
"""

import math

import numpy as np
import pytest
import torch

import tuff
from tuff import ops

COUNT = 2**18

# Counter, key and block, from the known-answer tests of Random123.
VECTORS = [
    ([0] * 4, [0] * 2, [0x6627E8D5, 0xE169C58D, 0xBC57AC4C, 0x9B00DBD8]),
    (
        [0xFFFFFFFF] * 4,
        [0xFFFFFFFF] * 2,
        [0x408F276D, 0x41C83B0E, 0xA20BC7C6, 0x6D5451FD],
    ),
    (
        [0x243F6A88, 0x85A308D3, 0x13198A2E, 0x03707344],
        [0xA4093822, 0x299F31D0],
        [0xD16CFE09, 0x94FDCCEB, 0x5001E420, 0x24126EA1],
    ),
]

pytestmark = pytest.mark.usefixtures("everywhere")


def to_doubles(tensor):
    return np.asarray(tensor).astype(np.float64)


def assert_mean(samples, mean, variance):
    assert abs(samples.mean() - mean) <= 5 * math.sqrt(variance / samples.size)


def assert_uniform(u):
    """Tests moments, the Kolmogorov-Smirnov distance, runs and neighbours."""
    n = u.size
    for k in range(1, 5):
        assert_mean(u**k, 1 / (k + 1), 1 / (2 * k + 1) - 1 / (k + 1) ** 2)
    # The distance passes this once in 100000 streams.
    assert abs(np.sort(u) - (np.arange(n) + 0.5) / n).max() < 2.47 / math.sqrt(n)
    # Runs above and below the median, then runs up and down.
    assert_mean(np.diff(u < 0.5), 1 / 2, 1 / 4)
    assert_mean(np.diff(np.diff(u) > 0), 2 / 3, 16 / 90)
    for lag in (1, 2, 3, 4, 8, 32, 1024):
        assert_independent(u[lag:], u[:-lag])


def assert_independent(u, v):
    assert_mean((u - 0.5) * (v - 0.5), 0, 1 / 144)


def assert_shares(samples, probabilities):
    assert set(np.unique(samples)) <= set(range(len(probabilities)))
    for value, p in enumerate(probabilities):
        assert_mean(samples == value, p, p * (1 - p))


@pytest.mark.parametrize(("counter", "key", "block"), VECTORS)
def test_philox_vectors(counter, key, block):
    words = ops.random_bits(4, key=np.uint32(key), counter=np.uint32(counter))
    assert np.asarray(words).tolist() == block


def test_the_counter_is_the_position_over_four():
    words = np.asarray(ops.random_bits(3, 7, key=0)).ravel().tolist()
    assert words[:4] == VECTORS[0][2]
    later = ops.random_bits(9, key=0, counter=np.uint32([3, 0, 0, 0]))
    assert words[12:] == np.asarray(later).tolist()


def test_uniform_numbers():
    assert_uniform(to_doubles(ops.rand(COUNT, key=1)))
    assert_uniform((to_doubles(ops.uniform(-3, 5, COUNT, key=2)) + 3) / 8)


@pytest.mark.parametrize("dtype", [tuff.float16, tuff.bfloat16])
def test_narrow_uniform_numbers_never_round_up_to_one(dtype):
    u = to_doubles(ops.rand(COUNT, key=3, dtype=dtype))
    assert u.min() >= 0 and u.max() < 1
    assert abs(u.mean() - 0.5) < 0.005


def test_normal_numbers():
    z = (to_doubles(ops.normal(2, 3, COUNT, key=4)) - 2) / 3
    for k, mean, variance in [(1, 0, 1), (2, 1, 2), (3, 0, 15), (4, 3, 96)]:
        assert_mean(z**k, mean, variance)
    assert_uniform(torch.special.ndtr(torch.from_numpy(z)).numpy())


def test_normal_numbers_with_tensors_for_mean_and_deviation():
    mean = np.zeros((COUNT, 1), np.float32) + np.float32([-1, 10])
    z = (to_doubles(ops.normal(mean, np.float32([0.5, 2]), key=5)) - mean) / [0.5, 2]
    assert_mean(z, 0, 1)
    assert_mean(z**2, 1, 2)


@pytest.mark.parametrize("everywhere", ["native"], indirect=True)
def test_many_normal_numbers_are_finite():
    count = 2**26
    z = np.asarray(ops.randn(count, key=6))
    assert np.isfinite(z).all()
    assert abs(z.mean()) < 5 / math.sqrt(count)
    assert abs(math.sqrt(np.square(z).mean()) - 1) < 5 / math.sqrt(count)


def test_neighbouring_keys_are_independent():
    first = to_doubles(ops.rand(COUNT, key=0))
    for key in (1, 2, 2**31, 2**32, 2**63):
        assert_independent(first, to_doubles(ops.rand(COUNT, key=key)))


def test_integers_coins_and_classes_have_their_shares():
    assert_shares(np.asarray(ops.randint(-3, 4, [COUNT], key=7)) + 3, [1 / 7] * 7)
    wide = to_doubles(ops.randint(0, 3 * 2**61, [COUNT], key=8))
    assert_uniform(wide / (3 * 2**61))
    coins = ops.bernoulli(np.empty(COUNT, np.float32), 0.3, key=9)
    assert_shares(np.asarray(coins), [0.7, 0.3])
    classes = ops.categorical(np.float32([1, 0, 6, 0.1, 2.9]), COUNT, key=10)
    assert_shares(np.asarray(classes), [0.1, 0, 0.6, 0.01, 0.29])


def test_dropout_of_a_transposed_tensor_keeps_elements_independent():
    module = tuff.compile("""
    func.func @main(%x: tensor<8x64x4096xf32>, %key: tensor<2xui32>)
        -> tensor<8x4096x64xf32> {
      %t = tuff.permute %x dims = [0, 2, 1]
          : (tensor<8x64x4096xf32>) -> tensor<8x4096x64xf32>
      %y = tuff.dropout %t, %key
          : (tensor<8x4096x64xf32>, tensor<2xui32>) -> tensor<8x4096x64xf32>
      return %y : tensor<8x4096x64xf32>
    }""")
    y = np.asarray(module(np.ones((8, 64, 4096), np.float32), tuff.key(11)))
    assert np.unique(y).tolist() == [0, 2]
    assert abs(y.mean() / 2 - 0.5) < 0.005
    for axis in range(3):
        assert abs((np.diff(y, axis=axis) == 0).mean() - 0.5) < 0.005


def test_the_generator_repeats_after_the_same_seed():
    def draw_twice(seed):
        tuff.manual_seed(seed)
        return [to_doubles(ops.rand(COUNT)) for _ in range(2)]

    first, second = draw_twice(12)
    np.testing.assert_array_equal([first, second], draw_twice(12))
    assert_independent(first, second)
    assert_independent(first, draw_twice(13)[0])


def test_like_forms_follow_their_input():
    x = np.zeros((2, 3), np.float16)
    draws = ops.rand_like(x), ops.randn_like(x), ops.randint_like(x, 5)
    assert {(y.shape, y.dtype) for y in draws} == {(x.shape, x.dtype)}


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: tuff.key(2**64), "64-bit integer"),
        (lambda: tuff.manual_seed(1.5), "64-bit integer"),
        (lambda: ops.rand(2, key=np.uint32([1, 2, 3])), "key of 2 words"),
        (lambda: ops.bernoulli(np.ones(2), 1.5), r"p in \[0, 1\]"),
        (lambda: ops.normal(np.ones(2), 1, (2,)), "no size"),
        (lambda: ops.randint(5, 5, (2,)), "low < high"),
    ],
)
def test_mistakes_are_errors(call, message):
    with pytest.raises(tuff.Error, match=message):
        call()
