//===- Windows.cpp - Parts that ops with windows share --------------------===//

#include "Windows.h"

#include "ShapeRules.h"

using namespace mlir;
using namespace tuff;

SmallVector<int64_t> tuff::getListOr(Operation *op, StringRef name,
                                     ArrayRef<int64_t> fallback) {
  auto list = op->getAttrOfType<DenseI64ArrayAttr>(name);
  return SmallVector<int64_t>(list ? list.asArrayRef() : fallback);
}

std::optional<Sizes> tuff::getSizes(Operation *op, StringRef name) {
  if (auto list = op->getAttrOfType<ExtentsAttr>(name))
    return list.getValues();
  return std::nullopt;
}

Window tuff::readWindow(Operation *op, ArrayRef<int64_t> kernel,
                        ArrayRef<int64_t> defaultStride) {
  Window window;
  window.kernel.assign(kernel);
  window.stride = getListOr(op, "stride", defaultStride);
  window.padding = getListOr(op, "padding", {});
  window.paddingEnd = getListOr(op, "padding_end", window.padding);
  window.dilation =
      getListOr(op, "dilation", SmallVector<int64_t>(kernel.size(), 1));
  return window;
}

LogicalResult tuff::checkPerAxis(Operation *op, StringRef name,
                                 const Sizes &values, unsigned spatialRank,
                                 int64_t least) {
  if (values.size() != spatialRank)
    return op->emitOpError()
           << "expects " << name << " to have one entry per spatial axis ("
           << spatialRank << "), but got " << values.size();
  return success(llvm::all_of(values, [&](const Extent &value) {
    return succeeded(checkRange(op, name, value, least));
  }));
}

LogicalResult tuff::checkWindow(Operation *op, const Window &window) {
  unsigned rank = window.kernel.size();
  return failure(
      failed(checkPerAxis(op, "stride", window.stride, rank, 1)) ||
      failed(checkPerAxis(op, "padding", window.padding, rank, 0)) ||
      failed(checkPerAxis(op, "padding_end", window.paddingEnd, rank, 0)) ||
      failed(checkPerAxis(op, "dilation", window.dilation, rank, 1)));
}

LogicalResult tuff::checkSpatialInput(Operation *op, RankedTensorType input,
                                      unsigned spatialRank) {
  if (input.getRank() != spatialRank + 1 && input.getRank() != spatialRank + 2)
    return op->emitOpError()
           << "expects input of rank " << spatialRank + 2 << ", or "
           << spatialRank + 1 << " without a batch axis, but got " << input;
  for (const Extent &extent : getExtents(input).take_back(spatialRank))
    if (!mayBeAtMost(1, extent, "input with no empty spatial axis"))
      return op->emitOpError()
             << "expects input with no empty spatial axis, but got " << input;
  return success();
}

FailureOr<Extent> tuff::multiplyExtents(Operation *op, const Sizes &extents) {
  Extent product = getVolume(extents);
  if (hasOverflowed(product))
    return op->emitOpError()
           << "has extents whose product overflows: " << formatShape(extents);
  return product;
}
