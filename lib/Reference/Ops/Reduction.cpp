//===- Reduction.cpp - Reductions on the host -----------------------------===//

#include "tuff/Dialect/Ops/Reduction.h"

#include "Elements.h"

#include <limits>

using namespace mlir;
using namespace tuff;
using namespace tuff::reference;

template <typename T>
static T getIdentity(Combiner combiner) {
  using Limits = std::numeric_limits<T>;
  if (combiner == Combiner::Max)
    return Limits::has_infinity ? -Limits::infinity() : Limits::min();
  if (combiner == Combiner::Min)
    return Limits::has_infinity ? Limits::infinity() : Limits::max();
  return combiner == Combiner::Prod ? 1 : 0;
}

static Evaluation reduce(Operation *op, const HostTensor &input,
                         ArrayRef<int64_t> axes, Combiner combiner) {
  SmallVector<int64_t> kept(input.getShape());
  for (int64_t axis : axes)
    kept[axis] = 1;
  RankedTensorType type = getResultType(op);
  return withElements(input, [&]<typename T>(const std::vector<T> &values) {
    std::vector<T> totals(type.getNumElements(), getIdentity<T>(combiner));
    forEachBroadcast(input.getShape(), kept, [&](int64_t from, int64_t to) {
      totals[to] = combine(combiner, totals[to], values[from]);
    });
    return asResult(writeAs(type, totals));
  });
}

static Evaluation findExtremes(Operation *op, const HostTensor &input,
                               int64_t axis, bool isMaximum) {
  Lanes lanes(input.getShape(), axis);
  return withElements(input, [&](const auto &values) {
    HostTensor extremes(getResultType(op));
    std::vector<int64_t> indices(lanes.count);
    for (int64_t lane = 0; lane < lanes.count; ++lane) {
      int64_t &best = indices[lane];
      for (int64_t next = 1; next < lanes.length; ++next)
        if (isMoreExtreme(values[lanes.getOffset(lane, next)],
                          values[lanes.getOffset(lane, best)], isMaximum))
          best = next;
      copyElement(input, lanes.getOffset(lane, best), extremes, lane);
    }
    return asResults(std::move(extremes),
                     writeAs(getResultType(op, 1), indices));
  });
}

namespace tuff::reference {
Evaluation evaluateReduction(Operation *op, Operands operands) {
  if (auto typed = dyn_cast<SumOp>(op))
    return reduce(op, *operands[0], typed.getAxes(), Combiner::Sum);
  if (auto typed = dyn_cast<ProdOp>(op))
    return reduce(op, *operands[0], typed.getAxes(), Combiner::Prod);
  if (auto typed = dyn_cast<AmaxOp>(op))
    return reduce(op, *operands[0], typed.getAxes(), Combiner::Max);
  if (auto typed = dyn_cast<AminOp>(op))
    return reduce(op, *operands[0], typed.getAxes(), Combiner::Min);
  if (operands.empty() || operands[0]->getShape().empty())
    return std::nullopt;
  if (auto typed = dyn_cast<MaxWithIndicesOp>(op))
    return findExtremes(op, *operands[0], typed.getAxis(), /*isMaximum=*/true);
  if (auto typed = dyn_cast<MinWithIndicesOp>(op))
    return findExtremes(op, *operands[0], typed.getAxis(), /*isMaximum=*/false);
  return std::nullopt;
}
} // namespace tuff::reference
