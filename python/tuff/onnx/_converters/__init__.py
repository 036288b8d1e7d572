"""The converters, by family. Importing a module registers its own."""

from tuff.onnx._converters import (  # noqa: F401
    attention,
    creation,
    elementwise,
    indexing,
    linear_algebra,
    normalization,
    quantization,
    random,
    recurrent,
    reduction,
    resample,
    shape,
    signal,
    windows,
)
