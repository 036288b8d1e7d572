//===- Reduction.cpp - Reductions on the host -----------------------------===//

#include "tuff/Dialect/Ops/Reduction.h"

#include "Evaluate.h"

#include <cmath>
#include <functional>

using namespace mlir;
using namespace tuff;
using namespace tuff::reference;

static Evaluation reduce(Operation *op, const HostTensor &input,
                         ArrayRef<int64_t> axes, double identity,
                         function_ref<double(double, double)> combine) {
  SmallVector<int64_t> kept(input.getShape());
  for (int64_t axis : axes)
    kept[axis] = 1;
  std::vector<double> values = input.toDoubles();
  std::vector<double> totals(getResultType(op).getNumElements(), identity);
  forEachBroadcast(input.getShape(), kept, [&](int64_t from, int64_t to) {
    totals[to] = combine(totals[to], values[from]);
  });
  return roundToResult(op, totals);
}

static double maximum(double a, double b) {
  return a > b || std::isnan(a) ? a : b;
}

namespace tuff::reference {
Evaluation evaluateReduction(Operation *op, Operands operands) {
  if (auto sum = dyn_cast<SumOp>(op))
    return reduce(op, *operands[0], sum.getAxes(), 0, std::plus<double>());
  if (auto amax = dyn_cast<AmaxOp>(op))
    return reduce(op, *operands[0], amax.getAxes(), -HUGE_VAL, maximum);
  return std::nullopt;
}
} // namespace tuff::reference
