//===- Shape.cpp - Constants and views ------------------------------------===//

#include "tuff/Dialect/Ops/Shape.h"

#include "Axes.h"
#include "ShapeRules.h"
#include "Syntax.h"
#include "tuff/Dialect/Builder.h"

using namespace mlir;
using namespace tuff;

OpFoldResult ConstantOp::fold(FoldAdaptor) { return getValue(); }

int64_t IotaOp::getAxis() {
  return normalizeDim(getDim(), getType().getRank());
}

FailureOr<TensorTypes> IotaOp::computeResultTypes() {
  if (failed(checkAxis(*this, getType(), getDim())))
    return failure();
  return TensorTypes{getType()};
}

FailureOr<TensorTypes> ExtentOp::computeResultTypes() {
  if (getValue().size() != 1)
    return emitOpError() << "expects one value, but got "
                         << formatShape(getValue());
  return TensorTypes{withResultElement(*this, {})};
}

FailureOr<TensorTypes> SizeOp::computeResultTypes() {
  if (failed(checkAxis(*this, getInput().getType(), getDim())))
    return failure();
  return TensorTypes{withResultElement(*this, {})};
}

Decomposition SizeOp::decompose(OpBuilder &builder) {
  TensorBuilder b(builder, getLoc());
  return replaceResults(*this, b.extent(getExtent(getInput(), getDim()),
                                        getType().getElementType()));
}

FailureOr<TensorTypes> BitcastOp::computeResultTypes() {
  RankedTensorType input = getInput().getType();
  if (input.getElementTypeBitWidth() != getType().getElementTypeBitWidth())
    return emitOpError() << "expects element types of one width, but got "
                         << input.getElementType() << " and "
                         << getType().getElementType();
  return TensorTypes{withResultElement(*this, getExtents(input))};
}

FailureOr<TensorTypes> ReshapeOp::computeResultTypes() {
  RankedTensorType input = getInput().getType();
  RankedTensorType result = getType();
  if (!mayEqual(getVolume(input), getVolume(result)))
    return emitOpError() << "expects a result with the " << getVolume(input)
                         << " elements of " << input << ", but " << result
                         << " has " << getVolume(result);
  return TensorTypes{withExtents(input, getExtents(result))};
}

SmallVector<int64_t> PermuteOp::getAxes() {
  int64_t rank = getInput().getType().getRank();
  return llvm::map_to_vector(
      getDims(), [&](int64_t dim) { return normalizeDim(dim, rank); });
}

FailureOr<TensorTypes> PermuteOp::computeResultTypes() {
  RankedTensorType input = getInput().getType();
  if (std::ssize(getDims()) != input.getRank())
    return emitOpError() << "expects one of dims for each axis of " << input
                         << ", but got [" << getDims() << "]";
  if (failed(checkDims(*this, input, getDims(), "dims")))
    return failure();
  return TensorTypes{
      withExtents(input, llvm::map_to_vector(getAxes(), [&](int64_t axis) {
                    return getExtent(input, axis);
                  }))};
}

FailureOr<TensorTypes> ExpandOp::computeResultTypes() {
  RankedTensorType input = getInput().getType();
  Sizes shape = getExtents(getType());
  if (!broadcastsTo(getExtents(input), shape))
    return emitOpError() << "cannot broadcast " << input << " to the shape "
                         << formatShape(shape);
  return TensorTypes{withExtents(input, shape)};
}

/// The type of `slice` may spell a count more simply than the clauses can.
template <typename OpTy>
static SmallVector<AxisRange> getRangesOf(OpTy op, Value slice) {
  SmallVector<AxisRange> ranges = getSliceRanges(
      op.getInput().getType(), op.getStart(), op.getEnd(), op.getStep());
  for (auto [range, count] : llvm::zip_equal(ranges, getExtents(slice)))
    if (!count.isUnknown())
      range.count = count;
  return ranges;
}

SmallVector<AxisRange> SliceOp::getRanges() {
  return getRangesOf(*this, getResult());
}

SmallVector<AxisRange> SliceAssignOp::getRanges() {
  return getRangesOf(*this, getValues());
}

FailureOr<TensorTypes> SliceOp::computeResultTypes() {
  return computeSliceTypes(*this, getStart(), getEnd(), getStep());
}

FailureOr<TensorTypes> SliceAssignOp::computeResultTypes() {
  FailureOr<TensorTypes> slice =
      computeSliceTypes(*this, getStart(), getEnd(), getStep());
  if (failed(slice) || failed(checkSameElementType(*this, getOperands())) ||
      failed(
          checkShape(*this, "values", getValues(), getExtents(slice->front()))))
    return failure();
  return TensorTypes{getInput().getType()};
}

int64_t CatOp::getAxis() {
  return normalizeDim(getDim(), getTensorType(getOperand(0)).getRank());
}

