//===- ScaleGrid.cpp - Which elements share a scale -----------------------===//
//
// Reduces and spreads over blocks one axis at a time.
//
//===----------------------------------------------------------------------===//

#include "ScaleGrid.h"

#include "AxisViews.h"
#include "ShapeRules.h"

#include <cmath>

using namespace mlir;
using namespace tuff;

LogicalResult ScaleGrid::check(Operation *op, RankedTensorType type,
                               std::optional<int64_t> axis, Ints blockSize) {
  if (axis && !blockSize.empty())
    return op->emitOpError("expects axis or block_size, but got both");
  if (axis && type.getRank() == 0)
    return op->emitOpError()
           << "expects no axis for a scalar, but got " << *axis;
  if (axis)
    return checkDim(op, type, *axis, "axis");
  if (static_cast<int64_t>(blockSize.size()) > type.getRank())
    return op->emitOpError()
           << "expects block_size to have at most " << type.getRank()
           << " entries for " << type << ", but got " << blockSize.size();
  return success(llvm::all_of(blockSize, [&](int64_t length) {
    return succeeded(checkRange(op, "block_size", length, 1));
  }));
}

ScaleGrid::ScaleGrid(const Sizes &shape, std::optional<int64_t> axis,
                     Ints blockSize)
    : shape(shape), counts(shape.size(), 1) {
  if (axis) {
    int64_t channels = normalizeDim(*axis, shape.size());
    parameterShape = {counts[channels] = shape[channels]};
  } else if (!blockSize.empty()) {
    SmallVector<int64_t> block(shape.size() - blockSize.size(), 1);
    llvm::append_range(block, blockSize);
    for (auto [dim, extent, length] : llvm::enumerate(shape, block)) {
      counts[dim] = ceilDiv(extent, length);
      if (!isKnownAtMost(counts[dim], 1) && length > 1)
        blockedAxes.emplace_back(dim, length);
    }
    parameterShape = counts;
  }
  for (auto [dim, count] : llvm::enumerate(counts))
    if (count == 1)
      wholeAxes.push_back(dim);
}

LogicalResult ScaleGrid::checkParameter(Operation *op, StringRef name,
                                        Value parameter) const {
  Sizes given = getExtents(parameter);
  Sizes wanted(parameterShape);
  if (wanted.empty())
    wanted.resize(given.size(), 1);
  if (mayMatch(given, wanted))
    return success();
  return op->emitOpError() << "expects " << name << " of shape "
                           << formatShape(parameterShape)
                           << ", with an element for each group, but got "
                           << formatShape(given);
}

Tensor ScaleGrid::spread(const Tensor &parameter) const {
  Tensor grid = parameter.reshape(counts);
  for (auto [dim, length] : blockedAxes) {
    Tensor groups = splitAxis(grid, dim, 1);
    Tensor copies =
        groups.expand({groups.size(0), groups.size(1), length, groups.size(3)});
    grid = restoreAxes(copies.flatten(1, 2).narrow(1, 0, shape[dim]),
                       grid.shape(), dim);
  }
  return grid;
}

Tensor ScaleGrid::amax(const Tensor &x) const {
  Tensor grid = wholeAxes.empty() ? x : x.amax(wholeAxes, Keep);
  for (auto [dim, length] : blockedAxes)
    grid = restoreAxes(splitAxis(grid, dim, length, -INFINITY).amax(2),
                       grid.shape(), dim);
  return grid.reshape(parameterShape);
}

Tensor ScaleGrid::mean(const Tensor &x) const {
  const TensorBuilder &b = x.builder();
  Tensor grid = wholeAxes.empty() ? x : x.mean(wholeAxes, Keep);
  for (auto [dim, length] : blockedAxes) {
    Tensor start =
        b.iota({counts[dim], 1}, 0, b.indexType(shape[dim])) * length;
    Tensor members = (shape[dim] - start).minimum(length).castLike(x);
    grid = restoreAxes(splitAxis(grid, dim, length).sum(2) / members,
                       grid.shape(), dim);
  }
  return grid.reshape(parameterShape);
}
