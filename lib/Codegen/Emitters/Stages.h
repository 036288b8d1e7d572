//===- Stages.h - The passes that a reduction makes over its operands -----===//
//
// Folds that do not wait for each other share a pass. So does a result of the
// operands' size, as soon as the folds before it are known.
//
//===----------------------------------------------------------------------===//

#ifndef TUFF_LIB_CODEGEN_EMITTERS_STAGES_H
#define TUFF_LIB_CODEGEN_EMITTERS_STAGES_H

#include "Folds/Fold.h"

namespace tuff {

struct SharedFold {
  const SplittableFold &get() const { return *owner->asSplittable(); }

  mlir::Operation *op;
  std::shared_ptr<Fold> owner;
};

struct Stage {
  llvm::SmallVector<SharedFold, 2> folds;
  /// The numbers of the fusion's results that it writes.
  llvm::SmallVector<size_t> results;
};

/// Whether `inner` reduces the last axes of a shape, and `outer` is a sum over
/// its other axes.
bool areCrossed(mlir::Operation *inner, mlir::Operation *outer);
/// Whether `op` is such an outer sum, for another reduction in its fusion.
bool runsAcrossRows(mlir::Operation *op);

/// The folds that do not run across rows, or with `across` those that do.
llvm::SmallVector<SharedFold> getFolds(kernel::FusionOp fusion,
                                       bool across = false);
/// That of getAnchor(). The folds before a product have one result, which each
/// of its teams finds for itself.
SharedFold getAnchorFold(kernel::FusionOp fusion);
/// The numbers of the fusion's results that follow from those that do.
llvm::SmallVector<size_t> getResultsAcross(kernel::FusionOp fusion);

/// All have folds but the last. No stage writes results of the folds' size.
llvm::SmallVector<Stage> getStages(kernel::FusionOp fusion);

} // namespace tuff

#endif // TUFF_LIB_CODEGEN_EMITTERS_STAGES_H
