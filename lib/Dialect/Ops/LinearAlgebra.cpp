//===- LinearAlgebra.cpp - Linear algebra ---------------------------------===//
//
// Products, diagonals, norms and covariance. det, lu and qr are in
// Factorizations.cpp.
//
//===----------------------------------------------------------------------===//

#include "tuff/Dialect/Ops/LinearAlgebra.h"

#include "Axes.h"
#include "ShapeRules.h"
#include "Syntax.h"
#include "tuff/Dialect/Builder.h"

#include <cmath>

using namespace mlir;
using namespace tuff;

static LogicalResult checkRank(Operation *op, StringRef name, Value operand,
                               int64_t least, int64_t most) {
  int64_t rank = getTensorType(operand).getRank();
  if (rank >= least && rank <= most)
    return success();
  InFlightDiagnostic error = op->emitOpError();
  error << "expects " << name << " of rank " << least;
  if (most > least)
    error << " to " << most;
  return error << ", but got " << operand.getType();
}

//===----------------------------------------------------------------------===//
// Products
//===----------------------------------------------------------------------===//

/// Checks an input of `rank` and the vector called `name` that follows it.
static LogicalResult checkFactors(Operation *op, int64_t rank, StringRef name) {
  return success(
      succeeded(checkRank(op, "input", op->getOperand(0), rank, rank)) &&
      succeeded(checkRank(op, name, op->getOperand(1), 1, 1)) &&
      succeeded(checkSameElementType(op, op->getOperands())));
}

static FailureOr<TensorTypes> computeInnerTypes(Operation *op, int64_t rank,
                                                StringRef name) {
  if (failed(checkFactors(op, rank, name)))
    return failure();
  RankedTensorType input = getTensorType(op->getOperand(0));
  RankedTensorType vector = getTensorType(op->getOperand(1));
  if (!mayEqual(getExtents(input).back(), getExtent(vector, 0)))
    return op->emitOpError()
           << "expects " << name << " of shape "
           << formatShape(getExtents(input).take_back()) << " for " << input
           << ", but got " << formatShape(getExtents(vector));
  return TensorTypes{withExtents(input, getExtents(input).drop_back())};
}

static Decomposition decomposeInner(Operation *op, OpBuilder &builder) {
  TensorBuilder b(builder, op->getLoc());
  Tensor terms = b(op->getOperand(0)).widen() * b(op->getOperand(1)).widen();
  return replaceResults(op, {terms.sum(-1)});
}

FailureOr<TensorTypes> DotOp::computeResultTypes() {
  return computeInnerTypes(*this, 1, "tensor");
}

Decomposition DotOp::decompose(OpBuilder &builder) {
  return decomposeInner(*this, builder);
}

FailureOr<TensorTypes> MvOp::computeResultTypes() {
  return computeInnerTypes(*this, 2, "vec");
}

Decomposition MvOp::decompose(OpBuilder &builder) {
  return decomposeInner(*this, builder);
}

FailureOr<TensorTypes> OuterOp::computeResultTypes() {
  if (failed(checkFactors(*this, 1, "vec2")))
    return failure();
  RankedTensorType input = getInput().getType();
  return TensorTypes{
      withExtents(input, {getExtent(input, 0), getExtent(getVec2(), 0)})};
}

Decomposition OuterOp::decompose(OpBuilder &builder) {
  TensorBuilder b(builder, getLoc());
  return replaceResults(*this, {b(getInput()).unsqueeze(1) * b(getVec2())});
}

/// Returns the rank if `dim` is left out and no axis has extent 3.
static int64_t getCrossAxis(CrossOp op) {
  Sizes shape = getExtents(op.getInput());
  if (op.getDim())
    return normalizeDim(*op.getDim(), shape.size());
  return llvm::find(shape, 3) - shape.begin();
}

