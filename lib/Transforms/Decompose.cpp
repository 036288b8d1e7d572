//===- Decompose.cpp - Composite ops as primitives ------------------------===//
//
// Asks each op for its decomposition. Inside a fusion the pieces stay
// together, so a composite such as softmax is one kernel.
//
//===----------------------------------------------------------------------===//

#include "tuff/Dialect/Interfaces.h"
#include "tuff/Dialect/Requirements.h"
#include "tuff/Kernel/Ops.h"
#include "tuff/Passes.h"

#include "mlir/Transforms/GreedyPatternRewriteDriver.h"

namespace tuff {
#define GEN_PASS_DEF_DECOMPOSEPASS
#include "tuff/Passes.h.inc"
} // namespace tuff

using namespace mlir;
using namespace tuff;

/// Returns why `op` cannot have a `?` that it has.
static std::optional<Condition> getStaticCondition(Operation *op) {
  auto rule = dyn_cast<ShapeRuleOpInterface>(op);
  if (!rule || llvm::all_of(op->getOperandTypes(), [](Type type) {
        return cast<ShapedType>(type).hasStaticShape();
      }))
    return std::nullopt;
  ConditionRecorder recorder;
  if (succeeded(rule.computeResultTypes()))
    for (const Condition &condition : recorder.conditions)
      if (condition.kind == Condition::Kind::Static)
        return condition;
  return std::nullopt;
}

namespace {
struct DecomposeOp final : OpInterfaceRewritePattern<DecomposableOpInterface> {
  using OpInterfaceRewritePattern::OpInterfaceRewritePattern;

  LogicalResult matchAndRewrite(DecomposableOpInterface op,
                                PatternRewriter &rewriter) const override {
    if (op->hasAttr(kernel::kPrimitiveAttr))
      return rewriter.notifyMatchFailure(op, "op has a kernel");
    auto isUnknown = [](Type type) {
      return llvm::is_contained(getExtents(type), Extent::unknown());
    };
    if (llvm::any_of(op->getOperandTypes(), isUnknown) ||
        llvm::any_of(op->getResultTypes(), isUnknown))
      return rewriter.notifyMatchFailure(op, "an extent is unknown");
    if (getStaticCondition(op))
      return rewriter.notifyMatchFailure(op, "an axis must be static");
    FailureOr<SmallVector<Value>> results = op.decompose(rewriter);
    if (failed(results))
      return rewriter.notifyMatchFailure(op, "op stays a primitive");
    rewriter.replaceOp(op, *results);
    return success();
  }
};

struct Decompose final : tuff::impl::DecomposePassBase<Decompose> {
  void runOnOperation() override {
    RewritePatternSet patterns(&getContext());
    patterns.add<DecomposeOp>(&getContext());
    if (failed(applyPatternsGreedily(
            getOperation(), std::move(patterns),
            GreedyRewriteConfig().enableFolding(false).enableConstantCSE(
                false))))
      return signalPassFailure();
    getOperation()->walk([&](Operation *op) {
      if (std::optional<Condition> condition = getStaticCondition(op)) {
        (void)refuseDynamic(op, *condition);
        signalPassFailure();
      }
    });
  }
};
} // namespace
