//===- ConvTranspose.cpp - The algorithms of transposed convolution -------===//
//
// Chooses among them by the work that each would waste.
//
//===----------------------------------------------------------------------===//

#include "Emitters/ConvTranspose.h"

#include "Tile/TiledProduct.h"

using namespace mlir;
using namespace tuff;

std::optional<TransposedConvolution>
tuff::getConvolution(kernel::FusionOp fusion, Parameters &parameters) {
  auto op = dyn_cast_if_present<ConvTransposeOpInterface>(getAnchor(fusion));
  if (!parameters.require(op != nullptr, "a transposed convolution") ||
      !parameters.require(hasResultsShapedLike(fusion, op),
                          "results of the convolution's shape"))
    return std::nullopt;
  return TransposedConvolution(op);
}

bool tuff::canShareInputs(const WindowAxis &axis) {
  return axis.stride == 1 ||
         (axis.dilation == 1 && axis.kernel % axis.stride == 0);
}

Extent tuff::getSharedExtent(const WindowAxis &axis,
                             const Extent &outputExtent) {
  return ceilDiv(outputExtent + axis.padding % axis.stride, axis.stride);
}

Shape tuff::chooseSharedAxes(const TransposedConvolution &conv) {
  // Sharing costs a row where padding shifts the phases against each other.
  // That is worth it on a long axis, or to widen a narrow product.
  Shape isShared(conv.axes.size());
  int64_t columns = conv.outputChannels.estimate();
  for (size_t i = conv.axes.size(); i-- > 0;) {
    const WindowAxis &axis = conv.axes[i];
    int64_t rows = getSharedExtent(axis, conv.outputExtents[i]).estimate();
    int64_t spare =
        rows - ceilDiv(conv.outputExtents[i], axis.stride).estimate();
    isShared[i] =
        canShareInputs(axis) && spare * (columns < 64 ? 4 : 32) <= rows;
    columns *= isShared[i] ? axis.stride : 1;
  }
  return isShared;
}

RankedTensorType tuff::getScratchType(const TransposedConvolution &conv,
                                      ArrayRef<Extent> shape) {
  auto type = makeTensorType(
      shape, kernel::getScalarType(conv.op->getResult(0).getType()));
  return kernel::isAddressable(type) ? type : nullptr;
}

Extents tuff::getColumnsShape(const TransposedConvolution &conv) {
  Extents shape = {conv.images, conv.groups * conv.outputChannels};
  llvm::append_range(shape, conv.kernelExtents);
  llvm::append_range(shape, conv.inputExtents);
  return shape;
}

StringRef tuff::chooseAlgorithm(const TransposedConvolution &conv,
                                const TargetInfo &target, Cases &cases) {
  // The phases run every tap for every output, also past the input's edge.
  // col2im runs only real products, but they pass through memory.
  double waste = 1;
  int64_t columns = conv.outputChannels.estimate();
  for (auto [axis, input, output, isShared] :
       llvm::zip_equal(conv.axes, conv.inputExtents, conv.outputExtents,
                       chooseSharedAxes(conv))) {
    waste *= static_cast<double>(ceilDiv(output, axis.stride).estimate()) /
             static_cast<double>(std::max<int64_t>(input.estimate(), 1));
    columns *= isShared ? axis.stride : 1;
  }
  int64_t depth = conv.inputChannels.estimate();
  if (depth < 4)
    return "direct";
  int64_t maxScratchElements =
      std::min(target.computeUnits << 20, target.maxStorageBufferRange / 4);
  RankedTensorType scratch = getScratchType(conv, getColumnsShape(conv));
  double roundTrip = 1 + 64.0 / static_cast<double>(depth);
  int64_t products =
      (conv.outputChannels * getVolume(conv.kernelExtents)).estimate();
  // With few output channels, the taps make up the product's width instead.
  int64_t wide = getMatrixUnits(conv.op, target) && depth >= 16 ? 8 : 16;
  bool isNarrow = columns < wide && products >= 32 && products <= 3 * depth;
  if (scratch && (isNarrow || (waste > roundTrip && products >= 16)) &&
      cases.getBound(getVolume(scratch), maxScratchElements)
              .value_or(INT64_MAX) <= maxScratchElements)
    return "col2im";
  return columns < wide ? "direct" : "phases";
}
