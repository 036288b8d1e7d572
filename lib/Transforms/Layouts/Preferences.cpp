//===- Preferences.cpp - The layouts that kernels like --------------------===//
//
// All that layout assignment knows about the emitters. The numbers are
// estimates.
//
//===----------------------------------------------------------------------===//

#include "Layouts/Layouts.h"

using namespace mlir;
using namespace tuff;
using namespace tuff::layouts;
using namespace tuff::simplify;

/// With fewer pixels than this, a convolution's tiles are partly idle.
static constexpr int64_t kMinPixels = 128;

int64_t layouts::estimateBytes(Value tensor) {
  int64_t elements =
      std::min<int64_t>(getVolume(tensor).estimate(), int64_t{1} << 36);
  return elements * llvm::divideCeilSigned<int64_t>(
                        getElement(tensor).getIntOrFloatBitWidth(), 8);
}

Dims layouts::getPreferredAxes(OpOperand &use) {
  int64_t rank = getRank(use.get());
  // A tile is copied along its rows or along its depth, whichever is dense.
  if (rank >= 2 && isNamed(use.getOwner(), " matmul bmm linear "))
    return {rank - 2, rank - 1};
  // Everything else, convolution and pooling included, runs along the last
  // axis.
  return {};
}

int64_t layouts::getPenalty(Operation *op, const Order &order) {
  Value input = op->getOperand(0);
  Sizes extents = getExtents(input);
  auto countInside = [&](const Dims &axes) {
    Extent count = 1;
    for (int64_t axis : llvm::reverse(order)) {
      if (llvm::is_contained(axes, axis))
        break;
      count *= extents[axis];
    }
    return count.estimate();
  };

  // Away from the innermost axis, a linear layer is a 1x1 convolution.
  if (isNamed(op, " linear ")) {
    if (order.back() == std::ssize(order) - 1 ||
        countInside(std::ssize(order) - 1) >= kMinPixels)
      return 0;
    return kTransposed *
           (estimateBytes(input) + estimateBytes(op->getResult(0)));
  }
  // A row stays in registers, while a column is read again from the cache.
  if (Dims axes = getLineAxes(op); !axes.empty() && countInside(axes) > 1)
    return kTransposed / 4 * estimateBytes(input);
  return 0;
}
