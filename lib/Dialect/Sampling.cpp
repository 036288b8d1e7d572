//===- Sampling.cpp - Reads images at coordinates found at run time -------===//

#include "Sampling.h"

using namespace mlir;
using namespace tuff;

Pixels::Pixels(ArrayRef<Tensor> coordinates, const Sizes &extents) {
  Type index = coordinates.front().builder().indexType(getVolume(extents));
  Tensor inside;
  for (auto [coordinate, extent] : llvm::zip_equal(coordinates, extents)) {
    Tensor within = coordinate >= 0 && coordinate < extent;
    Tensor position = coordinate.cast(index);
    offset = offset.isPresent() ? offset * extent + position : position;
    inside = inside.isPresent() ? inside && within : within;
  }
  offset = where(inside, offset, -1);
}

Tensor Pixels::getIndex(const Tensor &planes) const {
  Sizes shape(planes.shape());
  shape.back() = offset.count({-2, -1});
  return offset.flatten(-2).expand(shape);
}

Tensor Pixels::read(const Tensor &planes) const {
  Tensor values = planes.gather(-1, getIndex(planes));
  return where(isInside(), values.unflatten(-1, offset.shape().take_back(2)),
               0);
}

AxisTaps::AxisTaps(const Tensor &coordinate, int64_t width, int64_t axis,
                   int64_t rank) {
  Tensor low = coordinate.floor();
  fraction = coordinate - low;
  step = coordinate.builder()
             .iota(Sizes(rank, width), axis, low.elementType())
             .reshape({-1, 1});
  if (width > 2)
    step = step - (width / 2 - 1);
  position = low + step;
}

Tensor AxisTaps::getLinearWeight() const {
  return where(step == 0, 1 - fraction, fraction);
}

Tensor AxisTaps::getLinearSlope() const { return 2 * step - 1; }

Tensor AxisTaps::getCubicWeight() const {
  Tensor distance = (fraction - step).abs();
  return where(distance < 1, getInnerCubic(distance, kCubicSlope),
               getOuterCubic(distance, kCubicSlope));
}

Tensor tuff::limitCoordinate(const Tensor &coordinate, const Extent &extent) {
  return coordinate.clamp(-4, 2 * extent + 4);
}
