"""Keeps a program's constants beside its text, in a .safetensors file."""

import hashlib
import json
from collections.abc import Iterator, Mapping
from pathlib import Path

from tuff._arrays import as_bytes
from tuff._dtypes import get_element
from tuff._files import Bytes, write_whole
from tuff._source import write_string, write_type
from tuff._tensor import Tensor, download

type Weights = Mapping[str, Tensor]


def write_reference(file: str, key: str, weight: Tensor) -> str:
    kind = write_type(get_element(weight.dtype), weight.shape)
    return f"tuff.weight file = {write_string(file)} key = {write_string(key)} : {kind}"


def _get_bytes(weight: Tensor) -> Bytes:
    if isinstance(weight._data, bytes):
        return memoryview(weight._data)[: weight.size * weight.dtype.itemsize]
    return as_bytes(download(weight)).data


def _encode(weights: Weights) -> Iterator[Bytes]:
    # With the widest first, every tensor is aligned.
    ordered = sorted(weights.items(), key=lambda entry: -entry[1].dtype.itemsize)
    entries, end = {}, 0
    for key, weight in ordered:
        element = get_element(weight.dtype)
        start, end = end, end + weight.size * weight.dtype.itemsize
        entries[key] = {
            "dtype": "BOOL" if element == "i1" else element.replace("ui", "u").upper(),
            "shape": weight.shape,
            "data_offsets": [start, end],
        }
    header = json.dumps(entries).encode()
    header += b" " * (-len(header) % 8)
    yield len(header).to_bytes(8, "little") + header
    for _, weight in ordered:
        yield _get_bytes(weight)


def save_weights(path: Path, weights: Weights) -> None:
    write_whole(path, _encode(weights))


def hash_weights(weights: Weights) -> str:
    digest = hashlib.sha256()
    for piece in _encode(weights):
        digest.update(piece)
    return digest.hexdigest()
