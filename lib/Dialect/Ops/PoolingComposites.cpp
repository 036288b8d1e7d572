//===- PoolingComposites.cpp - Adaptive max pooling and unpooling ---------===//
//
// Adaptive max pooling is max pooling of a gathered view, which keeps its rules
// for ties and NaN. Its gradient, like unpooling, is a scatter.
//
//===----------------------------------------------------------------------===//

#include "Ops/PoolingComposites.h"

#include "Axes.h"
#include "ShapeRules.h"
#include "Windows.h"
#include "tuff/Dialect/Builder.h"

#include <numeric>

using namespace mlir;
using namespace tuff;

/// Returns the shape of `type` with `extents` as its last axes.
static Sizes withLastAxes(RankedTensorType type, const Sizes &extents) {
  Sizes shape(getExtents(type).drop_back(extents.size()));
  llvm::append_range(shape, extents);
  return shape;
}

FailureOr<TensorTypes> tuff::computeAdaptiveMaxPoolTypes(Operation *op,
                                                         unsigned rank) {
  RankedTensorType input = getTensorType(op->getOperand(0));
  Sizes sizes = *getSizes(op, "output_size");
  if (failed(checkSpatialInput(op, input, rank)) ||
      failed(checkPerAxis(op, "output_size", sizes, rank, 0)))
    return failure();
  Sizes plane = getExtents(input).take_back(rank);
  if (!mayBeAtMost(getVolume(plane), INT32_MAX,
                   "a channel that i32 indices reach"))
    return op->emitOpError() << "expects a channel of at most " << INT32_MAX
                             << " elements, but got " << input;

  Sizes shape = withLastAxes(input, sizes);
  TensorTypes types{withExtents(input, shape)};
  if (op->getNumResults() == 2)
    types.push_back(withResultElement(op, shape, 1));
  return types;
}

/// Returns the length of the longest adaptive window.
static Extent getLongestWindow(const Extent &inputs, const Extent &outputs) {
  int64_t common =
      std::gcd(inputs.getKnownDivisor(), outputs.getKnownDivisor());
  return ceilDiv(inputs + outputs - common, outputs);
}

/// Lays the adaptive windows of the last axes side by side, the short ones
/// repeating their last element: 5 inputs to 3 outputs give 011 123 344.
static Tensor spreadWindows(Tensor x, const Sizes &sizes) {
  const TensorBuilder b = x.builder();
  for (auto [axis, outputs] : llvm::enumerate(sizes)) {
    int64_t dim = x.rank() - sizes.size() + axis;
    Extent inputs = x.size(dim);
    if (inputs.isStatic() && outputs.isStatic() && mod(inputs, outputs) == 0)
      continue;
    Type index = b.indexType((inputs + 1) * outputs);
    Tensor start = b.iota({outputs, 1}, 0, index) * inputs;
    Tensor taps = b.arange(getLongestWindow(inputs, outputs), index);
    Tensor last = (start + (inputs - 1)) / outputs;
    x = x.indexSelect(dim, (start / outputs + taps).minimum(last).flatten());
  }
  return x;
}

/// Where the windows' lengths are not static, each becomes a row to reduce.
/// `x` is `[planes, spatial...]`.
static Tensor getWindowRows(const Tensor &x, const Sizes &sizes) {
  Sizes shape{x.size(0)};
  SmallVector<int64_t> order{0}, taps;
  for (auto [inputs, outputs] :
       llvm::zip_equal(x.shape().drop_front(), sizes)) {
    order.push_back(std::ssize(shape));
    taps.push_back(std::ssize(shape) + 1);
    shape.append({outputs, getLongestWindow(inputs, outputs)});
  }
  order.append(taps);
  return spreadWindows(x, sizes).reshape(shape).permute(order).flatten(
      std::ssize(sizes) + 1);
}

static Tensors reduceWindowRows(const Tensor &x, const Sizes &sizes,
                                bool needsIndices) {
  const TensorBuilder &b = x.builder();
  Tensor planes = x.flatten(0, -std::ssize(sizes) - 1);
  Tensor rows = getWindowRows(planes, sizes);
  Tensor largest = rows.amax(-1, Keep);
  if (!needsIndices)
    return {largest};
  Sizes plane = planes.shape();
  plane.front() = 1;
  Tensor origins =
      getWindowRows(b.arange(getVolume(plane), b.i32()).reshape(plane), sizes);
  // As in max pooling, the last NaN wins, or else the first of the largest.
  Tensor lastNan = where(rows != rows, origins, -1).amax(-1, Keep);
  Tensor first = where(rows == largest, origins, INT32_MAX).amin(-1, Keep);
  return {largest, where(lastNan >= 0, lastNan, first)};
}

