//===- FormFusions.cpp - One fusion for each op ---------------------------===//
//
// Afterwards a function holds only fusions and constants, no fusion has an
// unused or empty result, and each result of the function that is not empty
// comes from a fusion that writes it alone.
//
//===----------------------------------------------------------------------===//

#include "CheckLowerable.h"

#include "tuff/Dialect/Attributes.h"
#include "tuff/Dialect/Dialect.h"
#include "tuff/Dialect/Interfaces.h"
#include "tuff/Dialect/Ops/Shape.h"
#include "tuff/Kernel/Ops.h"
#include "tuff/Passes.h"

#include "mlir/IR/IRMapping.h"
#include "mlir/IR/Matchers.h"
#include "mlir/Interfaces/FunctionInterfaces.h"

namespace tuff {
#define GEN_PASS_DEF_FORMFUSIONSPASS
#include "tuff/Passes.h.inc"
} // namespace tuff

using namespace mlir;
using namespace tuff;

static bool isEmpty(Value tensor) {
  return cast<ShapedType>(tensor.getType()).getNumElements() == 0;
}

static bool isSplat(Value value) {
  SplatElementsAttr elements;
  return matchPattern(value, m_Constant(&elements));
}

/// Builds a fusion that yields `roots`, around a copy of `op` if there is one.
/// Splat constants among `operands` move inside, to become immediates.
static kernel::FusionOp wrap(OpBuilder &builder, Location loc, Operation *op,
                             ValueRange operands, ValueRange roots) {
  SetVector<Value> inputs, splats;
  for (Value operand : operands)
    (isSplat(operand) ? splats : inputs).insert(operand);
  auto fusion = kernel::FusionOp::create(
      builder, loc, roots.getTypes(), inputs.getArrayRef(),
      builder.getStringAttr(op ? op->getName().stripDialect() : "copy"),
      op ? op->removeAttr(ScheduleAttr::kAttrName) : Attribute());

  OpBuilder::InsertionGuard guard(builder);
  Block *body = builder.createBlock(&fusion.getBody());
  IRMapping inside;
  for (Value input : inputs)
    inside.map(input, body->addArgument(input.getType(), input.getLoc()));
  for (Value splat : splats)
    builder.clone(*splat.getDefiningOp(), inside);
  if (op)
    builder.clone(*op, inside);
  kernel::YieldOp::create(builder, loc,
                          llvm::map_to_vector(roots, [&](Value root) {
                            return inside.lookup(root);
                          }));
  return fusion;
}

/// Replaces the results of `op` that are in use, and returns its work.
static int64_t replaceWithFusion(Operation *op) {
  OpBuilder builder(op);
  SmallVector<Value> roots;
  for (Value result : op->getResults()) {
    auto type = cast<ShapedType>(result.getType());
    if (isEmpty(result))
      result.replaceAllUsesWith(ConstantOp::create(
          builder, op->getLoc(), type,
          DenseElementsAttr::get(type, ArrayRef<Attribute>())));
    else if (!result.use_empty())
      roots.push_back(result);
  }
  if (roots.empty())
    return 0;
  kernel::FusionOp fusion =
      wrap(builder, op->getLoc(), op, op->getOperands(), roots);
  for (auto [root, result] : llvm::zip_equal(roots, fusion.getResults()))
    root.replaceAllUsesWith(result);
  auto counted = dyn_cast<FlopsOpInterface>(op);
  return counted ? counted.getFlops().asStatic().value_or(0) : 0;
}

/// An argument, a constant or a value returned twice needs a copy.
static void copySharedResults(Operation *terminator) {
  OpBuilder builder(terminator);
  DenseSet<Value> returned;
  for (OpOperand &result : terminator->getOpOperands()) {
    Value value = result.get();
    if (!isEmpty(value) && (!value.getDefiningOp<kernel::FusionOp>() ||
                            !returned.insert(value).second))
      result.set(wrap(builder, terminator->getLoc(), nullptr, value, value)
                     .getResult(0));
  }
}

static void formFusions(FunctionOpInterface function) {
  Block &body = function.front();

  uint64_t flops = 0;
  // Going backward, an op is seen after all that might have used it.
  SmallVector<Operation *> ops(
      llvm::make_pointer_range(body.without_terminator()));
  for (Operation *op : llvm::reverse(ops)) {
    if (isa_and_present<TuffDialect>(op->getDialect()) && !isa<ConstantOp>(op))
      flops = llvm::SaturatingAdd<uint64_t>(flops, replaceWithFusion(op));
    if (isOpTriviallyDead(op))
      op->erase();
  }
  copySharedResults(body.getTerminator());
  if (flops)
    function->setAttr(kernel::kFlopsAttr,
                      Builder(function).getI64IntegerAttr(static_cast<int64_t>(
                          std::min<uint64_t>(flops, INT64_MAX))));
}

namespace {
struct FormFusions final : tuff::impl::FormFusionsPassBase<FormFusions> {
  void runOnOperation() override {
    if (failed(checkLowerable(getOperation())))
      return signalPassFailure();
    for (auto function : getOperation().getOps<FunctionOpInterface>())
      formFusions(function);
  }
};
} // namespace
