//===- Preferences.cpp - The layouts that kernels like --------------------===//
//
// All that layout assignment knows about the emitters. The numbers are
// estimates.
//
//===----------------------------------------------------------------------===//

#include "Layouts/Layouts.h"

#include "tuff/Dialect/Ops/Convolution.h"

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

Preference layouts::getPreference(OpOperand &use, const TargetInfo &target) {
  Operation *op = use.getOwner();
  int64_t rank = getRank(use.get());
  // A tile is copied along its rows or along its depth, whichever is dense.
  if (rank >= 2 && isNamed(op, " matmul bmm linear "))
    return {{rank - 2, rank - 1}};
  // Nearly everything else runs along the last axis.
  unsigned images = isa<ConvolutionBackwardOp>(op) ? 2 : 1;
  if (use.getOperandNumber() >= images || !isBesideMatrices(op, target))
    return {};
  Windowed kind = classifyWindowed(op);
  // Its threads would use one element of each sector that they load.
  if (kind == Windowed::Planar)
    return {{}, 8 * kTransposed};
  if (kind != Windowed::Dense)
    return {};
  // Matrices are fed by vectors of channels. Channels that fill no vector are
  // copied, however they lie.
  int64_t groups = op->getAttrOfType<IntegerAttr>("groups").getInt();
  if (getExtents(use.get())[1].isMultipleOf(4 * groups))
    return {Dims(1)};
  return {{1, rank - 1}};
}

/// Its kernel can store channels first or last.
static int64_t getWindowedPenalty(Operation *op, const Order &order) {
  if (llvm::is_sorted(order))
    return 0;
  int64_t bytes = estimateBytes(op->getResult(0));
  bool isDense = classifyWindowed(op) == Windowed::Dense;
  if (order != getChannelsLastOrder(std::ssize(order)))
    return kTransposed *
           (isDense ? bytes : bytes + estimateBytes(op->getOperand(0)));
  // With channels last, a thread's windows share fewer loads. That shows where
  // a depthwise kernel is large.
  if (isDense || isa<PoolingOpInterface>(op))
    return 0;
  Extent taps = getVolume(getExtents(op->getOperand(1)).drop_front(2));
  return taps.estimate() > 25 ? kTransposed * bytes : 0;
}

int64_t layouts::getPenalty(Operation *op, const Order &order) {
  if (classifyWindowed(op) != Windowed::No)
    return getWindowedPenalty(op, order);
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
