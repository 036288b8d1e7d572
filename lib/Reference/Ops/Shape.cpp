//===- Shape.cpp - Constants and views on the host ------------------------===//

#include "tuff/Dialect/Ops/Shape.h"

#include "Elements.h"
#include "mlir/IR/Matchers.h"

using namespace mlir;
using namespace tuff;
using namespace tuff::reference;

/// Gives each element of the result the element of `input` at the coordinates
/// that `locate` makes of its own.
static Evaluation view(Operation *op, const HostTensor &input,
                       function_ref<void(Position &)> locate) {
  HostTensor result(getResultType(op));
  ArrayRef<int64_t> shape = input.getShape();
  forEachPosition(result.getShape(), [&](int64_t to, Position &position) {
    locate(position);
    copyElement(input, getOffset(shape, position), result, to);
  });
  return asResult(std::move(result));
}

static Evaluation convertToResult(Operation *op,
                                  const std::vector<int64_t> &values) {
  if (getResultType(op).getElementType().isFloat())
    return roundToResult(op, std::vector<double>(values.begin(), values.end()));
  return wrapToResult(op, values);
}

static Evaluation iota(IotaOp op) {
  RankedTensorType type = op.getType();
  Lanes lanes(type.getShape(), op.getAxis());
  std::vector<int64_t> values(type.getNumElements());
  for (int64_t offset = 0; offset < std::ssize(values); ++offset)
    values[offset] = offset / lanes.stride % lanes.length;
  return convertToResult(op, values);
}

static Evaluation permute(PermuteOp op, const HostTensor &input) {
  SmallVector<int64_t> axes = op.getAxes();
  return view(op, input, [&](Position &position) {
    Position permuted = position;
    for (auto [axis, coordinate] : llvm::zip_equal(axes, permuted))
      position[axis] = coordinate;
  });
}

static Evaluation expand(Operation *op, const HostTensor &input) {
  HostTensor result(getResultType(op));
  forEachBroadcast(
      result.getShape(), input.getShape(),
      [&](int64_t to, int64_t from) { copyElement(input, from, result, to); });
  return asResult(std::move(result));
}

static void locateInRanges(ArrayRef<AxisRange> ranges, Position &position) {
  for (auto [range, coordinate] : llvm::zip_equal(ranges, position))
    coordinate = range.first.getStatic() + coordinate * range.step;
}

static Evaluation slice(SliceOp op, const HostTensor &input) {
  SmallVector<AxisRange> ranges = op.getRanges();
  return view(op, input,
              [&](Position &position) { locateInRanges(ranges, position); });
}

static Evaluation sliceAssign(SliceAssignOp op, HostTensor result,
                              const HostTensor &values) {
  SmallVector<AxisRange> ranges = op.getRanges();
  forEachPosition(values.getShape(), [&](int64_t from, Position &position) {
    locateInRanges(ranges, position);
    copyElement(values, from, result, getOffset(result.getShape(), position));
  });
  return asResult(std::move(result));
}

static Evaluation cat(CatOp op, Operands parts) {
  HostTensor result(op.getType());
  int64_t axis = op.getAxis(), start = 0;
  for (const HostTensor *part : parts) {
    forEachPosition(part->getShape(), [&](int64_t from, Position &position) {
      position[axis] += start;
      copyElement(*part, from, result, getOffset(result.getShape(), position));
    });
    start += part->getShape()[axis];
  }
  return asResult(std::move(result));
}

/// Returns the coordinate that the border copies, or -1 for the constant.
static int64_t locateBorder(StringRef mode, int64_t coordinate,
                            int64_t extent) {
  bool isBefore = coordinate < 0;
  if (mode == "reflect")
    return isBefore ? -coordinate : 2 * (extent - 1) - coordinate;
  if (mode == "replicate")
    return isBefore ? 0 : extent - 1;
  if (mode == "circular")
    return isBefore ? coordinate + extent : coordinate - extent;
  return -1;
}

static Evaluation pad(PadOp op, const HostTensor &input) {
  RankedTensorType type = op.getType();
  HostTensor result = HostTensor::fromAttribute(DenseElementsAttr::get(
      type, Attribute(op.getValue().toElement(type.getElementType()))));
  SmallVector<AxisPadding> padding = op.getPadding();
  ArrayRef<int64_t> shape = input.getShape();
  StringRef mode = op.getMode();
  forEachPosition(type.getShape(), [&](int64_t to, Position &position) {
    for (auto [coordinate, extent, amounts] :
         llvm::zip_equal(position, shape, padding)) {
      coordinate -= amounts.before.getStatic();
      if (coordinate < 0 || coordinate >= extent)
        coordinate = locateBorder(mode, coordinate, extent);
    }
    if (!llvm::is_contained(position, -1))
      copyElement(input, getOffset(shape, position), result, to);
  });
  return asResult(std::move(result));
}

static Evaluation unfold(UnfoldCopyOp op, const HostTensor &input) {
  int64_t axis = op.getAxis(), step = op.getStep();
  return view(op, input, [&](Position &position) {
    int64_t tap = position.pop_back_val();
    position[axis] = position[axis] * step + tap;
  });
}

namespace tuff::reference {
Evaluation evaluateShape(Operation *op, Operands operands) {
  if (DenseElementsAttr elements; matchPattern(op, m_Constant(&elements)))
    return asResult(HostTensor::fromAttribute(elements));
  if (isa<ReshapeOp, BitcastOp>(op))
    return asResult(HostTensor(getResultType(op), operands[0]->getBytes()));
  if (isa<ExpandOp>(op))
    return expand(op, *operands[0]);
  if (auto typed = dyn_cast<IotaOp>(op))
    return iota(typed);
  if (auto typed = dyn_cast<ExtentOp>(op))
    return convertToResult(op, {typed.getExtent().getStatic()});
  if (auto typed = dyn_cast<PermuteOp>(op))
    return permute(typed, *operands[0]);
  if (auto typed = dyn_cast<SliceOp>(op))
    return slice(typed, *operands[0]);
  if (auto typed = dyn_cast<SliceAssignOp>(op))
    return sliceAssign(typed, *operands[0], *operands[1]);
  if (auto typed = dyn_cast<CatOp>(op))
    return cat(typed, operands);
  if (auto typed = dyn_cast<PadOp>(op))
    return pad(typed, *operands[0]);
  if (auto typed = dyn_cast<UnfoldCopyOp>(op);
      typed && !operands[0]->getShape().empty())
    return unfold(typed, *operands[0]);
  return std::nullopt;
}
} // namespace tuff::reference
