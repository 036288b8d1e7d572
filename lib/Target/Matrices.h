//===- Matrices.h - Matrix ops as SPV_KHR_cooperative_matrix --------------===//
//
// Upstream's gpu.mma_matrix has no bf16, takes signed bytes for unsigned, and
// reaches elements only by constants.
//
//===----------------------------------------------------------------------===//

#ifndef TUFF_LIB_TARGET_MATRICES_H
#define TUFF_LIB_TARGET_MATRICES_H

#include "Buffers.h"

namespace tuff {

/// The spirv type for a tuff_kernel.matrix.
mlir::Type convertMatrixType(mlir::Type type);

/// Adds the features that the matrices in `kernel` need, before their types
/// are converted. Returns whether there are any.
bool noteMatrices(mlir::Block &kernel, KernelNeeds &needs);

/// Replaces the uses of `op`, a matrix or subgroup op whose types are
/// converted.
void lowerMatrixOp(mlir::Operation *op, WordBuilder &builder, Buffers &buffers,
                   const TargetInfo &target);

/// Under the memory model that matrices need, a barrier publishes workgroup
/// memory only if it says so, and only for accesses that are marked.
void adoptVulkanMemoryModel(mlir::spirv::ModuleOp module);

} // namespace tuff

#endif // TUFF_LIB_TARGET_MATRICES_H
