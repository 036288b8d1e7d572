//===- Rearrange.cpp - Views composed of other views ----------------------===//

#include "tuff/Dialect/Ops/Rearrange.h"

#include "Axes.h"
#include "ShapeRules.h"
#include "Syntax.h"
#include "tuff/Dialect/Builder.h"

using namespace mlir;
using namespace tuff;

constexpr int64_t kMaxPieces = 1 << 16;

FailureOr<TensorTypes> FlattenOp::computeResultTypes() {
  RankedTensorType input = getInput().getType();
  if (failed(checkDim(*this, input, getStartDim(), "start_dim")) ||
      failed(checkDim(*this, input, getEndDim(), "end_dim")))
    return failure();
  if (input.getRank() == 0)
    return TensorTypes{withExtents(input, {1})};
  int64_t first = normalizeDim(getStartDim(), input.getRank());
  int64_t last = normalizeDim(getEndDim(), input.getRank());
  if (first > last)
    return emitOpError()
           << "expects start_dim no later than end_dim, but got axes " << first
           << " and " << last;
  Sizes shape(getExtents(input));
  shape[first] = getVolume(getExtents(input).slice(first, last - first + 1));
  shape.erase(shape.begin() + first + 1, shape.begin() + last + 1);
  return TensorTypes{withExtents(input, shape)};
}

FailureOr<TensorTypes> SqueezeOp::computeResultTypes() {
  RankedTensorType input = getInput().getType();
  if (failed(checkDims(*this, input, getDim())))
    return failure();
  SmallVector<int64_t> axes = getReducedAxes(input.getRank(), getDim());
  Sizes shape;
  for (int64_t axis = 0; axis < input.getRank(); ++axis)
    if (getExtent(input, axis) != 1 || !llvm::is_contained(axes, axis))
      shape.push_back(getExtent(input, axis));
  return TensorTypes{withExtents(input, shape)};
}

/// Returns the type of the first operand with `extent` as a new axis `dim`.
static FailureOr<TensorTypes> insertAxis(Operation *op, int64_t dim,
                                         const Extent &extent) {
  RankedTensorType input = getTensorType(op->getOperand(0));
  int64_t rank = input.getRank() + 1;
  if (dim < -rank || dim >= rank)
    return op->emitOpError() << "expects dim in [" << -rank << ", " << rank
                             << ") for " << input << ", but got " << dim;
  Sizes shape(getExtents(input));
  shape.insert(shape.begin() + normalizeDim(dim, rank), extent);
  return TensorTypes{withExtents(input, shape)};
}

FailureOr<TensorTypes> UnsqueezeOp::computeResultTypes() {
  return insertAxis(*this, getDim(), 1);
}

FailureOr<TensorTypes> StackOp::computeResultTypes() {
  if (getTensors().empty())
    return emitOpError() << "expects at least one tensor";
  if (failed(checkSameElementType(*this, getTensors())))
    return failure();
  for (Value tensor : getTensors())
    if (failed(checkShape(*this, "tensors", tensor, getExtents(getOperand(0)))))
      return failure();
  return insertAxis(*this, getDim(), getNumOperands());
}

Decomposition StackOp::decompose(OpBuilder &builder) {
  TensorBuilder b(builder, getLoc());
  return replaceResults(
      *this, stack(llvm::map_to_vector<2>(getTensors(), b), getDim()));
}

FailureOr<TensorTypes> TransposeOp::computeResultTypes() {
  RankedTensorType input = getInput().getType();
  if (failed(checkDim(*this, input, getDim0(), "dim0")) ||
      failed(checkDim(*this, input, getDim1(), "dim1")))
    return failure();
  Sizes shape(getExtents(input));
  if (!shape.empty())
    std::swap(shape[normalizeDim(getDim0(), input.getRank())],
              shape[normalizeDim(getDim1(), input.getRank())]);
  return TensorTypes{withExtents(input, shape)};
}

Decomposition TransposeOp::decompose(OpBuilder &builder) {
  Tensor x = TensorBuilder(builder, getLoc())(getInput());
  return replaceResults(*this, x.transpose(getDim0(), getDim1()));
}

