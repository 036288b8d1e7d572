//===- Activation.cpp - Activation functions ------------------------------===//
//
// Shape rules, and the decompositions of the softmax family.
//
//===----------------------------------------------------------------------===//

#include "tuff/Dialect/Ops/Activation.h"

#include "ShapeRules.h"
#include "Syntax.h"
#include "tuff/Dialect/Builder.h"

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

static Tensor softmax(const Tensor &x, int64_t dim) {
  Tensor powers = (x - x.amax(dim, Keep)).exp();
  return powers / powers.sum(dim, Keep);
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
