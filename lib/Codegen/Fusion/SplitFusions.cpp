//===- SplitFusions.cpp - Cuts fusions into what one schedule can run -----===//
//
// A decomposed op can hold several products, sorts or unrelated reductions, or
// more operands than a kernel may bind. Each fusion is partitioned alone.
//
//===----------------------------------------------------------------------===//

#include "Fusion/BuildFusion.h"
#include "Fusion/Partition.h"
#include "Fusion/Variance.h"

#include "tuff/Dialect/Ops/Shape.h"
#include "tuff/Kernel/Ops.h"
#include "tuff/Passes.h"

#include "mlir/Interfaces/FunctionInterfaces.h"

namespace tuff {
#define GEN_PASS_DEF_SPLITFUSIONSPASS
#include "tuff/Passes.h.inc"
} // namespace tuff

using namespace mlir;
using namespace tuff;

/// An argument that is returned must be copied. A transfer would do that, but
/// at a third of a kernel's speed.
static void copyByKernel(FunctionOpInterface function, OpOperand &result) {
  Value source = result.get();
  while (auto reshape = source.getDefiningOp<ReshapeOp>())
    source = reshape->getOperand(0);
  auto argument = dyn_cast<BlockArgument>(source);
  if (!argument || getVolume(source).estimate() < 1 << 16 ||
      function.getArgAttr(argument.getArgNumber(),
                          TuffDialect::kDonateAttrName))
    return;
  OpBuilder builder(result.getOwner());
  Location loc = result.get().getLoc();
  Type type = result.get().getType();
  auto copy = kernel::FusionOp::create(
      builder, loc, type, result.get(), builder.getStringAttr("copy"),
      /*schedule=*/nullptr, /*precision=*/nullptr);
  Block *body = builder.createBlock(&copy.getBody(), {}, type, loc);
  kernel::YieldOp::create(builder, loc, body->getArguments());
  result.set(copy.getResult(0));
}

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
    getOperation().walk([&](kernel::FusionOp fusion) {
      fusion::hoistVariances(fusion, *info);
    });
    for (auto function : getOperation().getOps<FunctionOpInterface>())
      if (!function.isExternal())
        for (OpOperand &result : function.front().back().getOpOperands())
          copyByKernel(function, result);
  }
};
} // namespace
