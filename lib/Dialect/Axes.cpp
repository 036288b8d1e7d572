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
                               Ints expected) {
  if (operand &&
      !llvm::equal(getTensorType(operand).getShape(), expected, mayEqual))
    return op->emitOpError()
           << "expects " << name << " of shape " << formatShape(expected)
           << ", but got " << operand.getType();
  return success();
}

bool tuff::broadcastsTo(Ints shape, Ints target) {
  return shape.size() <= target.size() &&
         llvm::equal(shape, target.take_back(shape.size()),
                     [](int64_t from, int64_t to) {
                       return from == 1 || mayEqual(from, to);
                     });
}

LogicalResult tuff::checkIndicesHold(Operation *op, int64_t largest) {
  if (largest > INT32_MAX &&
      getTensorType(op->getResults().back()).getElementType().isInteger(32))
    return op->emitOpError()
           << "expects i64 indices to reach " << largest << ", but got i32";
  return success();
}

int64_t tuff::multiplyExtents(Ints extents) {
  if (ShapedType::isDynamicShape(extents))
    return ShapedType::kDynamic;
  uint64_t product = 1;
  for (int64_t extent : extents)
    product = llvm::SaturatingMultiply<uint64_t>(product, extent);
  return static_cast<int64_t>(std::min<uint64_t>(product, INT64_MAX));
}

int64_t tuff::getExtent(RankedTensorType type, int64_t dim) {
  return type.getRank() == 0
             ? 1
             : type.getDimSize(normalizeDim(dim, type.getRank()));
}

FailureOr<TensorTypes> tuff::computeReducedTypes(Operation *op, Ints dims,
                                                 bool keepdim) {
  RankedTensorType input = getTensorType(op->getOperand(0));
  if (failed(checkDims(op, input, dims)))
    return failure();
  return TensorTypes{
      input.clone(getReducedShape(input.getShape(), dims, keepdim))};
}

FailureOr<TensorTypes> tuff::computeExtremeTypes(Operation *op, StringRef what,
                                                 Ints dims, bool keepdim) {
  RankedTensorType input = getTensorType(op->getOperand(0));
  for (int64_t axis : getReducedAxes(input.getRank(), dims))
    if (input.getDimSize(axis) == 0)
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
  types->push_back(withResultElement(op, types->front().getShape(), 1));
  return types;
}

static AxisRange getRange(int64_t extent, std::optional<int64_t> start,
                          std::optional<int64_t> end, int64_t step) {
  if (ShapedType::isDynamic(extent))
    return {0, step, extent};
  // Going backward, the bounds run from extent - 1 down to -1.
  int64_t low = step > 0 ? 0 : -1, high = low + extent;
  auto resolve = [&](int64_t bound) {
    return std::clamp(bound < 0 ? bound + extent : bound, low, high);
  };
  int64_t first = start ? resolve(*start) : step > 0 ? low : high;
  int64_t stop = end ? resolve(*end) : step > 0 ? high : low;
  if (step > 0 ? stop <= first : stop >= first)
    return {0, 1, 0};
  int64_t count = (stop - first - (step > 0 ? 1 : -1)) / step + 1;
  return {first, count > 1 ? step : 1, count};
}

SmallVector<AxisRange> tuff::getSliceRanges(RankedTensorType type, Ints start,
                                            Ints end, Ints step) {
  SmallVector<AxisRange> ranges;
  for (int64_t axis = 0; axis < type.getRank(); ++axis) {
    auto entry = [&](Ints list) {
      return axis < std::ssize(list) ? std::optional(list[axis]) : std::nullopt;
    };
    ranges.push_back(getRange(type.getDimSize(axis), entry(start), entry(end),
                              entry(step).value_or(1)));
  }
  return ranges;
}

FailureOr<TensorTypes> tuff::computeSliceTypes(Operation *op, Ints start,
                                               Ints end, Ints step) {
  RankedTensorType input = getTensorType(op->getOperand(0));
  for (auto [name, list] : {std::pair("start", start), std::pair("end", end),
                            std::pair("step", step)})
    if (std::ssize(list) > input.getRank())
      return op->emitOpError() << "expects " << name
                               << " to hold at most one entry for each axis of "
                               << input << ", but got [" << list << "]";
  if (llvm::is_contained(step, 0))
    return op->emitOpError()
           << "expects no step of 0, but got [" << step << "]";
  return TensorTypes{input.clone(
      llvm::map_to_vector(getSliceRanges(input, start, end, step),
                          [](AxisRange range) { return range.count; }))};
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
    tensor = tensor.reshape(getTensorType(result).getShape());
  return replaceResults(op, results);
}
