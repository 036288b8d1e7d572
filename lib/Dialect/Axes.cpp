//===- Axes.cpp - Parts that ops along axes share -------------------------===//

#include "Axes.h"

#include "ShapeRules.h"
#include "tuff/Dialect/Builder.h"

using namespace mlir;
using namespace tuff;

LogicalResult tuff::checkAxis(Operation *op, RankedTensorType type,
                              int64_t dim) {
  if (type.getRank() == 0)
    return op->emitOpError()
           << "expects a rank of at least 1, but got " << type;
  return checkDim(op, type, dim);
}

LogicalResult tuff::checkShape(Operation *op, StringRef name, Value operand,
                               const Sizes &expected) {
  if (operand && !mayMatch(getExtents(operand), expected))
    return op->emitOpError()
           << "expects " << name << " of shape " << formatShape(expected)
           << ", but got " << operand.getType();
  return success();
}

bool tuff::broadcastsTo(const Sizes &shape, const Sizes &target) {
  return shape.size() <= target.size() &&
         llvm::equal(shape, target.take_back(shape.size()),
                     [](const Extent &from, const Extent &to) {
                       return from == 1 || mayEqual(from, to);
                     });
}

LogicalResult tuff::checkIndicesHold(Operation *op, const Extent &largest) {
  if (getTensorType(op->getResults().back()).getElementType().isInteger(32) &&
      !mayBeAtMost(largest, INT32_MAX, "positions that i32 indices reach"))
    return op->emitOpError()
           << "expects i64 indices to reach " << largest << ", but got i32";
  return success();
}

Extent tuff::clampDiagonal(int64_t diagonal, const Extent &rows,
                           const Extent &columns) {
  if (diagonal == 0)
    return 0;
  return diagonal < 0 ? max(std::max(diagonal, -INT64_MAX), -rows)
                      : min(diagonal, columns);
}

FailureOr<TensorTypes> tuff::computeReducedTypes(Operation *op, Ints dims,
                                                 bool keepdim) {
  RankedTensorType input = getTensorType(op->getOperand(0));
  if (failed(checkDims(op, input, dims)))
    return failure();
  return TensorTypes{
      withExtents(input, getReducedShape(getExtents(input), dims, keepdim))};
}

FailureOr<TensorTypes> tuff::computeExtremeTypes(Operation *op, StringRef what,
                                                 Ints dims, bool keepdim) {
  RankedTensorType input = getTensorType(op->getOperand(0));
  for (int64_t axis : getReducedAxes(input.getRank(), dims))
    if (!mayBeAtMost(1, getExtent(input, axis),
                     "an element along axis " + Twine(axis)))
      return op->emitOpError() << "has no " << what << " along the empty axis "
                               << axis << " of " << input;
  return computeReducedTypes(op, dims, keepdim);
}

FailureOr<TensorTypes> tuff::computeWithIndicesTypes(Operation *op,
                                                     StringRef what,
                                                     int64_t dim,
                                                     bool keepdim) {
  FailureOr<TensorTypes> types = computeExtremeTypes(op, what, dim, keepdim);
  if (failed(types) ||
      failed(checkIndicesHold(
          op, getExtent(getTensorType(op->getOperand(0)), dim))))
    return failure();
  types->push_back(withResultElement(op, getExtents(types->front()), 1));
  return types;
}

static AxisRange getRange(const Extent &extent,
                          const std::optional<Extent> &start,
                          const std::optional<Extent> &end, int64_t step) {
  // No axis is this long.
  constexpr int64_t kFar = int64_t{1} << 57;
  // Going backward, the bounds run from extent - 1 down to -1.
  bool isForward = step > 0;
  Extent low = isForward ? 0 : -1, high = low + extent;
  auto resolve = [&](const Extent &bound) {
    if (!bound.isStatic())
      return bound;
    int64_t value = std::clamp(bound.getStatic(), -kFar, kFar);
    if (std::abs(value) == kFar)
      return value < 0 ? low : high;
    return value < 0 ? extent + value : bound;
  };
  // A bound past the far side leaves no position, and so needs no clamping.
  const std::optional<Extent> &lower = isForward ? start : end;
  const std::optional<Extent> &upper = isForward ? end : start;
  Extent bottom = lower ? max(resolve(*lower), low) : low;
  Extent top = upper ? min(resolve(*upper), high) : high;
  Extent span = top - bottom == extent ? extent : max(top - bottom, 0);
  Extent count = ceilDiv(span, std::abs(std::clamp(step, -kFar, kFar)));
  if (count == 0)
    return {0, 1, 0};
  return {isForward ? bottom : top, isKnownAtMost(count, 1) ? 1 : step, count};
}

SmallVector<AxisRange> tuff::getSliceRanges(RankedTensorType type,
                                            const Sizes &start,
                                            const Sizes &end, Ints step) {
  SmallVector<AxisRange> ranges;
  for (int64_t axis = 0; axis < type.getRank(); ++axis) {
    auto entry = [&](const auto &list) {
      return axis < std::ssize(list) ? std::optional(list[axis]) : std::nullopt;
    };
    ranges.push_back(getRange(getExtent(type, axis), entry(start), entry(end),
                              entry(step).value_or(1)));
  }
  return ranges;
}

FailureOr<TensorTypes> tuff::computeSliceTypes(Operation *op,
                                               const Sizes &start,
                                               const Sizes &end, Ints step) {
  RankedTensorType input = getTensorType(op->getOperand(0));
  for (const auto &[name, list] :
       {std::pair("start", start), std::pair("end", end),
        std::pair("step", Sizes(step))})
    if (std::ssize(list) > input.getRank())
      return op->emitOpError() << "expects " << name
                               << " to hold at most one entry for each axis of "
                               << input << ", but got " << formatShape(list);
  if (llvm::is_contained(step, 0))
    return op->emitOpError()
           << "expects no step of 0, but got [" << step << "]";
  return TensorTypes{withExtents(
      input,
      llvm::map_to_vector(getSliceRanges(input, start, end, step),
                          [](const AxisRange &range) { return range.count; }))};
}

Decomposition tuff::decomposeScalarAsVector(Operation *op, OpBuilder &builder) {
  if (getTensorType(op->getOperand(0)).getRank() != 0)
    return failure();
  TensorBuilder b(builder, op->getLoc());
  auto operands =
      llvm::map_to_vector(op->getOperands(), [&](Value operand) -> Value {
        return b(operand).flatten();
      });
  SmallVector<Setting> settings;
  for (const Clause &clause :
       cast<ShapeRuleOpInterface>(op).getSyntax().clauses)
    settings.emplace_back(clause.name, op->getAttr(clause.name));

  Tensors results = b.callMany(op->getName().stripDialect(), operands, settings,
                               llvm::to_vector(op->getResultTypes()));
  for (auto [tensor, result] : llvm::zip_equal(results, op->getResults()))
    tensor = tensor.reshape(getExtents(result));
  return replaceResults(op, results);
}
