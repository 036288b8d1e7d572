//===- Decompose.cpp - Composite ops as primitives ------------------------===//
//
// Asks each op for its decomposition. Inside a fusion the pieces stay
// together, so a composite such as softmax is one kernel.
//
//===----------------------------------------------------------------------===//

#include "tuff/Dialect/Interfaces.h"
#include "tuff/Passes.h"

#include "mlir/Transforms/GreedyPatternRewriteDriver.h"

namespace tuff {
#define GEN_PASS_DEF_DECOMPOSEPASS
#include "tuff/Passes.h.inc"
} // namespace tuff

using namespace mlir;
using namespace tuff;

namespace {
struct DecomposeOp final : OpInterfaceRewritePattern<DecomposableOpInterface> {
  using OpInterfaceRewritePattern::OpInterfaceRewritePattern;

  LogicalResult matchAndRewrite(DecomposableOpInterface op,
                                PatternRewriter &rewriter) const override {
    auto isDynamic = [](Type type) {
      return !cast<ShapedType>(type).hasStaticShape();
    };
    if (llvm::any_of(op->getOperandTypes(), isDynamic) ||
        llvm::any_of(op->getResultTypes(), isDynamic))
      return rewriter.notifyMatchFailure(op, "an extent is unknown");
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
      signalPassFailure();
  }
};
} // namespace
