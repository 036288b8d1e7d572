//===- ShapeRules.cpp - Parts that shape rules share ----------------------===//
//
// Also holds the verifier that compares an op's results with its shape rule.
//
//===----------------------------------------------------------------------===//

#include "ShapeRules.h"

#include "ExtentLimits.h"
#include "Syntax.h"
#include "mlir/IR/TypeUtilities.h"
#include "tuff/Dialect/Binding.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/CheckedArithmetic.h"

using namespace mlir;
using namespace tuff;

#include "tuff/Dialect/Interfaces.cpp.inc"

/// With this bound, a size in bytes and an extent plus a window fit in 64 bits.
constexpr int kMaxElementsLog2 = 56;

LogicalResult tuff::checkEncoding(Operation *op, RankedTensorType type) {
  if (!type.getEncoding())
    return success();
  if (!isa<ExtentsAttr>(type.getEncoding()))
    return op->emitOpError()
           << "expects a tensor with no encoding but #tuff.extents, but got "
           << type;
  if (withExtents(type, getExtents(type)) != type)
    return op->emitOpError() << "expects #tuff.extents to hold one expression, "
                                "not a number, for each `?`, but got "
                             << type;
  return success();
}

static LogicalResult checkLimits(Operation *op, RankedTensorType type) {
  if (type.getRank() > kMaxRank)
    return op->emitOpError()
           << "expects a rank of at most " << kMaxRank << ", but got " << type;
  if (failed(checkEncoding(op, type)) ||
      failed(checkExtentLengths(op, getExtents(type))))
    return failure();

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
  auto rule = cast<ShapeRuleOpInterface>(op);
  if (ArrayRef<int32_t> counts = getOperandCounts(op); !counts.empty()) {
    OpSyntax syntax = rule.getSyntax();
    for (auto [operand, count] : llvm::zip_equal(syntax.operands, counts))
      if (!operand.isOptional && count != 1)
        return op->emitOpError() << "expects one operand for " << operand.name
                                 << ", but got " << count;
  }

  for (ValueRange values :
       {ValueRange(op->getOperands()), ValueRange(op->getResults())})
    for (Value value : values)
      if (failed(checkLimits(op, getTensorType(value))))
        return failure();

  FailureOr<TensorTypes> types = rule.computeResultTypes();
  if (failed(types))
    return failure();
  if (types->size() != op->getNumResults())
    return op->emitOpError() << "expects " << types->size()
                             << " results, but got " << op->getNumResults();
  for (auto [result, expected] : llvm::zip_equal(op->getResults(), *types)) {
    RankedTensorType type = getTensorType(result);
    if (type.getElementType() != expected.getElementType() ||
        !mayMatch(getExtents(type), getExtents(expected)))
      return op->emitOpError()
             << "expects result type " << expected << ", but got " << type;
  }
  return success();
}

std::string tuff::formatShape(const Sizes &shape) {
  return "[" +
         llvm::join(llvm::map_to_vector(shape, std::mem_fn(&Extent::str)),
                    ", ") +
         "]";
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

LogicalResult tuff::checkDim(Operation *op, RankedTensorType type, int64_t dim,
                             StringRef name) {
  int64_t rank = std::max<int64_t>(type.getRank(), 1);
  if (dim < -rank || dim >= rank)
    return op->emitOpError() << "expects " << name << " in [" << -rank << ", "
                             << rank << ") for " << type << ", but got " << dim;
  return success();
}

LogicalResult tuff::checkDims(Operation *op, RankedTensorType type,
                              ArrayRef<int64_t> dims, StringRef name) {
  for (int64_t dim : dims)
    if (failed(checkDim(op, type, dim, name)))
      return failure();
  if (dims.size() >
      std::max<size_t>(getReducedAxes(type.getRank(), dims).size(), 1))
    return op->emitOpError()
           << "expects " << name << " to name each axis once, but got [" << dims
           << "]";
  return success();
}

SmallVector<int64_t> tuff::getReducedAxes(int64_t rank,
                                          ArrayRef<int64_t> dims) {
  SmallVector<int64_t> axes;
  for (int64_t axis = 0; axis < rank; ++axis)
    if (dims.empty() || llvm::is_contained(dims, axis) ||
        llvm::is_contained(dims, axis - rank))
      axes.push_back(axis);
  return axes;
}

Sizes tuff::getReducedShape(const Sizes &shape, ArrayRef<int64_t> dims,
                            bool keepdim) {
  Sizes reduced(shape);
  for (SmallVector<int64_t> axes = getReducedAxes(std::ssize(shape), dims);
       int64_t axis : llvm::reverse(axes)) {
    reduced[axis] = 1;
    if (!keepdim)
      reduced.erase(reduced.begin() + axis);
  }
  return reduced;
}

LogicalResult tuff::checkRange(Operation *op, StringRef name,
                               const Extent &value, int64_t least) {
  if (isKnownLess(kMaxClauseValue, value) ||
      !mayBeAtMost(least, value, name + " of at least " + Twine(least)))
    return op->emitOpError() << "expects " << name << " in [" << least << ", "
                             << kMaxClauseValue << "], but got " << value;
  return success();
}

LogicalResult tuff::checkFits(Operation *op, StringRef name, Scalar value,
                              Type elementType) {
  if (!value.fits(elementType))
    return op->emitOpError() << "expects " << name << " to fit " << elementType
                             << ", but got " << value.str();
  return success();
}

FailureOr<Sizes> tuff::broadcastShapes(Operation *op, ArrayRef<Sizes> shapes) {
  Sizes shape;
  for (const Sizes &extents : shapes) {
    if (extents.size() > shape.size())
      shape.insert(shape.begin(), extents.size() - shape.size(), 1);
    for (auto [merged, extent] :
         llvm::zip(llvm::reverse(shape), llvm::reverse(extents))) {
      if (extent == 1)
        continue;
      if (merged != 1 && !mayEqual(merged, extent))
        return op->emitOpError()
               << "cannot broadcast extents " << merged << " and " << extent
               << " of " << op->getOperandTypes();
      if (merged == 1 || merged.isUnknown() || extent.isStatic())
        merged = extent;
    }
  }
  return shape;
}

FailureOr<Sizes> tuff::broadcastOperandShapes(Operation *op) {
  return broadcastShapes(
      op, llvm::map_to_vector<3>(op->getOperands(), [](Value operand) {
        return getExtents(operand);
      }));
}

FailureOr<TensorTypes> tuff::broadcastOperands(Operation *op) {
  if (failed(checkSameElementType(op, op->getOperands())))
    return failure();
  FailureOr<Sizes> shape = broadcastOperandShapes(op);
  if (failed(shape))
    return failure();
  return TensorTypes{withExtents(getTensorType(op->getOperand(0)), *shape)};
}
