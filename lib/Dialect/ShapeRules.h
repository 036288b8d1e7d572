//===- ShapeRules.h - Parts that shape rules share ------------------------===//
//
// A check that fails has emitted an error on the op. A `?` extent passes every
// check that some known extent would pass.
//
//===----------------------------------------------------------------------===//

#ifndef TUFF_LIB_DIALECT_SHAPERULES_H
#define TUFF_LIB_DIALECT_SHAPERULES_H

#include "tuff/Dialect/Interfaces.h"

namespace tuff {

/// The largest value of a clause that gives a size or a count.
constexpr int64_t kMaxClauseValue = INT32_MAX;

inline mlir::RankedTensorType getTensorType(mlir::Value value) {
  return llvm::cast<mlir::RankedTensorType>(value.getType());
}

/// Returns whether two extents can be equal at launch.
inline bool mayEqual(int64_t a, int64_t b) {
  return a == b || mlir::ShapedType::isDynamic(a) ||
         mlir::ShapedType::isDynamic(b);
}

/// Returns a shape as messages give it: `[2, ?, 3]`.
std::string formatShape(llvm::ArrayRef<int64_t> shape);

/// Checks that `values` have one element type.
mlir::LogicalResult checkSameElementType(mlir::Operation *op,
                                         mlir::ValueRange values);

/// Checks that `dim` names an axis of `type`, counting from either end. As in
/// PyTorch, a scalar takes 0 and -1.
mlir::LogicalResult checkDim(mlir::Operation *op, mlir::RankedTensorType type,
                             int64_t dim);

/// Checks that the clause `name` lies in [`least`, kMaxClauseValue].
mlir::LogicalResult checkRange(mlir::Operation *op, llvm::StringRef name,
                               int64_t value, int64_t least);

/// Returns the type of all the operands broadcast together.
mlir::FailureOr<TensorTypes> broadcastOperands(mlir::Operation *op);

} // namespace tuff

#endif // TUFF_LIB_DIALECT_SHAPERULES_H
