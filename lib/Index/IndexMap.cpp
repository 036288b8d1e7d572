//===- IndexMap.cpp - Positions in row-major tensors ----------------------===//
//
// Maps between coordinates and flat offsets.
//
//===----------------------------------------------------------------------===//

#include "tuff/Index/IndexMap.h"

#include "llvm/ADT/STLExtras.h"

#include <numeric>

using namespace tuff;
using llvm::ArrayRef;

int64_t tuff::getVolume(ArrayRef<int64_t> shape) {
  if (llvm::is_contained(shape, 0))
    return 0;
  return std::reduce(shape.begin(), shape.end(), int64_t{1},
                     std::multiplies<>());
}

IndexExpr tuff::flatten(IndexContext &context, ArrayRef<IndexExpr> index,
                        ArrayRef<Extent> shape) {
  IndexExpr offset = context.constant(0);
  for (auto &&[coordinate, extent] : llvm::zip_equal(index, shape))
    offset = offset * extent + coordinate;
  return offset;
}

Index tuff::unflatten(IndexExpr offset, ArrayRef<Extent> shape) {
  Index index(shape.size(), offset.context().constant(0));
  for (size_t axis = shape.size(); axis-- > 0;) {
    if (shape[axis] == 1)
      continue;
    bool isOutermost =
        llvm::all_of(shape.take_front(axis),
                     [](const Extent &extent) { return extent == 1; });
    index[axis] = isOutermost ? offset : mod(offset, shape[axis]);
    if (!isOutermost)
      offset = floorDiv(offset, shape[axis]);
  }
  return index;
}

Index tuff::broadcastIndex(ArrayRef<IndexExpr> index, ArrayRef<Extent> shape) {
  Index result(index.take_back(shape.size()));
  for (auto &&[coordinate, extent] : llvm::zip_equal(result, shape))
    if (extent == 1)
      coordinate = coordinate.context().constant(0);
  return result;
}

Guard tuff::isInside(ArrayRef<IndexExpr> index, ArrayRef<Extent> shape) {
  Guard guard;
  for (auto &&[coordinate, extent] : llvm::zip_equal(index, shape))
    guard &= Guard::within(coordinate, extent);
  return guard;
}

std::optional<VectorLane> tuff::findVectorLane(IndexExpr offset,
                                               int64_t width) {
  if (std::optional<int64_t> lane = mod(offset, width).asConstant())
    return VectorLane{floorDiv(offset, width), *lane};
  return std::nullopt;
}
