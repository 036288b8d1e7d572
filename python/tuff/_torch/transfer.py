"""Moves tensors between PyTorch and the device, and avoids that where it can."""

from typing import Any

import torch
from torch.utils.dlpack import from_dlpack
from torch.utils.weak import WeakIdKeyDictionary

from tuff._arrays import as_bytes, to_array
from tuff._native import Error
from tuff._tensor import Tensor, tensor
from tuff._torch.pairs import as_complex, as_real
from tuff._torch.symbols import Symbols, evaluate

_SAMPLES = 256
# For each weight: what it was like when it was uploaded, and the copy.
_weights: Any = WeakIdKeyDictionary()


def _get_mark(weight: torch.Tensor) -> object:
    """PyTorch does not count changes through `.data`, so some elements count too."""
    array = to_array(as_real(weight))
    # An odd step does not keep to one column of a matrix.
    sample = as_bytes(array.flat[:: array.size // _SAMPLES | 1]).tobytes()
    return weight._version, weight.data_ptr(), weight.shape, weight.stride(), sample


def upload_weight(weight: torch.Tensor, device: str) -> Tensor:
    """Returns a copy, which is the last one unless the weight has changed."""
    if weight.is_inference() or not weight.is_cpu:
        return tensor(as_real(weight), device=device)
    mark = _get_mark(weight), device
    old, copy = _weights.get(weight, (None, None))
    if old != mark:
        copy = tensor(as_real(weight), device=device)
        _weights[weight] = mark, copy
    assert isinstance(copy, Tensor)
    return copy


def download(value: Tensor, example: torch.Tensor, symbols: Symbols) -> torch.Tensor:
    """Returns a copy with the example's layout, from which autograd rebuilds views."""
    dense = from_dlpack(value).to(example.device)
    if example.is_complex():
        dense = as_complex(dense)
    strides = tuple(evaluate(stride, symbols) for stride in example.stride())
    offset = evaluate(example.storage_offset(), symbols)
    if dense.numel() == 0 or (strides == dense.stride() and offset == 0):
        return dense
    last = offset + sum((n - 1) * s for n, s in zip(dense.shape, strides, strict=True))
    laid = dense.new_empty(last + 1).as_strided(dense.shape, strides, offset)
    distinct = tuple(slice(None if stride else 1) for stride in strides)
    laid[distinct] = dense[distinct]
    return laid


def make_token(value: Tensor | None, example: torch.Tensor, symbols: Symbols) -> Any:
    """Returns a tensor that autograd can save in place of one on the device."""
    shape = [evaluate(size, symbols) for size in example.shape]
    token = torch.empty((), dtype=example.dtype).expand(shape)
    # The storage, unlike the tensor, survives a detach.
    vars(token.untyped_storage())["tuff"] = value
    return token


def redeem(token: torch.Tensor) -> Any:
    try:
        return vars(token.untyped_storage())["tuff"]
    except KeyError:
        raise Error(
            "a tensor that was saved for the backward pass has been replaced; Tuff keeps "
            "those on the device, so hooks such as save_on_cpu cannot apply to them"
        ) from None
