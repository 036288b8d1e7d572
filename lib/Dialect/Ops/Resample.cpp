//===- Resample.cpp - Sampling images on grids ----------------------------===//
//
// `grid_sample` and `affine_grid`. The family's other ops are in
// Interpolate.cpp.
//
//===----------------------------------------------------------------------===//

#include "tuff/Dialect/Ops/Resample.h"

#include "Axes.h"
#include "Sampling.h"
#include "ShapeRules.h"
#include "Syntax.h"
#include "Windows.h"

using namespace mlir;
using namespace tuff;

FailureOr<TensorTypes> GridSampleOp::computeResultTypes() {
  RankedTensorType input = getInput().getType();
  if (failed(checkSameElementType(*this, getOperands())))
    return failure();
  if (input.getRank() != 4 && input.getRank() != 5)
    return emitOpError() << "expects input of rank 4 or 5, but got " << input;
  if (input.getRank() != 4 && getMode() == "bicubic")
    return emitOpError()
           << R"(expects input of rank 4 for mode "bicubic", but got )"
           << input;

  Sizes shape(input.getRank(), Extent::unknown());
  shape.front() = getExtent(input, 0);
  shape.back() = input.getRank() - 2;
  if (failed(checkSpatialInput(*this, input, input.getRank() - 2)) ||
      failed(checkShape(*this, "grid", getGrid(), shape)))
    return failure();
  shape.assign(getExtents(input).take_front(2));
  llvm::append_range(shape, getExtents(getGrid()).drop_front().drop_back());
  return TensorTypes{withExtents(input, shape)};
}

/// Brings `coordinate` into an axis of `extent`, unless the padding is zeros.
static Tensor applyPadding(GridSampleOp op, Tensor coordinate,
                           const Extent &extent) {
  if (op.getPaddingMode() == "zeros")
    return coordinate;
  if (op.getPaddingMode() == "reflection" && extent != 1) {
    // The mirrors stand at the outer pixels' centres, or at their outer edges.
    double low = op.getAlignCorners() ? 0 : -0.5;
    Extent period =
        op.getAlignCorners() ? max(2 * (extent - 1), 1) : 2 * extent;
    Tensor phase = (coordinate - low).abs() % period;
    coordinate = phase.minimum(period - phase) + low;
  }
  // Unlike a clamp, this gives a coordinate on the border no gradient.
  return where(coordinate <= 0, 0,
               where(coordinate >= extent - 1, extent - 1, coordinate));
}

/// Returns the coordinate in pixels that the grid's `value` names.
static Tensor getCoordinate(GridSampleOp op, const Tensor &value,
                            const Extent &extent) {
  Tensor shifted = where(value == value, value, -1) + 1;
  Tensor coordinate = op.getAlignCorners()
                          ? shifted * shifted.ratioLike(extent - 1, 2)
                          : shifted * shifted.ratioLike(extent, 2) - 0.5;
  return op.getPaddingMode() == "reflection"
             ? coordinate
             : limitCoordinate(coordinate, extent);
}

/// Returns the taps' whole coordinates along `axis`, and their weights, which
/// are absent if each sample is one pixel.
static Tensor::Pair getTaps(GridSampleOp op, const Tensor &grid, int64_t axis) {
  int64_t rank = op.getInput().getType().getRank() - 2;
  Extent extent = getExtent(op.getInput(), 2 + axis);
  Tensor coordinate =
      getCoordinate(op, grid.select(-1, rank - 1 - axis), extent);
  // Unlike the other modes, this one pads each tap rather than the coordinate.
  if (op.getMode() == "bicubic") {
    AxisTaps taps(coordinate, 4, axis, rank);
    return {applyPadding(op, taps.position, extent), taps.getCubicWeight()};
  }
  coordinate = applyPadding(op, coordinate, extent);
  if (op.getMode() == "nearest")
    return {coordinate.round(), Tensor()};
  AxisTaps taps(coordinate, 2, axis, rank);
  return {taps.position, taps.getLinearWeight()};
}

Decomposition GridSampleOp::decompose(OpBuilder &builder) {
  TensorBuilder b(builder, getLoc());
  Tensor x = b(getInput()).widen();
  Tensor grid = b(getGrid()).widen().flatten(1, -2).unsqueeze(1).unsqueeze(1);

  Tensors positions;
  Tensor weight;
  for (int64_t axis = 0; axis < x.rank() - 2; ++axis) {
    auto [position, share] = getTaps(*this, grid, axis);
    positions.push_back(position);
    weight = weight.isPresent() ? weight * share : share;
  }
  Tensor y = Pixels(positions, x.shape().drop_front(2)).read(x.flatten(2));
  if (weight.isPresent())
    y = (y * weight).sum(2);
  return replaceResults(*this, {y.reshape(getExtents(getType()))});
}

FailureOr<TensorTypes> AffineGridOp::computeResultTypes() {
  Sizes size = getSize();
  if (size.size() != 4 && size.size() != 5)
    return emitOpError() << "expects size to have 4 or 5 entries, but got "
                         << size.size();
  for (const Extent &extent : size)
    if (failed(checkRange(*this, "size", extent, 0)))
      return failure();
  int64_t rank = std::ssize(size) - 2;
  if (failed(checkShape(*this, "theta", getTheta(),
                        {size.front(), rank, rank + 1})))
    return failure();
  Sizes shape{size.front()};
  llvm::append_range(shape, size.drop_front(2));
  shape.push_back(rank);
  return TensorTypes{withExtents(getTheta().getType(), shape)};
}

Decomposition AffineGridOp::decompose(OpBuilder &builder) {
  TensorBuilder b(builder, getLoc());
  Sizes shape = getExtents(getType());
  int64_t rank = std::ssize(shape) - 2;
  Tensor theta = b(getTheta()).widen();
  for (int64_t axis = 0; axis < rank; ++axis)
    theta = theta.unsqueeze(1);

  Tensor grid = theta.select(-1, rank);
  for (int64_t column = 0; column < rank; ++column) {
    const Extent &extent = shape[rank - column];
    Extent length = max(extent - getAlignCorners(), 1);
    Tensor pixel = b.iota(shape, rank - column, theta.elementType());
    grid =
        grid + theta.select(-1, column) * ((2 * pixel - (extent - 1)) / length);
  }
  return replaceResults(*this, {grid});
}

#define GET_OP_CLASSES
#include "tuff/Dialect/Ops/Resample.cpp.inc"

namespace tuff {
void registerResampleOps(TuffDialect &dialect) {
  dialect.addOperations<
#define GET_OP_LIST
#include "tuff/Dialect/Ops/Resample.cpp.inc"
      >();
}
} // namespace tuff
