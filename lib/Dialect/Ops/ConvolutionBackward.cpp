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
                                          getExtents(*output))))
    return failure();
  Extent channels = getExtents(*output).drop_back(conv.spatialRank).back();
  return TensorTypes{conv.input, weight, withExtents(weight, {channels})};
}

Extent ConvolutionBackwardOp::getFlops() {
  Extent each =
      countConvFlops((getTransposed() ? getInput() : getGradOutput()).getType(),
                     getWeight().getType());
  int64_t used = !getGradInput().use_empty() + !getGradWeight().use_empty();
  return each * used;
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
/// spatial extents are `extents`. Those that are not static may be too long.
static Tensor convolveBack(const Tensor &gradient, const Tensor &weight,
                           const ConvShape &conv, const Sizes &extents) {
  const Window &window = conv.window;
  // With 7 inputs, kernel 4 and stride 4, the one window leaves 3 unread.
  SmallVector<int64_t> unread;
  for (auto [axis, extent] : llvm::enumerate(extents)) {
    Extent slack = window.padding[axis] + extent + window.paddingEnd[axis] -
                   window.dilation[axis] * (window.kernel[axis] - 1) - 1;
    unread.push_back(mod(slack, window.stride[axis])
                         .asStatic()
                         .value_or(window.stride[axis] - 1));
  }
  return gradient.combine(
      "conv_transpose" + std::to_string(extents.size()) + "d", weight,
      {{"stride", window.stride},
       {"padding", window.padding},
       {"padding_end", window.paddingEnd},
       {"output_padding", unread},
       {"dilation", window.dilation},
       {"groups", conv.groups}});
}

static Tensor crop(Tensor x, const Sizes &shape) {
  if (isStatic(shape) && isStatic(x.shape()))
    return x.sliceAxes(Sizes(shape.size(), 0), shape);
  for (auto [axis, extent] : llvm::enumerate(shape))
    x = x.narrow(static_cast<int64_t>(axis), 0, extent);
  return x;
}

/// Multiplies `gradient` by the windows of `x`, which serves where it cannot be
/// a convolution's kernel, whose extents are static.
static Tensor multiplyByWindows(Tensor x, const Tensor &gradient,
                                const ConvShape &conv) {
  const Window &window = conv.window;
  int64_t rank = conv.spatialRank, groups = conv.groups;
  Sizes amounts;
  for (int64_t axis = rank - 1; axis >= 0; --axis)
    amounts.append({window.padding[axis], window.paddingEnd[axis]});
  x = x.pad(amounts);
  // [N, C, pixels...] becomes [N, C, windows..., taps...].
  for (int64_t axis = 0; axis < rank; ++axis) {
    int64_t span = window.dilation[axis] * (window.kernel[axis] - 1) + 1;
    x = x.unfold(2 + axis, span, window.stride[axis])
            .narrow(2 + axis, 0, gradient.size(2 + axis))
            .slice(-1, 0, span, window.dilation[axis]);
  }
  Extent batch = x.size(0), windows = getVolume(gradient.shape().drop_front(2));
  Extent inputs = floorDiv(x.size(1), groups),
         outputs = floorDiv(gradient.size(1), groups);
  Extent taps = getVolume(Sizes(window.kernel));
  Tensor rows =
      gradient.transpose(0, 1).reshape({groups, outputs, batch * windows});
  Tensor columns = x.reshape({batch, groups, inputs, windows, taps})
                       .permute({1, 0, 3, 2, 4})
                       .reshape({groups, batch * windows, inputs * taps});
  Sizes shape{gradient.size(1), inputs};
  llvm::append_range(shape, window.kernel);
  return rows.matmul(columns).reshape(shape);
}

/// Returns the gradient of a plain convolution of `x` with respect to its
/// weight, with kernel axes that may be too long. It slides `gradient` over
/// `x`, and sums over the batch as if that were the channels.
static Tensor correlate(Tensor x, const Tensor &gradient,
                        const ConvShape &conv) {
  if (!isStatic(gradient.shape().drop_front(2)))
    return multiplyByWindows(x, gradient, conv);
  Window window = conv.window;
  // What no window reaches would only give more taps to cut off.
  for (auto [axis, end] : llvm::enumerate(window.paddingEnd)) {
    auto at = static_cast<int64_t>(axis) + 2;
    Extent needed = (gradient.size(at) - 1) * window.stride[axis] +
                    window.dilation[axis] * (window.kernel[axis] - 1) + 1 -
                    window.padding[axis] - x.size(at);
    if (!needed.isStatic())
      continue;
    end = std::min(end, std::max<int64_t>(needed.getStatic(), 0));
    if (needed.getStatic() < 0 && (x.size(at) + needed).min() > 0)
      x = x.narrow(at, 0, x.size(at) + needed);
  }
  std::swap(window.stride, window.dilation);
  // [N, G * C, ...] becomes [C, G * N, ...].
  Tensor images =
      x.unflatten(1, {conv.groups, floorDiv(x.size(1), conv.groups)})
          .transpose(0, 2)
          .flatten(1, 2);
  return convolve(images, gradient.transpose(0, 1), window, conv.groups)
      .transpose(0, 1);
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
      crop(getTransposed()
               ? convolve(gradient, weight, conv.window, conv.groups)
               : convolveBack(gradient, weight, conv, x.shape().drop_front(2)),
           x.shape());
  Tensor gradWeight = getTransposed() ? correlate(gradient, x, conv)
                                      : correlate(x, gradient, conv);
  return replaceResults(*this, {gradInput.reshape(getExtents(conv.input)),
                                crop(gradWeight, weight.shape()),
                                gradient.flatten(2).sum({0, 2})});
}