Decomposition tuff::decomposeAdaptiveMaxPool(OpBuilder &builder, Operation *op,
                                             unsigned rank) {
  TensorBuilder b(builder, op->getLoc());
  Tensor x = b(op->getOperand(0));
  RankedTensorType type = getTensorType(op->getResult(0));
  if (getVolume(type) == 0)
    return replaceResults(
        op, Tensors(op->getNumResults(), b.full(getExtents(type), 0, b.i32())));

  Sizes extents = x.shape().take_back(rank);
  Sizes sizes = getExtents(type).take_back(rank);
  if (!isStatic(extents) || !isStatic(sizes)) {
    Tensors results = reduceWindowRows(x, sizes, op->getNumResults() == 2);
    for (Tensor &result : results)
      result = result.reshape(getExtents(type));
    return replaceResults(op, results);
  }
  Sizes kernel;
  for (auto [inputs, outputs] : llvm::zip_equal(extents, sizes))
    kernel.push_back(getLongestWindow(inputs, outputs));
  Tensor windows = spreadWindows(x, sizes);
  std::string pool = "max_pool" + std::to_string(rank) + "d";
  if (op->getNumResults() == 1)
    return replaceResults(op, {windows.apply(pool, {{"kernel_size", kernel}})});

  Tensor origins = spreadWindows(
      b.arange(getVolume(extents), b.i32()).reshape(extents), sizes);
  Tensors pooled =
      b.callMany(pool + "_with_indices", {windows}, {{"kernel_size", kernel}},
                 {type, b.indexType(origins.numel())});
  Tensor indices = origins.flatten().indexSelect(0, pooled[1].flatten());
  return replaceResults(op, {pooled[0], indices.reshape(getExtents(type))});
}

/// Scatters `values` into the zeroed channels of the result of `op`.
static Decomposition scatterIntoChannels(Operation *op, unsigned rank,
                                         const Tensor &values,
                                         const Tensor &indices,
                                         StringRef reduce) {
  Sizes shape = getExtents(op->getResult(0));
  int64_t first = shape.size() - rank;
  Tensor zeros = values.builder().full(shape, 0, values.elementType());
  return replaceResults(op, {zeros.flatten(first)
                                 .scatterReduce(first, indices.flatten(first),
                                                values.flatten(first), reduce)
                                 .reshape(shape)});
}

FailureOr<TensorTypes>
tuff::computeAdaptiveMaxPoolBackwardTypes(Operation *op, unsigned rank) {
  Value gradient = op->getOperand(0);
  RankedTensorType input = getTensorType(op->getOperand(1));
  Sizes anySize(rank, Extent::unknown());
  if (failed(checkSameElementType(op, op->getOperands().take_front(2))) ||
      failed(checkSpatialInput(op, input, rank)) ||
      failed(checkShape(op, "grad_output", gradient,
                        withLastAxes(input, anySize))) ||
      failed(
          checkShape(op, "indices", op->getOperand(2), getExtents(gradient))))
    return failure();
  return TensorTypes{input};
}

Decomposition tuff::decomposeAdaptiveMaxPoolBackward(OpBuilder &builder,
                                                     Operation *op,
                                                     unsigned rank) {
  TensorBuilder b(builder, op->getLoc());
  return scatterIntoChannels(op, rank, b(op->getOperand(0)).widen(),
                             b(op->getOperand(2)), "sum");
}

/// Returns the unpooled extent along `axis`, given the pooled one.
static FailureOr<Extent>
getUnpooledExtent(Operation *op, const Window &window, unsigned axis,
                  const Extent &extent, const std::optional<Extent> &wanted) {
  int64_t stride = window.stride[axis];
  Extent usual =
      (extent - 1) * stride + (window.kernel[axis] - 2 * window.padding[axis]);
  if (hasOverflowed((extent - 1) * stride) || hasOverflowed(usual))
    return op->emitOpError()
           << "has an output extent that overflows along spatial axis " << axis;
  StringRef rule = "output_size less than stride away from the usual extent";
  if (wanted && (!mayBeAtMost(*wanted - stride + 1, usual, rule) ||
                 !mayBeAtMost(usual, *wanted + stride - 1, rule)))
    return op->emitOpError()
           << "expects output_size less than stride (" << stride
           << ") away from " << usual << ", but got " << *wanted;
  if (!wanted &&
      !mayBeAtMost(1, usual, "an output along spatial axis " + Twine(axis)))
    return op->emitOpError() << "leaves no output along spatial axis " << axis
                             << ": its extent would be " << usual;
  return wanted.value_or(usual);
}

FailureOr<TensorTypes> tuff::computeMaxUnpoolTypes(Operation *op,
                                                   unsigned rank) {
  RankedTensorType input = getTensorType(op->getOperand(0));
  SmallVector<int64_t> kernel = getListOr(op, "kernel_size", {});
  Window window = readWindow(op, kernel, /*defaultStride=*/kernel);
  std::optional<Sizes> sizes = getSizes(op, "output_size");
  if (failed(checkSpatialInput(op, input, rank)) ||
      failed(checkShape(op, "indices", op->getOperand(1), getExtents(input))) ||
      failed(checkPerAxis(op, "kernel_size", kernel, rank, 1)) ||
      failed(checkWindow(op, window)) ||
      (sizes && failed(checkPerAxis(op, "output_size", *sizes, rank, 1))))
    return failure();

  Sizes shape(getExtents(input).drop_back(rank));
  for (auto [axis, extent] :
       llvm::enumerate(getExtents(input).take_back(rank))) {
    FailureOr<Extent> output =
        getUnpooledExtent(op, window, axis, extent,
                          sizes ? std::optional((*sizes)[axis]) : std::nullopt);
    if (failed(output))
      return failure();
    shape.push_back(*output);
  }
  return TensorTypes{withExtents(input, shape)};
}

Decomposition tuff::decomposeMaxUnpool(OpBuilder &builder, Operation *op,
                                       unsigned rank) {
  TensorBuilder b(builder, op->getLoc());
  return scatterIntoChannels(op, rank, b(op->getOperand(0)),
                             b(op->getOperand(1)), "assign");
}
