//===- Axes.h - Parts that ops along axes share ---------------------------===//

#ifndef TUFF_LIB_DIALECT_AXES_H
#define TUFF_LIB_DIALECT_AXES_H

#include "tuff/Dialect/Ops/Shape.h"

namespace tuff {

/// Checks that `dim` names an axis of `type`, which a scalar does not have.
mlir::LogicalResult checkAxis(mlir::Operation *op, mlir::RankedTensorType type,
                              int64_t dim);

/// Checks that `operand`, which is called `name`, is absent or has the shape
/// `expected`.
mlir::LogicalResult checkShape(mlir::Operation *op, llvm::StringRef name,
                               mlir::Value operand, const Sizes &expected);

/// Returns whether `shape` can be broadcast to `target`.
bool broadcastsTo(const Sizes &shape, const Sizes &target);

/// Checks that the element type of `op`'s last result holds `largest`.
mlir::LogicalResult checkIndicesHold(mlir::Operation *op,
                                     const Extent &largest);

/// Brings `diagonal` to where it just misses a matrix, if it lies further out.
Extent clampDiagonal(int64_t diagonal, const Extent &rows,
                     const Extent &columns);

/// Checks `dims`, and returns what a reduction leaves of `op`'s first operand.
mlir::FailureOr<TensorTypes> computeReducedTypes(mlir::Operation *op,
                                                 llvm::ArrayRef<int64_t> dims,
                                                 bool keepdim);

/// The same, for a reduction whose result, `what`, an empty axis does not have.
mlir::FailureOr<TensorTypes> computeExtremeTypes(mlir::Operation *op,
                                                 llvm::StringRef what,
                                                 llvm::ArrayRef<int64_t> dims,
                                                 bool keepdim);

/// The same along one axis, followed by the type of the positions.
mlir::FailureOr<TensorTypes> computeWithIndicesTypes(mlir::Operation *op,
                                                     llvm::StringRef what,
                                                     int64_t dim, bool keepdim);

/// Returns what the checked clauses of a slice take of each axis of `type`.
llvm::SmallVector<AxisRange> getSliceRanges(mlir::RankedTensorType type,
                                            const Sizes &start,
                                            const Sizes &end,
                                            llvm::ArrayRef<int64_t> step);

/// Checks the clauses of a slice of `op`'s first operand, and returns its type.
mlir::FailureOr<TensorTypes> computeSliceTypes(mlir::Operation *op,
                                               const Sizes &start,
                                               const Sizes &end,
                                               llvm::ArrayRef<int64_t> step);

/// Decomposes an op along an axis of a scalar into the same op on a vector of
/// one element, so that loops and kernels always have that axis. Fails if the
/// first operand is not a scalar.
Decomposition decomposeScalarAsVector(mlir::Operation *op,
                                      mlir::OpBuilder &builder);

} // namespace tuff

#endif // TUFF_LIB_DIALECT_AXES_H
