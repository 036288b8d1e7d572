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

  SmallVector<int64_t> shape(input.getRank(), ShapedType::kDynamic);
  shape.front() = input.getDimSize(0);
  shape.back() = input.getRank() - 2;
  if (failed(checkSpatialInput(*this, input, input.getRank() - 2)) ||
      failed(checkShape(*this, "grid", getGrid(), shape)))
    return failure();
  shape.assign(input.getShape().take_front(2));
  llvm::append_range(shape,
                     getGrid().getType().getShape().drop_front().drop_back());
  return TensorTypes{input.clone(shape)};
}

/// Brings `coordinate` into an axis of `extent`, unless the padding is zeros.
static Tensor applyPadding(GridSampleOp op, Tensor coordinate, int64_t extent) {
  if (op.getPaddingMode() == "zeros")
    return coordinate;
  if (op.getPaddingMode() == "reflection" && extent > 1) {
    // The mirrors stand at the outer pixels' centres, or at their outer edges.
    double low = op.getAlignCorners() ? 0 : -0.5;
    double period = 2 * (static_cast<double>(extent - 1) - 2 * low);
    Tensor phase = (coordinate - low).abs() % period;
    coordinate = phase.minimum(period - phase) + low;
  }
  return coordinate.clamp(0, extent - 1);
}

/// Returns the coordinate in pixels that the grid's `value` names.
static Tensor getCoordinate(GridSampleOp op, const Tensor &value,
                            int64_t extent) {
  Tensor shifted = where(value == value, value, -1) + 1;
  auto length = static_cast<double>(extent);
  Tensor coordinate = op.getAlignCorners() ? shifted * ((length - 1) / 2)
                                           : shifted * (length / 2) - 0.5;
  return op.getPaddingMode() == "reflection"
             ? coordinate
             : limitCoordinate(coordinate, extent);
}

/// Unlike the other modes, this pads each tap rather than the coordinate.
static SampleTaps getCubicTaps(GridSampleOp op, const Tensor &coordinate,
                               int64_t extent) {
  Tensor low = coordinate.floor();
  Tensor t = coordinate - low;
  SampleTaps taps{{low - 1, getOuterCubic(t + 1, kCubicSlope)},
                  {low, getInnerCubic(t, kCubicSlope)},
                  {low + 1, getInnerCubic(1 - t, kCubicSlope)},
                  {low + 2, getOuterCubic(2 - t, kCubicSlope)}};
  for (SampleTap &tap : taps)
    tap.coordinate = applyPadding(op, tap.coordinate, extent);
  return taps;
}

Decomposition GridSampleOp::decompose(OpBuilder &builder) {
  TensorBuilder b(builder, getLoc());
  Ints extents = getInput().getType().getShape().drop_front(2);
  Tensor planes = b(getInput()).widen().flatten(2);
  Tensor grid = b(getGrid()).widen().flatten(1, -2).unsqueeze(1);

  Tensors nearest;
  SmallVector<SampleTaps, 3> taps;
  for (auto [axis, extent] : llvm::enumerate(extents)) {
    Tensor coordinate = getCoordinate(
        *this, grid.select(-1, extents.size() - 1 - axis), extent);
    if (getMode() == "bicubic")
      taps.push_back(getCubicTaps(*this, coordinate, extent));
    else if (getMode() == "bilinear")
      taps.push_back(getLinearTaps(applyPadding(*this, coordinate, extent)));
    else
      nearest.push_back(applyPadding(*this, coordinate, extent).round());
  }
  Tensor samples = taps.empty() ? Pixels(nearest, extents).read(planes)
                                : blendTaps(planes, extents, taps);
  return replaceResults(*this, {samples.reshape(getType().getShape())});
}

FailureOr<TensorTypes> AffineGridOp::computeResultTypes() {
  Ints size = getSize();
  if (size.size() != 4 && size.size() != 5)
    return emitOpError() << "expects size to have 4 or 5 entries, but got "
                         << size.size();
  for (int64_t extent : size)
    if (failed(checkRange(*this, "size", extent, 0)))
      return failure();
  int64_t rank = std::ssize(size) - 2;
  if (failed(checkShape(*this, "theta", getTheta(),
                        {size.front(), rank, rank + 1})))
    return failure();
  SmallVector<int64_t> shape{size.front()};
  llvm::append_range(shape, size.drop_front(2));
  shape.push_back(rank);
  return TensorTypes{getTheta().getType().clone(shape)};
}

Decomposition AffineGridOp::decompose(OpBuilder &builder) {
  TensorBuilder b(builder, getLoc());
  Ints shape = getType().getShape();
  int64_t rank = shape.back();
  Tensor theta = b(getTheta()).widen();
  for (int64_t axis = 0; axis < rank; ++axis)
    theta = theta.unsqueeze(1);

  Tensor grid = theta.select(-1, rank);
  for (int64_t column = 0; column < rank; ++column) {
    int64_t extent = shape[rank - column];
    int64_t length = std::max<int64_t>(extent - getAlignCorners(), 1);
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
