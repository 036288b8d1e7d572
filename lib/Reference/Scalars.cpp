//===- Scalars.cpp - The scalars of control flow --------------------------===//

#include "Scalars.h"

#include "tuff/Dialect/Control.h"

using namespace mlir;
using namespace tuff;
using namespace tuff::reference;

HostTensor reference::makeScalar(MLIRContext *context, int64_t value) {
  return HostTensor::fromIntegers(
      RankedTensorType::get({}, IntegerType::get(context, 64)), value);
}

int64_t reference::getScalar(const HostTensor &scalar) {
  return scalar.toIntegers().front();
}

static std::optional<__int128> divide(ScalarKind kind, __int128 lhs,
                                      __int128 rhs) {
  if (rhs == 0)
    return std::nullopt;
  __int128 quotient = lhs / rhs, remainder = lhs % rhs;
  bool isNegative = (lhs < 0) != (rhs < 0);
  if (kind == ScalarKind::FloorDivide && remainder != 0 && isNegative)
    return quotient - 1;
  if (kind == ScalarKind::CeilDivide && remainder != 0 && !isNegative)
    return quotient + 1;
  return kind == ScalarKind::Remainder ? remainder : quotient;
}

/// The result of an op with operands, before it wraps to its type.
static std::optional<__int128> compute(Operation *op, ScalarKind kind,
                                       Operands operands) {
  using enum ScalarKind;
  if (kind == Dim)
    return operands[0]->getShape()[getScalar(*operands[1])];
  __int128 lhs = getScalar(*operands.front()),
           rhs = getScalar(*operands.back());
  switch (kind) {
  case Add:
    return lhs + rhs;
  case Subtract:
    return lhs - rhs;
  case Multiply:
    return lhs * rhs;
  case Divide:
  case Remainder:
  case FloorDivide:
  case CeilDivide:
    return divide(kind, lhs, rhs);
  case Min:
    return std::min(lhs, rhs);
  case Max:
    return std::max(lhs, rhs);
  case Compare:
    return std::array{lhs == rhs, lhs != rhs,  (lhs < rhs),
                      lhs <= rhs, (lhs > rhs), lhs >= rhs}[static_cast<size_t>(
        getPredicate(op))];
  case And:
    return lhs & rhs;
  case Or:
    return lhs | rhs;
  case Xor:
    return lhs ^ rhs;
  case Select:
    return lhs ? getScalar(*operands[1]) : rhs;
  case ZeroExtend:
    return static_cast<int64_t>(
        lhs & llvm::maxUIntN(getScalarWidth(op->getOperand(0).getType())));
  default:
    return lhs;
  }
}

std::optional<HostTensor> reference::evaluateScalarOp(Operation *op,
                                                      Operands operands) {
  ScalarKind kind = getScalarKind(op).value_or(ScalarKind::Cast);
  if (kind == ScalarKind::FromElements)
    return HostTensor::fromIntegers(getResultType(op), getScalar(*operands[0]));
  std::optional<__int128> value =
      kind == ScalarKind::Constant
          ? op->getAttrOfType<IntegerAttr>("value").getValue().getSExtValue()
          : compute(op, kind, operands);
  if (!value || *value < INT64_MIN || *value > INT64_MAX)
    return std::nullopt;
  return makeScalar(
      op->getContext(),
      llvm::SignExtend64(static_cast<uint64_t>(*value),
                         getScalarWidth(op->getResult(0).getType())));
}
