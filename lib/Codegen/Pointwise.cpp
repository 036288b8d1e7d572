//===- Pointwise.cpp - Ops that map elements to elements ------------------===//
//
// One rule for each op.
//
//===----------------------------------------------------------------------===//

#include "Pointwise.h"

#include "Elemental.h"

#include "tuff/Dialect/Ops/Activation.h"
#include "tuff/Dialect/Ops/Elementwise.h"

#include "llvm/ADT/TypeSwitch.h"

using namespace mlir;
using namespace tuff;

static ScalarRule instruction(ScalarOp op) {
  return [op](Elemental &e, ArrayRef<Value> x) {
    return e.builder.apply(op, x[0], x.size() > 1 ? x[1] : Value());
  };
}

static ScalarRule expansion(Value (ScalarMath::*function)(Value)) {
  return [function](Elemental &e, ArrayRef<Value> x) {
    return (e.math.*function)(x[0]);
  };
}

ScalarRule tuff::getScalarRule(Operation *op) {
  return TypeSwitch<Operation *, ScalarRule>(op)
      .Case([](AddOp) { return instruction(ScalarOp::AddF); })
      .Case([](SubOp) { return instruction(ScalarOp::SubF); })
      .Case([](MulOp) { return instruction(ScalarOp::MulF); })
      .Case([](DivOp) { return instruction(ScalarOp::DivF); })
      .Case([](NegOp) { return instruction(ScalarOp::NegF); })
      .Case([](ExpOp) { return expansion(&ScalarMath::exp); })
      .Case([](LogOp) { return expansion(&ScalarMath::log); })
      .Case([](ReluOp) { return expansion(&ScalarMath::relu); })
      .Case([](SigmoidOp) { return expansion(&ScalarMath::sigmoid); })
      .Case([](LogSigmoidOp) { return expansion(&ScalarMath::logSigmoid); })
      .Case([](CastOp cast) -> ScalarRule {
        if (cast.getType().getElementType().isF16())
          return instruction(ScalarOp::RoundToHalf);
        return [](Elemental &, ArrayRef<Value> x) { return x[0]; };
      })
      .Case([](PreluOp) -> ScalarRule {
        return [](Elemental &e, ArrayRef<Value> x) {
          return e.math.prelu(x[0], x[1]);
        };
      })
      .Case([](GeluOp gelu) -> ScalarRule {
        return [isTanh = gelu.isTanh()](Elemental &e, ArrayRef<Value> x) {
          return e.math.gelu(x[0], isTanh);
        };
      })
      .Case([](GeluBackwardOp gelu) -> ScalarRule {
        return [isTanh = gelu.isTanh()](Elemental &e, ArrayRef<Value> x) {
          return e.builder.apply(ScalarOp::MulF, x[0],
                                 e.math.geluSlope(x[1], isTanh));
        };
      })
      .Default(ScalarRule());
}

Index tuff::getOperandIndex(IndexContext &context, OpOperand &operand,
                            const Index &index) {
  ArrayRef<int64_t> shape = getShape(operand.get());
  // prelu's slopes run along the channels, axis 1, unless there is just one.
  if (isa<PreluOp>(operand.getOwner()) && operand.getOperandNumber() == 1)
    return unflatten(getVolume(shape) == 1 ? context.constant(0) : index[1],
                     shape);
  return broadcastIndex(index, shape);
}
