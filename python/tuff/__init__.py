"""Compile tensor programs and run them on a Vulkan device."""

import importlib as _importlib
from types import ModuleType as _ModuleType

from tuff import ops
from tuff._control import cond, fori_loop
from tuff._device import using
from tuff._dtypes import DTYPES as _DTYPES
from tuff._eager import result_type
from tuff._extents import Extent
from tuff._grad import grad, stop_gradient, value_and_grad, vjp
from tuff._importers import from_onnx, from_torch, training_step
from tuff._jit import Jitted, Traced, jit
from tuff._keys import key, manual_seed
from tuff._module import Module, compile, load
from tuff._native import Error
from tuff._tensor import Tensor, from_dlpack, tensor
from tuff._trees import tree_map

bool = _DTYPES["i1"]
bfloat16 = _DTYPES["bf16"]
float16 = _DTYPES["f16"]
float32 = _DTYPES["f32"]
float64 = _DTYPES["f64"]
int8 = _DTYPES["i8"]
int16 = _DTYPES["i16"]
int32 = _DTYPES["i32"]
int64 = _DTYPES["i64"]
uint8 = _DTYPES["ui8"]
uint16 = _DTYPES["ui16"]
uint32 = _DTYPES["ui32"]
uint64 = _DTYPES["ui64"]

__all__ = [
    "Error",
    "Extent",
    "Jitted",
    "Module",
    "Tensor",
    "Traced",
    "bfloat16",
    "bool",
    "compile",
    "cond",
    "float16",
    "float32",
    "float64",
    "fori_loop",
    "from_dlpack",
    "from_onnx",
    "from_torch",
    "grad",
    "int8",
    "int16",
    "int32",
    "int64",
    "jit",
    "key",
    "load",
    "manual_seed",
    "ops",
    "result_type",
    "stop_gradient",
    "tensor",
    "training_step",
    "tree_map",
    "uint8",
    "uint16",
    "uint32",
    "uint64",
    "using",
    "value_and_grad",
    "vjp",
]


def __getattr__(name: str) -> _ModuleType:
    if name != "onnx":
        raise AttributeError(f"module 'tuff' has no attribute {name!r}")
    return _importlib.import_module("tuff.onnx")
