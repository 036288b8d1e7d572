//===- ConvolutionProduct.cpp - Convolution as a product ------------------===//
//
// A batch is a group, a row an output position, and a column a channel. No
// unfolded copy of the input exists.
//
// A weight's gradient is such a convolution too, with the channels as its
// images and a kernel as large as the forward result.
//
//===----------------------------------------------------------------------===//

#include "Tile/Product.h"

#include "Folds/WindowAxis.h"
#include "Tile/Slide.h"
#include "Views.h"

#include "tuff/Dialect/Ops/Convolution.h"

using namespace mlir;
using namespace tuff;

namespace {
class Convolution final : public Product {
public:
  explicit Convolution(ConvOpInterface op)
      : op(op), axes(WindowAxis::getAll(op.getWindow())) {
    Extents weight = getExtents(op->getOperand(1)),
            output = getExtents(op->getResult(0));
    isBatched = output.size() == weight.size();
    images = paddedImages = isBatched ? output[0] : 1;
    plane = rowPlane = Extents(ArrayRef(output).take_back(axes.size()));
    taps = Extents(ArrayRef(weight).take_back(axes.size()));
    channels = weight[1];
    depthExtents = Extents(ArrayRef(weight).drop_front());
    size = {op.getGroupCount(), images * getVolume(plane),
            floorDiv(weight[0], op.getGroupCount()), getVolume(depthExtents)};
    rowFactor = Factor(op->getOperand(0), isBatched, op.getGroupCount());
    columnFactor = Factor(op->getOperand(1), 0, op.getGroupCount());
    rowLayout =
        hasLongKernel() ? OperandLayout::AlongDepth : OperandLayout::Spread;
    columnLayout = OperandLayout::AlongDepth;
  }

  void arrange(const Use &use, Parameters &parameters) override {
    size_t channelAxis = isBatched;
    isStoredAlongColumns = std::cmp_equal(use.storedAxis, channelAxis);
    size_t contiguous = findVectorAxis(op->getOperand(0)).first;
    bool isPlanar = contiguous > channelAxis;
    bool hasDenseRows = isPointwise() && getVolume(plane).isMultipleOf(4);
    // Padding three channels to four would cost FMA more than their vectors
    // gain.
    bool prefersPlanar =
        use.hasMatrices
            ? isPlanar && hasDenseRows
            : isPlanar || (channels.max() < 4 && contiguous == channelAxis);
    if (parameters.choose("planar", prefersPlanar, 0, 1)) {
      if (hasDenseRows)
        rowLayout = OperandLayout::Neighbours;
    } else if (isBatched && (isPlanar ? hasLongKernel() : contiguous == 0)) {
      order = Order::ImagesLast;
      paddedImages = rowFactor.setVectorAxis(0, use.width);
      size.rows = paddedImages * getVolume(plane);
      columnFactor.setVectorAxis(0, use.width);
      rowLayout = columnLayout = OperandLayout::Neighbours;
    } else {
      order = Order::ChannelsLast;
      channels = rowFactor.setVectorAxis(channelAxis, use.width);
      size.depth = channels * getVolume(taps);
      rowLayout = OperandLayout::AlongDepth;
      bool hasDenseColumns = columnFactor.isVectorized(0);
      columnFactor.setVectorAxis(!hasDenseColumns, use.width);
      if (hasDenseColumns)
        columnLayout = OperandLayout::Neighbours;
      if (const WindowAxis &last = axes.back();
          isStoredAlongColumns && last.stride == 1 && last.dilation == 1) {
        rowPlane.back() =
            chooseSlide(*this, use,
                        {last.kernel, last.padding,
                         getExtents(op->getOperand(0)).back(), plane.back()},
                        channels, parameters);
        size.rows = images * getVolume(rowPlane);
      }
    }
    if (isStoredAlongColumns)
      storedRun = size.columns;
    else if (getVolume(plane) == 1 && use.storedAxis == 0)
      storedRun = images;
    else if (order != Order::ImagesLast)
      storedRun = getVolume(plane);
    else if (std::cmp_greater(use.storedAxis, channelAxis))
      strands = std::max<int64_t>(getVolume(plane).asStatic().value_or(1), 1);
  }

