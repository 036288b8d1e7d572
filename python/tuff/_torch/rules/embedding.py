"""Embeddings, and bags of them."""

import math
from typing import Any

from tuff import ops
from tuff._torch.rules.table import pull_back, require, rule


@rule("embedding")
def _embed(
    weight: Any, indices: Any, padding: int, by_count: bool, *sparse: bool
) -> Any:
    rows = ops.embedding(indices, weight, None if padding < 0 else padding)
    require(not by_count, "scale_grad_by_freq=False")
    return rows


rule("embedding_dense_backward")(ops.embedding_backward)


def _find_bags(indices: Any, offsets: Any) -> Any:
    """Returns, for each index, the number of its bag."""
    starts = ops.zeros(indices.shape[0] + 1, dtype="int64")
    starts = ops.index_add(starts, 0, offsets, ops.ones(offsets.shape, dtype="int64"))
    return ops.cumsum(starts[:-1], 0) - 1


def _find_maxima(rows: Any, bags: Any, count: Any) -> Any:
    """Returns each bag's first largest row, by column; for an empty bag, one past all."""
    (length, width), rows = rows.shape, ops.detach(rows)
    places = ops.iota([length, width], 0)

    def reduce(x: Any, start: Any, how: str) -> Any:
        starts = ops.full([count + 1, width], start, dtype=x.dtype)
        return ops.index_reduce(starts, 0, bags, x, how)

    # In PyTorch, a NaN wins only if it comes first.
    is_first = places == reduce(places, length, "amin")[bags]
    keys = ops.where(ops.isnan(rows), ops.where(is_first, math.inf, -math.inf), rows)
    is_largest = keys == reduce(keys, -math.inf, "amax")[bags]
    return reduce(ops.where(is_largest, places, length), length, "amin")[:-1]


_MEAN, _MAX = 1, 2


@rule("_embedding_bag _embedding_bag_forward_only", context=True)
def _embed_bags(
    result: Any, weight: Any, indices: Any, offsets: Any, *rest: Any
) -> Any:
    by_count, mode, _, scales, _, padding = rest
    require(not by_count, "scale_grad_by_freq=False")
    rows, is_kept = ops.embedding(indices, weight), (indices != padding)[:, None]
    bags, (count, width) = _find_bags(indices, offsets), result.shape
    if mode == _MAX:
        places = _find_maxima(rows, ops.where(is_kept[:, 0], bags, count), count)
        words = ops.pad(indices, [0, 1], value=-1)[places]
        return ops.gather(ops.pad(rows, [0, 0, 0, 1]), 0, places), None, None, words
    rows = ops.where(is_kept, rows if scales is None else rows * scales[:, None], 0)

    def add_up(x: Any, width: Any) -> Any:
        # What follows a last offset falls into a spare bag.
        return ops.index_add(ops.zeros(count + 1, width, dtype=x.dtype), 0, bags, x)[
            :-1
        ]

    sums = add_up(rows, width)
    if mode == _MEAN:
        sums /= ops.clamp_min(add_up(is_kept.astype("int64"), 1), 1)
    return sums, None, None, None


@rule("_embedding_bag_backward", context=True)
def _embed_bags_back(
    result: Any, gradient: Any, indices: Any, offsets: Any, *rest: Any
) -> Any:
    by_count, mode, is_sparse, scales, padding = rest[4:]
    require(not is_sparse, "a dense gradient")
    if mode == _MAX:
        # The -1 of an empty bag names a spare row.
        zeros = ops.zeros(result.shape[0] + 1, result.shape[1], dtype=gradient.dtype)
        return ops.scatter_add(zeros, 0, rest[2], gradient)[:-1]
    settings = by_count, mode, is_sparse, scales, False, padding
    forward = result._replace(shape=gradient.shape)
    return pull_back(
        lambda weight: _embed_bags(forward, weight, indices, offsets, *settings)[0],
        gradient,
        ops.zeros(result.shape, dtype=gradient.dtype),
    )[0]
