//===- Reduction.cpp - Sums and maxima over axes --------------------------===//
//
// The folds of `sum` and `amax`.
//
//===----------------------------------------------------------------------===//

#include "Folds/Fold.h"

#include "tuff/Dialect/Ops/Reduction.h"

#include <limits>

using namespace mlir;
using namespace tuff;

namespace {
class AxisReduction final : public SplittableFold {
public:
  AxisReduction(Value input, ArrayRef<int64_t> axes, bool isSum)
      : SplittableFold(input), input(input), isReduced(getShape(input).size()),
        isSum(isSum) {
    ArrayRef<int64_t> shape = getShape(input);
    for (int64_t axis : axes) {
      isReduced[axis] = true;
      extents.push_back(shape[axis]);
    }
    for (auto [extent, reduced] : llvm::zip_equal(shape, isReduced))
      if (extent != 1)
        runsAlongRows = reduced;
  }

  Scalars start(Elemental &e, const Index &) const override {
    return {getIdentity(e)};
  }

  Scalars step(Elemental &e, const Scalars &state, const Index &result,
               const Index &position, const Guard &live) const override {
    Value element = e.emit(input, locate(result, position));
    return merge(e, state, {e.builder.select(live, element, getIdentity(e))});
  }

  Scalars merge(Elemental &e, const Scalars &a,
                const Scalars &b) const override {
    return {isSum ? e.builder.apply(ScalarOp::AddF, a[0], b[0])
                  : e.math.maximum(a[0], b[0])};
  }

  Index locate(const Index &result, const Index &position) const override {
    bool keepsAxes = result.size() == isReduced.size();
    const IndexExpr *kept = result.begin(), *reduced = position.begin();
    Index index;
    for (bool isReducedAxis : isReduced) {
      index.push_back(isReducedAxis ? *reduced++ : *kept++);
      if (isReducedAxis && keepsAxes)
        ++kept;
    }
    return index;
  }

private:
  Value getIdentity(Elemental &e) const {
    return e.builder.real(isSum ? 0 : -std::numeric_limits<double>::infinity(),
                          type);
  }

  Value input;
  SmallVector<bool> isReduced;
  bool isSum;
};
} // namespace

std::unique_ptr<Fold> tuff::getReductionFold(Operation *op) {
  if (auto sum = dyn_cast<SumOp>(op))
    return std::make_unique<AxisReduction>(op->getOperand(0), sum.getAxes(),
                                           /*isSum=*/true);
  if (auto amax = dyn_cast<AmaxOp>(op))
    return std::make_unique<AxisReduction>(op->getOperand(0), amax.getAxes(),
                                           /*isSum=*/false);
  return nullptr;
}
