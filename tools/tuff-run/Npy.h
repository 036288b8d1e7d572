//===- Npy.h - NumPy's .npy files -----------------------------------------===//
//
// A .npy file holds the six bytes "\x93NUMPY", a major and a minor version, the
// length of its header (little-endian; two bytes in version 1, four in versions
// 2 and 3), the header, and the elements. The header is a Python dictionary:
//
//   {'descr': '<f4', 'fortran_order': False, 'shape': (2, 3), }
//
//===----------------------------------------------------------------------===//

#ifndef TUFF_TOOLS_RUN_NPY_H
#define TUFF_TOOLS_RUN_NPY_H

#include "tuff-run/Tensor.h"

namespace tuff::tools {

/// Reads a file in either memory order and either byte order. Its type must be
/// `expected`, where a dynamic extent matches any; nothing is converted. Throws
/// a ToolError that reads on from the file's name.
Tensor parseNpy(llvm::StringRef file, const TensorType &expected);

/// Returns all that comes before the elements in a file of `type`.
std::string makeNpyHeader(const TensorType &type);

} // namespace tuff::tools

#endif // TUFF_TOOLS_RUN_NPY_H