/// Returns the axis of the input that each axis of the result is.
static SmallVector<int64_t> getPermutation(MovedimOp op) {
  int64_t rank = op.getInput().getType().getRank();
  if (rank == 0)
    return {};
  SmallVector<int64_t> axes(rank, -1);
  for (auto [from, to] : llvm::zip_equal(op.getSource(), op.getDestination()))
    axes[normalizeDim(to, rank)] = normalizeDim(from, rank);
  for (int64_t axis = 0; axis < rank; ++axis)
    if (!llvm::is_contained(axes, axis))
      *llvm::find(axes, -1) = axis;
  return axes;
}

FailureOr<TensorTypes> MovedimOp::computeResultTypes() {
  RankedTensorType input = getInput().getType();
  if (getSource().size() != getDestination().size())
    return emitOpError()
           << "expects source and destination of one length, but got ["
           << getSource() << "] and [" << getDestination() << "]";
  if (failed(checkDims(*this, input, getSource(), "source")) ||
      failed(checkDims(*this, input, getDestination(), "destination")))
    return failure();
  return TensorTypes{withExtents(
      input, llvm::map_to_vector(getPermutation(*this), [&](int64_t axis) {
        return getExtent(input, axis);
      }))};
}

Decomposition MovedimOp::decompose(OpBuilder &builder) {
  Tensor x = TensorBuilder(builder, getLoc())(getInput());
  return replaceResults(*this, x.permute(getPermutation(*this)));
}

FailureOr<TensorTypes> FlipOp::computeResultTypes() {
  RankedTensorType input = getInput().getType();
  if (failed(checkDims(*this, input, getDims(), "dims")))
    return failure();
  return TensorTypes{input};
}

Decomposition FlipOp::decompose(OpBuilder &builder) {
  Tensor x = TensorBuilder(builder, getLoc())(getInput());
  return replaceResults(*this, x.flip(getDims()));
}

FailureOr<TensorTypes> RollOp::computeResultTypes() {
  RankedTensorType input = getInput().getType();
  if (getShifts().size() != std::max<size_t>(getDims().size(), 1))
    return emitOpError()
           << "expects one shift for each of dims, or one in all, but got ["
           << getShifts() << "] and [" << getDims() << "]";
  for (int64_t dim : getDims())
    if (failed(checkDim(*this, input, dim, "dims")))
      return failure();
  return TensorTypes{input};
}

static Tensor roll(const Tensor &x, int64_t shift, int64_t dim) {
  Extent extent = x.size(dim);
  if (isKnownLess(extent, 2))
    return x;
  Extent moved = mod(std::max(shift, -INT64_MAX), extent);
  if (isKnownLess(kMaxClauseValue, moved))
    return cat({x.slice(dim, -moved, extent), x.slice(dim, 0, -moved)}, dim);
  // Unlike a join, padding reads each element once however many axes roll.
  Sizes amounts(2 * (x.rank() - 1 - x.axis(dim)), 0);
  amounts.append({moved, 0});
  return x.pad(amounts, "circular").narrow(dim, 0, extent);
}

Decomposition RollOp::decompose(OpBuilder &builder) {
  Tensor x = TensorBuilder(builder, getLoc())(getInput());
  if (getDims().empty())
    x = roll(x.flatten(), getShifts().front(), 0).reshape(x.shape());
  for (auto [shift, dim] : llvm::zip(getShifts(), getDims()))
    x = roll(x, shift, dim);
  return replaceResults(*this, x);
}

FailureOr<TensorTypes> RepeatOp::computeResultTypes() {
  RankedTensorType input = getInput().getType();
  if (std::ssize(getRepeats()) < input.getRank())
    return emitOpError() << "expects one of repeats for each axis of " << input
                         << ", but got [" << getRepeats() << "]";
  for (int64_t times : getRepeats())
    if (failed(checkRange(*this, "repeats", times, 0)))
      return failure();
  Sizes shape(getRepeats()), extents = getExtents(input);
  for (auto [total, extent] :
       llvm::zip(llvm::reverse(shape), llvm::reverse(extents)))
    total = total * extent;
  return TensorTypes{withExtents(input, shape)};
}

