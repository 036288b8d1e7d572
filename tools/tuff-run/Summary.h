//===- Summary.h - A tensor in one line -----------------------------------===//
//
// Describes a result that is not written to a file.
//
//===----------------------------------------------------------------------===//

#ifndef TUFF_TOOLS_RUN_SUMMARY_H
#define TUFF_TOOLS_RUN_SUMMARY_H

#include "tuff-run/Tensor.h"

namespace tuff::tools {

/// Gives the type, then every element of a small tensor, or the first few of a
/// large one with its minimum, maximum, mean and number of NaNs.
std::string summarize(const Tensor &tensor);

} // namespace tuff::tools

#endif // TUFF_TOOLS_RUN_SUMMARY_H
