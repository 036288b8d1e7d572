//===- Direct.cpp - Transposed convolution without a matrix product -------===//
//
// For depthwise and few-channel cases, which have too little to share for
// workgroup tiles. A thread owns whole periods of the output in several
// channels, so each input and weight that it loads is used many times.
//
//===----------------------------------------------------------------------===//

#include "Emitters/ConvTranspose.h"
#include "Emitters/Loop.h"
#include "Views.h"

using namespace mlir;
using namespace tuff;

std::unique_ptr<Emitter> tuff::createDirectEmitter(kernel::FusionOp fusion,
                                                   const TargetInfo &target,
                                                   Parameters &parameters) {
  std::optional<TransposedConvolution> conv =
      getConvolution(fusion, parameters);
  if (!conv)
    return nullptr;
  std::unique_ptr<Fold> fold = Fold::get(conv->op);
  Shape tile = getWindowTile(fusion, *fold, target);
  if (!llvm::is_sorted(getStoredOrder(conv->op)))
    return createTiledEmitter(
        LoopTiling::choose(fusion, tile, target, parameters), "direct");
  // A long channel loop outweighs the stores, and wants a vector of inputs.
  int64_t period = fold->periods.back();
  int64_t threads =
      floorDiv(getVolume(fusion.getResult(0)), conv->outputChannels)
          .estimate() *
      tile.back() / getVolume(tile);
  if (conv->inputChannels.estimate() >= 8 && period <= 2 &&
      threads >= target.computeUnits * 128 * 4 * period)
    tile.back() = 4 * period;
  // The channels of a thread belong to one group, and share their inputs.
  int64_t channels =
      std::clamp<int64_t>(64 / getVolume(tile), 1,
                          std::min<int64_t>(conv->outputChannels.max(), 8));
  while (conv->groups > 1 && !conv->outputChannels.isMultipleOf(channels))
    --channels;
  tile[conv->isBatched] = channels;
  return createTiledEmitter(
      LoopTiling::choose(fusion, tile, target, parameters), "direct");
}
