//===- Partition.h - Which ops share a kernel -----------------------------===//
//
// Groups primitives so that each group suits one schedule. Fusing and splitting
// are the same work: on all the fusions of a block, or on one at a time.
//
//===----------------------------------------------------------------------===//

#ifndef TUFF_LIB_CODEGEN_FUSION_PARTITION_H
#define TUFF_LIB_CODEGEN_FUSION_PARTITION_H

#include "tuff/Kernel/Ops.h"
#include "tuff/Target/TargetInfo.h"

namespace tuff::fusion {

/// Replaces the fusions among `ops`, which follow one another in a block, by
/// others that one schedule each can run. Tables and reshapes of whole buffers
/// end up between them. Fusions that `isLoose` refuses are left as they are.
void partition(llvm::ArrayRef<mlir::Operation *> ops,
               llvm::function_ref<bool(kernel::FusionOp)> isLoose,
               const TargetInfo &target, bool remarks = false);

} // namespace tuff::fusion

#endif // TUFF_LIB_CODEGEN_FUSION_PARTITION_H
