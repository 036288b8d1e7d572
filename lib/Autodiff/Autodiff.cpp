//===- Autodiff.cpp - Reverse-mode differentiation ------------------------===//
//
// Replaces each pullback by a backward pass, in program order. A later pullback
// finds ordinary ops where the earlier ones were, so derivatives nest.
//
//===----------------------------------------------------------------------===//

#include "tuff/Autodiff/Autodiff.h"

#include "Recompute.h"
#include "Sweep.h"
#include "tuff/Dialect/Binding.h"
#include "tuff/Dialect/Ops/Autodiff.h"
#include "tuff/Passes.h"

#include "mlir/Interfaces/CallInterfaces.h"
#include "mlir/Interfaces/FunctionInterfaces.h"
#include "mlir/Pass/PassManager.h"

namespace tuff {
#define GEN_PASS_DEF_AUTODIFFPASS
#include "tuff/Passes.h.inc"
} // namespace tuff

using namespace mlir;
using namespace tuff;
using namespace tuff::autodiff;

template <typename... OpTs>
static bool holdsAny(Operation *root) {
  return root
      ->walk([](Operation *op) {
        return isa<OpTs...>(op) ? WalkResult::interrupt()
                                : WalkResult::advance();
      })
      .wasInterrupted();
}

static bool hasCalls(Operation *root) {
  return holdsAny<CallOpInterface, GradOp, VjpOp>(root);
}

bool tuff::hasCallsOrGradients(ModuleOp module) {
  return hasCalls(module) || holdsAny<DetachOp, WatchOp, PullbackOp>(module);
}

static bool hasUnnamedExtents(FunctionOpInterface function) {
  auto isUnnamed = [](Type type) {
    return isa<RankedTensorType>(type) &&
           llvm::is_contained(getExtents(type), Extent::unknown());
  };
  bool found = llvm::any_of(function.getArgumentTypes(), isUnnamed);
  function->walk([&](Operation *op) {
    found |= llvm::any_of(op->getResultTypes(), isUnnamed);
  });
  return found;
}

/// Returns the ops from the first input of `pullback` up to it.
static FailureOr<Tape> findTape(PullbackOp pullback) {
  DenseSet<Value> unseen;
  for (auto [index, input] : llvm::enumerate(pullback.getInputs())) {
    if (input.getParentBlock() != pullback->getBlock())
      return pullback.emitOpError() << "expects input " << index
                                    << " to be defined in the op's own block; "
                                       "put a 'tuff.watch' there";
    unseen.insert(input);
  }
  Tape tape;
  for (Operation *op = pullback->getPrevNode(); op && !unseen.empty();
       op = op->getPrevNode()) {
    tape.push_back(op);
    for (Value result : op->getResults())
      unseen.erase(result);
  }
  std::reverse(tape.begin(), tape.end());
  return tape;
}

/// Returns the ops that take the place of `pullback`.
static FailureOr<Tape> expand(PullbackOp pullback) {
  FailureOr<Tape> tape = findTape(pullback);
  if (failed(tape))
    return failure();
  OpBuilder builder(pullback);
  Sweep sweep(builder, pullback.getLoc());
  SmallVector<Value> inputs(pullback.getInputs()), gradients;
  for (Value input : inputs)
    sweep.activate(input);
  Tape backward = record(builder, [&] {
    sweep.run(*tape, pullback.getOutputValues(),
              SmallVector<Value>(pullback.getOutputGradients()));
    TensorBuilder b(builder, pullback.getLoc());
    for (Value input : inputs)
      gradients.push_back(sweep.getGradientOrZeros(b, input));
  });
  if (sweep.failed())
    return failure();
  pullback.replaceAllUsesWith(gradients);
  pullback.erase();
  return backward;
}

static LogicalResult differentiate(Operation *function) {
  SmallVector<PullbackOp> pullbacks;
  function->walk([&](PullbackOp op) { pullbacks.push_back(op); });
  Phases phases;
  for (auto [index, pullback] : llvm::enumerate(pullbacks)) {
    FailureOr<Tape> backward = expand(pullback);
    if (failed(backward))
      return failure();
    for (Operation *op : *backward)
      phases[op] = index + 1;
  }

  auto forget = [&](Operation *op) { phases.erase(op); };
  function->walk([&](Operation *op) {
    if (!isa<DetachOp, WatchOp>(op))
      return;
    op->replaceAllUsesWith(op->getOperands());
    forget(op);
    op->erase();
  });
  if (pullbacks.empty())
    return success();

  auto clean = [&] {
    for (Block &block : function->getRegion(0))
      eraseDeadOps(block, forget);
  };
  clean();
  function->walk([&](Block *block) { recomputeCheapValues(*block, phases); });
  clean();
  return success();
}

namespace {
struct Autodiff final : tuff::impl::AutodiffPassBase<Autodiff> {
  void runOnOperation() override {
    ModuleOp module = getOperation();
    // In the pipelines, calls are inlined and extents bound already.
    bool hadCalls = hasCalls(module);
    OpPassManager inliner(ModuleOp::getOperationName());
    inliner.addPass(createInlinePass());
    if (hadCalls && failed(runPipeline(inliner, module)))
      return signalPassFailure();

    for (auto function : module.getOps<FunctionOpInterface>()) {
      bool isUnbound = holdsAny<PullbackOp>(function) &&
                       (hadCalls || hasUnnamedExtents(function));
      if ((isUnbound && failed(bindExtents(function))) ||
          failed(differentiate(function)))
        signalPassFailure();
    }
  }
};
} // namespace
