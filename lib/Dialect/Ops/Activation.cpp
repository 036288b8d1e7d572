//===- Activation.cpp - Activation functions ------------------------------===//
//
// Shape rules, and the decompositions of the softmax family.
//
//===----------------------------------------------------------------------===//

#include "tuff/Dialect/Ops/Activation.h"

#include "ShapeRules.h"
#include "Syntax.h"
#include "tuff/Dialect/Builder.h"
#include "tuff/Dialect/Ops/Elementwise.h"
#include "tuff/Dialect/Ops/Reduction.h"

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

  int64_t channels = input.getRank() > 1 ? input.getDimSize(1) : 1;
  int64_t slopes = weight.getRank() == 1 ? weight.getDimSize(0) : 1;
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

/// Decomposes an op of the softmax family into `formula`, applied in f32.
template <typename OpTy>
static SmallVector<Value> decomposeInF32(OpTy op, OpBuilder &builder,
                                         Value (*formula)(TensorBuilder &,
                                                          Value, int64_t)) {
  // An empty axis has no maximum, and an empty result needs none.
  RankedTensorType type = op.getInput().getType();
  if (llvm::is_contained(type.getShape(), 0))
    return {op.getInput()};

  TensorBuilder b(builder, op.getLoc());
  Value x = b.cast(op.getInput(), builder.getF32Type());
  return {b.cast(formula(b, x, op.getDim()), type.getElementType())};
}

static Value subtractMax(TensorBuilder &b, Value x, int64_t dim) {
  return b.apply<SubOp>(x, b.reduce<AmaxOp>(x, dim));
}

static Value softmax(TensorBuilder &b, Value x, int64_t dim) {
  Value powers = b.apply<ExpOp>(subtractMax(b, x, dim));
  return b.apply<DivOp>(powers, b.reduce<SumOp>(powers, dim));
}

static Value logSoftmax(TensorBuilder &b, Value x, int64_t dim) {
  Value shifted = subtractMax(b, x, dim);
  Value total = b.reduce<SumOp>(b.apply<ExpOp>(shifted), dim);
  return b.apply<SubOp>(shifted, b.apply<LogOp>(total));
}

static Value softmin(TensorBuilder &b, Value x, int64_t dim) {
  return softmax(b, b.apply<NegOp>(x), dim);
}

FailureOr<SmallVector<Value>> SoftmaxOp::decompose(OpBuilder &builder) {
  return decomposeInF32(*this, builder, softmax);
}

FailureOr<SmallVector<Value>> LogSoftmaxOp::decompose(OpBuilder &builder) {
  return decomposeInF32(*this, builder, logSoftmax);
}

FailureOr<SmallVector<Value>> SoftminOp::decompose(OpBuilder &builder) {
  return decomposeInF32(*this, builder, softmin);
}

#define GET_OP_CLASSES
#include "tuff/Dialect/Ops/Activation.cpp.inc"

void TuffDialect::registerActivationOps() {
  addOperations<
#define GET_OP_LIST
#include "tuff/Dialect/Ops/Activation.cpp.inc"
      >();
}