FailureOr<TensorTypes> CrossOp::computeResultTypes() {
  RankedTensorType input = getInput().getType(), other = getOther().getType();
  int64_t rank = input.getRank();
  if (failed(checkRank(*this, "other", getOther(), rank, rank)) ||
      (getDim() && failed(checkDim(*this, input, *getDim()))))
    return failure();
  int64_t axis = getCrossAxis(*this);
  for (int64_t before = 0; !getDim() && before < axis; ++before)
    requireStatic(input, before, "input, since there is no dim,");
  if (axis == rank || !mayEqual(getExtent(input, axis), 3) ||
      !mayEqual(getExtent(other, axis), 3))
    return emitOpError() << "expects extent 3 along dim, but got " << input
                         << " and " << other;
  return broadcastOperands(*this);
}

Decomposition CrossOp::decompose(OpBuilder &builder) {
  TensorBuilder b(builder, getLoc());
  int64_t axis = getCrossAxis(*this);
  auto ahead = [&](Value operand, int64_t by) {
    Tensor x = b(operand).widen();
    return cat({x.slice(axis, by, 3), x.slice(axis, 0, by)}, axis);
  };
  return replaceResults(*this, {ahead(getInput(), 1) * ahead(getOther(), 2) -
                                ahead(getInput(), 2) * ahead(getOther(), 1)});
}

//===----------------------------------------------------------------------===//
// Diagonals
//===----------------------------------------------------------------------===//

static Extent getDiagonalLength(const Extent &rows, const Extent &columns,
                                int64_t offset) {
  Extent near = clampDiagonal(offset, rows, columns);
  return offset < 0 ? min(rows + near, columns) : min(rows, columns - near);
}

/// Takes a diagonal of the last two axes, as every `columns + 1`th element.
static Tensor takeDiagonal(const Tensor &x, int64_t offset) {
  Extent rows = x.size(-2), columns = x.size(-1);
  Extent length = getDiagonalLength(rows, columns, offset);
  Tensor flat = x.flatten(-2);
  if (length == 0)
    return flat.narrow(-1, 0, 0);
  Extent near = clampDiagonal(offset, rows, columns);
  Extent first = offset < 0 ? -near * columns : near, step = columns + 1;
  if (flat.size(-1).isStatic())
    return flat.slice(-1, first, first + (length - 1) * step + 1,
                      step.getStatic());
  const TensorBuilder &b = x.builder();
  return flat.indexSelect(
      -1, b.arange(length, b.indexType(flat.size(-1))) * step + first);
}

FailureOr<TensorTypes> DiagonalOp::computeResultTypes() {
  RankedTensorType input = getInput().getType();
  if (failed(checkRank(*this, "input", getInput(), 2, kMaxRank)) ||
      failed(checkDim(*this, input, getDim1(), "dim1")) ||
      failed(checkDim(*this, input, getDim2(), "dim2")))
    return failure();
  int64_t rows = normalizeDim(getDim1(), input.getRank());
  int64_t columns = normalizeDim(getDim2(), input.getRank());
  if (rows == columns)
    return emitOpError() << "expects dim1 and dim2 to name two axes, but got "
                         << getDim1() << " and " << getDim2();
  Sizes shape = getReducedShape(getExtents(input), {rows, columns}, Drop);
  shape.push_back(getDiagonalLength(getExtent(input, rows),
                                    getExtent(input, columns), getOffset()));
  return TensorTypes{withExtents(input, shape)};
}

Decomposition DiagonalOp::decompose(OpBuilder &builder) {
  Tensor x = TensorBuilder(builder, getLoc())(getInput());
  int64_t rows = x.axis(getDim1()), columns = x.axis(getDim2());
  Tensor matrices =
      x.movedim(rows, -1).movedim(columns > rows ? columns - 1 : columns, -1);
  return replaceResults(*this, {takeDiagonal(matrices, getOffset())});
}

