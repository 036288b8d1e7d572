//===- Activation.cpp - Activation functions ------------------------------===//
//
// Shape rules, and the activations that are written with other ops.
//
//===----------------------------------------------------------------------===//

#include "tuff/Dialect/Ops/Activation.h"

#include "Formula.h"
#include "ShapeRules.h"
#include "Syntax.h"

using namespace mlir;
using namespace tuff;

static FailureOr<TensorTypes> computeGeluTypes(Operation *op,
                                               StringRef approximate) {
  if (approximate != "none" && approximate != "tanh")
    return op->emitOpError()
           << R"(expects approximate to be "none" or "tanh", but got ")"
           << approximate << "\"";
  return broadcastOperands(op);
}

FailureOr<TensorTypes> PreluOp::computeResultTypes() {
  if (failed(checkSameElementType(*this, getOperands())))
    return failure();
  RankedTensorType input = getInput().getType();
  RankedTensorType weight = getWeight().getType();
  if (weight.getRank() > 1)
    return emitOpError() << "expects weight of rank 0 or 1, but got " << weight;

  Extent channels = input.getRank() > 1 ? getExtent(input, 1) : 1;
  Extent slopes = weight.getRank() == 1 ? getExtent(weight, 0) : 1;
  if (slopes != 1 && !mayEqual(slopes, channels))
    return emitOpError()
           << "expects weight to hold 1 slope or one per channel (" << channels
           << "), but got " << slopes;
  return TensorTypes{input};
}

static FailureOr<TensorTypes> computeSoftmaxTypes(Operation *op, int64_t dim) {
  RankedTensorType input = getTensorType(op->getOperand(0));
  if (failed(checkDim(op, input, dim)))
    return failure();
  return TensorTypes{input};
}

static Tensor softmax(const Tensor &x, int64_t dim) {
  Tensor powers = (x - x.amax(dim, Keep)).exp();
  // One division serves the whole slice.
  return powers * (1 / powers.sum(dim, Keep));
}

Decomposition SoftmaxOp::decompose(OpBuilder &builder) {
  TensorBuilder b(builder, getLoc());
  return replaceResults(*this, {softmax(b(getInput()).widen(), getDim())});
}

Decomposition LogSoftmaxOp::decompose(OpBuilder &builder) {
  Tensor x = TensorBuilder(builder, getLoc())(getInput()).widen();
  Tensor shifted = x - x.amax(getDim(), Keep);
  return replaceResults(*this,
                        {shifted - shifted.exp().sum(getDim(), Keep).log()});
}

Decomposition SoftminOp::decompose(OpBuilder &builder) {
  TensorBuilder b(builder, getLoc());
  return replaceResults(*this, {softmax(-b(getInput()).widen(), getDim())});
}

Decomposition QuietSoftmaxOp::decompose(OpBuilder &builder) {
  return replaceByFormula(*this, builder, [&](Tensor x) {
    Tensor shift = x.amax(getDim(), Keep).maximum(0);
    Tensor powers = (x - shift).exp();
    Tensor total = powers.sum(getDim(), Keep);
    return powers * (1 / (total + (-shift).exp()));
  });
}

Decomposition Relu6Op::decompose(OpBuilder &builder) {
  return replaceByFormula(*this, builder,
                          [](Tensor x) { return x.clamp(0, 6); });
}

Decomposition LeakyReluOp::decompose(OpBuilder &builder) {
  return replaceByFormula(*this, builder, [&](Tensor x) {
    Tensor leak = x * getNegativeSlope();
    return where(x > 0, x, leak);
  });
}

FailureOr<TensorTypes> HardtanhOp::computeResultTypes() {
  if (getMinVal() > getMaxVal())
    return emitOpError() << "expects min_val <= max_val, but got "
                         << Scalar(getMinVal()).str() << " and "
                         << Scalar(getMaxVal()).str();
  return TensorTypes{getInput().getType()};
}

Decomposition HardtanhOp::decompose(OpBuilder &builder) {
  return replaceByFormula(*this, builder, [&](Tensor x) {
    return x.clamp(getMinVal(), getMaxVal());
  });
}

Decomposition HardsigmoidOp::decompose(OpBuilder &builder) {
  return replaceByFormula(*this, builder, [&](Tensor x) {
    return (x * getAlpha() + getBeta()).clamp(0, 1);
  });
}

Decomposition HardswishOp::decompose(OpBuilder &builder) {
  return replaceByFormula(*this, builder, [](Tensor x) {
    return x * ((x + 3).clamp(0, 6) * (1.0 / 6));
  });
}

/// `x` where it is positive, else `alpha * (exp(rate * x) - 1)`.
static Tensor elu(const Tensor &x, double alpha, double rate = 1) {
  Tensor below = (x * rate).apply("expm1") * alpha;
  return where(x > 0, x, below);
}

Decomposition EluOp::decompose(OpBuilder &builder) {
  return replaceByFormula(*this, builder,
                          [&](Tensor x) { return elu(x, getAlpha()); });
}

FailureOr<TensorTypes> CeluOp::computeResultTypes() {
  if (getAlpha() == 0)
    return emitOpError() << "expects alpha other than 0";
  return TensorTypes{getInput().getType()};
}