FailureOr<TensorTypes> CatOp::computeResultTypes() {
  if (getTensors().empty())
    return emitOpError() << "expects at least one tensor";
  RankedTensorType first = getTensorType(getOperand(0));
  if (failed(checkSameElementType(*this, getTensors())) ||
      failed(checkAxis(*this, first, getDim())))
    return failure();

  Sizes shape(getExtents(first));
  int64_t axis = getAxis();
  shape[axis] = Extent::unknown();
  Extent total = 0;
  for (Value tensor : getTensors()) {
    RankedTensorType type = getTensorType(tensor);
    if (!mayMatch(getExtents(type), shape))
      return emitOpError() << "expects tensors that differ only along axis "
                           << axis << ", but got " << first << " and " << type;
    // A sum that saturates matches no result type.
    total += getExtent(type, axis);
  }
  shape[axis] = total;
  return TensorTypes{withExtents(first, shape)};
}

SmallVector<AxisPadding> PadOp::getPadding() {
  SmallVector<AxisPadding> padding(getInput().getType().getRank());
  ArrayRef<Extent> amounts = getPad();
  for (size_t pair = 0; pair < amounts.size() / 2; ++pair)
    padding.rbegin()[pair] = {amounts[2 * pair], amounts[2 * pair + 1]};
  return padding;
}

static LogicalResult checkPadding(PadOp op, size_t axis, const Extent &extent,
                                  const AxisPadding &padding) {
  Extent least = min(padding.before, padding.after);
  Extent most = max(padding.before, padding.after);
  auto refuses = [&](const Extent &value, const Extent &limit, StringRef rule) {
    if (mayBeAtMost(value, limit, rule))
      return false;
    op.emitOpError() << "expects " << rule << ", but got " << padding.before
                     << " and " << padding.after << " for axis " << axis
                     << " of " << op.getInput().getType();
    return true;
  };
  StringRef mode = op.getMode();
  Extent cropped = -min(padding.before, 0) - min(padding.after, 0);
  if (cropped != 0 &&
      refuses(cropped, extent, "to crop no more than the extent"))
    return failure();
  StringRef circular = "circular padding from 0 to the extent";
  if (mode == "circular" && refuses(0, least, circular))
    return failure();
  if (mode == "constant" || isKnownAtMost(most, 0))
    return success();
  if (mode == "reflect")
    return failure(refuses(most + min(most, 1), extent,
                           "reflected padding below the extent"));
  if (mode == "replicate")
    return failure(refuses(min(most, 1), extent,
                           "no replicated padding of an empty axis"));
  return failure(refuses(most, extent, circular));
}

FailureOr<TensorTypes> PadOp::computeResultTypes() {
  RankedTensorType input = getInput().getType();
  if (getPad().size() % 2 != 0 || std::ssize(getPad()) > 2 * input.getRank())
    return emitOpError()
           << "expects pad to hold at most one pair for each axis of " << input
           << ", but got " << formatShape(getPad());
  for (const Extent &amount : getPad())
    if (failed(checkRange(*this, "pad", amount, -kMaxClauseValue)))
      return failure();
  if (getMode() != "constant" && getValue().toDouble() != 0)
    return emitOpError() << "takes a value only in mode constant, but got "
                         << getValue().str() << " in mode " << getMode();
  if (failed(checkFits(*this, "value", getValue(), input.getElementType())))
    return failure();

  Sizes shape(getExtents(input));
  for (auto [axis, extent, padding] : llvm::enumerate(shape, getPadding())) {

    if (failed(checkPadding(*this, axis, extent, padding)))
      return failure();
    extent += padding.before + padding.after;
  }
  return TensorTypes{withExtents(input, shape)};
}

int64_t UnfoldCopyOp::getAxis() {
  return normalizeDim(getDimension(), getInput().getType().getRank());
}

FailureOr<TensorTypes> UnfoldCopyOp::computeResultTypes() {
  RankedTensorType input = getInput().getType();
  if (failed(checkDim(*this, input, getDimension(), "dimension")) ||
      failed(checkRange(*this, "size", getSize(), 0)) ||
      failed(checkRange(*this, "step", getStep(), 1)))
    return failure();

  Sizes shape(getExtents(input));
  if (shape.empty()) {
    if (getSize() > 1)
      return emitOpError()
             << "expects a size of at most 1 for a scalar, but got "
             << getSize();
  } else {
    Extent &extent = shape[getAxis()];
    extent = max(floorDiv(extent - getSize(), getStep()) + 1, 0);
  }
  shape.push_back(getSize());
  return TensorTypes{withExtents(input, shape)};
}

Decomposition UnfoldCopyOp::decompose(OpBuilder &builder) {
  return decomposeScalarAsVector(*this, builder);
}

#define GET_OP_CLASSES
#include "tuff/Dialect/Ops/Shape.cpp.inc"

namespace tuff {
void registerShapeOps(TuffDialect &dialect) {
  dialect.addOperations<
#define GET_OP_LIST
#include "tuff/Dialect/Ops/Shape.cpp.inc"
      >();
}
} // namespace tuff
