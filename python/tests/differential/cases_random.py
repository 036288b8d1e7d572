"""Cases for the random ops.

PyTorch's streams are not ours, so each oracle is the op's formula, applied to the
words of a Philox that is written here.
"""

import math

import numpy as np
import torch

from differential import ALL, FLOATS, INDICES, Args, case, scaled, ulps


def philox(key, count, start=0):
    """Returns `count` words as int64, from the block whose counter is `start`."""
    numbers = np.arange(-(-count // 4), dtype=object) + start
    c = [(numbers >> 32 * i & 0xFFFFFFFF).astype(np.uint64) for i in range(4)]
    for step in range(10):
        k0 = (key + step * 0x9E3779B9) % 2**32
        k1 = ((key >> 32) + step * 0xBB67AE85) % 2**32
        high0, low0 = divmod(c[0] * 0xD2511F53, 2**32)
        high1, low1 = divmod(c[2] * 0xCD9E8D57, 2**32)
        c = [high1 ^ c[1] ^ k0, low1, high0 ^ c[3] ^ k1, low0]
    return torch.from_numpy(np.stack(c, -1).ravel()[:count].astype(np.int64))


def words(key, size, each=1):
    """Returns `each` tensors of `size`, from consecutive words."""
    return philox(key, math.prod(size) * each).reshape(*size, each).unbind(-1)


def fraction(*parts):
    if len(parts) == 1:
        return (parts[0] >> 8).double() / 2**24
    return (parts[0] << 21 | parts[1] >> 11).double() / 2**53


def positive_fraction(*parts):
    low = (parts[1].double() + 0.5) / 2**32 if len(parts) > 1 else 0.5
    return (parts[0].double() + low) / 2**32


def count_words(dtype):
    return 2 if dtype == torch.float64 else 1


def seed(draw):
    return draw.pick([0, draw.integer(0, 2**63 - 1), 2**64 - 1])


def random_bits(size, key, counter=None):
    digits = [] if counter is None else counter.tolist()
    start = sum(word << 32 * i for i, word in enumerate(digits))
    return philox(key, math.prod(size), start).reshape(size)


@case("random_bits", oracle=random_bits)
def bits(draw):
    top = 2**32 - 1
    counter = draw.pick([[1, 2, 3, 4], [top - 2, top, 7, 0], [top] * 4])
    counter = draw.some(counter=torch.tensor(counter, dtype=torch.uint32))
    return Args(draw.shape(), key=seed(draw), **counter).giving(torch.uint32)


def uniform(low, high, size, key, dtype):
    u = fraction(*words(key, size, count_words(dtype)))
    wide = torch.promote_types(dtype, torch.float32)
    x = (u.to(wide) * (high - low) + low).to(dtype)
    return x.where(x < high, low)


def normal(mean, std, size, key, dtype):
    each = count_words(dtype)
    parts = words(key, size, 2 * each)
    u = positive_fraction(*parts[:each]).to(torch.promote_types(dtype, torch.float32))
    radius = (-2 * u.double().log()).sqrt()
    return mean + std * radius * (2 * math.pi * fraction(*parts[each:])).cos()


@case("rand", oracle=lambda *args, **kwargs: uniform(0, 1, *args, **kwargs))
@case(
    "randn",
    oracle=lambda *args, **kwargs: normal(0, 1, *args, **kwargs),
    tolerance=scaled(4, 7),
)
def standard(draw):
    dtype = draw.dtype(FLOATS)
    return Args(draw.shape(), key=seed(draw), dtype=dtype).giving(dtype)


@case("uniform", oracle=uniform)
@case("normal", oracle=normal, tolerance=scaled(4, 30))
def shifted(draw):
    dtype = draw.dtype(FLOATS)
    first, second = draw.pick([(-1, 1), (2.5, 4), (0, 0)])
    return Args(first, second, draw.shape(), key=seed(draw), dtype=dtype).giving(dtype)


def randint(low, high, size, key, dtype):
    upper, lower = (x.flatten().tolist() for x in words(key, size, 2))
    bits = (a << 32 | b for a, b in zip(upper, lower, strict=True))
    numbers = [low + (x * (high - low) >> 64) for x in bits]
    return torch.tensor(numbers, dtype=torch.int64).reshape(size).to(dtype)


@case("randint", oracle=randint, calls=2)
def integers(draw):
    dtype = draw.dtype(ALL)
    low, high = (0, 2) if dtype == torch.bool else (3, 100)
    if dtype != torch.bool and not dtype.is_floating_point and draw.chance(0.7):
        info = torch.iinfo(dtype)
        low, high = info.min, min(info.max + 1, 2**63 - 1)
    return Args(low, high, draw.shape(), key=seed(draw), dtype=dtype)


def bernoulli(p, key):
    return (fraction(*words(key, p.shape, count_words(p.dtype))) < p).to(p.dtype)


@case("bernoulli", oracle=bernoulli, widen=False)
def coins(draw):
    return Args(draw.values(draw.shape(), draw.dtype(FLOATS)), key=seed(draw))


def dropout(x, p, training, key):
    kept = words(key, x.shape)[0] >= int(p * 2**32)
    return x * kept / (1 - p or 1) if training else x


@case("dropout", oracle=dropout, tolerance=ulps(1))
def dropped(draw):
    x = draw.values(draw.shape(), draw.dtype(FLOATS))
    return Args(x, draw.pick([0.5, 0.1, 0.9, 0, 1]), draw.chance(0.8), key=seed(draw))


def categorical(weights, num_samples, key):
    *rows, classes = weights.shape
    u = positive_fraction(*words(key, [*rows, num_samples, classes]))
    return (weights.unsqueeze(-2) / -(-u).log1p()).argmax(-1)


@case("categorical", oracle=categorical)
def classes(draw):
    shape = [*draw.shape(max_rank=3, elements=30, large=100), draw.integer(1, 70)]
    weights = draw.uniform(shape, draw.dtype(FLOATS), 0, 5) * draw.mask(shape, 0.7)
    samples = draw.integer(0, 5)
    return Args(weights, samples, key=seed(draw), index_dtype=draw.pick(INDICES))
