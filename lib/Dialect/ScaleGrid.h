//===- ScaleGrid.h - Which elements share a scale -------------------------===//
//
// Whole tensors, channels and blocks are all one thing: a grid of rectangles,
// of which the last along an axis may be short.
//
//===----------------------------------------------------------------------===//

#ifndef TUFF_LIB_DIALECT_SCALEGRID_H
#define TUFF_LIB_DIALECT_SCALEGRID_H

#include "tuff/Dialect/Builder.h"

namespace tuff {

class ScaleGrid {
public:
  /// Checks the clauses `axis` and `block_size` for a tensor of `type`.
  static mlir::LogicalResult check(mlir::Operation *op,
                                   mlir::RankedTensorType type,
                                   std::optional<int64_t> axis, Ints blockSize);

  ScaleGrid(const Sizes &shape, std::optional<int64_t> axis, Ints blockSize);

  /// Returns the shape of a tensor with an element for each group.
  const Sizes &getParameterShape() const { return parameterShape; }

  /// Checks that the operand `name` has an element for each group.
  mlir::LogicalResult checkParameter(mlir::Operation *op, llvm::StringRef name,
                                     mlir::Value parameter) const;

  /// Returns what broadcasts each group's parameter to its elements.
  Tensor spread(const Tensor &parameter) const;

  /// These reduce each group of `x`, giving the parameters' shape.
  Tensor amax(const Tensor &x) const;
  Tensor mean(const Tensor &x) const;

private:
  Sizes shape, parameterShape;
  /// The number of groups along each axis.
  Sizes counts;
  /// The axes along which there is one group.
  llvm::SmallVector<int64_t> wholeAxes;
  /// The axes that hold several groups longer than 1, with that length.
  llvm::SmallVector<std::pair<int64_t, int64_t>> blockedAxes;
};

} // namespace tuff

#endif // TUFF_LIB_DIALECT_SCALEGRID_H
