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
                                  MutableArrayRef<Extent> extents) {
  Window window = op.getWindow();
  if (failed(checkPoolingWindow(op, window)))
    return failure();

  bool ceilMode = op->getAttrOfType<BoolAttr>("ceil_mode").getValue();
  for (auto [axis, extent] : llvm::enumerate(extents)) {

    int64_t stride = window.stride[axis];
    int64_t span = window.dilation[axis] * (window.kernel[axis] - 1) + 1;
    Extent inputEnd = window.padding[axis] + extent;
    Extent padded = inputEnd + window.paddingEnd[axis];
    Extent last = ceilMode ? ceilDiv(padded - span, stride)
                           : floorDiv(padded - span, stride);
    // With 5 inputs, kernel 2, stride 2 and padding 1, rounding up gives a
    // fourth window that starts at 6, where the input has ended.
    if (ceilMode)
      last = min(last, floorDiv(inputEnd - 1, stride));
    if (!mayBeAtMost(ceilMode ? span - stride + 1 : span, padded,
                     "the window to fit along spatial axis " + Twine(axis)))
      return op.emitOpError() << "leaves no output along spatial axis " << axis
                              << ": the window spans " << span
                              << ", but the padded input only " << padded;
    extent = last + 1;
  }
  return success();
}

static FailureOr<Sizes> computePooledShape(PoolingOpInterface op,
                                           RankedTensorType input) {
  unsigned rank = op.getSpatialRank();
  if (failed(checkSpatialInput(op, input, rank)))
    return failure();

  Sizes shape(getExtents(input));
  MutableArrayRef<Extent> extents =
      MutableArrayRef<Extent>(shape).take_back(rank);
  if (op.getPoolKind() != PoolKind::Adaptive) {
    if (failed(countWindows(op, extents)))
      return failure();
  } else if (op.isBackward()) {
    // The gradient may have any output size.
    llvm::fill(extents, Extent::unknown());
  } else {
    Sizes sizes = *getSizes(op, "output_size");
    if (failed(checkPerAxis(op, "output_size", sizes, rank, 0)))
      return failure();
    llvm::copy(sizes, extents.begin());
  }
  return shape;
}

/// Checks that `indices` can name every position in a channel of `input`.
static LogicalResult checkIndexWidth(PoolingOpInterface op,
                                     RankedTensorType input, Value indices) {
  Sizes plane = getExtents(input).take_back(op.getSpatialRank());
  if (getElementTypeOrSelf(indices).isInteger(32) &&
      !mayBeAtMost(getVolume(plane), INT32_MAX,
                   "a channel that i32 indices reach"))
    return op.emitOpError() << "needs i64 indices for a channel of "
                            << getVolume(plane) << " elements";
  return success();
}

static LogicalResult checkPooledOperand(Operation *op, StringRef name,
                                        Value operand, const Sizes &pooled) {
  RankedTensorType type = getTensorType(operand);
  if (!mayMatch(getExtents(type), pooled))
    return op->emitOpError() << "expects " << name << " of the pooled shape "
                             << formatShape(pooled) << ", but got " << type;
  return success();
}

static LogicalResult checkBackwardOperands(PoolingOpInterface op,
                                           RankedTensorType input,
                                           const Sizes &pooled) {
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
  FailureOr<Sizes> pooled = computePooledShape(op, input);
  if (failed(pooled))
    return failure();

  if (op.isBackward()) {
    if (failed(checkBackwardOperands(op, input, *pooled)))
      return failure();
    return TensorTypes{input};
  }

  TensorTypes types{withExtents(input, *pooled)};
  if (op->getNumResults() == 2) {
    Value indices = op->getResult(1);
    if (failed(checkIndexWidth(op, input, indices)))
      return failure();
    types.push_back(withExtents(getTensorType(indices), *pooled));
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
