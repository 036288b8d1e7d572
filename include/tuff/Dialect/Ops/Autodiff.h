//===- Autodiff.h - Requests for gradients --------------------------------===//
//
// Declares the ops that Autodiff.td defines and documents.
//
//===----------------------------------------------------------------------===//

#ifndef TUFF_DIALECT_OPS_AUTODIFF_H
#define TUFF_DIALECT_OPS_AUTODIFF_H

#include "mlir/IR/SymbolTable.h"
#include "tuff/Dialect/OpBase.h"

namespace tuff {

/// Marks an op that repeats an earlier one so that the earlier result need not
/// be kept. Ops that differ in it must not be merged.
constexpr llvm::StringLiteral kRecomputedAttrName = "tuff.recomputed";

/// Whether a value of `type` can have a gradient.
inline bool isDifferentiable(mlir::Type type) {
  auto tensor = llvm::dyn_cast<mlir::RankedTensorType>(type);
  return tensor && tensor.getElementType().isFloat();
}

/// Returns `wrt`, or without it the positions of the floats among `types`.
llvm::SmallVector<int64_t>
getGradientPositions(mlir::TypeRange types,
                     std::optional<llvm::ArrayRef<int64_t>> wrt = {});

} // namespace tuff

#define GET_OP_CLASSES
#include "tuff/Dialect/Ops/Autodiff.h.inc"

#endif // TUFF_DIALECT_OPS_AUTODIFF_H
