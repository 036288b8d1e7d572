//===- Transpose.cpp - Elementwise kernels that change layout -------------===//
//
// A thread loads a square block as vectors along the input's contiguous axis,
// and stores it as vectors along the result's, so the transposition happens in
// registers. Neighbouring threads form a patch that is wide along both axes,
// and touches only whole sectors of memory on either side.
//
//===----------------------------------------------------------------------===//

#include "Emitters/Loop.h"
#include "Views.h"

#include <numeric>

using namespace mlir;
using namespace tuff;

/// The innermost axis that is longer than 1.
static std::optional<size_t> findLastAxis(ArrayRef<Extent> shape) {
  for (size_t axis = shape.size(); axis-- > 0;)
    if (shape[axis].max() > 1)
      return axis;
  return std::nullopt;
}

std::optional<size_t> tuff::findTransposedAxis(kernel::FusionOp fusion) {
  Extents shape = getExtents(fusion.getResult(0));
  if (getAnchor(fusion) ||
      !llvm::all_of(fusion.getResults(),
                    [&](Value result) { return getExtents(result) == shape; }))
    return std::nullopt;
  for (Value root : fusion.getRoots())
    if (std::optional<size_t> axis =
            findContiguousAxis(root, findLastAxis(shape)))
      return axis;
  return std::nullopt;
}

std::unique_ptr<Emitter> tuff::createTransposeEmitter(kernel::FusionOp fusion,
                                                      const TargetInfo &target,
                                                      Parameters &parameters) {
  std::optional<size_t> read = findTransposedAxis(fusion);
  if (!parameters.require(read.has_value(),
                          "an elementwise op that changes the innermost axis"))
    return nullptr;
  Extents shape = getExtents(fusion.getResult(0));
  size_t written = *findLastAxis(shape);

  // Without vector stores, neighbouring threads must write side by side.
  int64_t width = std::min<int64_t>(getElementwiseWidth(fusion), 8);
  int64_t across = shape[written].max() <= 4
                       ? shape[written].max()
                       : std::gcd(shape[written].getKnownDivisor(), width);
  Shape block = parameters.chooseList(
      "tile",
      {std::min(shape[*read].max(), std::max<int64_t>(width, 4)), across}, 1,
      16);
  auto fit = [](const Extent &extent, int64_t part, int64_t limit) {
    return std::min(static_cast<int64_t>(llvm::PowerOf2Ceil(
                        llvm::divideCeil(extent.estimate(), part))),
                    limit);
  };
  int64_t wide = fit(shape[written], block[1], across == 1 ? 16 : 8);
  Shape threads = parameters.chooseList(
      "patch", {fit(shape[*read], block[0], 128 / wide), wide}, 1, 256);

  LoopTiling tiling{shape, Shape(shape.size(), 1),
                    parameters.choosePowerOfTwo("workgroup", 128, 1,
                                                target.maxWorkgroupSize)};
  tiling.patch.assign(shape.size(), 1);
  tiling.tile[*read] = block[0];
  tiling.tile[written] = block[1];
  tiling.patch[*read] = threads[0];
  tiling.patch[written] = threads[1];
  return createTiledEmitter(std::move(tiling), "transpose");
}
