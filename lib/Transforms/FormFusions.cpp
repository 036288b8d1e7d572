//===- FormFusions.cpp - One fusion for each op ---------------------------===//
//
// Afterwards a function holds only fusions, constants and control flow, and no
// fusion has an unused or empty result.
//
//===----------------------------------------------------------------------===//

#include "CheckLowerable.h"

#include "tuff/Dialect/Attributes.h"
#include "tuff/Dialect/Control.h"
#include "tuff/Dialect/Dialect.h"
#include "tuff/Dialect/Interfaces.h"
#include "tuff/Dialect/Ops/Autodiff.h"
#include "tuff/Dialect/Ops/Shape.h"
#include "tuff/Kernel/Ops.h"
#include "tuff/Passes.h"
#include "tuff/Transforms/Empty.h"

#include "mlir/IR/IRMapping.h"
#include "mlir/IR/Matchers.h"
#include "mlir/Interfaces/FunctionInterfaces.h"

namespace tuff {
#define GEN_PASS_DEF_FORMFUSIONSPASS
#include "tuff/Passes.h.inc"
} // namespace tuff

using namespace mlir;
using namespace tuff;

/// Whether a kernel can hold all of `value` in a register.
static bool isImmediate(Value value) {
  SplatElementsAttr elements;
  return matchPattern(value, m_Constant(&elements)) ||
         value.getDefiningOp<ExtentOp>();
}

/// A splat that is returned or carried is filled in, not stored in the module.
static bool needsKernel(Operation *op) {
  if (SplatElementsAttr splat; matchPattern(op, m_Constant(&splat)))
    return splat.size() > 1;
  return isa_and_present<TuffDialect>(op->getDialect()) && !isa<ConstantOp>(op);
}

/// Builds a fusion that yields `roots`, around a copy of `op`. Immediate
/// operands move inside.
static kernel::FusionOp wrap(OpBuilder &builder, Operation *op,
                             ValueRange roots) {
  SetVector<Value> inputs, immediates;
  for (Value operand : op->getOperands())
    (isImmediate(operand) ? immediates : inputs).insert(operand);
  auto fusion = kernel::FusionOp::create(
      builder, op->getLoc(), roots.getTypes(), inputs.getArrayRef(),
      builder.getStringAttr(op->getName().stripDialect()),
      op->removeAttr(ScheduleAttr::kAttrName), /*precision=*/nullptr);
  // Decomposition would lose the mark.
  if (Attribute mark = op->removeAttr(kRecomputedAttrName))
    fusion->setDiscardableAttr(kRecomputedAttrName, mark);

  OpBuilder::InsertionGuard guard(builder);
  Block *body = builder.createBlock(&fusion.getBody());
  IRMapping inside;
  for (Value input : inputs)
    inside.map(input, body->addArgument(input.getType(), input.getLoc()));
  for (Value immediate : immediates)
    builder.clone(*immediate.getDefiningOp(), inside);
  builder.clone(*op, inside);
  kernel::YieldOp::create(builder, op->getLoc(),
                          llvm::map_to_vector(roots, [&](Value root) {
                            return inside.lookup(root);
                          }));
  return fusion;
}

/// Replaces the results of `op` that are in use, and returns its work.
static Extent replaceWithFusion(Operation *op) {
  OpBuilder builder(op);
  SmallVector<Value> roots;
  for (Value result : op->getResults()) {
    if (result.use_empty())
      continue;
    if (getVolume(result) == 0)
      result.replaceAllUsesWith(
          buildEmptyTensor(builder, op->getLoc(), result.getType()));
    else
      roots.push_back(result);
  }
  if (roots.empty())
    return 0;
  kernel::FusionOp fusion = wrap(builder, op, roots);
  for (auto [root, result] : llvm::zip_equal(roots, fusion.getResults()))
    root.replaceAllUsesWith(result);
  auto counted = dyn_cast<FlopsOpInterface>(op);
  return counted ? counted.getFlops() : 0;
}

/// Sums and multiplies counts of work, which stop at the largest number.
static Extent accumulate(const Extent &sum, const Extent &work,
                         const Extent &times) {
  if (!sum.isStatic() || !work.isStatic() || !times.isStatic())
    return sum + work * times;
  return static_cast<int64_t>(std::min<uint64_t>(
      llvm::SaturatingMultiplyAdd<uint64_t>(work.getStatic(), times.getStatic(),
                                            sum.getStatic()),
      INT64_MAX));
}

/// Returns the work of one run of `block`. A branch counts as its dearer side,
/// and a loop as one pass if its length depends on data.
static Extent formFusions(Block &block) {
  Extent flops = 0;
  // Going backward, an op is seen after all that might have used it.
  SmallVector<Operation *> ops(
      llvm::make_pointer_range(block.without_terminator()));
  for (Operation *op : llvm::reverse(ops)) {
    Extent work = 0, times = 1;
    if (needsKernel(op)) {
      work = replaceWithFusion(op);
    } else if ((isLoop(op) || isBranch(op)) && !op->use_empty()) {
      for (Region &region : op->getRegions())
        for (Block &inner : region)
          work = max(work, formFusions(inner));
      if (isLoop(op))
        times = Loop{op}.getTripCount().value_or(1);
    }
    flops = accumulate(flops, work, times);
    if (isOpTriviallyDead(op))
      op->erase();
  }
  return flops;
}

namespace {
struct FormFusions final : tuff::impl::FormFusionsPassBase<FormFusions> {
  void runOnOperation() override {
    if (failed(checkLowerable(getOperation())))
      return signalPassFailure();
    for (auto function : getOperation().getOps<FunctionOpInterface>()) {
      Extent flops = formFusions(function.front());
      if (!flops.isStatic())
        function->setAttr(kernel::kFlopsAttr,
                          ExtentsAttr::get(&getContext(), ArrayRef(flops)));
      else if (flops != 0)
        function->setAttr(
            kernel::kFlopsAttr,
            Builder(function).getI64IntegerAttr(flops.getStatic()));
    }
  }
};
} // namespace
