//===- Shape.cpp - Constants and views ------------------------------------===//

#include "tuff/Dialect/Ops/Shape.h"

#include "Axes.h"
#include "ShapeRules.h"
#include "Syntax.h"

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

FailureOr<TensorTypes> BitcastOp::computeResultTypes() {
  RankedTensorType input = getInput().getType();
  if (input.getElementTypeBitWidth() != getType().getElementTypeBitWidth())
    return emitOpError() << "expects element types of one width, but got "
                         << input.getElementType() << " and "
                         << getType().getElementType();
  return TensorTypes{withResultElement(*this, input.getShape())};
}

FailureOr<TensorTypes> ReshapeOp::computeResultTypes() {
  RankedTensorType input = getInput().getType();
  RankedTensorType result = getType();
  if (input.hasStaticShape() && result.hasStaticShape() &&
      input.getNumElements() != result.getNumElements())
    return emitOpError() << "expects a result with the "
                         << input.getNumElements() << " elements of " << input
                         << ", but " << result << " has "
                         << result.getNumElements();
  return TensorTypes{input.clone(result.getShape())};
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
  return TensorTypes{input.clone(llvm::map_to_vector(
      getAxes(), [&](int64_t axis) { return input.getDimSize(axis); }))};
}

FailureOr<TensorTypes> ExpandOp::computeResultTypes() {
  RankedTensorType input = getInput().getType();
  ArrayRef<int64_t> shape = getType().getShape();
  if (!broadcastsTo(input.getShape(), shape))
    return emitOpError() << "cannot broadcast " << input << " to the shape "
                         << formatShape(shape);
  return TensorTypes{input.clone(shape)};
}

SmallVector<AxisRange> SliceOp::getRanges() {
  return getSliceRanges(getInput().getType(), getStart(), getEnd(), getStep());
}

SmallVector<AxisRange> SliceAssignOp::getRanges() {
  return getSliceRanges(getInput().getType(), getStart(), getEnd(), getStep());
}

FailureOr<TensorTypes> SliceOp::computeResultTypes() {
  return computeSliceTypes(*this, getStart(), getEnd(), getStep());
}

FailureOr<TensorTypes> SliceAssignOp::computeResultTypes() {
  FailureOr<TensorTypes> slice =
      computeSliceTypes(*this, getStart(), getEnd(), getStep());
  if (failed(slice) || failed(checkSameElementType(*this, getOperands())) ||
      failed(
          checkShape(*this, "values", getValues(), slice->front().getShape())))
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

  SmallVector<int64_t> shape(first.getShape());
  int64_t axis = getAxis();
  shape[axis] = ShapedType::kDynamic;
  int64_t total = 0;
  for (Value tensor : getTensors()) {
    RankedTensorType type = getTensorType(tensor);
    if (!llvm::equal(type.getShape(), shape, mayEqual))
      return emitOpError() << "expects tensors that differ only along axis "
                           << axis << ", but got " << first << " and " << type;
    // A sum that saturates matches no result type.
    total = ShapedType::isDynamic(total) || type.isDynamicDim(axis)
                ? ShapedType::kDynamic
                : std::min(total + type.getDimSize(axis), INT64_MAX / 2);
  }
  shape[axis] = total;
  return TensorTypes{first.clone(shape)};
}

SmallVector<AxisPadding> PadOp::getPadding() {
  SmallVector<AxisPadding> padding(getInput().getType().getRank());
  ArrayRef<int64_t> amounts = getPad();
  for (size_t pair = 0; pair < amounts.size() / 2; ++pair)
    padding.rbegin()[pair] = {amounts[2 * pair], amounts[2 * pair + 1]};
  return padding;
}

static LogicalResult checkPadding(PadOp op, size_t axis, int64_t extent,
                                  AxisPadding padding) {
  auto [least, most] = std::minmax(padding.before, padding.after);
  auto refuse = [&](StringRef rule) {
    return op.emitOpError()
           << "expects " << rule << ", but got " << padding.before << " and "
           << padding.after << " for axis " << axis << " of "
           << op.getInput().getType();
  };
  StringRef mode = op.getMode();
  if (extent + std::min<int64_t>(least, 0) + std::min<int64_t>(most, 0) < 0)
    return refuse("to crop no more than the extent");
  if (mode == "reflect" && most > 0 && most >= extent)
    return refuse("reflected padding below the extent");
  if (mode == "replicate" && most > 0 && extent == 0)
    return refuse("no replicated padding of an empty axis");
  if (mode == "circular" && (least < 0 || most > extent))
    return refuse("circular padding from 0 to the extent");
  return success();
}

FailureOr<TensorTypes> PadOp::computeResultTypes() {
  RankedTensorType input = getInput().getType();
  if (getPad().size() % 2 != 0 || std::ssize(getPad()) > 2 * input.getRank())
    return emitOpError()
           << "expects pad to hold at most one pair for each axis of " << input
           << ", but got [" << getPad() << "]";
  for (int64_t amount : getPad())
    if (failed(checkRange(*this, "pad", amount, -kMaxClauseValue)))
      return failure();
  if (getMode() != "constant" && getValue().toDouble() != 0)
    return emitOpError() << "takes a value only in mode constant, but got "
                         << getValue().str() << " in mode " << getMode();
  if (failed(checkFits(*this, "value", getValue(), input.getElementType())))
    return failure();

  SmallVector<int64_t> shape(input.getShape());
  for (auto [axis, extent, padding] : llvm::enumerate(shape, getPadding())) {
    if (ShapedType::isDynamic(extent))
      continue;
    if (failed(checkPadding(*this, axis, extent, padding)))
      return failure();
    extent += padding.before + padding.after;
  }
  return TensorTypes{input.clone(shape)};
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

  SmallVector<int64_t> shape(input.getShape());
  if (shape.empty()) {
    if (getSize() > 1)
      return emitOpError()
             << "expects a size of at most 1 for a scalar, but got "
             << getSize();
  } else if (int64_t &extent = shape[getAxis()]; ShapedType::isStatic(extent)) {
    extent = extent < getSize() ? 0 : (extent - getSize()) / getStep() + 1;
  }
  shape.push_back(getSize());
  return TensorTypes{input.clone(shape)};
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
