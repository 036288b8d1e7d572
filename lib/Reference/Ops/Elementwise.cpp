//===- Elementwise.cpp - Arithmetic on the host ---------------------------===//

#include "tuff/Dialect/Ops/Elementwise.h"

#include "Evaluate.h"

#include <cmath>
#include <functional>

using namespace mlir;
using namespace tuff;
using namespace tuff::reference;

namespace tuff::reference {
Evaluation evaluateElementwise(Operation *op, Operands operands) {
  if (isa<AddOp>(op))
    return mapBinary(op, operands, std::plus<double>());
  if (isa<SubOp>(op))
    return mapBinary(op, operands, std::minus<double>());
  if (isa<MulOp>(op))
    return mapBinary(op, operands, std::multiplies<double>());
  if (isa<DivOp>(op))
    return mapBinary(op, operands, std::divides<double>());
  if (isa<NegOp>(op))
    return mapUnary(op, operands, std::negate<double>());
  if (isa<ExpOp>(op))
    return mapUnary(op, operands, [](double x) { return std::exp(x); });
  if (isa<LogOp>(op))
    return mapUnary(op, operands, [](double x) { return std::log(x); });
  if (isa<CastOp>(op))
    return roundToResult(op, operands[0]->toDoubles());
  return std::nullopt;
}
} // namespace tuff::reference
