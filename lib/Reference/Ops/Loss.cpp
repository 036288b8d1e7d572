//===- Loss.cpp - Loss functions on the host ------------------------------===//
//
// The recursion of ctc_alpha. The losses run through their decompositions.
//
//===----------------------------------------------------------------------===//

#include "tuff/Dialect/Ops/Loss.h"

#include "Evaluate.h"

#include <cmath>

using namespace mlir;

/// Returns the log of the sum of the exponentials.
static double addLogarithms(ArrayRef<double> terms) {
  double most = *llvm::max_element(terms);
  double shift = std::isinf(most) ? 0 : most, total = 0;
  for (double term : terms)
    total += std::exp(term - shift);
  return std::log(total) + shift;
}

namespace tuff::reference {
Evaluation evaluateLoss(Operation *op, Operands operands) {
  if (!isa<CtcAlphaOp>(op))
    return std::nullopt;
  int64_t time = operands[0]->getShape()[1],
          states = operands[0]->getShape()[2];
  std::vector<double> alpha = operands[0]->toDoubles();
  std::vector<double> skips = operands[1]->toDoubles();
  for (int64_t i = 0; i < operands[0]->getNumElements(); ++i) {
    int64_t state = i % states, step = i / states % time;
    if (step == 0) {
      alpha[i] += state < 2 ? 0 : -HUGE_VAL;
      continue;
    }
    bool maySkip = skips[i / (time * states) * states + state] != 0;
    int64_t count = std::min<int64_t>(state + 1, maySkip ? 3 : 2);
    alpha[i] +=
        addLogarithms(ArrayRef(alpha).slice(i - states + 1 - count, count));
  }
  return roundToResult(op, alpha);
}
} // namespace tuff::reference
