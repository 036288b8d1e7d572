//===- TensorFile.h - A .npy, .npz or .safetensors file -------------------===//
//
// A file's kind is told from its contents. Faults are thrown as a ToolError
// that reads on from the file's name.
//
//===----------------------------------------------------------------------===//

#ifndef TUFF_TOOLS_RUN_TENSORFILE_H
#define TUFF_TOOLS_RUN_TENSORFILE_H

#include "tuff-run/Tensor.h"

#include <functional>
#include <optional>

namespace tuff::tools {

/// Reads a tensor, which must have this type but for its dynamic extents.
using TensorReader = std::function<Tensor(const TensorType &expected)>;

/// Finds the tensor named `key`. With no key, finds the file's only tensor, or
/// all those of a .npz in their order. The readers refer to `file`.
std::vector<TensorReader> findTensors(llvm::StringRef file,
                                      const std::optional<std::string> &key);

} // namespace tuff::tools

#endif // TUFF_TOOLS_RUN_TENSORFILE_H
