//===- Row.cpp - Reductions along the innermost axes ----------------------===//
//
// The schedule of softmax on the last axis, and of large pooling windows. A
// row that fits its team's registers is read from memory once.
//
//===----------------------------------------------------------------------===//

#include "Emitters/Reduce.h"

#include "Folds/Fold.h"

#include <numeric>

using namespace mlir;
using namespace tuff;

std::unique_ptr<Emitter> tuff::createRowEmitter(kernel::FusionOp fusion,
                                                const TargetInfo &target,
                                                Parameters &parameters) {
  std::optional<ReductionSize> size = ReductionSize::get(fusion, parameters);
  if (!size)
    return nullptr;

  ReductionLayout layout{.isRow = true};
  layout.vector = parameters.choosePowerOfTwo(
      "vector", std::gcd(size->steps.getKnownDivisor(), size->maxVector), 1, 8);
  // 16 elements a thread; fewer if that would leave the device idle, or a team
  // too small to read whole cache lines.
  int64_t vectors = llvm::divideCeilSigned(size->likelySteps, layout.vector);
  int64_t team = std::max(
      {size->likelySteps / 16, std::min<int64_t>(vectors, 8),
       std::min(vectors, target.computeUnits * 256 / size->likelyResults)});
  constexpr int64_t heldElements = 32;
  if (size->likelySteps > target.maxWorkgroupSize * heldElements)
    team = 256;
  layout.team =
      parameters.choosePowerOfTwo("team", team, 1, target.maxWorkgroupSize);
  layout.workgroupSize = parameters.choosePowerOfTwo(
      "workgroup", 128, layout.team, target.maxWorkgroupSize);
  layout.chooseSplit(*size, heldElements, target, parameters);
  return createReductionEmitter(*size, layout);
}
