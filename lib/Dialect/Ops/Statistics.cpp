//===- Statistics.cpp - Reductions composed of other reductions -----------===//

#include "tuff/Dialect/Ops/Statistics.h"

#include "Axes.h"
#include "ShapeRules.h"
#include "Syntax.h"
#include "tuff/Dialect/Builder.h"

#include <cmath>

using namespace mlir;
using namespace tuff;

/// Returns the result of a reduction from `values`, which keep its axes.
static Decomposition replaceKept(Operation *op, Tensors values) {
  for (Tensor &value : values)
    value = value.reshape(getExtents(op->getResult(0)));
  return replaceResults(op, values);
}

FailureOr<TensorTypes> MeanOp::computeResultTypes() {
  if (getInput().getType().getElementType().isFloat())
    return computeReducedTypes(*this, getDim(), getKeepdim());
  return computeExtremeTypes(*this, "integer mean", getDim(), getKeepdim());
}

Decomposition MeanOp::decompose(OpBuilder &builder) {
  TensorBuilder b(builder, getLoc());
  Tensor x = b(getInput());
  if (!x.isFloat())
    x = x.cast(x.elementType().isUnsignedInteger() ? b.ui(64) : b.i64());
  return replaceResults(*this, x.mean(getDim(), getKeepdim()));
}

Decomposition MaxOp::decompose(OpBuilder &builder) {
  Tensor x = TensorBuilder(builder, getLoc())(getInput());
  return replaceResults(*this, x.amax());
}

Decomposition MinOp::decompose(OpBuilder &builder) {
  Tensor x = TensorBuilder(builder, getLoc())(getInput());
  return replaceResults(*this, x.amin());
}

Decomposition MaxAbsOp::decompose(OpBuilder &builder) {
  Tensor x = TensorBuilder(builder, getLoc())(getInput());
  return replaceResults(*this, x.abs().amax(getDim(), getKeepdim()));
}

/// Returns the type of the positions along `dim`, or among all the elements.
static FailureOr<TensorTypes> computePositionTypes(Operation *op,
                                                   StringRef what,
                                                   std::optional<int64_t> dim,
                                                   bool keepdim) {
  RankedTensorType input = getTensorType(op->getOperand(0));
  FailureOr<TensorTypes> values =
      computeExtremeTypes(op, what, dim ? Dims(*dim) : Dims(), keepdim);
  if (failed(values) ||
      failed(checkIndicesHold(op, dim ? getExtent(input, *dim)
                                      : getVolume(getExtents(input)))))
    return failure();
  return TensorTypes{withResultElement(op, getExtents(values->front()))};
}

Decomposition ArgmaxOp::decompose(OpBuilder &builder) {
  Tensor x = TensorBuilder(builder, getLoc())(getInput());
  x = getDim() ? x : x.flatten();
  return replaceKept(
      *this, {x.maxWithIndices(getDim().value_or(0), getKeepdim()).second});
}

Decomposition ArgminOp::decompose(OpBuilder &builder) {
  Tensor x = TensorBuilder(builder, getLoc())(getInput());
  x = getDim() ? x : x.flatten();
  return replaceKept(
      *this, {x.minWithIndices(getDim().value_or(0), getKeepdim()).second});
}

static FailureOr<TensorTypes> computeTruthTypes(Operation *op, Ints dims,
                                                bool keepdim) {
  FailureOr<TensorTypes> types = computeReducedTypes(op, dims, keepdim);
  if (failed(types))
    return failure();
  return TensorTypes{withResultElement(op, getExtents(types->front()))};
}

Decomposition AnyOp::decompose(OpBuilder &builder) {
  TensorBuilder b(builder, getLoc());
  Tensor x = b(getInput());
  return replaceResults(*this, x.cast(b.i1()).amax(getDim(), getKeepdim()));
}

Decomposition AllOp::decompose(OpBuilder &builder) {
  TensorBuilder b(builder, getLoc());
  Tensor x = b(getInput());
  return replaceResults(*this, x.cast(b.i1()).amin(getDim(), getKeepdim()));
}

