//===- Slide.cpp - Windows that share their pixels in a tile --------------===//

#include "Tile/Slide.h"

using namespace tuff;

/// Further taps would take too many registers for their weights.
static constexpr int64_t kMaxTaps = 3;

Extent tuff::chooseSlide(Product &product, const Product::Use &use,
                         const SlidingAxis &axis, const Extent &channels,
                         Parameters &parameters) {
  if (use.leastRun == 0 || axis.taps < 2 || axis.taps > kMaxTaps ||
      !channels.isStatic() || !channels.isMultipleOf(use.leastRun))
    return axis.output;
  // Short lines gain too many rows, and small products need smaller tiles.
  const ProductSize &size = product.size;
  bool pays = axis.output.estimate() >= 32 && size.columns.estimate() >= 48 &&
              (size.batches * size.rows * size.columns).estimate() >=
                  use.computeUnits << 14;
  // A tile that is pinned without `slide` has its depth for one tap.
  if (!parameters.choose("slide", pays && !parameters.isPinned("tile"), 0, 1))
    return axis.output;
  product.size.slide = axis.taps;
  product.size.run = channels.getStatic();
  return max(axis.output + std::max<int64_t>(axis.taps - 1 - axis.before, 0),
             axis.input + axis.before);
}

std::pair<IndexExpr, IndexExpr> tuff::splitSlidingDepth(const Product &product,
                                                        IndexExpr depth) {
  const ProductSize &size = product.size;
  Index at =
      unflatten(depth, {floorDiv(size.depth, size.run * size.slide),
                        size.run / product.chunk, size.slide, product.chunk});
  return {at[0] * size.slide + at[2], at[1] * product.chunk + at[3]};
}
