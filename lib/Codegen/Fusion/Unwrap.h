//===- Unwrap.h - From a fusion to loose primitives -----------------------===//
//
// Moves the body of a fusion into the block around it, in a form in which each
// op can have a kernel.
//
//===----------------------------------------------------------------------===//

#ifndef TUFF_LIB_CODEGEN_FUSION_UNWRAP_H
#define TUFF_LIB_CODEGEN_FUSION_UNWRAP_H

#include "Fusion/Graph.h"

#include "tuff/Kernel/Ops.h"

namespace tuff::fusion {

/// Erases `fusion`, and appends its ops to `nodes`, which point to `origin`.
void unwrap(kernel::FusionOp fusion, const Origin &origin,
            const TargetInfo &target, std::vector<Node> &nodes);

} // namespace tuff::fusion

#endif // TUFF_LIB_CODEGEN_FUSION_UNWRAP_H
