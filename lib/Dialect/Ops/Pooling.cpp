//===- Pooling.cpp - Pooling and its gradients ----------------------------===//
//
// One shape rule serves every pooling op: it finds the pooled shape, which is
// that of a forward op's results and of a backward op's gradient and indices.
//
//===----------------------------------------------------------------------===//

#include "tuff/Dialect/Ops/Pooling.h"

#include "Ops/PoolingComposites.h"
#include "ShapeRules.h"
#include "Syntax.h"
#include "Windows.h"
#include "mlir/IR/TypeUtilities.h"

using namespace mlir;
using namespace tuff;

static Window getPoolingWindow(PoolingOpInterface op) {
  if (op.getPoolKind() == PoolKind::Adaptive)
    return {};
  SmallVector<int64_t> kernel = getListOr(op, "kernel_size", {});
  return readWindow(op, kernel, /*defaultStride=*/kernel);
}

static LogicalResult checkPadding(Operation *op, StringRef name,
                                  ArrayRef<int64_t> padding,
                                  ArrayRef<int64_t> kernel) {
  for (auto [amount, size] : llvm::zip_equal(padding, kernel))
    if (amount > size / 2)
      return op->emitOpError()
             << "expects " << name << " of at most half of kernel_size "
             << formatShape(kernel) << ", but got " << formatShape(padding);
  return success();
}

static LogicalResult checkPoolingWindow(PoolingOpInterface op,
                                        const Window &window) {
  if (failed(checkPerAxis(op, "kernel_size", window.kernel, op.getSpatialRank(),
                          1)) ||
      failed(checkWindow(op, window)) ||
      failed(checkPadding(op, "padding", window.padding, window.kernel)) ||
      failed(checkPadding(op, "padding_end", window.paddingEnd, window.kernel)))
    return failure();

  int64_t taps = 1;
  for (int64_t size : window.kernel) {
    taps *= size;
    if (taps > kMaxClauseValue)
      return op.emitOpError()
             << "expects a window of at most " << kMaxClauseValue
             << " elements, but got kernel_size " << formatShape(window.kernel);
  }

  std::optional<int64_t> divisor = op.getFixedDivisor();
  if (divisor == 0)
    return op.emitOpError() << "expects a divisor_override other than 0";
  return checkRange(op, "divisor_override", divisor.value_or(1),
                    -kMaxClauseValue);
}

/// Replaces each of the input's spatial `extents` by its number of windows.
static LogicalResult countWindows(PoolingOpInterface op,
                                  MutableArrayRef<int64_t> extents) {
  Window window = op.getWindow();
  if (failed(checkPoolingWindow(op, window)))
    return failure();

  bool ceilMode = op->getAttrOfType<BoolAttr>("ceil_mode").getValue();
  for (auto [axis, extent] : llvm::enumerate(extents)) {
    if (ShapedType::isDynamic(extent))
      continue;
    int64_t stride = window.stride[axis];
    int64_t span = window.dilation[axis] * (window.kernel[axis] - 1) + 1;
    int64_t inputEnd = window.padding[axis] + extent;
    int64_t padded = inputEnd + window.paddingEnd[axis];
    int64_t last = ceilMode ? llvm::divideCeilSigned(padded - span, stride)
                            : llvm::divideFloorSigned(padded - span, stride);
    // With 5 inputs, kernel 2, stride 2 and padding 1, rounding up gives a
    // fourth window that starts at 6, where the input has ended.
    if (ceilMode && last * stride >= inputEnd)
      --last;
    if (last < 0)
      return op.emitOpError() << "leaves no output along spatial axis " << axis
                              << ": the window spans " << span
                              << ", but the padded input only " << padded;
    extent = last + 1;
  }
  return success();
}

static FailureOr<SmallVector<int64_t>>
computePooledShape(PoolingOpInterface op, RankedTensorType input) {
  unsigned rank = op.getSpatialRank();
  if (failed(checkSpatialInput(op, input, rank)))
    return failure();

  SmallVector<int64_t> shape(input.getShape());
  MutableArrayRef<int64_t> extents = MutableArrayRef(shape).take_back(rank);
  if (op.getPoolKind() != PoolKind::Adaptive) {
    if (failed(countWindows(op, extents)))
      return failure();
  } else if (op.isBackward()) {
    // The gradient may have any output size.
    llvm::fill(extents, ShapedType::kDynamic);
  } else {
    SmallVector<int64_t> sizes = getListOr(op, "output_size", {});
    if (failed(checkPerAxis(op, "output_size", sizes, rank, 0)))
      return failure();
    llvm::copy(sizes, extents.begin());
  }
  return shape;
}

/// Checks that `indices` can name every position in a channel of `input`.
static LogicalResult checkIndexWidth(PoolingOpInterface op,
                                     RankedTensorType input, Value indices) {
  ArrayRef<int64_t> plane = input.getShape().take_back(op.getSpatialRank());
  if (getElementTypeOrSelf(indices).isInteger(32) &&
      ShapedType::isStaticShape(plane) &&
      ShapedType::getNumElements(plane) > INT32_MAX)
    return op.emitOpError() << "needs i64 indices for a channel of "
                            << ShapedType::getNumElements(plane) << " elements";
  return success();
}

static LogicalResult checkPooledOperand(Operation *op, StringRef name,
                                        Value operand,
                                        ArrayRef<int64_t> pooled) {
  RankedTensorType type = getTensorType(operand);
  if (failed(verifyCompatibleShape(type.getShape(), pooled)))
    return op->emitOpError() << "expects " << name << " of the pooled shape "
                             << formatShape(pooled) << ", but got " << type;
  return success();
}

static LogicalResult checkBackwardOperands(PoolingOpInterface op,
                                           RankedTensorType input,
                                           ArrayRef<int64_t> pooled) {
  if (failed(checkSameElementType(op, op->getOperands().take_front(2))) ||
      failed(checkPooledOperand(op, "grad_output", op->getOperand(0), pooled)))
    return failure();
  if (op.getPoolKind() != PoolKind::Max)
    return success();
  Value indices = op->getOperand(2);
  return failure(failed(checkPooledOperand(op, "indices", indices, pooled)) ||
                 failed(checkIndexWidth(op, input, indices)));
}

static FailureOr<TensorTypes> computePoolingTypes(PoolingOpInterface op) {
  RankedTensorType input =
      getTensorType(op->getOperand(op.isBackward() ? 1 : 0));
  FailureOr<SmallVector<int64_t>> pooled = computePooledShape(op, input);
  if (failed(pooled))
    return failure();

  if (op.isBackward()) {
    if (failed(checkBackwardOperands(op, input, *pooled)))
      return failure();
    return TensorTypes{input};
  }

  TensorTypes types{input.clone(*pooled)};
  if (op->getNumResults() == 2) {
    Value indices = op->getResult(1);
    if (failed(checkIndexWidth(op, input, indices)))
      return failure();
    types.push_back(getTensorType(indices).clone(*pooled));
  }
  return types;
}

#define GET_OP_CLASSES
#include "tuff/Dialect/Ops/Pooling.cpp.inc"

namespace tuff {
void registerPoolingOps(TuffDialect &dialect) {
  dialect.addOperations<
#define GET_OP_LIST
#include "tuff/Dialect/Ops/Pooling.cpp.inc"
      >();
}
} // namespace tuff
