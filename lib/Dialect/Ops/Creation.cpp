//===- Creation.cpp - Tensors made from nothing but a shape ---------------===//
//
// Shape rules, and decompositions onto constants and iota.
//
//===----------------------------------------------------------------------===//

#include "tuff/Dialect/Ops/Creation.h"

#include "Axes.h"
#include "ShapeRules.h"
#include "Syntax.h"
#include "tuff/Dialect/Builder.h"

#include <cmath>

using namespace mlir;
using namespace tuff;

static RankedTensorType getResultType(Operation *op) {
  return getTensorType(op->getResult(0));
}

static FailureOr<TensorTypes> computeFillTypes(Operation *op, Scalar fill) {
  if (failed(checkFits(op, "fill_value", fill,
                       getResultType(op).getElementType())))
    return failure();
  if (op->getNumOperands() == 0)
    return TensorTypes{getResultType(op)};
  return TensorTypes{withResultElement(op, getExtents(op->getOperand(0)))};
}

static Decomposition replaceByFill(Operation *op, OpBuilder &builder,
                                   Scalar fill) {
  RankedTensorType type = getResultType(op);
  TensorBuilder b(builder, op->getLoc());
  return replaceResults(
      op, {b.full(getExtents(type), fill, type.getElementType())});
}

static bool hasIntegerClauses(ArangeOp op) {
  return op.getStart().isInteger() && op.getEnd().isInteger() &&
         op.getStep().isInteger();
}

/// `(end - start) / step` rounded up, or a negative number if `step` leads
/// away.
static double countSteps(ArangeOp op) {
  if (!hasIntegerClauses(op)) {
    double steps = (op.getEnd().toDouble() - op.getStart().toDouble()) /
                   op.getStep().toDouble();
    return steps < 0 ? -1 : std::ceil(steps);
  }
  auto widen = [](Scalar x) {
    return APInt(128, x.toInteger(), /*isSigned=*/x.toDouble() < 0);
  };
  APInt span = widen(op.getEnd()) - widen(op.getStart());
  APInt step = widen(op.getStep());
  if (!span.isZero() && span.isNegative() != step.isNegative())
    return -1;
  return llvm::APIntOps::RoundingSDiv(span, step, APInt::Rounding::UP)
      .signedRoundToDouble();
}

FailureOr<TensorTypes> ArangeOp::computeResultTypes() {
  auto refuse = [&](const Twine &rule) {
    return emitOpError() << "expects " << rule << ", but got start "
                         << getStart().str() << ", end " << getEnd().str()
                         << " and step " << getStep().str();
  };
  for (Scalar clause : {getStart(), getEnd(), getStep()})
    if (!std::isfinite(clause.toDouble()))
      return refuse("finite numbers");
  Type element = getType().getElementType();
  if (!element.isFloat() && !hasIntegerClauses(*this))
    return refuse("integers for an integer result");
  double count = getStep().toDouble() == 0 ? -1 : countSteps(*this);
  if (count < 0)
    return refuse("a step that leads from start toward end");
  if (count > 0x1p53)
    return refuse("at most 2^53 steps");
  if (failed(checkFits(*this, "start", getStart(), element)))
    return failure();
  return TensorTypes{withResultElement(*this, static_cast<int64_t>(count))};
}

Decomposition ArangeOp::decompose(OpBuilder &builder) {
  TensorBuilder b(builder, getLoc());
  Type type = getType().getElementType();
  if (!hasIntegerClauses(*this)) {
    type = type.isF64() ? type : b.f32();
  } else if (type.isFloat()) {
    auto holds = [&](Type integer) {
      return getStart().fits(integer) && getEnd().fits(integer);
    };
    type = holds(b.i32()) ? b.i32() : holds(b.i64()) ? b.i64() : b.ui(64);
  }
  return replaceResults(
      *this, {b.arange(getVolume(getType()), type) * getStep() + getStart()});
}

static FailureOr<TensorTypes> computeMatrixTypes(Operation *op) {
  if (getResultType(op).getRank() != 2)
    return op->emitOpError()
           << "expects a result of rank 2, but got " << getResultType(op);
  return TensorTypes{getResultType(op)};
}

/// Replaces `op` with the comparison `relation` of each element's column less
/// its row, and `diagonal`.
static Decomposition replaceByDiagonals(Operation *op, OpBuilder &builder,
                                        StringRef relation, int64_t diagonal) {
  TensorBuilder b(builder, op->getLoc());
  Sizes shape = getExtents(getResultType(op));
  Type index = b.indexType(max(shape[0], shape[1]));
  Tensor columns = b.iota(shape, 1, index);
  Tensor offsets = columns - b.iota(shape, 0, index);
  return replaceResults(
      op,
      {offsets.combine(relation, clampDiagonal(diagonal, shape[0], shape[1]))});
}

Decomposition EyeOp::decompose(OpBuilder &builder) {
  return replaceByDiagonals(*this, builder, "eq", 0);
}

Decomposition TrilMaskOp::decompose(OpBuilder &builder) {
  return replaceByDiagonals(*this, builder, "gt", getDiagonal());
}

