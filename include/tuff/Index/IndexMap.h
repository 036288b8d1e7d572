//===- IndexMap.h - Positions in row-major tensors ------------------------===//
//
// Maps between coordinates and flat offsets.
//
//===----------------------------------------------------------------------===//

#ifndef TUFF_INDEX_INDEXMAP_H
#define TUFF_INDEX_INDEXMAP_H

#include "tuff/Index/Guard.h"

namespace tuff {

/// One coordinate for each axis of a tensor.
using Index = llvm::SmallVector<IndexExpr, 6>;
using Shape = llvm::SmallVector<int64_t, 6>;

template <typename T>
concept StaticShape =
    std::same_as<T, Shape> || std::same_as<T, llvm::ArrayRef<int64_t>>;

int64_t getVolume(llvm::ArrayRef<int64_t> shape);

IndexExpr flatten(IndexContext &context, llvm::ArrayRef<IndexExpr> index,
                  llvm::ArrayRef<Extent> shape);

/// The inverse of flatten(), for a shape that is not empty. An axis of extent
/// 1 gets the constant 0. The outermost other axis does not wrap, so an offset
/// past the end gives a coordinate past the end.
Index unflatten(IndexExpr offset, llvm::ArrayRef<Extent> shape);

/// Where an operand of `shape` is read for the element at `index` of a result
/// that it is broadcast to.
Index broadcastIndex(llvm::ArrayRef<IndexExpr> index,
                     llvm::ArrayRef<Extent> shape);

/// Holds where `index` lies inside `shape`.
Guard isInside(llvm::ArrayRef<IndexExpr> index, llvm::ArrayRef<Extent> shape);

/// Three of those for static shapes, such as those of tiles.
inline IndexExpr flatten(IndexContext &context, llvm::ArrayRef<IndexExpr> index,
                         const StaticShape auto &shape) {
  return flatten(context, index, toExtents(shape));
}
inline Index unflatten(IndexExpr offset, const StaticShape auto &shape) {
  return unflatten(offset, toExtents(shape));
}
inline Guard isInside(llvm::ArrayRef<IndexExpr> index,
                      const StaticShape auto &shape) {
  return isInside(index, toExtents(shape));
}

/// An offset as a lane of an aligned vector: `offset = vector * width + lane`.
struct VectorLane {
  IndexExpr vector;
  int64_t lane;
};

/// Succeeds if the lane is the same for all values of the variables. With a
/// width of 4, `8 * t - 1` is lane 3 of vector `2 * t - 1`, and `2 * t` fails.
std::optional<VectorLane> findVectorLane(IndexExpr offset, int64_t width);

} // namespace tuff

#endif // TUFF_INDEX_INDEXMAP_H
