//===- Lookup.cpp - Ops composed of gathers and scatters ------------------===//

#include "tuff/Dialect/Ops/Lookup.h"

#include "Axes.h"
#include "ShapeRules.h"
#include "Syntax.h"
#include "tuff/Dialect/Builder.h"

using namespace mlir;
using namespace tuff;

static Sizes join(Sizes first, const Sizes &second, const Sizes &third = {}) {
  first.append(second);
  first.append(third);
  return first;
}

FailureOr<TensorTypes> TakeOp::computeResultTypes() {
  RankedTensorType input = getInput().getType();
  Sizes index = getExtents(getIndex());
  if (!getDim())
    return TensorTypes{withExtents(input, index)};
  if (failed(checkAxis(*this, input, *getDim())))
    return failure();
  int64_t axis = normalizeDim(*getDim(), input.getRank());
  Sizes shape = getExtents(input);
  return TensorTypes{withExtents(
      input, join(shape.take_front(axis), index, shape.drop_front(axis + 1)))};
}

Decomposition TakeOp::decompose(OpBuilder &builder) {
  TensorBuilder b(builder, getLoc());
  Tensor x = b(getInput());
  Tensor picked =
      (getDim() ? x : x.flatten())
          .indexSelect(getDim().value_or(0), b(getIndex()).flatten());
  return replaceResults(*this, picked.reshape(getExtents(getType())));
}

static FailureOr<TensorTypes> computeGatherNdTypes(Operation *op) {
  RankedTensorType input = getTensorType(op->getOperand(0));
  RankedTensorType indices = getTensorType(op->getOperand(1));
  int64_t depth = indices.getRank() == 0 ? 0 : indices.getShape().back();
  if (depth < 1 || depth > input.getRank())
    return op->emitOpError()
           << "expects the last extent of indices in [1, " << input.getRank()
           << "] for " << input << ", but got " << indices;
  return TensorTypes{
      withExtents(input, join(getExtents(indices).drop_back(),
                              getExtents(input).drop_front(depth)))};
}

/// Returns `x` as a matrix whose rows are the slices that `indices` addresses,
/// and the row that each list of coordinates names.
static Tensor::Pair locateRows(const Tensor &x, const Tensor &indices) {
  const TensorBuilder &b = x.builder();
  int64_t depth = indices.size(-1).getStatic();
  Extent count = getVolume(x.shape().take_front(depth));
  Tensor coordinates = indices.reshape({-1, depth}), rows;
  for (int64_t axis = 0; axis < depth; ++axis) {
    // Looking a coordinate up in 0, 1, ... checks it and makes it positive.
    Tensor checked = b.arange(x.size(axis), b.indexType(count))
                         .indexSelect(0, coordinates.select(1, axis));
    rows = axis == 0 ? checked : rows * x.size(axis) + checked;
  }
  return {x.reshape({count, getVolume(x.shape().drop_front(depth))}), rows};
}

Decomposition GatherNdOp::decompose(OpBuilder &builder) {
  TensorBuilder b(builder, getLoc());
  auto [matrix, rows] = locateRows(b(getInput()), b(getIndices()));
  return replaceResults(
      *this, matrix.indexSelect(0, rows).reshape(getExtents(getType())));
}

FailureOr<TensorTypes> ScatterNdOp::computeResultTypes() {
  FailureOr<TensorTypes> slices = computeGatherNdTypes(*this);
  if (failed(slices) ||
      failed(checkSameElementType(*this, {getInput(), getValues()})) ||
      failed(checkShape(*this, "values", getValues(),
                        getExtents(slices->front()))))
    return failure();
  return TensorTypes{getInput().getType()};
}

Decomposition ScatterNdOp::decompose(OpBuilder &builder) {
  TensorBuilder b(builder, getLoc());
  auto [matrix, rows] = locateRows(b(getInput()), b(getIndices()));
  Tensor values = b(getValues()).reshape({rows.numel(), matrix.size(1)});
  return replaceResults(*this, matrix.indexReduce(0, rows, values, getReduce())
                                   .reshape(getExtents(getType())));
}

FailureOr<TensorTypes> EmbeddingOp::computeResultTypes() {
  RankedTensorType weight = getWeight().getType();
  if (weight.getRank() != 2)
    return emitOpError() << "expects weight of rank 2, but got " << weight;
  if (std::optional<int64_t> row = getPaddingIdx();
      row && !weight.isDynamicDim(0) &&
      (*row < -weight.getDimSize(0) || *row >= weight.getDimSize(0)))
    return emitOpError() << "expects padding_idx to name a row of " << weight
                         << ", but got " << *row;
  return TensorTypes{
      withExtents(weight, join(getExtents(getInput()), getExtent(weight, 1)))};
}

