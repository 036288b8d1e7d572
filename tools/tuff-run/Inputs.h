//===- Inputs.h - The arguments of a run ----------------------------------===//
//
// Reads each argument from a .npy file, or fills it with seeded random values.
//
//===----------------------------------------------------------------------===//

#ifndef TUFF_TOOLS_RUN_INPUTS_H
#define TUFF_TOOLS_RUN_INPUTS_H

#include "tuff-run/Tensor.h"

#include <optional>

namespace tuff::tools {

/// Returns a tensor for each of `types`. An argument whose path is missing is
/// random: floats are uniform between -2 and 2, and integers lie in [0, 3], or
/// lower where that makes them fit as indices. The values depend only on
/// `seed`, the argument's position and `types`.
std::vector<Tensor> makeInputs(llvm::ArrayRef<TensorType> types,
                               llvm::ArrayRef<std::optional<std::string>> paths,
                               uint64_t seed);

} // namespace tuff::tools

#endif // TUFF_TOOLS_RUN_INPUTS_H
