//===- Indexing.cpp - Gathers and scatters along an axis ------------------===//

#include "tuff/Dialect/Ops/Indexing.h"

#include "Axes.h"
#include "ShapeRules.h"
#include "Syntax.h"
#include "tuff/Dialect/Builder.h"

using namespace mlir;
using namespace tuff;

/// Checks that `index` has the rank of the operand `name`, and is no larger
/// along any axis but `freeAxis`.
static LogicalResult checkWithin(Operation *op, RankedTensorType index,
                                 StringRef name, RankedTensorType other,
                                 std::optional<int64_t> freeAxis) {
  if (index.getRank() != other.getRank())
    return op->emitOpError() << "expects index to have the rank of " << name
                             << ", but got " << index << " and " << other;
  for (int64_t axis = 0; axis < index.getRank(); ++axis)
    if (axis != freeAxis &&
        !mayBeAtMost(getExtent(index, axis), getExtent(other, axis),
                     "index to be no larger than " + name + " along axis " +
                         Twine(axis)))
      return op->emitOpError()
             << "expects index to be no larger than " << name << " along axis "
             << axis << ", but got " << index << " and " << other;
  return success();
}

static FailureOr<TensorTypes> computeGatherTypes(Operation *op, int64_t dim) {
  RankedTensorType input = getTensorType(op->getOperand(0));
  RankedTensorType index = getTensorType(op->getOperand(1));
  if (failed(checkDim(op, input, dim)) ||
      failed(checkWithin(op, index, "input", input,
                         normalizeDim(dim, input.getRank()))))
    return failure();
  return TensorTypes{withExtents(input, getExtents(index))};
}

static FailureOr<TensorTypes> computeScatterTypes(Operation *op, int64_t dim) {
  Value input = op->getOperand(0), src = op->getOperand(2);
  if (failed(checkSameElementType(op, {input, src})) ||
      failed(computeGatherTypes(op, dim)) ||
      failed(checkWithin(op, getTensorType(op->getOperand(1)), "src",
                         getTensorType(src), std::nullopt)))
    return failure();
  return TensorTypes{getTensorType(input)};
}

static FailureOr<TensorTypes> computeSelectTypes(Operation *op, int64_t dim) {
  RankedTensorType input = getTensorType(op->getOperand(0));
  RankedTensorType index = getTensorType(op->getOperand(1));
  if (failed(checkDim(op, input, dim)))
    return failure();
  if (index.getRank() > 1)
    return op->emitOpError()
           << "expects index of rank 0 or 1, but got " << index;

  Extent count = index.getRank() == 0 ? 1 : getExtent(index, 0);
  Sizes shape(getExtents(input));
  if (!shape.empty())
    shape[normalizeDim(dim, input.getRank())] = count;
  else if (!mayEqual(count, 1))
    return op->emitOpError()
           << "expects one index into a scalar, but got " << index;
  return TensorTypes{withExtents(input, shape)};
}

static FailureOr<TensorTypes> computeIndexUpdateTypes(Operation *op,
                                                      int64_t dim) {
  Value input = op->getOperand(0), source = op->getOperand(2);
  FailureOr<TensorTypes> selected = computeSelectTypes(op, dim);
  if (failed(selected) || failed(checkSameElementType(op, {input, source})) ||
      failed(checkShape(op, "source", source, getExtents(selected->front()))))
    return failure();
  return TensorTypes{getTensorType(input)};
}

FailureOr<TensorTypes> GatherOp::computeResultTypes() {
  return computeGatherTypes(*this, getDim());
}

FailureOr<TensorTypes> IndexSelectOp::computeResultTypes() {
  return computeSelectTypes(*this, getDim());
}

FailureOr<TensorTypes> ScatterReduceOp::computeResultTypes() {
  return computeScatterTypes(*this, getDim());
}

FailureOr<TensorTypes> IndexReduceOp::computeResultTypes() {
  return computeIndexUpdateTypes(*this, getDim());
}

FailureOr<TensorTypes> IndexAddOp::computeResultTypes() {
  if (failed(checkFits(*this, "alpha", getAlpha(),
                       getInput().getType().getElementType())))
    return failure();
  return computeIndexUpdateTypes(*this, getDim());
}

Decomposition ScatterOp::decompose(OpBuilder &builder) {
  TensorBuilder b(builder, getLoc());
  return replaceResults(*this, b(getInput())
                                   .scatterReduce(getDim(), b(getIndex()),
                                                  b(getSrc()), "assign"));
}

Decomposition ScatterAddOp::decompose(OpBuilder &builder) {
  TensorBuilder b(builder, getLoc());
  return replaceResults(
      *this,
      b(getInput()).scatterReduce(getDim(), b(getIndex()), b(getSrc()), "sum"));
}

Decomposition IndexCopyOp::decompose(OpBuilder &builder) {
  TensorBuilder b(builder, getLoc());
  return replaceResults(*this, b(getInput())
                                   .indexReduce(getDim(), b(getIndex()),
                                                b(getSource()), "assign"));
}

Decomposition IndexAddOp::decompose(OpBuilder &builder) {
  TensorBuilder b(builder, getLoc());
  Tensor x = b(getInput()), source = b(getSource());
  if (getAlpha().toDouble() != 1) {
    x = x.widen();
    source =
        source.isBool() ? source && getAlpha() : source.widen() * getAlpha();
  }
  return replaceResults(*this,
                        x.indexReduce(getDim(), b(getIndex()), source, "sum"));
}

#define GET_OP_CLASSES
#include "tuff/Dialect/Ops/Indexing.cpp.inc"

namespace tuff {
void registerIndexingOps(TuffDialect &dialect) {
  dialect.addOperations<
#define GET_OP_LIST
#include "tuff/Dialect/Ops/Indexing.cpp.inc"
      >();
}
} // namespace tuff