Decomposition CeluOp::decompose(OpBuilder &builder) {
  return replaceByFormula(*this, builder, [&](Tensor x) {
    return elu(x, getAlpha(), 1 / getAlpha());
  });
}

Decomposition SeluOp::decompose(OpBuilder &builder) {
  return replaceByFormula(*this, builder, [](Tensor x) {
    return elu(x, 1.6732632423543772) * 1.0507009873554805;
  });
}

Decomposition SoftplusOp::decompose(OpBuilder &builder) {
  return replaceByFormula(*this, builder, [&](Tensor x) {
    Tensor scaled = x * getBeta();
    Tensor smooth = (0 - (-scaled).apply("log_sigmoid")) * (1 / getBeta());
    return where(scaled > getThreshold(), x, smooth);
  });
}

Decomposition SiluOp::decompose(OpBuilder &builder) {
  return replaceByFormula(*this, builder,
                          [](Tensor x) { return x * x.apply("sigmoid"); });
}

Decomposition MishOp::decompose(OpBuilder &builder) {
  return replaceByFormula(*this, builder, [](Tensor x) {
    // With e = exp(x), tanh(log(1 + e)) is n / (n + 2) for n = e (e + 2).
    // That is 1 to the last bit well before n can overflow.
    Tensor e = x.minimum(30).exp();
    Tensor n = e * (e + 2);
    return x * (n / (n + 2));
  });
}

Decomposition SoftsignOp::decompose(OpBuilder &builder) {
  return replaceByFormula(*this, builder,
                          [](Tensor x) { return x / (x.abs() + 1); });
}

Decomposition TanhshrinkOp::decompose(OpBuilder &builder) {
  return replaceByFormula(*this, builder,
                          [](Tensor x) { return x - x.apply("tanh"); });
}

Decomposition ThresholdOp::decompose(OpBuilder &builder) {
  return replaceByFormula(*this, builder, [&](Tensor x) {
    return where(x <= getThreshold(), getValue(), x);
  });
}

static Tensor shrink(const Tensor &x, double lambd, double bias) {
  Tensor moved = bias == 0 ? x : x - x.apply("sign") * bias;
  return where(x.abs() <= lambd, 0, moved);
}

Decomposition HardshrinkOp::decompose(OpBuilder &builder) {
  return replaceByFormula(*this, builder,
                          [&](Tensor x) { return shrink(x, getLambd(), 0); });
}

FailureOr<TensorTypes> SoftshrinkOp::computeResultTypes() {
  if (!(getLambd() >= 0))
    return emitOpError() << "expects lambd of at least 0, but got "
                         << Scalar(getLambd()).str();
  return TensorTypes{getInput().getType()};
}

Decomposition SoftshrinkOp::decompose(OpBuilder &builder) {
  return replaceByFormula(*this, builder, [&](Tensor x) {
    return shrink(x, getLambd(), getLambd());
  });
}

Decomposition ShrinkOp::decompose(OpBuilder &builder) {
  return replaceByFormula(*this, builder, [&](Tensor x) {
    return shrink(x, getLambd(), getBias());
  });
}

FailureOr<TensorTypes> GluOp::computeResultTypes() {
  RankedTensorType input = getInput().getType();
  if (failed(checkDim(*this, input, getDim())))
    return failure();
  Sizes shape(getExtents(input));
  int64_t axis = normalizeDim(getDim(), input.getRank());
  if (shape.empty() || !mayDivide(2, shape[axis], "an even extent along dim"))
    return emitOpError() << "expects an even extent along dim " << getDim()
                         << ", but got " << input;
  shape[axis] = floorDiv(shape[axis], 2);
  return TensorTypes{withExtents(input, shape)};
}

Decomposition GluOp::decompose(OpBuilder &builder) {
  return replaceByFormula(*this, builder, [&](Tensor x) {
    Extent half = floorDiv(x.size(getDim()), 2);
    Tensor gate = x.narrow(getDim(), half, half).apply("sigmoid");
    return x.narrow(getDim(), 0, half) * gate;
  });
}

Decomposition ThresholdBackwardOp::decompose(OpBuilder &builder) {
  TensorBuilder b(builder, getLoc());
  Tensor isLow = b(getInput()).widen() <= getThreshold();
  return replaceResults(*this, {where(isLow, 0, b(getGradOutput()))});
}

Decomposition SigmoidBackwardOp::decompose(OpBuilder &builder) {
  return replaceByFormula(*this, builder, [&](Tensor gradient) {
    Tensor y = gradient.builder()(getOutput()).widen();
    return gradient * (1 - y) * y;
  });
}

Decomposition LogSigmoidBackwardOp::decompose(OpBuilder &builder) {
  return replaceByFormula(*this, builder, [&](Tensor gradient) {
    Tensor x = gradient.builder()(getInput()).widen();
    return gradient * (-x).apply("sigmoid");
  });
}

#define GET_OP_CLASSES
#include "tuff/Dialect/Ops/Activation.cpp.inc"

namespace tuff {
void registerActivationOps(TuffDialect &dialect) {
  dialect.addOperations<
#define GET_OP_LIST
#include "tuff/Dialect/Ops/Activation.cpp.inc"
      >();
}
} // namespace tuff
