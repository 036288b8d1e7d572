//===- Sampling.cpp - Reads images at coordinates found at run time -------===//

#include "Sampling.h"

using namespace mlir;
using namespace tuff;

Pixels::Pixels(ArrayRef<Tensor> coordinates, Ints extents) {
  Type index =
      coordinates.front().builder().indexType(llvm::product_of(extents));
  for (auto [coordinate, extent] : llvm::zip_equal(coordinates, extents)) {
    Tensor within = coordinate >= 0 && coordinate < extent;
    Tensor position = where(within, coordinate, 0).cast(index);
    offset = offset.isPresent() ? offset * extent + position : position;
    inside = inside.isPresent() ? inside && within : within;
  }
}

Tensor Pixels::read(const Tensor &planes) const {
  SmallVector<int64_t> shape(planes.shape());
  shape.back() = offset.size(-1);
  return where(inside, planes.gather(-1, offset.expand(shape)), 0);
}

Tensor tuff::limitCoordinate(const Tensor &coordinate, int64_t extent) {
  return coordinate.clamp(-4, 2 * extent + 4);
}

SampleTaps tuff::getLinearTaps(const Tensor &coordinate) {
  Tensor low = coordinate.floor();
  Tensor fraction = coordinate - low;
  return {{low, 1 - fraction}, {low + 1, fraction}};
}

/// Blends along the axes that `chosen` has no coordinate for yet.
static Tensor blendRest(const Tensor &planes, Ints extents,
                        ArrayRef<SampleTaps> axes, Tensors &chosen) {
  if (chosen.size() == axes.size())
    return Pixels(chosen, extents).read(planes);
  Tensor total;
  for (const SampleTap &tap : axes[chosen.size()]) {
    chosen.push_back(tap.coordinate);
    Tensor term = blendRest(planes, extents, axes, chosen) * tap.weight;
    chosen.pop_back();
    total = total.isPresent() ? total + term : term;
  }
  return total;
}

Tensor tuff::blendTaps(const Tensor &planes, Ints extents,
                       ArrayRef<SampleTaps> axes) {
  Tensors chosen;
  return blendRest(planes, extents, axes, chosen);
}
