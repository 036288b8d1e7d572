//===- Sort.cpp - Scans and sorts on the host -----------------------------===//

#include "tuff/Dialect/Ops/Sort.h"

#include "Elements.h"

using namespace mlir;
using namespace tuff;
using namespace tuff::reference;

static Evaluation scan(Operation *op, const HostTensor &input, int64_t axis,
                       Combiner combiner) {
  Lanes lanes(input.getShape(), axis);
  return withElements(input, [&](auto values) {
    for (int64_t lane = 0; lane < lanes.count; ++lane)
      for (int64_t position = 1; position < lanes.length; ++position) {
        int64_t offset = lanes.getOffset(lane, position);
        values[offset] =
            combine(combiner, values[offset - lanes.stride], values[offset]);
      }
    return asResult(writeAs(getResultType(op), values));
  });
}

/// Gives values and indices. `choose` gets a lane's elements and the positions
/// 0, 1, ..., and leaves in those the position of each result.
template <typename Choose>
static Evaluation pickFromLanes(Operation *op, const HostTensor &input,
                                int64_t axis, Choose choose) {
  HostTensor picked(getResultType(op));
  Lanes from(input.getShape(), axis), to(picked.getShape(), axis);
  return withElements(input, [&]<typename T>(const std::vector<T> &values) {
    std::vector<int64_t> indices(picked.getNumElements()),
        positions(from.length);
    std::vector<T> elements(from.length);
    for (int64_t lane = 0; lane < from.count; ++lane) {
      for (int64_t i = 0; i < from.length; ++i) {
        elements[i] = values[from.getOffset(lane, i)];
        positions[i] = i;
      }
      choose(elements, positions);
      for (int64_t i = 0; i < to.length; ++i) {
        indices[to.getOffset(lane, i)] = positions[i];
        copyElement(input, from.getOffset(lane, positions[i]), picked,
                    to.getOffset(lane, i));
      }
    }
    return asResults(std::move(picked), writeAs(getResultType(op, 1), indices));
  });
}

static Evaluation scanExtremes(Operation *op, const HostTensor &input,
                               int64_t axis, bool isMaximum) {
  return pickFromLanes(
      op, input, axis, [&](const auto &elements, std::vector<int64_t> &best) {
        for (size_t i = 1; i < best.size(); ++i)
          if (isMoreExtreme(elements[best[i - 1]], elements[i], isMaximum))
            best[i] = best[i - 1];
      });
}

static Evaluation sortLanes(Operation *op, const HostTensor &input,
                            int64_t axis, bool descending) {
  return pickFromLanes(op, input, axis,
                       [&](const auto &elements, std::vector<int64_t> &order) {
                         auto precedes = [&](int64_t a, int64_t b) {
                           return isMoreExtreme(elements[descending ? a : b],
                                                elements[descending ? b : a],
                                                /*toMaximum=*/true);
                         };
                         llvm::sort(order, [&](int64_t a, int64_t b) {
                           return a < b ? !precedes(b, a) : precedes(a, b);
                         });
                       });
}

namespace tuff::reference {
Evaluation evaluateSort(Operation *op, Operands operands) {
  if (operands.empty() || operands[0]->getShape().empty())
    return std::nullopt;
  if (auto typed = dyn_cast<CumsumOp>(op))
    return scan(op, *operands[0], typed.getAxis(), Combiner::Sum);
  if (auto typed = dyn_cast<CumprodOp>(op))
    return scan(op, *operands[0], typed.getAxis(), Combiner::Prod);
  if (auto typed = dyn_cast<CummaxOp>(op))
    return scanExtremes(op, *operands[0], typed.getAxis(), /*isMaximum=*/true);
  if (auto typed = dyn_cast<CumminOp>(op))
    return scanExtremes(op, *operands[0], typed.getAxis(), /*isMaximum=*/false);
  if (auto typed = dyn_cast<SortOp>(op))
    return sortLanes(op, *operands[0], typed.getAxis(), typed.getDescending());
  if (auto typed = dyn_cast<TopkOp>(op))
    return sortLanes(op, *operands[0], typed.getAxis(), typed.getLargest());
  return std::nullopt;
}
} // namespace tuff::reference