Decomposition TriuMaskOp::decompose(OpBuilder &builder) {
  return replaceByDiagonals(*this, builder, "lt", getDiagonal());
}

Decomposition DiagMaskOp::decompose(OpBuilder &builder) {
  return replaceByDiagonals(*this, builder, "ne", getDiagonal());
}

static FailureOr<TensorTypes> computeOneHotTypes(Operation *op, int64_t classes,
                                                 int64_t dim) {
  if (failed(checkRange(op, "num_classes", classes, 1)))
    return failure();
  Sizes shape(getExtents(op->getOperand(0)));
  int64_t rank = std::ssize(shape) + 1;
  if (dim < -rank || dim >= rank)
    return op->emitOpError() << "expects dim in [" << -rank << ", " << rank
                             << "), but got " << dim;
  shape.insert(shape.begin() + normalizeDim(dim, rank), classes);
  return TensorTypes{withResultElement(op, shape)};
}

FailureOr<TensorTypes> OneHotFillOp::computeResultTypes() {
  Type element = getType().getElementType();
  if (failed(checkFits(*this, "on_value", getOnValue(), element)) ||
      failed(checkFits(*this, "off_value", getOffValue(), element)))
    return failure();
  return computeOneHotTypes(*this, getNumClasses(), getDim());
}

/// Whether each element of the result of `op` is the one that its index names.
static Tensor markHot(const TensorBuilder &b, Operation *op, int64_t classes,
                      int64_t dim) {
  // Looking the indices up checks them, and turns negative ones around.
  Tensor input = b(op->getOperand(0));
  Tensor hot = b.arange(classes, b.i32()).indexSelect(0, input.flatten());
  hot = hot.reshape(input.shape()).unsqueeze(dim);
  return hot == b.iota(getExtents(getResultType(op)), dim, b.i32());
}

Decomposition OneHotOp::decompose(OpBuilder &builder) {
  TensorBuilder b(builder, getLoc());
  return replaceResults(*this, {markHot(b, *this, getNumClasses(), -1)});
}

Decomposition OneHotFillOp::decompose(OpBuilder &builder) {
  TensorBuilder b(builder, getLoc());
  Tensor isHot = markHot(b, *this, getNumClasses(), getDim());
  Tensor on = b.scalar(getOnValue(), getType().getElementType());
  return replaceResults(*this, {where(isHot, on, getOffValue())});
}

FailureOr<TensorTypes> CartesianGridOp::computeResultTypes() {
  Sizes shape = getExtents(getType());
  if (shape.size() < 2 || !mayEqual(shape.back(), std::ssize(shape) - 1))
    return emitOpError() << "expects a result whose last extent counts the "
                            "axes before it, but got "
                         << getType();
  return TensorTypes{getType()};
}

Decomposition CartesianGridOp::decompose(OpBuilder &builder) {
  TensorBuilder b(builder, getLoc());
  Sizes grid = getExtents(getType()).drop_back();
  SmallVector<Tensor> coordinates;
  for (int64_t axis = 0; axis < std::ssize(grid); ++axis)
    coordinates.push_back(b.iota(grid, axis, getType().getElementType()));
  return replaceResults(*this, {stack(coordinates, -1)});
}

/// The axis along which the operand at `position` runs.
static size_t getGridAxis(MeshgridOp op, size_t position) {
  bool isSwapped =
      op.getIndexing() == "xy" && op.getNumOperands() > 1 && position < 2;
  return isSwapped ? 1 - position : position;
}

FailureOr<TensorTypes> MeshgridOp::computeResultTypes() {
  unsigned count = getNumOperands();
  if (count == 0 || count > kMaxRank || count != getNumResults())
    return emitOpError() << "expects 1 to " << kMaxRank
                         << " operands and as many results, but got " << count
                         << " and " << getNumResults();
  if (failed(checkSameElementType(*this, getOperands())))
    return failure();
  Sizes shape(count, 1);
  for (auto [position, operand] : llvm::enumerate(getOperands())) {
    RankedTensorType type = getTensorType(operand);
    if (type.getRank() > 1)
      return emitOpError() << "expects operands of rank 0 or 1, but got "
                           << type;
    if (type.getRank() == 1)
      shape[getGridAxis(*this, position)] = getExtent(type, 0);
  }
  return TensorTypes(count, withExtents(getTensorType(getOperand(0)), shape));
}

Decomposition MeshgridOp::decompose(OpBuilder &builder) {
  TensorBuilder b(builder, getLoc());
  Sizes shape = getExtents(getResultType(*this));
  SmallVector<Tensor> grids;
  for (auto [position, operand] : llvm::enumerate(getOperands())) {
    Sizes line(shape.size(), 1);
    line[getGridAxis(*this, position)] = b(operand).numel();
    grids.push_back(b(operand).reshape(line).expand(shape));
  }
  return replaceResults(*this, grids);
}

#define GET_OP_CLASSES
#include "tuff/Dialect/Ops/Creation.cpp.inc"

namespace tuff {
void registerCreationOps(TuffDialect &dialect) {
  dialect.addOperations<
#define GET_OP_LIST
#include "tuff/Dialect/Ops/Creation.cpp.inc"
      >();
}
} // namespace tuff
