//===- LinearAlgebra.cpp - Linear algebra ---------------------------------===//
//
// Products, diagonals, norms and covariance. det, lu and qr are in
// Factorizations.cpp.
//
//===----------------------------------------------------------------------===//

#include "tuff/Dialect/Ops/LinearAlgebra.h"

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
  if (!mayEqual(input.getShape().back(), vector.getDimSize(0)))
    return op->emitOpError()
           << "expects " << name << " of shape "
           << formatShape(input.getShape().take_back()) << " for " << input
           << ", but got " << formatShape(vector.getShape());
  return TensorTypes{input.clone(input.getShape().drop_back())};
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
      input.clone({input.getDimSize(0), getVec2().getType().getDimSize(0)})};
}

Decomposition OuterOp::decompose(OpBuilder &builder) {
  TensorBuilder b(builder, getLoc());
  return replaceResults(*this, {b(getInput()).unsqueeze(1) * b(getVec2())});
}

/// Returns the rank if `dim` is left out and no axis has extent 3.
static int64_t getCrossAxis(CrossOp op) {
  Ints shape = op.getInput().getType().getShape();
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
  if (axis == rank || !mayEqual(input.getDimSize(axis), 3) ||
      !mayEqual(other.getDimSize(axis), 3))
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

static int64_t getDiagonalLength(int64_t rows, int64_t columns,
                                 int64_t offset) {
  if (ShapedType::isDynamic(rows) || ShapedType::isDynamic(columns))
    return ShapedType::kDynamic;
  return std::max<int64_t>(0, offset < 0 ? std::min(rows + offset, columns)
                                         : std::min(rows, columns - offset));
}

/// Takes a diagonal of the last two axes, as every `columns + 1`th element.
static Tensor takeDiagonal(const Tensor &x, int64_t offset) {
  int64_t columns = x.size(-1);
  int64_t length = getDiagonalLength(x.size(-2), columns, offset);
  if (length == 0)
    return x.flatten(-2).narrow(-1, 0, 0);
  int64_t first = offset < 0 ? -offset * columns : offset;
  return x.flatten(-2).slice(
      -1, first, first + (length - 1) * (columns + 1) + 1, columns + 1);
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
  SmallVector<int64_t> shape =
      getReducedShape(input.getShape(), {rows, columns}, Drop);
  shape.push_back(getDiagonalLength(input.getDimSize(rows),
                                    input.getDimSize(columns), getOffset()));
  return TensorTypes{input.clone(shape)};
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
  int64_t extent = input.getDimSize(0);
  if (input.getRank() == 2)
    return TensorTypes{input.clone(
        Ints(getDiagonalLength(extent, input.getDimSize(1), getDiagonal())))};
  if (!ShapedType::isDynamic(extent))
    extent += std::abs(getDiagonal());
  return TensorTypes{input.clone({extent, extent})};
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
  return TensorTypes{getInput().getType().clone(Ints())};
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
    if (input.getDimSize(axis) == 0 && (order < 0 || std::isinf(order)))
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
  return x / computeNorm(x, order, dims).maximum(eps);
}

FailureOr<TensorTypes> VectorNormOp::computeResultTypes() {
  if (failed(checkNorm(*this, "ord", getOrd(), getDim())))
    return failure();
  RankedTensorType input = getX().getType();
  return TensorTypes{
      input.clone(getReducedShape(input.getShape(), getDim(), getKeepdim()))};
}

Decomposition VectorNormOp::decompose(OpBuilder &builder) {
  Tensor x = TensorBuilder(builder, getLoc())(getX()).widen();
  return replaceResults(
      *this,
      {computeNorm(x, getOrd(), getDim()).reshape(getType().getShape())});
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
      type.clone(getReducedShape(type.getShape(), {getDim()}, Drop))};
}

Decomposition CosineSimilarityOp::decompose(OpBuilder &builder) {
  TensorBuilder b(builder, getLoc());
  SmallVector<int64_t> shape = *broadcastOperandShapes(*this);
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
static std::pair<int64_t, int64_t> getTableSize(CovOp op) {
  Ints shape = op.getInput().getType().getShape();
  return {shape.size() == 2 ? shape[0] : 1, shape.empty() ? 1 : shape.back()};
}

FailureOr<TensorTypes> CovOp::computeResultTypes() {
  if (failed(checkRank(*this, "input", getInput(), 0, 2)) ||
      (getAweights() &&
       failed(checkSameElementType(*this, {getInput(), getAweights()}))))
    return failure();
  auto [variables, observations] = getTableSize(*this);
  for (Value weights : getOperands().drop_front()) {
    Ints shape = getTensorType(weights).getShape();
    if (shape.size() != 1 || !mayEqual(shape[0], observations))
      return emitOpError() << "expects weights of shape "
                           << formatShape({observations}) << ", but got "
                           << formatShape(shape);
  }
  SmallVector<int64_t> shape(variables == 1 ? 0 : 2, variables);
  return TensorTypes{getInput().getType().clone(shape)};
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

  Tensor total =
      weights.isPresent() ? weights.sum() : x.scalarLike(observations);
  Tensor lost = x.scalarLike(getCorrection());
  if (getAweights())
    lost = lost * weigh(b(getAweights()).widen()).sum() / total;
  Tensor centred = x - weigh(x).sum(1, Keep) / total;
  Tensor covariance =
      centred.matmul(weigh(centred).transpose()) / (total - lost).maximum(0);
  return replaceResults(*this, {covariance.reshape(getType().getShape())});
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
