//===- Elementwise.cpp - Arithmetic on each element -----------------------===//
//
// Shape rules, and the ops that are a few others put together.
//
//===----------------------------------------------------------------------===//

#include "tuff/Dialect/Ops/Elementwise.h"

#include "Formula.h"
#include "ShapeRules.h"
#include "Syntax.h"

#include <numbers>

using namespace mlir;
using namespace tuff;

static FailureOr<TensorTypes> broadcastToBooleans(Operation *op) {
  FailureOr<TensorTypes> types = broadcastOperands(op);
  if (failed(types))
    return failure();
  return TensorTypes{types->front().clone(Builder(op).getI1Type())};
}

/// `choices` are the operands other than the mask.
static FailureOr<TensorTypes> broadcastWithMask(Operation *op,
                                                ValueRange choices) {
  if (failed(checkSameElementType(op, choices)))
    return failure();
  FailureOr<Sizes> shape = broadcastOperandShapes(op);
  if (failed(shape))
    return failure();
  return TensorTypes{withExtents(getTensorType(choices[0]), *shape)};
}

static LogicalResult checkTolerances(Operation *op, double rtol, double atol) {
  if (rtol >= 0 && atol >= 0)
    return success();
  return op->emitOpError() << "expects rtol and atol of at least 0, but got "
                           << Scalar(rtol).str() << " and "
                           << Scalar(atol).str();
}

FailureOr<TensorTypes> IscloseOp::computeResultTypes() {
  if (failed(checkTolerances(*this, getRtol(), getAtol())))
    return failure();
  return broadcastToBooleans(*this);
}

FailureOr<TensorTypes> AllcloseOp::computeResultTypes() {
  if (failed(checkTolerances(*this, getRtol(), getAtol())) ||
      failed(broadcastOperands(*this)))
    return failure();
  return TensorTypes{withResultElement(*this, {})};
}

Decomposition SquareOp::decompose(OpBuilder &builder) {
  return replaceByFormula(*this, builder, [](Tensor x) { return x * x; });
}

Decomposition ReciprocalOp::decompose(OpBuilder &builder) {
  return replaceByFormula(*this, builder, [](Tensor x) { return 1 / x; });
}

Decomposition Deg2radOp::decompose(OpBuilder &builder) {
  return replaceByFormula(
      *this, builder, [](Tensor x) { return x * (std::numbers::pi / 180); });
}

Decomposition Rad2degOp::decompose(OpBuilder &builder) {
  return replaceByFormula(
      *this, builder, [](Tensor x) { return x * (180 / std::numbers::pi); });
}

Decomposition ClampMinOp::decompose(OpBuilder &builder) {
  TensorBuilder b(builder, getLoc());
  return replaceResults(*this, {b(getInput()).maximum(b(getMin()))});
}

Decomposition ClampMaxOp::decompose(OpBuilder &builder) {
  TensorBuilder b(builder, getLoc());
  return replaceResults(*this, {b(getInput()).minimum(b(getMax()))});
}

Decomposition ClampOp::decompose(OpBuilder &builder) {
  TensorBuilder b(builder, getLoc());
  return replaceResults(
      *this, {b(getInput()).maximum(b(getMin())).minimum(b(getMax()))});
}

Decomposition MaskedFillOp::decompose(OpBuilder &builder) {
  TensorBuilder b(builder, getLoc());
  return replaceResults(*this,
                        {where(b(getMask()), b(getValue()), b(getInput()))});
}

/// Replaces a logical op with the op `bitwise` on booleans.
static Decomposition replaceByBitwise(Operation *op, OpBuilder &builder,
                                      StringRef bitwise) {
  TensorBuilder b(builder, op->getLoc());
  SmallVector<Value> truths;
  for (Value operand : op->getOperands())
    truths.push_back(b(operand).cast(b.i1()));
  return replaceResults(op, {b.call(bitwise, truths)});
}

Decomposition LogicalAndOp::decompose(OpBuilder &builder) {
  return replaceByBitwise(*this, builder, "bitwise_and");
}

Decomposition LogicalOrOp::decompose(OpBuilder &builder) {
  return replaceByBitwise(*this, builder, "bitwise_or");
}

Decomposition LogicalXorOp::decompose(OpBuilder &builder) {
  return replaceByBitwise(*this, builder, "bitwise_xor");
}

Decomposition LogicalNotOp::decompose(OpBuilder &builder) {
  return replaceByBitwise(*this, builder, "bitwise_not");
}

Decomposition IscloseOp::decompose(OpBuilder &builder) {
  TensorBuilder b(builder, getLoc());
  Tensor x = b(getInput()).widen(), y = b(getOther()).widen();
  Tensor error = (x - y).abs();
  Tensor isWithin = error <= y.abs() * getRtol() + getAtol();
  Tensor isClose = isWithin && error.apply("isfinite");
  isClose = isClose || x == y;
  if (getEqualNan()) {
    Tensor isNan = x.apply("isnan");
    isClose = isClose || (isNan && y.apply("isnan"));
  }
  return replaceResults(*this, {isClose});
}

Decomposition AllcloseOp::decompose(OpBuilder &builder) {
  TensorBuilder b(builder, getLoc());
  Tensor isClose = b.call(
      "isclose", {getInput(), getOther()},
      {{"rtol", getRtol()}, {"atol", getAtol()}, {"equal_nan", getEqualNan()}});
  return replaceResults(*this, {isClose.cast(b.i32()).amin()});
}

#define GET_OP_CLASSES
#include "tuff/Dialect/Ops/Elementwise.cpp.inc"

namespace tuff {
void registerElementwiseOps(TuffDialect &dialect) {
  dialect.addOperations<
#define GET_OP_LIST
#include "tuff/Dialect/Ops/Elementwise.cpp.inc"
      >();
}
} // namespace tuff