static FailureOr<TensorTypes> computeMomentTypes(Operation *op, Ints dims,
                                                 bool keepdim) {
  FailureOr<TensorTypes> types = computeReducedTypes(op, dims, keepdim);
  if (failed(types))
    return failure();
  return TensorTypes(2, types->front());
}

/// Returns the variance and the mean, which keep the reduced axes.
template <typename OpTy>
static Tensor::Pair computeMoments(OpTy op, OpBuilder &builder) {
  Tensor x = TensorBuilder(builder, op.getLoc())(op.getInput()).widen();
  Dims dims = op.getDim();
  Tensor mean = x.mean(dims, Keep);
  Extent count = x.count(dims);
  Tensor squares = (x - mean).square().sum(dims, Keep);
  if (count.isStatic())
    return {squares / std::max(static_cast<double>(count.getStatic()) -
                                   op.getCorrection(),
                               0.0),
            mean};
  return {squares / (x.ratioLike(count, 1) - op.getCorrection()).maximum(0),
          mean};
}

Decomposition VarOp::decompose(OpBuilder &builder) {
  return replaceKept(*this, {computeMoments(*this, builder).first});
}

Decomposition StdOp::decompose(OpBuilder &builder) {
  return replaceKept(*this, {computeMoments(*this, builder).first.sqrt()});
}

Decomposition VarMeanOp::decompose(OpBuilder &builder) {
  auto [variance, mean] = computeMoments(*this, builder);
  return replaceKept(*this, {variance, mean});
}

Decomposition StdMeanOp::decompose(OpBuilder &builder) {
  auto [variance, mean] = computeMoments(*this, builder);
  return replaceKept(*this, {variance.sqrt(), mean});
}

/// Returns the median along `dim` and its position, which keep the axis.
static Tensor::Pair computeMedian(const Tensor &x, int64_t dim) {
  auto [values, indices] = x.sort(dim);
  Extent count = x.size(dim), middle = floorDiv(count - 1, 2);
  if (!x.isFloat())
    return {values.narrow(dim, middle, 1), indices.narrow(dim, middle, 1)};
  // NaNs are sorted last, so the first of them comes right after the numbers.
  Tensor numbers = x.combine("eq", x).castLike(indices).sum(dim, Keep);
  Tensor place = where(numbers < count, numbers, middle);
  return {values.gather(dim, place), indices.gather(dim, place)};
}

FailureOr<TensorTypes> MedianOp::computeResultTypes() {
  if (getInput().getType().getElementType().isFloat())
    return computeReducedTypes(*this, {}, false);
  return computeExtremeTypes(*this, "integer median", {}, false);
}

Decomposition MedianOp::decompose(OpBuilder &builder) {
  Tensor x = TensorBuilder(builder, getLoc())(getInput());
  if (x.numel() == 0)
    return replaceResults(*this, x.scalarLike(std::nan("")));
  x = x.flatten();
  if (x.isFloat())
    x = x.padDim(0, 0, 1 - min(x.numel(), 1), std::nan(""));
  return replaceKept(*this, {computeMedian(x, 0).first});
}

Decomposition MedianWithIndicesOp::decompose(OpBuilder &builder) {
  Tensor x = TensorBuilder(builder, getLoc())(getInput());
  auto [values, indices] =
      computeMedian(x.rank() == 0 ? x.flatten() : x, getDim());
  return replaceKept(*this, {values, indices});
}

Decomposition LogsumexpOp::decompose(OpBuilder &builder) {
  Tensor x = TensorBuilder(builder, getLoc())(getInput()).widen();
  Tensor largest = x.amax(getDim(), Keep);
  Tensor shift = where(largest.abs() == HUGE_VAL, 0, largest);
  return replaceKept(*this,
                     {(x - shift).exp().sum(getDim(), Keep).log() + shift});
}

#define GET_OP_CLASSES
#include "tuff/Dialect/Ops/Statistics.cpp.inc"

namespace tuff {
void registerStatisticsOps(TuffDialect &dialect) {
  dialect.addOperations<
#define GET_OP_LIST
#include "tuff/Dialect/Ops/Statistics.cpp.inc"
      >();
}
} // namespace tuff
