//===- ShapeRules.cpp - Parts that shape rules share ----------------------===//
//
// Also holds the verifier that compares an op's results with its shape rule.
//
//===----------------------------------------------------------------------===//

#include "ShapeRules.h"

#include "mlir/IR/TypeUtilities.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/CheckedArithmetic.h"

using namespace mlir;
using namespace tuff;

#include "tuff/Dialect/Interfaces.cpp.inc"

constexpr int64_t kMaxRank = 8;

/// With this bound, a size in bytes and an extent plus a window fit in 64 bits.
constexpr int kMaxElementsLog2 = 56;

static LogicalResult checkLimits(Operation *op, RankedTensorType type) {
  if (type.getRank() > kMaxRank)
    return op->emitOpError()
           << "expects a rank of at most " << kMaxRank << ", but got " << type;
  if (type.getEncoding())
    return op->emitOpError()
           << "expects a tensor with no encoding, but got " << type;

  // An extent of 0 does not excuse the others: strides are made from them.
  std::optional<int64_t> count = 1;
  for (int64_t extent : type.getShape())
    if (extent > 0 && count)
      count = llvm::checkedMul(*count, extent);
  if (!count || *count > int64_t{1} << kMaxElementsLog2)
    return op->emitOpError() << "expects extents whose product is at most 2^"
                             << kMaxElementsLog2 << ", but got " << type;
  return success();
}

LogicalResult tuff::detail::verifyShapeRule(Operation *op) {
  for (ValueRange values :
       {ValueRange(op->getOperands()), ValueRange(op->getResults())})
    for (Value value : values)
      if (failed(checkLimits(op, getTensorType(value))))
        return failure();

  FailureOr<TensorTypes> types =
      cast<ShapeRuleOpInterface>(op).computeResultTypes();
  if (failed(types))
    return failure();
  for (auto [result, expected] : llvm::zip_equal(op->getResults(), *types)) {
    RankedTensorType type = getTensorType(result);
    if (type.getElementType() != expected.getElementType() ||
        failed(verifyCompatibleShape(type, expected)))
      return op->emitOpError()
             << "expects result type " << expected << ", but got " << type;
  }
  return success();
}

std::string tuff::formatShape(ArrayRef<int64_t> shape) {
  auto format = [](int64_t extent) {
    return ShapedType::isDynamic(extent) ? "?" : std::to_string(extent);
  };
  return "[" + llvm::join(llvm::map_to_vector(shape, format), ", ") + "]";
}

LogicalResult tuff::checkSameElementType(Operation *op, ValueRange values) {
  Type first = getElementTypeOrSelf(values.front());
  for (Value value : values)
    if (Type other = getElementTypeOrSelf(value); other != first)
      return op->emitOpError()
             << "expects operands of one element type, but got " << first
             << " and " << other;
  return success();
}

LogicalResult tuff::checkDim(Operation *op, RankedTensorType type,
                             int64_t dim) {
  int64_t rank = std::max<int64_t>(type.getRank(), 1);
  if (dim < -rank || dim >= rank)
    return op->emitOpError() << "expects dim in [" << -rank << ", " << rank
                             << ") for " << type << ", but got " << dim;
  return success();
}

LogicalResult tuff::checkRange(Operation *op, StringRef name, int64_t value,
                               int64_t least) {
  if (value < least || value > kMaxClauseValue)
    return op->emitOpError() << "expects " << name << " in [" << least << ", "
                             << kMaxClauseValue << "], but got " << value;
  return success();
}

FailureOr<TensorTypes> tuff::broadcastOperands(Operation *op) {
  if (failed(checkSameElementType(op, op->getOperands())))
    return failure();

  SmallVector<int64_t> shape;
  for (Value operand : op->getOperands()) {
    ArrayRef<int64_t> extents = getTensorType(operand).getShape();
    if (extents.size() > shape.size())
      shape.insert(shape.begin(), extents.size() - shape.size(), 1);
    for (auto [merged, extent] :
         llvm::zip(llvm::reverse(shape), llvm::reverse(extents))) {
      if (extent == 1)
        continue;
      if (merged == 1 || ShapedType::isDynamic(merged))
        merged = extent;
      else if (!mayEqual(merged, extent))
        return op->emitOpError()
               << "cannot broadcast extents " << merged << " and " << extent
               << " of " << op->getOperandTypes();
    }
  }
  return TensorTypes{getTensorType(op->getOperand(0)).clone(shape)};
}