  MaskedElement readRow(Elemental &e, IndexExpr group, IndexExpr row,
                        IndexExpr depth) const override {
    auto [image, at] = splitRow(row);
    auto [channel, tap] = splitDepth(depth);
    Index position;
    for (auto [i, axis] : llvm::enumerate(axes))
      position.push_back(axis.getPosition(at[i], tap[i]));
    return {rowFactor.read(e, join(image, channel, position), group),
            isInside(position,
                     getExtents(op->getOperand(0)).take_back(axes.size())) &
                rowFactor.isReal(isBatched, channel, channels)};
  }

  MaskedElement readColumn(Elemental &e, IndexExpr group, IndexExpr column,
                           IndexExpr depth) const override {
    auto [channel, tap] = splitDepth(depth);
    Index index = {column, channel};
    index.append(tap);
    return {columnFactor.read(e, index, group),
            columnFactor.isReal(1, channel, channels)};
  }

  std::pair<Index, Guard> getIndex(const Place &place) const override {
    auto [image, at] = splitRow(place.row);
    Guard isReal;
    if (paddedImages != images)
      isReal = Guard::below(image, images);
    if (rowPlane != plane)
      isReal = Guard::below(at.back(), plane.back());
    return {join(image, place.batch * size.columns + place.column, at), isReal};
  }

  Place getPlace(IndexContext &context, const Index &result) const override {
    IndexExpr row =
        flatten(context, ArrayRef(result).take_back(axes.size()), plane);
    Index channel = unflatten(result[isBatched], {size.batches, size.columns});
    return {channel[0], isBatched ? result[0] * getVolume(plane) + row : row,
            channel[1]};
  }

  Value finish(Elemental &e, Value sum, const Index &result) const override {
    if (op->getNumOperands() < 3)
      return sum;
    return e.math.add(sum, e.emit(op->getOperand(2), Index{result[isBatched]}),
                      getElementType(op->getResult(0)));
  }

private:
  /// Planar depth runs over channels and then taps, as the weights do. In the
  /// other two the channels come last, and vectors run along them or the
  /// images.
  enum class Order : uint8_t { Planar, ChannelsLast, ImagesLast };

  bool hasLongKernel() const {
    return getVolume(taps).estimate() > 4 * getVolume(plane).estimate() &&
           getVolume(taps).estimate() >= 32;
  }

  bool isPointwise() const {
    return llvm::all_of(axes, [](const WindowAxis &axis) {
      return axis.kernel == 1 && axis.stride == 1 && axis.padding == 0 &&
             axis.paddingEnd == 0;
    });
  }

  /// Splits `offset` into one coordinate below `count`, and those in `shape`.
  static std::pair<IndexExpr, Index>
  split(IndexExpr offset, const Extent &count, Extents shape, bool isLast) {
    shape.insert(isLast ? shape.end() : shape.begin(), count);
    Index index = unflatten(offset, shape);
    IndexExpr single = isLast ? index.back() : index.front();
    index.erase(isLast ? index.end() - 1 : index.begin());
    return {single, index};
  }
  std::pair<IndexExpr, Index> splitRow(IndexExpr row) const {
    return split(row, paddedImages, rowPlane, order == Order::ImagesLast);
  }
  std::pair<IndexExpr, Index> splitDepth(IndexExpr depth) const {
    if (size.slide == 1)
      return split(depth, channels, taps, order != Order::Planar);
    auto [tap, channel] = splitSlidingDepth(*this, depth);
    return {channel, unflatten(tap, taps)};
  }

  Index join(IndexExpr image, IndexExpr channel,
             ArrayRef<IndexExpr> position) const {
    Index index = isBatched ? Index{image, channel} : Index{channel};
    llvm::append_range(index, position);
    return index;
  }

  Operation *op;
  SmallVector<WindowAxis, 3> axes;
  Order order = Order::Planar;
  /// `rowPlane` is the result's, with the rows that sliding adds.
  Extents plane, rowPlane, taps;
  /// `channels` are those of one group of the input, padded.
  Extent images, paddedImages, channels;
  bool isBatched;
};
} // namespace

std::unique_ptr<Product> tuff::getConvolutionProduct(Operation *op) {
  return std::make_unique<Convolution>(cast<ConvOpInterface>(op));
}
