//===- Sort.cpp - Scans and sorts along an axis ---------------------------===//

#include "tuff/Dialect/Ops/Sort.h"

#include "Axes.h"
#include "ShapeRules.h"
#include "Syntax.h"
#include "tuff/Dialect/Builder.h"

using namespace mlir;
using namespace tuff;

static FailureOr<TensorTypes> computeScanTypes(Operation *op, int64_t dim) {
  RankedTensorType input = getTensorType(op->getOperand(0));
  if (failed(checkDim(op, input, dim)))
    return failure();
  return TensorTypes{input};
}

/// Returns the types of values and indices, or of indices alone, that keep `k`
/// elements along `dim`, or all.
static FailureOr<TensorTypes> computeOrderTypes(Operation *op, int64_t dim,
                                                std::optional<int64_t> k = {}) {
  RankedTensorType input = getTensorType(op->getOperand(0));
  if (failed(checkDim(op, input, dim)) ||
      failed(checkIndicesHold(op, getExtent(input, dim))))
    return failure();

  Sizes shape(getExtents(input));
  if (k) {
    Extent extent = getExtent(input, dim);
    int64_t least = shape.empty() ? 1 : 0;
    Extent most = extent.isUnknown() ? kMaxClauseValue : extent;
    if (*k < least ||
        !mayBeAtMost(*k, most, "k to be at most the extent along dim"))
      return op->emitOpError() << "expects k in [" << least << ", " << most
                               << "] for " << input << ", but got " << *k;
    if (!shape.empty())
      shape[normalizeDim(dim, input.getRank())] = *k;
  }
  if (op->getNumResults() == 1)
    return TensorTypes{withResultElement(op, shape)};
  return TensorTypes{withExtents(input, shape),
                     withResultElement(op, shape, 1)};
}

Decomposition ArgsortOp::decompose(OpBuilder &builder) {
  Tensor x = TensorBuilder(builder, getLoc())(getInput());
  return replaceResults(*this, x.sort(getDim(), getDescending()).second);
}

Decomposition ArgtopkOp::decompose(OpBuilder &builder) {
  Tensor x = TensorBuilder(builder, getLoc())(getInput());
  return replaceResults(*this, x.topk(getK(), getDim(), getLargest()).second);
}

#define GET_OP_CLASSES
#include "tuff/Dialect/Ops/Sort.cpp.inc"

namespace tuff {
void registerSortOps(TuffDialect &dialect) {
  dialect.addOperations<
#define GET_OP_LIST
#include "tuff/Dialect/Ops/Sort.cpp.inc"
      >();
}
} // namespace tuff
