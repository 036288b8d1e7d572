//===- Patches.cpp - Images as columns of patches -------------------------===//
//
// `unfold` is a view. `fold` gathers for each pixel the taps that fall on it,
// so it needs no scatter.
//
//===----------------------------------------------------------------------===//

#include "tuff/Dialect/Ops/Patches.h"

#include "AxisMap.h"
#include "ConvShapes.h"
#include "ShapeRules.h"
#include "Syntax.h"
#include "Windows.h"

using namespace mlir;
using namespace tuff;

static Window getPatchWindow(Operation *op) {
  return readWindow(op, getListOr(op, "kernel_size", {}), {});
}

/// Returns the distance from a window's first tap to just past its last.
static int64_t getSpan(const Window &window, unsigned axis) {
  return window.dilation[axis] * (window.kernel[axis] - 1) + 1;
}

/// Checks the window, and returns how often it fits along each axis of `image`.
static FailureOr<Sizes> countPatches(Operation *op, const Sizes &image) {
  Window window = getPatchWindow(op);
  if (failed(checkPerAxis(op, "kernel_size", window.kernel, 2, 1)) ||
      failed(checkWindow(op, window)))
    return failure();
  Sizes counts;
  for (auto [axis, extent] : llvm::enumerate(image)) {
    FailureOr<Extent> count = countWholeWindows(op, window, axis, extent);
    if (failed(count) ||
        failed(checkRange(op, "the window's span", getSpan(window, axis), 1)))
      return failure();
    counts.push_back(*count);
  }
  return counts;
}

FailureOr<TensorTypes> UnfoldOp::computeResultTypes() {
  RankedTensorType input = getInput().getType();
  if (failed(checkSpatialInput(*this, input, 2)))
    return failure();
  FailureOr<Sizes> counts = countPatches(*this, getExtents(input).take_back(2));
  if (failed(counts))
    return failure();

  Sizes shape(getExtents(input).drop_back(2));
  FailureOr<Extent> rows = multiplyExtents(
      *this, {shape.pop_back_val(), getKernelSize()[0], getKernelSize()[1]});
  FailureOr<Extent> columns = multiplyExtents(*this, *counts);
  if (failed(rows) || failed(columns))
    return failure();
  shape.append({*rows, *columns});
  return TensorTypes{withExtents(input, shape)};
}

Decomposition UnfoldOp::decompose(OpBuilder &builder) {
  Tensor x = TensorBuilder(builder, getLoc())(getInput());
  Window window = getPatchWindow(*this);
  Sizes counts = *countPatches(*this, x.shape().take_back(2));
  x = x.flatten(0, -3).pad({window.padding[1], window.paddingEnd[1],
                            window.padding[0], window.paddingEnd[0]});
  // [plane, H, W] becomes [plane, Ho, Wo, kh, kw].
  for (int64_t axis : {0, 1}) {
    int64_t span = getSpan(window, axis);
    x = x.unfold(axis + 1, span, window.stride[axis])
            .narrow(axis + 1, 0, counts[axis])
            .slice(-1, 0, span, window.dilation[axis]);
  }
  return replaceResults(
      *this, {x.permute({0, 3, 4, 1, 2}).reshape(getExtents(getType()))});
}

FailureOr<TensorTypes> FoldOp::computeResultTypes() {
  RankedTensorType input = getInput().getType();
  if (input.getRank() != 2 && input.getRank() != 3)
    return emitOpError()
           << "expects input of rank 3, or 2 without a batch axis, but got "
           << input;
  if (failed(checkPerAxis(*this, "output_size", getOutputSize(), 2, 1)))
    return failure();
  if (*llvm::max_element(getOutputSize()) > AxisMap::kMaxExtent)
    return emitOpError() << "expects an output_size of at most "
                         << AxisMap::kMaxExtent << ", but got "
                         << formatShape(getOutputSize());
  FailureOr<Sizes> counts = countPatches(*this, getOutputSize());
  if (failed(counts))
    return failure();
  FailureOr<Extent> columns = multiplyExtents(*this, *counts);
  if (failed(columns))
    return failure();

  Sizes shape(getExtents(input));
  if (!mayEqual(shape.pop_back_val(), *columns))
    return emitOpError() << "expects one column for each of the " << *columns
                         << " windows, but got " << input;
  int64_t taps = llvm::product_of(getKernelSize());
  if (!mayDivide(taps, shape.back(),
                 "a multiple of the window's elements as rows"))
    return emitOpError() << "expects a multiple of the window's " << taps
                         << " elements as rows, but got " << input;
  shape.back() = floorDiv(shape.back(), taps);
  llvm::append_range(shape, getOutputSize());
  return TensorTypes{withExtents(input, shape)};
}

/// Maps the pairs `(tap, window)` along `axis` to the pixels that they fall on.
static AxisMap mapTapsToPixels(const Window &window, unsigned axis,
                               int64_t windows, int64_t pixels) {
  AxisMap map(window.kernel[axis] * windows, pixels);
  for (int64_t tap = 0; tap < window.kernel[axis]; ++tap)
    for (int64_t number = 0; number < windows; ++number)
      if (int64_t pixel = number * window.stride[axis] +
                          tap * window.dilation[axis] - window.padding[axis];
          pixel >= 0 && pixel < pixels)
        map.add(pixel, tap * windows + number);
  return map;
}

Decomposition FoldOp::decompose(OpBuilder &builder) {
  Tensor x = TensorBuilder(builder, getLoc())(getInput()).widen();
  Window window = getPatchWindow(*this);
  Sizes counts = *countPatches(*this, getOutputSize());
  Sizes shape = getExtents(getType());
  // This is [plane, kh * Ho, kw * Wo].
  x = x.reshape({getVolume(shape.drop_back(2)), window.kernel[0],
                 window.kernel[1], counts[0], counts[1]})
          .transpose(2, 3)
          .flatten(3, 4)
          .flatten(1, 2);
  for (unsigned axis : {1, 0})
    x = mapTapsToPixels(window, axis, counts[axis].getStatic(),
                        getOutputSize()[axis])
            .apply(x, axis + 1);
  return replaceResults(*this, {x.reshape(shape)});
}

#define GET_OP_CLASSES
#include "tuff/Dialect/Ops/Patches.cpp.inc"

namespace tuff {
void registerPatchesOps(TuffDialect &dialect) {
  dialect.addOperations<
#define GET_OP_LIST
#include "tuff/Dialect/Ops/Patches.cpp.inc"
      >();
}
} // namespace tuff