FailureOr<TensorTypes> DiagOp::computeResultTypes() {
  if (failed(checkRank(*this, "input", getInput(), 1, 2)) ||
      failed(checkRange(*this, "diagonal", getDiagonal(), -kMaxClauseValue)))
    return failure();
  RankedTensorType input = getInput().getType();
  Extent extent = getExtent(input, 0);
  if (input.getRank() == 2)
    return TensorTypes{withExtents(
        input, getDiagonalLength(extent, getExtent(input, 1), getDiagonal()))};

  extent += std::abs(getDiagonal());
  return TensorTypes{withExtents(input, {extent, extent})};
}

Decomposition DiagOp::decompose(OpBuilder &builder) {
  TensorBuilder b(builder, getLoc());
  Tensor x = b(getInput());
  int64_t offset = getDiagonal();
  if (x.rank() == 2)
    return replaceResults(*this, {takeDiagonal(x, offset)});
  Tensor byColumn =
      x.padDim(0, std::max<int64_t>(offset, 0), std::max<int64_t>(-offset, 0));
  Tensor position = b.arange(byColumn.size(0), b.i32());
  return replaceResults(
      *this, {where(position - position.unsqueeze(1) == offset, byColumn, 0)});
}

FailureOr<TensorTypes> TraceOp::computeResultTypes() {
  if (failed(checkRank(*this, "input", getInput(), 2, 2)))
    return failure();
  return TensorTypes{withExtents(getInput().getType(), {})};
}

Decomposition TraceOp::decompose(OpBuilder &builder) {
  Tensor x = TensorBuilder(builder, getLoc())(getInput());
  return replaceResults(*this, {takeDiagonal(x.widen(), 0).sum()});
}

//===----------------------------------------------------------------------===//
// Norms
//===----------------------------------------------------------------------===//

/// Checks a norm of the order that the clause `name` gives.
static LogicalResult checkNorm(Operation *op, StringRef name, double order,
                               Ints dims) {
  RankedTensorType input = getTensorType(op->getOperand(0));
  if (std::isnan(order))
    return op->emitOpError() << "expects " << name << " not to be NaN";
  if (failed(checkDims(op, input, dims)))
    return failure();
  for (int64_t axis : getReducedAxes(input.getRank(), dims))
    if ((order < 0 || std::isinf(order)) &&
        !mayBeAtMost(1, getExtent(input, axis),
                     "an element along axis " + Twine(axis)))
      return op->emitOpError()
             << "has no norm of order " << Scalar(order).str()
             << " along the empty axis " << axis << " of " << input;
  return success();
}

/// The reduced axes stay.
static Tensor computeNorm(const Tensor &x, double order, const Dims &dims) {
  if (order == 2)
    return x.square().sum(dims, Keep).sqrt();
  if (order == 1)
    return x.abs().sum(dims, Keep);
  if (order == 0)
    return (x != 0).castLike(x).sum(dims, Keep);
  if (std::isinf(order))
    return order > 0 ? x.abs().amax(dims, Keep) : x.abs().amin(dims, Keep);
  return x.abs()
      .combine("pow", order)
      .sum(dims, Keep)
      .combine("pow", 1 / order);
}

static Tensor normalize(const Tensor &x, double order, const Dims &dims,
                        double eps) {
  // The op has a gradient at 0, which its pieces lack.
  Tensor norm = x.apply("vector_norm",
                        {{"ord", order}, {"dim", dims}, {"keepdim", true}});
  return x / norm.combine("clamp_min", eps);
}

FailureOr<TensorTypes> VectorNormOp::computeResultTypes() {
  if (failed(checkNorm(*this, "ord", getOrd(), getDim())))
    return failure();
  RankedTensorType input = getX().getType();
  return TensorTypes{withExtents(
      input, getReducedShape(getExtents(input), getDim(), getKeepdim()))};
}

Decomposition VectorNormOp::decompose(OpBuilder &builder) {
  Tensor x = TensorBuilder(builder, getLoc())(getX()).widen();
  return replaceResults(
      *this,
      {computeNorm(x, getOrd(), getDim()).reshape(getExtents(getType()))});
}