Decomposition EmbeddingOp::decompose(OpBuilder &builder) {
  TensorBuilder b(builder, getLoc());
  Tensor rows = b(getWeight()).indexSelect(0, b(getInput()).flatten());
  return replaceResults(*this, rows.reshape(getExtents(getType())));
}

FailureOr<TensorTypes> EmbeddingBackwardOp::computeResultTypes() {
  RankedTensorType grad = getGradOutput().getType();
  Extent width = getExtent(grad, -1);
  if (failed(checkShape(*this, "grad_output", getGradOutput(),
                        join(getExtents(getIndices()), width))) ||
      failed(checkRange(*this, "num_weights", getNumWeights(), 0)))
    return failure();
  if (getPaddingIdx() < -1 || getPaddingIdx() >= getNumWeights())
    return emitOpError() << "expects padding_idx in [-1, " << getNumWeights()
                         << "), but got " << getPaddingIdx();
  return TensorTypes{withExtents(grad, {getNumWeights(), width})};
}

Decomposition EmbeddingBackwardOp::decompose(OpBuilder &builder) {
  TensorBuilder b(builder, getLoc());
  Tensor grad = b(getGradOutput()).widen(), rows = b(getIndices()).flatten();
  auto addRows = [&](const Tensor &source) {
    return b.full({getNumWeights(), source.size(1)}, 0, source.elementType())
        .indexReduce(0, rows, source, "sum");
  };
  Tensor total = addRows(grad.reshape({rows.numel(), grad.size(-1)}));
  if (getScaleGradByFreq())
    total = total / addRows(b.full({rows.numel(), 1}, 1, b.i32()))
                        .maximum(1)
                        .castLike(total);
  if (getPaddingIdx() >= 0)
    total = where(b.iota({getNumWeights(), 1}, 0, b.i32()) == getPaddingIdx(),
                  0, total);
  return replaceResults(*this, total);
}

namespace {
/// The true elements of a mask, moved to the front of a vector.
struct Selection {
  explicit Selection(const Tensor &mask) {
    std::tie(isTaken, offsets) = mask.flatten().sort(0, /*descending=*/true);
    count = mask.castLike(offsets).sum();
  }

  Tensor isTaken, offsets, count;
};
} // namespace

static FailureOr<TensorTypes> computeNonzeroTypes(Operation *op) {
  RankedTensorType input = getTensorType(op->getOperand(0));
  Extent bound = getVolume(getExtents(input));
  if (failed(checkIndicesHold(op, bound)))
    return failure();
  // The count's type serves the coordinates too.
  return TensorTypes{withResultElement(op, {bound, input.getRank()}, 1),
                     withResultElement(op, {}, 1)};
}

static Decomposition decomposeNonzero(Operation *op, OpBuilder &builder) {
  TensorBuilder b(builder, op->getLoc());
  Tensor x = b(op->getOperand(0));
  Selection selection(x.cast(b.i1()));
  if (x.numel() == 0 || x.rank() == 0)
    return replaceResults(op,
                          {b(op->getResult(0)).fullLike(0), selection.count});

  Tensor offsets = where(selection.isTaken, selection.offsets, 0);
  Tensors coordinates;
  for (int64_t axis = 0; axis < x.rank(); ++axis)
    coordinates.push_back(offsets / getVolume(x.shape().drop_front(axis + 1)) %
                          x.size(axis));
  return replaceResults(op, {stack(coordinates, 1), selection.count});
}

Decomposition NonzeroOp::decompose(OpBuilder &builder) {
  return decomposeNonzero(*this, builder);
}

Decomposition ArgwhereOp::decompose(OpBuilder &builder) {
  return decomposeNonzero(*this, builder);
}

FailureOr<TensorTypes> MaskedSelectOp::computeResultTypes() {
  FailureOr<Sizes> shape = broadcastOperandShapes(*this);
  if (failed(shape) || failed(checkIndicesHold(*this, getVolume(*shape))))
    return failure();
  return TensorTypes{withExtents(getInput().getType(), {getVolume(*shape)}),
                     withResultElement(*this, {}, 1)};
}

Decomposition MaskedSelectOp::decompose(OpBuilder &builder) {
  TensorBuilder b(builder, getLoc());
  Sizes shape = *broadcastOperandShapes(*this);
  Selection selection(b(getMask()).expand(shape));
  Tensor values =
      b(getInput()).expand(shape).flatten().gather(0, selection.offsets);
  return replaceResults(*this,
                        {where(selection.isTaken, values, 0), selection.count});
}

#define GET_OP_CLASSES
#include "tuff/Dialect/Ops/Lookup.cpp.inc"

namespace tuff {
void registerLookupOps(TuffDialect &dialect) {
  dialect.addOperations<
#define GET_OP_LIST
#include "tuff/Dialect/Ops/Lookup.cpp.inc"
      >();
}
} // namespace tuff
