//===- ShapeRules.h - Parts that shape rules share ------------------------===//
//
// A check that fails has emitted an error on the op. A `?` extent passes every
// check that some known extent would pass, as Requirements.h describes.
//
//===----------------------------------------------------------------------===//

#ifndef TUFF_LIB_DIALECT_SHAPERULES_H
#define TUFF_LIB_DIALECT_SHAPERULES_H

#include "tuff/Dialect/Interfaces.h"
#include "tuff/Dialect/Requirements.h"

namespace tuff {

constexpr int64_t kMaxRank = 8;

/// The largest value of a clause that gives a size or a count.
constexpr int64_t kMaxClauseValue = INT32_MAX;

inline mlir::RankedTensorType getTensorType(mlir::Value value) {
  return llvm::cast<mlir::RankedTensorType>(value.getType());
}

/// Returns the type of `shape` and the element type of a result of `op`.
inline mlir::RankedTensorType withResultElement(mlir::Operation *op,
                                                const Sizes &shape,
                                                unsigned result = 0) {
  return withExtents(getTensorType(op->getResult(result)), shape);
}

/// Returns the axis that a checked `dim` names, which is 0 for a scalar.
inline int64_t normalizeDim(int64_t dim, int64_t rank) {
  return dim < 0 ? dim + std::max<int64_t>(rank, 1) : dim;
}

/// Returns the extent along a checked `dim`, which is 1 for a scalar.
inline Extent getExtent(mlir::Type tensor, int64_t dim) {
  Sizes shape = getExtents(tensor);
  return shape.empty() ? 1 : shape[normalizeDim(dim, std::ssize(shape))];
}
inline Extent getExtent(mlir::Value tensor, int64_t dim) {
  return getExtent(tensor.getType(), dim);
}

/// Returns whether static arithmetic has saturated.
inline bool hasOverflowed(const Extent &extent) { return extent == INT64_MAX; }

/// Returns a shape as messages give it: `[2, ?, 3]`.
std::string formatShape(const Sizes &shape);

/// Checks that `values` have one element type.
mlir::LogicalResult checkSameElementType(mlir::Operation *op,
                                         mlir::ValueRange values);

/// Checks that `dim` names an axis of `type`, counting from either end. As in
/// PyTorch, a scalar takes 0 and -1.
mlir::LogicalResult checkDim(mlir::Operation *op, mlir::RankedTensorType type,
                             int64_t dim, llvm::StringRef name = "dim");

/// Checks that `dims`, the clause `name`, names distinct axes of `type`.
mlir::LogicalResult checkDims(mlir::Operation *op, mlir::RankedTensorType type,
                              llvm::ArrayRef<int64_t> dims,
                              llvm::StringRef name = "dim");

/// Returns the axes that `dims` names, sorted, or all if it is empty.
llvm::SmallVector<int64_t> getReducedAxes(int64_t rank,
                                          llvm::ArrayRef<int64_t> dims);

/// Returns what a reduction along `dims` leaves of `shape`.
Sizes getReducedShape(const Sizes &shape, llvm::ArrayRef<int64_t> dims,
                      bool keepdim);

/// Checks that the clause `name` lies in [`least`, kMaxClauseValue].
mlir::LogicalResult checkRange(mlir::Operation *op, llvm::StringRef name,
                               const Extent &value, int64_t least);

/// Checks that the clause `name` can be an element of `elementType`.
mlir::LogicalResult checkFits(mlir::Operation *op, llvm::StringRef name,
                              Scalar value, mlir::Type elementType);

/// Returns `shapes`, which are parts of the operands', broadcast together.
mlir::FailureOr<Sizes> broadcastShapes(mlir::Operation *op,
                                       llvm::ArrayRef<Sizes> shapes);

/// Returns the shape of all the operands broadcast together.
mlir::FailureOr<Sizes> broadcastOperandShapes(mlir::Operation *op);

/// Returns the type of all the operands, which have one element type, broadcast
/// together.
mlir::FailureOr<TensorTypes> broadcastOperands(mlir::Operation *op);

} // namespace tuff

#endif // TUFF_LIB_DIALECT_SHAPERULES_H