FailureOr<TensorTypes> NormalizeOp::computeResultTypes() {
  if (failed(checkNorm(*this, "p", getP(), getDim())))
    return failure();
  return TensorTypes{getInput().getType()};
}

Decomposition NormalizeOp::decompose(OpBuilder &builder) {
  Tensor x = TensorBuilder(builder, getLoc())(getInput()).widen();
  return replaceResults(*this, {normalize(x, getP(), getDim(), getEps())});
}

FailureOr<TensorTypes> CosineSimilarityOp::computeResultTypes() {
  FailureOr<TensorTypes> common = broadcastOperands(*this);
  if (failed(common) || failed(checkDim(*this, common->front(), getDim())))
    return failure();
  RankedTensorType type = common->front();
  return TensorTypes{
      withExtents(type, getReducedShape(getExtents(type), {getDim()}, Drop))};
}

Decomposition CosineSimilarityOp::decompose(OpBuilder &builder) {
  TensorBuilder b(builder, getLoc());
  Sizes shape = *broadcastOperandShapes(*this);
  auto toUnit = [&](Value x) {
    return normalize(b(x).widen().expand(shape), 2, getDim(), getEps());
  };
  return replaceResults(*this,
                        {(toUnit(getX1()) * toUnit(getX2())).sum(getDim())});
}

//===----------------------------------------------------------------------===//
// Covariance
//===----------------------------------------------------------------------===//

/// Returns how many variables and how many observations there are.
static std::pair<Extent, Extent> getTableSize(CovOp op) {
  Sizes shape = getExtents(op.getInput());
  return {shape.size() == 2 ? shape[0] : 1, shape.empty() ? 1 : shape.back()};
}

FailureOr<TensorTypes> CovOp::computeResultTypes() {
  if (failed(checkRank(*this, "input", getInput(), 0, 2)) ||
      (getAweights() &&
       failed(checkSameElementType(*this, {getInput(), getAweights()}))))
    return failure();
  auto [variables, observations] = getTableSize(*this);
  for (Value weights : getOperands().drop_front()) {
    Sizes shape = getExtents(weights);
    if (shape.size() != 1 || !mayEqual(shape[0], observations))
      return emitOpError() << "expects weights of shape "
                           << formatShape({observations}) << ", but got "
                           << formatShape(shape);
  }
  Sizes shape(variables == 1 ? 0 : 2, variables);
  return TensorTypes{withExtents(getInput().getType(), shape)};
}

Decomposition CovOp::decompose(OpBuilder &builder) {
  TensorBuilder b(builder, getLoc());
  auto [variables, observations] = getTableSize(*this);
  Tensor x = b(getInput()).widen().reshape({variables, observations});
  Tensor weights;
  for (Value operand : getOperands().drop_front()) {
    Tensor factor = b(operand).castLike(x);
    weights = weights.isPresent() ? weights * factor : factor;
  }
  auto weigh = [&](const Tensor &terms) {
    return weights.isPresent() ? terms * weights : terms;
  };

  Tensor total = weights.isPresent() ? weights.sum()
                                     : b.extent(observations, x.elementType());
  Tensor lost = x.scalarLike(getCorrection());
  if (getAweights())
    lost = lost * weigh(b(getAweights()).widen()).sum() / total;
  Tensor centred = x - weigh(x).sum(1, Keep) / total;
  Tensor covariance =
      centred.matmul(weigh(centred).transpose()) / (total - lost).maximum(0);
  return replaceResults(*this, {covariance.reshape(getExtents(getType()))});
}

#define GET_OP_CLASSES
#include "tuff/Dialect/Ops/LinearAlgebra.cpp.inc"

namespace tuff {
void registerLinearAlgebraOps(TuffDialect &dialect) {
  dialect.addOperations<
#define GET_OP_LIST
#include "tuff/Dialect/Ops/LinearAlgebra.cpp.inc"
      >();
}
} // namespace tuff
