//===- ConvShapes.cpp - The shape of a convolution ------------------------===//

#include "ConvShapes.h"

#include "ShapeRules.h"
#include "Windows.h"
#include "llvm/Support/CheckedArithmetic.h"

using namespace mlir;
using namespace tuff;

int64_t tuff::countConvFlops(RankedTensorType elements,
                             RankedTensorType weight) {
  uint64_t flops = 2;
  for (int64_t extent : llvm::concat<const int64_t>(
           elements.getShape(), weight.getShape().drop_front())) {
    if (ShapedType::isDynamic(extent))
      return 0;
    flops = llvm::SaturatingMultiply<uint64_t>(flops, extent);
  }
  return std::min<uint64_t>(flops, INT64_MAX);
}

static LogicalResult checkGroupsDivide(Operation *op, int64_t groups,
                                       int64_t channels, StringRef side) {
  if (ShapedType::isStatic(channels) && channels % groups != 0)
    return op->emitOpError() << "expects groups to divide the " << channels
                             << " " << side << " channels, but got " << groups;
  return success();
}

/// Checks the weight and the groups against the input's `channels`, and returns
/// the output's.
static FailureOr<int64_t>
countOutputChannels(Operation *op, const ConvShape &conv, int64_t channels) {
  RankedTensorType weight = conv.weight;
  unsigned rank = conv.spatialRank;
  if (weight.getRank() != rank + 2 ||
      llvm::is_contained(weight.getShape().take_back(rank), 0))
    return op->emitOpError()
           << "expects weight of rank " << rank + 2
           << " with no empty kernel axis, but got " << weight;
  if (conv.outputPadding && !mayEqual(weight.getDimSize(0), channels))
    return op->emitOpError()
           << "expects the first axis of weight to match the " << channels
           << " input channels, but got " << weight;
  if (failed(checkRange(op, "groups", conv.groups, 1)) ||
      failed(checkGroupsDivide(op, conv.groups, channels, "input")) ||
      failed(checkGroupsDivide(op, conv.groups, weight.getDimSize(0),
                               conv.outputPadding ? "input" : "output")))
    return failure();

  if (!conv.outputPadding) {
    if (ShapedType::isStatic(channels) &&
        !mayEqual(weight.getDimSize(1), channels / conv.groups))
      return op->emitOpError()
             << "expects the second axis of weight to match the "
             << channels / conv.groups << " input channels of a group, but got "
             << weight;
    return weight.getDimSize(0);
  }

  std::optional<int64_t> outputs = weight.getDimSize(1);
  if (ShapedType::isStatic(*outputs))
    outputs = llvm::checkedMul(*outputs, conv.groups);
  if (!outputs)
    return op->emitOpError() << "has a count of output channels that overflows";
  return *outputs;
}

FailureOr<int64_t> tuff::countWholeWindows(Operation *op, const Window &window,
                                           unsigned axis, int64_t extent) {
  if (ShapedType::isDynamic(extent) ||
      ShapedType::isDynamic(window.kernel[axis]))
    return ShapedType::kDynamic;
  std::optional<int64_t> span = llvm::checkedMulAdd<int64_t>(
      window.kernel[axis] - 1, window.dilation[axis], 1);
  if (!span)
    return op->emitOpError()
           << "has a window that overflows along spatial axis " << axis;
  int64_t padded = window.padding[axis] + extent + window.paddingEnd[axis];
  if (*span > padded)
    return op->emitOpError() << "leaves no output along spatial axis " << axis
                             << ": the window spans " << *span
                             << ", but the padded input only " << padded;
  return (padded - *span) / window.stride[axis] + 1;
}

/// Returns a transposed convolution's extent along `axis`, given the input's.
static FailureOr<int64_t> computeTransposedExtent(Operation *op,
                                                  const Window &window,
                                                  unsigned axis, int64_t extent,
                                                  int64_t outputPadding) {
  int64_t stride = window.stride[axis];
  int64_t dilation = window.dilation[axis];
  if (outputPadding >= std::max(stride, dilation))
    return op->emitOpError()
           << "expects output_padding below stride (" << stride
           << ") or dilation (" << dilation << "), but got " << outputPadding;
  if (ShapedType::isDynamic(extent) ||
      ShapedType::isDynamic(window.kernel[axis]))
    return ShapedType::kDynamic;

  std::optional<int64_t> full =
      llvm::checkedMulAdd(window.kernel[axis] - 1, dilation, outputPadding + 1);
  if (full)
    full = llvm::checkedMulAdd(extent - 1, stride, *full);
  if (!full)
    return op->emitOpError()
           << "has an output extent that overflows along spatial axis " << axis;

  int64_t cropped = window.padding[axis] + window.paddingEnd[axis];
  if (cropped >= *full)
    return op->emitOpError()
           << "leaves no output along spatial axis " << axis
           << ": padding removes " << cropped << " of " << *full << " elements";
  return *full - cropped;
}

FailureOr<RankedTensorType> tuff::computeConvType(Operation *op,
                                                  const ConvShape &conv) {
  unsigned rank = conv.spatialRank;
  if (failed(checkSpatialInput(op, conv.input, rank)))
    return failure();

  SmallVector<int64_t> shape(conv.input.getShape().drop_back(rank));
  FailureOr<int64_t> channels = countOutputChannels(op, conv, shape.back());
  if (failed(channels))
    return failure();
  shape.back() = *channels;
  if (conv.bias && (conv.bias.getRank() != 1 ||
                    !mayEqual(conv.bias.getDimSize(0), *channels)))
    return op->emitOpError()
           << "expects bias of shape " << formatShape(*channels)
           << ", one per output channel, but got " << conv.bias;

  if (failed(checkWindow(op, conv.window)) ||
      (conv.outputPadding &&
       failed(
           checkPerAxis(op, "output_padding", *conv.outputPadding, rank, 0))))
    return failure();
  for (auto [axis, extent] :
       llvm::enumerate(conv.input.getShape().take_back(rank))) {
    FailureOr<int64_t> output =
        conv.outputPadding
            ? computeTransposedExtent(op, conv.window, axis, extent,
                                      (*conv.outputPadding)[axis])
            : countWholeWindows(op, conv.window, axis, extent);
    if (failed(output))
      return failure();
    shape.push_back(*output);
  }
  return conv.input.clone(shape);
}
