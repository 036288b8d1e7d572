//===- Inputs.h - The arguments of a run ----------------------------------===//
//
// Reads each argument from a file, or fills it with seeded random values.
//
//===----------------------------------------------------------------------===//

#ifndef TUFF_TOOLS_RUN_INPUTS_H
#define TUFF_TOOLS_RUN_INPUTS_H

#include "tuff-run/TensorFile.h"

#include <optional>

namespace tuff::tools {

/// What one --input says.
struct InputFlag {
  /// Takes "@FILE", "@FILE:KEY", "random" or "random:8x3x32x32".
  static InputFlag parse(llvm::StringRef text);

  std::optional<std::string> path, key;
  /// The shape of random values, if it is given.
  std::optional<std::vector<int64_t>> shape;
};

/// Where one argument comes from.
struct Input {
  /// Empty for random values.
  TensorReader read;
  std::optional<std::vector<int64_t>> shape;
};

/// Reads each file once. One flag may give several inputs.
std::vector<Input> openInputs(llvm::ArrayRef<InputFlag> flags,
                              llvm::ArrayRef<TensorType> types);

/// Returns `types` with the shapes that are given to random inputs.
std::vector<TensorType> applyShapes(llvm::ArrayRef<TensorType> types,
                                    llvm::ArrayRef<Input> inputs);

/// Returns a tensor for each of `types`. An argument that has no file is
/// random: floats are uniform between -2 and 2, and integers lie in [0, 3], or
/// lower where that makes them fit as indices. The values depend only on
/// `seed`, the argument's position and `types`.
std::vector<Tensor> makeInputs(llvm::ArrayRef<TensorType> types,
                               llvm::ArrayRef<Input> inputs, uint64_t seed);

} // namespace tuff::tools

#endif // TUFF_TOOLS_RUN_INPUTS_H
