"""Imports ONNX models. It needs the package `onnx`, which `import tuff` does not."""

from tuff._errors import make_error

try:
    import onnx  # noqa: F401
except ImportError as error:
    raise make_error(
        "from_onnx", f"needs the package onnx ({error}); run `pip install onnx`"
    ) from error

from tuff.onnx._backend import Backend
from tuff.onnx._model import Model, from_onnx

__all__ = ["Backend", "Model", "from_onnx"]
