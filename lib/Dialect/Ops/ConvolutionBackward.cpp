//===- ConvolutionBackward.cpp - Gradients of convolutions ----------------===//
//
// Both gradients of either kind of convolution are convolutions again.
//
//===----------------------------------------------------------------------===//

#include "tuff/Dialect/Ops/Convolution.h"

#include "Axes.h"
#include "ConvShapes.h"
#include "ShapeRules.h"
#include "Windows.h"
#include "tuff/Dialect/Builder.h"

using namespace mlir;
using namespace tuff;

/// Returns the forward op's shape. The weight must have 1 to 3 spatial axes.
static ConvShape getForwardShape(ConvolutionBackwardOp op) {
  RankedTensorType weight = op.getWeight().getType();
  unsigned rank = weight.getRank() - 2;
  Window window = readWindow(op, weight.getShape().take_back(rank), {});
  for (SmallVector<int64_t> *list :
       {&window.stride, &window.padding, &window.paddingEnd, &window.dilation})
    *list = repeatPerAxis<int64_t>(*list, rank);
  ConvShape conv{op.getInput().getType(), weight,      {}, rank, window,
                 op.getGroups(),          std::nullopt};
  if (op.getTransposed())
    conv.outputPadding = repeatPerAxis(op.getOutputPadding(), rank);
  return conv;
}

FailureOr<TensorTypes> ConvolutionBackwardOp::computeResultTypes() {
  if (failed(checkSameElementType(*this, getOperands())))
    return failure();
  RankedTensorType weight = getWeight().getType();
  if (weight.getRank() < 3 || weight.getRank() > 5)
    return emitOpError() << "expects weight of rank 3, 4 or 5, but got "
                         << weight;
  if (!getTransposed() &&
      llvm::any_of(getOutputPadding(), [](int64_t n) { return n != 0; }))
    return emitOpError()
           << "expects output_padding only with transposed, but got "
           << formatShape(getOutputPadding());

  ConvShape conv = getForwardShape(*this);
  FailureOr<RankedTensorType> output = computeConvType(*this, conv);
  if (failed(output) || failed(checkShape(*this, "grad_output", getGradOutput(),
                                          output->getShape())))
    return failure();
  int64_t channels = output->getShape().drop_back(conv.spatialRank).back();
  return TensorTypes{conv.input, weight, weight.clone({channels})};
}

int64_t ConvolutionBackwardOp::getFlops() {
  int64_t each =
      countConvFlops((getTransposed() ? getInput() : getGradOutput()).getType(),
                     getWeight().getType());
  int64_t used = !getGradInput().use_empty() + !getGradWeight().use_empty();
  return std::min(each, INT64_MAX / 2) * used;
}

static Tensor convolve(const Tensor &x, const Tensor &weight,
                       const Window &window, int64_t groups) {
  return x.combine("conv" + std::to_string(x.rank() - 2) + "d", weight,
                   {{"stride", window.stride},
                    {"padding", window.padding},
                    {"padding_end", window.paddingEnd},
                    {"dilation", window.dilation},
                    {"groups", groups}});
}

/// Returns the gradient of a plain convolution with respect to its input, whose
/// spatial extents are `extents`.
static Tensor convolveBack(const Tensor &gradient, const Tensor &weight,
                           const ConvShape &conv, Ints extents) {
  const Window &window = conv.window;
  // With 7 inputs, kernel 4 and stride 4, the one window leaves 3 unread.
  SmallVector<int64_t> unread;
  for (auto [axis, extent] : llvm::enumerate(extents))
    unread.push_back((window.padding[axis] + extent + window.paddingEnd[axis] -
                      window.dilation[axis] * (window.kernel[axis] - 1) - 1) %
                     window.stride[axis]);
  return gradient.combine(
      "conv_transpose" + std::to_string(extents.size()) + "d", weight,
      {{"stride", window.stride},
       {"padding", window.padding},
       {"padding_end", window.paddingEnd},
       {"output_padding", unread},
       {"dilation", window.dilation},
       {"groups", conv.groups}});
}

/// Returns the gradient of a plain convolution of `x` with respect to its
/// weight, with kernel axes that may be too long. It slides `gradient` over
/// `x`, and sums over the batch as if that were the channels.
static Tensor correlate(const Tensor &x, const Tensor &gradient,
                        const ConvShape &conv) {
  Window window = conv.window;
  std::swap(window.stride, window.dilation);
  // [N, G * C, ...] becomes [C, G * N, ...].
  Tensor images = x.unflatten(1, {conv.groups, x.size(1) / conv.groups})
                      .transpose(0, 2)
                      .flatten(1, 2);
  return convolve(images, gradient.transpose(0, 1), window, conv.groups)
      .transpose(0, 1);
}

static Tensor crop(const Tensor &x, Ints shape) {
  return x.sliceAxes(SmallVector<int64_t>(shape.size(), 0), shape);
}

Decomposition ConvolutionBackwardOp::decompose(OpBuilder &builder) {
  TensorBuilder b(builder, getLoc());
  ConvShape conv = getForwardShape(*this);
  Tensor gradient = b(getGradOutput());
  Tensor x = b(getInput());
  Tensor weight = b(getWeight());
  if (x.rank() < weight.rank()) {
    gradient = gradient.unsqueeze(0);
    x = x.unsqueeze(0);
  }

  Tensor gradInput =
      getTransposed()
          ? crop(convolve(gradient, weight, conv.window, conv.groups),
                 x.shape())
          : convolveBack(gradient, weight, conv, x.shape().drop_front(2));
  Tensor gradWeight = getTransposed() ? correlate(gradient, x, conv)
                                      : correlate(x, gradient, conv);
  return replaceResults(*this, {gradInput.reshape(conv.input.getShape()),
                                crop(gradWeight, weight.shape()),
                                gradient.flatten(2).sum({0, 2})});
}
