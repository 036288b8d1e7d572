//===- Variance.cpp - A variance in the same pass as its mean -------------===//
//
// Looks at finished fusions, so it serves every norm, and changes no grouping.
//
//===----------------------------------------------------------------------===//

#include "Fusion/Variance.h"

#include "Emitters/Stages.h"
#include "Fusion/Assess.h"

#include "tuff/Dialect/Builder.h"
#include "tuff/Dialect/Ops/Elementwise.h"
#include "tuff/Dialect/Ops/Reduction.h"
#include "tuff/Dialect/Ops/Shape.h"

#include "mlir/IR/Matchers.h"

using namespace mlir;
using namespace tuff;

/// A team holds a shorter line in its registers, or finds it in the cache.
static constexpr int64_t kLongRow = (1 << 15) + 1, kLongColumn = 2048;
/// A team merges three scalars for each of a thread's results.
static constexpr int64_t kMinWorkgroupMemory = 32 << 10;

/// Returns `x`, if `sum` adds up the squares of `x - mean(x)` along its axes.
static Value matchDeviations(SumOp sum, int64_t count) {
  auto square = sum->getOperand(0).getDefiningOp<MulOp>();
  if (!square || square->getOperand(0) != square->getOperand(1))
    return nullptr;
  auto deviation = square->getOperand(0).getDefiningOp<SubOp>();
  auto mean =
      deviation ? deviation->getOperand(1).getDefiningOp<DivOp>() : nullptr;
  auto total = mean ? mean->getOperand(0).getDefiningOp<SumOp>() : nullptr;
  SplatElementsAttr divisor;
  if (!total || !matchPattern(mean->getOperand(1), m_Constant(&divisor)))
    return nullptr;
  Value x = deviation->getOperand(0);
  bool fits = total->getOperand(0) == x && x.getType() == square.getType() &&
              total.getAxes() == sum.getAxes() &&
              getExtents(total.getType()) == fusion::getKeptExtents(total) &&
              mean.getType() == total.getType() &&
              divisor.getSplatValue<APFloat>().convertToFloat() ==
                  static_cast<float>(count);
  return fits ? x : nullptr;
}

/// Returns the length of the lines of `sum`, if they are static and long.
static std::optional<int64_t> getLongLength(SumOp sum) {
  std::unique_ptr<Fold> fold = Fold::get(sum);
  Extent length = getVolume(fold->extents);
  int64_t least = fold->asSplittable()->runsAlongRows ? kLongRow : kLongColumn;
  return length.min() >= least ? length.asStatic() : std::nullopt;
}

void fusion::hoistVariances(kernel::FusionOp fusion, const TargetInfo &target) {
  auto sums = llvm::to_vector(fusion.getBody().getOps<SumOp>());
  if (sums.size() < 2 || fusion.getScheduleAttr() ||
      target.maxWorkgroupMemory < kMinWorkgroupMemory)
    return;
  // Split among workgroups, each scalar of a state takes a buffer.
  if (fusion->getNumOperands() + fusion->getNumResults() +
          3 * std::ssize(getFolds(fusion)) >=
      target.maxStorageBuffers)
    return;
  for (SumOp sum : sums) {
    if (!getElementType(sum.getResult()).isF32() || runsAcrossRows(sum))
      continue;
    std::optional<int64_t> count = getLongLength(sum);
    Value x = count ? matchDeviations(sum, *count) : nullptr;
    if (!x)
      continue;
    OpBuilder builder(sum);
    // This correction leaves a divisor of 1.
    Value squares = TensorBuilder(builder, sum.getLoc())(x).apply(
        "var", {{"dim", sum.getAxes()},
                {"keepdim", sum.getKeepdim()},
                {"correction", static_cast<double>(*count - 1)}});
    squares.getDefiningOp()->setAttr(kernel::kPrimitiveAttr,
                                     builder.getUnitAttr());
    sum.getResult().replaceAllUsesWith(squares);
    sum.erase();
  }
  for (Operation &op :
       llvm::make_early_inc_range(llvm::reverse(fusion.getBody().front())))
    if (op.use_empty() && isa<MulOp, SubOp, DivOp, ConstantOp>(op))
      op.erase();
}
