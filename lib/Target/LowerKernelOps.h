//===- LowerKernelOps.h - The internal dialect as spirv ops ---------------===//
//
// What MLIR's own conversions cannot do: memory, narrow types and i64.
//
//===----------------------------------------------------------------------===//

#ifndef TUFF_LIB_TARGET_LOWERKERNELOPS_H
#define TUFF_LIB_TARGET_LOWERKERNELOPS_H

#include "tuff/Target/Serialize.h"
#include "tuff/Target/TargetInfo.h"

#include "mlir/Dialect/SPIRV/IR/SPIRVOps.h"

namespace tuff {

/// Replaces every op of the internal dialect in `kernel`, which is in `module`,
/// and adds the features that this takes to `needs`.
mlir::LogicalResult lowerKernelOps(mlir::spirv::ModuleOp module,
                                   mlir::Block &kernel,
                                   const TargetInfo &target,
                                   KernelNeeds &needs);

} // namespace tuff

#endif // TUFF_LIB_TARGET_LOWERKERNELOPS_H
