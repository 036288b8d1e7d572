//===- Fuse.cpp - Merges the fusions of a program -------------------------===//
//
// Partitions each block as a whole. No kernel spans control flow, but the ops
// on either side of a loop may share one.
//
//===----------------------------------------------------------------------===//

#include "Emitters/Emitter.h"
#include "Folds/Fold.h"
#include "Fusion/Partition.h"

#include "tuff/Passes.h"

namespace tuff {
#define GEN_PASS_DEF_FUSEPASS
#include "tuff/Passes.h.inc"
} // namespace tuff

using namespace mlir;
using namespace tuff;

/// A pinned schedule keeps its meaning if its kernel is sure to keep its shape:
/// that of a product or of pooling, whatever comes before and after.
static bool isLoose(kernel::FusionOp fusion) {
  if (!fusion.getScheduleAttr())
    return true;
  for (Operation &op :
       llvm::reverse(fusion.getBody().front().without_terminator()))
    if (isClaimed(&op) || Fold::get(&op))
      return !isClaimed(&op) && !getReductionAxes(&op);
  return false;
}

namespace {
struct Fuse final : tuff::impl::FusePassBase<Fuse> {
  using Base::Base;

  void runOnOperation() override {
    FailureOr<TargetInfo> info = loadTarget(target, getOperation().getLoc());
    if (failed(info))
      return signalPassFailure();
    SetVector<Block *> blocks;
    getOperation().walk([&](kernel::FusionOp fusion) {
      if (fusion->getBlock()->mightHaveTerminator())
        blocks.insert(fusion->getBlock());
    });
    for (Block *block : blocks)
      fusion::partition(llvm::to_vector(llvm::make_pointer_range(
                            block->without_terminator())),
                        isLoose, *info, remarks);
  }
};
} // namespace