Decomposition RepeatOp::decompose(OpBuilder &builder) {
  Tensor x = TensorBuilder(builder, getLoc())(getInput());
  Sizes shape(getRepeats().size() - x.rank(), 1);
  llvm::append_range(shape, x.shape());
  // Seen as [before the axis, copies, the rest], any rank needs only three.
  for (auto [axis, times] : llvm::enumerate(getRepeats())) {
    if (times == 1)
      continue;
    Extent outer = getVolume(shape.take_front(axis));
    Extent inner = getVolume(shape.drop_front(axis));
    x = x.reshape({outer, 1, inner}).expand({outer, times, inner});
    shape[axis] *= times;
  }
  return replaceResults(*this, x.reshape(shape));
}

/// Returns the type of the first operand with each of `lengths` along `dim`.
static TensorTypes getPieceTypes(Operation *op, int64_t dim,
                                 const Sizes &lengths) {
  RankedTensorType input = getTensorType(op->getOperand(0));
  Sizes shape(getExtents(input));
  TensorTypes types;
  for (const Extent &length : lengths) {
    shape[normalizeDim(dim, input.getRank())] = length;
    types.push_back(withExtents(input, shape));
  }
  return types;
}

FailureOr<TensorTypes> NarrowOp::computeResultTypes() {
  RankedTensorType input = getInput().getType();
  if (failed(checkAxis(*this, input, getDim())))
    return failure();
  Extent extent = getExtent(input, getDim());
  int64_t start = std::max(getStart(), -INT64_MAX);
  if (getLength() < 0 || (start < 0 && getLength() > -start) ||
      !mayBeAtMost(start < 0 ? Extent(-start) : Extent(start) + getLength(),
                   extent, "a range within the axis"))
    return emitOpError() << "expects a range within dim " << getDim() << " of "
                         << input << ", but got start " << start
                         << " and length " << getLength();
  return getPieceTypes(*this, getDim(), getLength());
}

Decomposition NarrowOp::decompose(OpBuilder &builder) {
  Tensor x = TensorBuilder(builder, getLoc())(getInput());
  return replaceResults(*this, x.narrow(getDim(), getStart(), getLength()));
}

/// Returns the types of the pieces of `length`, of which the last may be short.
/// An empty axis has `countIfEmpty`, and a `?` as many as `op` has results.
static FailureOr<TensorTypes> splitEvenly(Operation *op, int64_t dim,
                                          const Extent &length,
                                          int64_t countIfEmpty) {
  Extent extent = getExtent(op->getOperand(0), dim);
  int64_t count = std::max<int64_t>(op->getNumResults(), 1);
  if (extent.isStatic())
    count = extent == 0 ? countIfEmpty : ceilDiv(extent, length).getStatic();
  if (count > kMaxPieces)
    return op->emitOpError()
           << "expects at most " << kMaxPieces << " pieces, but got " << count;
  Sizes lengths(count, length);
  lengths.back() = extent - (count - 1) * length;
  Extent least = count == countIfEmpty ? min(extent, 1) : 1;
  std::string rule =
      "an extent that makes " + std::to_string(count) + " pieces";
  if (!mayBeAtMost(least, lengths.back(), rule) ||
      !mayBeAtMost(lengths.back(), length, rule))
    return op->emitOpError() << "expects " << rule << ", but got " << extent;
  return getPieceTypes(op, dim, lengths);
}

FailureOr<TensorTypes> ChunkOp::computeResultTypes() {
  if (failed(checkAxis(*this, getInput().getType(), getDim())) ||
      failed(checkRange(*this, "chunks", getChunks(), 1)))
    return failure();
  return splitEvenly(*this, getDim(),
                     ceilDiv(getExtent(getInput(), getDim()), getChunks()),
                     getChunks());
}

