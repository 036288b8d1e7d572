//===- Variance.h - A variance in the same pass as its mean ---------------===//
//
// The squares of `x - mean(x)` can be summed only once the mean is known, so a
// line that no registers hold would be read twice.
//
//===----------------------------------------------------------------------===//

#ifndef TUFF_LIB_CODEGEN_FUSION_VARIANCE_H
#define TUFF_LIB_CODEGEN_FUSION_VARIANCE_H

#include "tuff/Kernel/Ops.h"
#include "tuff/Target/TargetInfo.h"

namespace tuff::fusion {

/// Replaces each such sum over a long line by a primitive `tuff.var` of `x`.
void hoistVariances(kernel::FusionOp fusion, const TargetInfo &target);

} // namespace tuff::fusion

#endif // TUFF_LIB_CODEGEN_FUSION_VARIANCE_H
