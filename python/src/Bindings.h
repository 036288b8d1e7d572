//===- Bindings.h - The parts of the Python extension -----------*- C++ -*-===//
//
// tuff._native mirrors the two C APIs and knows nothing of NumPy's types: data
// crosses as flat bytes. Whatever can take long runs without the GIL.
//
//===----------------------------------------------------------------------===//

#ifndef TUFF_PYTHON_BINDINGS_H
#define TUFF_PYTHON_BINDINGS_H

#include <nanobind/nanobind.h>
#include <nanobind/ndarray.h>
#include <nanobind/stl/pair.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/tuple.h>
#include <nanobind/stl/vector.h>

namespace tuff::python {

namespace nb = nanobind;

/// An element type as MLIR spells it, and the extents, with -1 for `?`.
using Type = std::pair<std::string, std::vector<int64_t>>;
/// A function's name, input types and output types.
using Signature = std::tuple<std::string, std::vector<Type>, std::vector<Type>>;

template <typename Byte>
using Bytes = nb::ndarray<Byte, nb::ndim<1>, nb::c_contig, nb::device::cpu>;
using WithoutGil = nb::call_guard<nb::gil_scoped_release>;

void bindBfloat16(nb::module_ &module);
void bindCompiler(nb::module_ &module);
void bindRuntime(nb::module_ &module);

} // namespace tuff::python

#endif // TUFF_PYTHON_BINDINGS_H
