//===- Matmul.cpp - Matrix products and linear layers ---------------------===//

#include "tuff/Dialect/Ops/Matmul.h"

#include "Axes.h"
#include "ShapeRules.h"
#include "Syntax.h"
#include "tuff/Dialect/Builder.h"

using namespace mlir;
using namespace tuff;

/// Counts a multiply-add for each element of `outer` and each of `length`.
static Extent countFlops(RankedTensorType outer, const Extent &length) {
  return 2 * getVolume(outer) * length;
}

static Extent getLastExtent(Value tensor) { return getExtents(tensor).back(); }

static LogicalResult checkRank(Operation *op, StringRef name, Value operand,
                               int64_t least, int64_t most = kMaxRank) {
  int64_t rank = getTensorType(operand).getRank();
  if (rank >= least && rank <= most)
    return success();
  InFlightDiagnostic error = op->emitOpError()
                             << "expects " << name << " of rank " << least;
  if (most > least)
    error << " to " << most;
  return error << ", but got " << operand.getType();
}

/// Returns the type of the first operand times a tensor of the shape `right`.
static FailureOr<TensorTypes> computeProductTypes(Operation *op,
                                                  const Sizes &right) {
  if (failed(checkSameElementType(op, op->getOperands())))
    return failure();
  RankedTensorType input = getTensorType(op->getOperand(0));
  Sizes left = getExtents(input);
  Sizes leftMatrix = left.take_back(2), rightMatrix = right.take_back(2);
  if (!mayEqual(leftMatrix.back(), rightMatrix.front()))
    return op->emitOpError()
           << "expects equal inner extents, but got " << leftMatrix.back()
           << " in " << input << " and " << rightMatrix.front() << " in "
           << op->getOperand(1).getType();
  FailureOr<Sizes> shape =
      broadcastShapes(op, {left.drop_back(leftMatrix.size()),
                           right.drop_back(rightMatrix.size())});
  if (failed(shape))
    return failure();
  llvm::append_range(*shape, leftMatrix.drop_back());
  llvm::append_range(*shape, rightMatrix.drop_front());
  return TensorTypes{withExtents(input, *shape)};
}

FailureOr<TensorTypes> MatmulOp::computeResultTypes() {
  if (failed(checkRank(*this, "input", getInput(), 1)) ||
      failed(checkRank(*this, "other", getOther(), 1)))
    return failure();
  return computeProductTypes(*this, getExtents(getOther()));
}

Extent MatmulOp::getFlops() {
  return countFlops(getType(), getLastExtent(getInput()));
}

FailureOr<TensorTypes> BmmOp::computeResultTypes() {
  if (failed(checkRank(*this, "input", getInput(), 3, 3)) ||
      failed(checkRank(*this, "mat2", getMat2(), 3, 3)))
    return failure();
  RankedTensorType left = getInput().getType(), right = getMat2().getType();
  if (!mayEqual(getExtent(left, 0), getExtent(right, 0)))
    return emitOpError() << "expects batches of one size, but got " << left
                         << " and " << right;
  return computeProductTypes(*this, getExtents(right));
}

Extent BmmOp::getFlops() {
  return countFlops(getType(), getLastExtent(getInput()));
}

Decomposition BmmOp::decompose(OpBuilder &builder) {
  TensorBuilder b(builder, getLoc());
  return replaceResults(*this, b(getInput()).matmul(b(getMat2())));
}

FailureOr<TensorTypes> LinearOp::computeResultTypes() {
  if (failed(checkRank(*this, "input", getInput(), 1)) ||
      failed(checkRank(*this, "weight", getWeight(), 1, 2)))
    return failure();
  FailureOr<TensorTypes> types = computeProductTypes(
      *this, llvm::to_vector(llvm::reverse(getExtents(getWeight()))));
  if (succeeded(types) && getBias() &&
      !broadcastsTo(getExtents(getBias()), getExtents(types->front())))
    return emitOpError() << "expects bias that broadcasts to "
                         << formatShape(getExtents(types->front()))
                         << ", but got " << getBias().getType();
  return types;
}

Extent LinearOp::getFlops() {
  return countFlops(getType(), getLastExtent(getInput()));
}

Decomposition LinearOp::decompose(OpBuilder &builder) {
  TensorBuilder b(builder, getLoc());
  Tensor y =
      b(getInput()).widen().matmul(b(getWeight()).widen().transpose(0, -1));
  return replaceResults(*this, getBias() ? y + b(getBias()).widen() : y);
}

FailureOr<TensorTypes> LinearBackwardInputOp::computeResultTypes() {
  if (failed(checkRank(*this, "grad_output", getGradOutput(), 1)) ||
      failed(checkRank(*this, "weight", getWeight(), 2, 2)))
    return failure();
  return computeProductTypes(*this, getExtents(getWeight()));
}

Extent LinearBackwardInputOp::getFlops() {
  return countFlops(getType(), getLastExtent(getGradOutput()));
}

Decomposition LinearBackwardInputOp::decompose(OpBuilder &builder) {
  TensorBuilder b(builder, getLoc());
  return replaceResults(*this, b(getGradOutput()).matmul(b(getWeight())));
}

/// Returns `x` as a matrix that keeps its last axis.
static Tensor getRows(const Tensor &x) {
  return x.rank() == 1 ? x.unsqueeze(0) : x.flatten(0, -2);
}

FailureOr<TensorTypes> LinearBackwardWeightOp::computeResultTypes() {
  if (failed(checkSameElementType(*this, getOperands())) ||
      failed(checkRank(*this, "grad_output", getGradOutput(), 1)) ||
      failed(checkRank(*this, "input", getInput(), 1)))
    return failure();
  RankedTensorType input = getInput().getType();
  Sizes shape(getExtents(input));
  shape.back() = getLastExtent(getGradOutput());
  if (failed(checkShape(*this, "grad_output", getGradOutput(), shape)))
    return failure();
  return TensorTypes{
      withExtents(input, {shape.back(), getLastExtent(getInput())})};
}

Extent LinearBackwardWeightOp::getFlops() {
  return countFlops(getGradOutput().getType(), getLastExtent(getInput()));
}

Decomposition LinearBackwardWeightOp::decompose(OpBuilder &builder) {
  TensorBuilder b(builder, getLoc());
  return replaceResults(
      *this,
      getRows(b(getGradOutput())).transpose().matmul(getRows(b(getInput()))));
}

FailureOr<TensorTypes> LinearBackwardBiasOp::computeResultTypes() {
  if (failed(checkRank(*this, "grad_output", getGradOutput(), 1)))
    return failure();
  RankedTensorType grad = getGradOutput().getType();
  return TensorTypes{withExtents(grad, getExtents(grad).take_back())};
}

Decomposition LinearBackwardBiasOp::decompose(OpBuilder &builder) {
  TensorBuilder b(builder, getLoc());
  return replaceResults(*this, getRows(b(getGradOutput())).sum(0));
}

#define GET_OP_CLASSES
#include "tuff/Dialect/Ops/Matmul.cpp.inc"

namespace tuff {
void registerMatmulOps(TuffDialect &dialect) {
  dialect.addOperations<
#define GET_OP_LIST
#include "tuff/Dialect/Ops/Matmul.cpp.inc"
      >();
}
} // namespace tuff
