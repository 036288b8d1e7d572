//===- SplitFusions.cpp - Cuts fusions into what one schedule can run -----===//
//
// A decomposed op can hold several products, sorts or unrelated reductions, or
// more operands than a kernel may bind. Each fusion is partitioned alone.
//
//===----------------------------------------------------------------------===//

#include "Fusion/BuildFusion.h"
#include "Fusion/Partition.h"

#include "tuff/Passes.h"

namespace tuff {
#define GEN_PASS_DEF_SPLITFUSIONSPASS
#include "tuff/Passes.h.inc"
} // namespace tuff

using namespace mlir;
using namespace tuff;

namespace {
struct SplitFusions final : tuff::impl::SplitFusionsPassBase<SplitFusions> {
  using Base::Base;

  void runOnOperation() override {
    FailureOr<TargetInfo> info = loadTarget(target, getOperation().getLoc());
    if (failed(info))
      return signalPassFailure();
    SmallVector<Operation *> fusions;
    getOperation().walk([&](kernel::FusionOp fusion) {
      if (!fusion->hasAttr(fusion::kWholeAttr))
        fusions.push_back(fusion);
    });
    // Going backward, a fusion is seen after all that might have used it.
    for (Operation *op : llvm::reverse(fusions))
      fusion::partition(op, [](kernel::FusionOp) { return true; }, *info);
  }
};
} // namespace
