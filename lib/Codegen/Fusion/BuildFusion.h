//===- BuildFusion.h - From a group to a fusion ---------------------------===//
//
// Emitters know no reshapes after an anchor. So what follows one is rebuilt in
// the anchor's shape, and the reshape moves out of the kernel, where it is
// free.
//
//===----------------------------------------------------------------------===//

#ifndef TUFF_LIB_CODEGEN_FUSION_BUILDFUSION_H
#define TUFF_LIB_CODEGEN_FUSION_BUILDFUSION_H

#include "Fusion/Graph.h"

#include "mlir/IR/Builders.h"

namespace tuff::fusion {

/// On a fusion: one schedule can run it, so it need not be split.
constexpr llvm::StringLiteral kWholeAttr = "tuff_kernel.whole";

/// `inMemory` has a value for each tensor that the group reads, and gains those
/// that it writes.
void buildFusion(mlir::OpBuilder &builder, const Graph &graph,
                 const Group &group,
                 llvm::MutableArrayRef<mlir::Value> inMemory);

} // namespace tuff::fusion

#endif // TUFF_LIB_CODEGEN_FUSION_BUILDFUSION_H
