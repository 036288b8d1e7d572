"""The few numbers that the host reads between two stages."""

import math
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from tuff._arrays import Array
from tuff._dtypes import DType
from tuff._extents import Extent
from tuff._native import Error
from tuff._tensor import Tensor, tensor
from tuff.onnx._stages import Question
from tuff.onnx._types import download, from_tuff_dtype
from tuff.onnx._values import Known, Want

# A larger tensor is data, and a program for each of its values would be of no use.
_MAX_SIZE = 64
# In a shape or a bound, the others have meanings of their own: 1 broadcasts, 0 copies,
# a negative number counts from the end, and a huge one stands for the end.
_PLAIN_SIZES = range(2, 2**31 - 1)


class Answer(NamedTuple):
    """A tensor's elements, as a part of the next stage's signature."""

    dtype: DType
    shape: tuple[int, ...]
    data: bytes
    # The flat position and the name of each element that is left open.
    symbols: tuple[tuple[int, str], ...] = ()

    def to_array(self) -> Array:
        return np.frombuffer(self.data, self.dtype).reshape(self.shape)

    def to_known(self) -> Known:
        if not self.symbols:
            return Known(self.to_array())
        entries = self.to_array().astype(object)
        for position, symbol in self.symbols:
            entries.flat[position] = Extent(symbol)
        return Known(entries, self.dtype)


def read(question: Question, x: Tensor | Array, dtype: DType | None = None) -> Answer:
    if math.prod(x.shape) > _MAX_SIZE:
        raise Error(
            f"{question.place}: a shape or an attribute that depends on the data in "
            f"{question.name!r}, of more than {_MAX_SIZE} elements, is not supported"
        )
    held = x if isinstance(x, Tensor) else tensor(x, device="reference")
    array = download(held, from_tuff_dtype(held.dtype) if dtype is None else dtype)
    return Answer(array.dtype, array.shape, array.tobytes())


def is_sizes(answer: Answer, want: Want) -> bool:
    """Returns whether symbols may stand for the elements."""
    return want != Want.ELEMENTS and answer.dtype in (np.int32, np.int64)


def leave_open(
    answer: Answer, want: Want, names: Iterator[str]
) -> tuple[Answer, dict[str, int]]:
    """Swaps sizes for symbols. Returns that answer, and each symbol's value."""
    if not is_sizes(answer, want):
        return answer, {}
    array, symbols, sizes = answer.to_array().copy(), [], {}
    for position, size in enumerate(array.reshape(-1).tolist()):
        if want == Want.NONZEROS or size in _PLAIN_SIZES:
            name = next(names)
            symbols.append((position, name))
            sizes[name], array.flat[position] = size, 0
    return answer._replace(data=array.tobytes(), symbols=tuple(symbols)), sizes
