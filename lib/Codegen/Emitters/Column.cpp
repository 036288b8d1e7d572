//===- Column.cpp - Reductions along outer axes ---------------------------===//
//
// Threads lie along the contiguous axis, which is kept, so every load is
// coalesced; a team stands across it.
//
//===----------------------------------------------------------------------===//

#include "Emitters/Reduce.h"
#include "Emitters/Stages.h"
#include "Tile/Product.h"

#include <numeric>

using namespace mlir;
using namespace tuff;

std::unique_ptr<Emitter> tuff::createColumnEmitter(kernel::FusionOp fusion,
                                                   const TargetInfo &target,
                                                   Parameters &parameters) {
  std::optional<ReductionSize> size = ReductionSize::get(fusion, parameters);
  if (!size || !parameters.require(getFolds(fusion, /*across=*/true).empty(),
                                   "reductions over the same extents"))
    return nullptr;

  ReductionLayout layout{.isRow = false};
  int64_t widest = std::gcd(size->results.getKnownDivisor(), size->maxVector);
  // Each lane has states and coefficients of its own, which take registers.
  int64_t lanes = Product::get(getAnchor(fusion)) ? widest : 4;
  if (size->maxVector > 4 && getFolds(fusion).size() > 1)
    lanes = 2;
  layout.vector = parameters.choosePowerOfTwo("vector", lanes, 1, widest);
  layout.workgroupSize =
      parameters.choosePowerOfTwo("workgroup", 256, 1, target.maxWorkgroupSize);
  // As few threads as can hold a column, but always enough left beside each
  // other to read whole cache lines, if the tensor is that wide.
  constexpr int64_t heldElements = 32;
  int64_t side = std::max<int64_t>(8 * size->maxVector, 32);
  int64_t across = std::min(side, size->likelyResults) / layout.vector;
  int64_t team = std::min(
      llvm::divideCeilSigned(size->likelySteps * layout.vector, heldElements),
      layout.workgroupSize / static_cast<int64_t>(llvm::PowerOf2Ceil(
                                 std::max<int64_t>(across, 1))));
  layout.team =
      parameters.choosePowerOfTwo("team", team, 1, layout.workgroupSize);
  layout.chooseSplit(*size, heldElements, target, parameters);
  return createReductionEmitter(*size, layout);
}
