//===- ConvShapes.cpp - The shape of a convolution ------------------------===//

#include "ConvShapes.h"

#include "ShapeRules.h"
#include "Windows.h"

using namespace mlir;
using namespace tuff;

Extent tuff::countConvFlops(RankedTensorType elements,
                            RankedTensorType weight) {
  return 2 * getVolume(elements) * getVolume(getExtents(weight).drop_front());
}

static LogicalResult checkGroupsDivide(Operation *op, int64_t groups,
                                       const Extent &channels, StringRef side) {
  if (!mayDivide(groups, channels,
                 "groups to divide the " + side + " channels"))
    return op->emitOpError() << "expects groups to divide the " << channels
                             << " " << side << " channels, but got " << groups;
  return success();
}

/// Checks the weight and the groups against the input's `channels`, and returns
/// the output's.
static FailureOr<Extent> countOutputChannels(Operation *op,
                                             const ConvShape &conv,
                                             const Extent &channels) {
  RankedTensorType weight = conv.weight;
  unsigned rank = conv.spatialRank;
  if (weight.getRank() != rank + 2 ||
      llvm::is_contained(weight.getShape().take_back(rank), 0))
    return op->emitOpError()
           << "expects weight of rank " << rank + 2
           << " with no empty kernel axis, but got " << weight;
  for (int64_t axis = 2; axis < weight.getRank(); ++axis)
    requireStatic(weight, axis, "weight");
  if (conv.outputPadding && !mayEqual(getExtent(weight, 0), channels))
    return op->emitOpError()
           << "expects the first axis of weight to match the " << channels
           << " input channels, but got " << weight;
  if (failed(checkRange(op, "groups", conv.groups, 1)) ||
      failed(checkGroupsDivide(op, conv.groups, channels, "input")) ||
      failed(checkGroupsDivide(op, conv.groups, getExtent(weight, 0),
                               conv.outputPadding ? "input" : "output")))
    return failure();

  if (!conv.outputPadding) {
    if (!mayEqual(getExtent(weight, 1) * conv.groups, channels))
      return op->emitOpError()
             << "expects the second axis of weight to match the "
             << floorDiv(channels, conv.groups)
             << " input channels of a group, but got " << weight;
    return getExtent(weight, 0);
  }

  Extent outputs = getExtent(weight, 1) * conv.groups;
  if (hasOverflowed(outputs))
    return op->emitOpError() << "has a count of output channels that overflows";
  return outputs;
}

FailureOr<Extent> tuff::countWholeWindows(Operation *op, const Window &window,
                                          unsigned axis, const Extent &extent) {
  Extent span = (Extent(window.kernel[axis]) - 1) * window.dilation[axis] + 1;
  if (hasOverflowed(span))
    return op->emitOpError()
           << "has a window that overflows along spatial axis " << axis;
  Extent padded = window.padding[axis] + extent + window.paddingEnd[axis];
  if (!mayBeAtMost(span, padded,
                   "the window to fit along spatial axis " + Twine(axis)))
    return op->emitOpError() << "leaves no output along spatial axis " << axis
                             << ": the window spans " << span
                             << ", but the padded input only " << padded;
  return floorDiv(padded - span, window.stride[axis]) + 1;
}

/// Returns a transposed convolution's extent along `axis`, given the input's.
static FailureOr<Extent>
computeTransposedExtent(Operation *op, const Window &window, unsigned axis,
                        const Extent &extent, int64_t outputPadding) {
  int64_t stride = window.stride[axis];
  int64_t dilation = window.dilation[axis];
  if (outputPadding >= std::max(stride, dilation))
    return op->emitOpError()
           << "expects output_padding below stride (" << stride
           << ") or dilation (" << dilation << "), but got " << outputPadding;
  Extent full = (extent - 1) * stride +
                (Extent(window.kernel[axis]) - 1) * dilation + outputPadding +
                1;
  if (hasOverflowed(full))
    return op->emitOpError()
           << "has an output extent that overflows along spatial axis " << axis;

  int64_t cropped = window.padding[axis] + window.paddingEnd[axis];
  if (!mayBeAtMost(cropped + 1, full,
                   "padding to leave an output along spatial axis " +
                       Twine(axis)))
    return op->emitOpError()
           << "leaves no output along spatial axis " << axis
           << ": padding removes " << cropped << " of " << full << " elements";
  return full - cropped;
}

FailureOr<RankedTensorType> tuff::computeConvType(Operation *op,
                                                  const ConvShape &conv) {
  unsigned rank = conv.spatialRank;
  if (failed(checkSpatialInput(op, conv.input, rank)))
    return failure();

  Sizes shape(getExtents(conv.input).drop_back(rank));
  FailureOr<Extent> channels = countOutputChannels(op, conv, shape.back());
  if (failed(channels))
    return failure();
  shape.back() = *channels;
  if (conv.bias && (conv.bias.getRank() != 1 ||
                    !mayEqual(getExtent(conv.bias, 0), *channels)))
    return op->emitOpError()
           << "expects bias of shape " << formatShape(*channels)
           << ", one per output channel, but got " << conv.bias;

  if (failed(checkWindow(op, conv.window)) ||
      (conv.outputPadding &&
       failed(
           checkPerAxis(op, "output_padding", *conv.outputPadding, rank, 0))))
    return failure();
  for (auto [axis, extent] :
       llvm::enumerate(getExtents(conv.input).take_back(rank))) {
    FailureOr<Extent> output =
        conv.outputPadding
            ? computeTransposedExtent(op, conv.window, axis, extent,
                                      (*conv.outputPadding)[axis])
            : countWholeWindows(op, conv.window, axis, extent);
    if (failed(output))
      return failure();
    shape.push_back(*output);
  }
  return withExtents(conv.input, shape);
}