FailureOr<TensorTypes> SplitOp::computeResultTypes() {
  if (failed(checkAxis(*this, getInput().getType(), getDim())) ||
      failed(checkRange(*this, "split_size", getSplitSize(),
                        getExtent(getInput(), getDim()) == 0 ? 0 : 1)))
    return failure();
  return splitEvenly(*this, getDim(), getSplitSize(), 1);
}

FailureOr<TensorTypes> SplitWithSizesOp::computeResultTypes() {
  RankedTensorType input = getInput().getType();
  if (failed(checkAxis(*this, input, getDim())))
    return failure();
  for (int64_t length : getSplitSizes())
    if (failed(checkRange(*this, "split_sizes", length, 0)))
      return failure();
  if (getSplitSizes().empty() ||
      !mayEqual(llvm::sum_of(getSplitSizes()), getExtent(input, getDim())))
    return emitOpError() << "expects split_sizes that add up to dim "
                         << getDim() << " of " << input << ", but got ["
                         << getSplitSizes() << "]";
  return getPieceTypes(*this, getDim(), getSplitSizes());
}

static Decomposition decomposeSplit(Operation *op, OpBuilder &builder,
                                    int64_t dim) {
  Tensor x = TensorBuilder(builder, op->getLoc())(op->getOperand(0));
  Tensors pieces;
  Extent start = 0;
  for (Value result : op->getResults()) {
    Extent length = getExtent(getTensorType(result), dim);
    pieces.push_back(x.narrow(dim, start, length));
    start += length;
  }
  return replaceResults(op, pieces);
}

FailureOr<TensorTypes> SliceFillOp::computeResultTypes() {
  RankedTensorType input = getInput().getType();
  if (failed(checkFits(*this, "value", getValue(), input.getElementType())) ||
      failed(computeSliceTypes(*this, getStart(), getEnd(), getStep())))
    return failure();
  return TensorTypes{input};
}

Decomposition SliceFillOp::decompose(OpBuilder &builder) {
  TensorBuilder b(builder, getLoc());
  Tensor x = b(getInput());
  TensorTypes slice =
      *computeSliceTypes(*this, getStart(), getEnd(), getStep());
  Tensor values =
      b.full(getExtents(slice.front()), getValue(), x.elementType());
  return replaceResults(
      *this, x.sliceAssignAxes(values, getStart(), getEnd(), getStep()));
}

static FailureOr<TensorTypes> computeTriangleTypes(Operation *op) {
  RankedTensorType input = getTensorType(op->getOperand(0));
  if (input.getRank() < 2)
    return op->emitOpError()
           << "expects a rank of at least 2, but got " << input;
  return TensorTypes{input};
}

/// Returns `column - row - diagonal` for the last two axes of `x`, or another
/// number of that sign.
static Tensor getDistanceAbove(const Tensor &x, int64_t diagonal) {
  const TensorBuilder &b = x.builder();
  Extent rows = x.size(-2), columns = x.size(-1);
  Type type = b.indexType(rows + columns);
  return b.arange(columns, type) - b.iota({rows, 1}, 0, type) -
         clampDiagonal(diagonal, rows, columns);
}

Decomposition TrilOp::decompose(OpBuilder &builder) {
  Tensor x = TensorBuilder(builder, getLoc())(getInput());
  return replaceResults(*this,
                        where(getDistanceAbove(x, getDiagonal()) <= 0, x, 0));
}

Decomposition TriuOp::decompose(OpBuilder &builder) {
  Tensor x = TensorBuilder(builder, getLoc())(getInput());
  return replaceResults(*this,
                        where(getDistanceAbove(x, getDiagonal()) >= 0, x, 0));
}

#define GET_OP_CLASSES
#include "tuff/Dialect/Ops/Rearrange.cpp.inc"

namespace tuff {
void registerRearrangeOps(TuffDialect &dialect) {
  dialect.addOperations<
#define GET_OP_LIST
#include "tuff/Dialect/Ops/Rearrange.cpp.inc"
      >();
}
} // namespace tuff
