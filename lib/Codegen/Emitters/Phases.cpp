//===- Phases.cpp - Transposed convolution as implicit products -----------===//
//
// Outputs that agree modulo the stride, a phase, use the same taps, so each
// phase is a small dense convolution: rows are output positions, columns are
// output channels, and depth is taps times input channels. All phases run in
// one launch.
//
// Along a *shared* axis the phases read the same inputs, and become further
// columns of one product. If the kernel equals the stride, that leaves a plain
// matrix product whose results are shuffled as they are stored.
//
//===----------------------------------------------------------------------===//

#include "Emitters/ConvTranspose.h"
#include "Emitters/Tiled.h"
#include "Tile/Slide.h"
#include "Views.h"

using namespace mlir;
using namespace tuff;

namespace {
/// A batch is a group and a phase.
class Phases final : public Product {
public:
  Phases(const TransposedConvolution &conv, Parameters &parameters)
      : conv(conv), rowShape{conv.images}, channels(conv.inputChannels) {
    Shape isShared =
        parameters.chooseList("shared", chooseSharedAxes(conv), 0, 1);
    for (auto [axis, extent, shared] :
         llvm::zip_equal(conv.axes, conv.outputExtents, isShared)) {
      if (shared && !parameters.require(canShareInputs(axis),
                                        "a shared axis to have no dilation, "
                                        "and a stride that divides the kernel"))
        shared = 0;
      shifts.push_back(shared ? axis.padding % axis.stride : 0);
      rowShape.push_back(shared ? getSharedExtent(axis, extent)
                                : ceilDiv(extent, axis.stride));
      sharedShape.push_back(shared ? axis.stride : 1);
      phaseShape.push_back(shared ? 1 : std::min(axis.stride, extent.max()));
      taps *= axis.getMaxCovers();
    }
    relatedBatches = getVolume(phaseShape);
    size = {conv.groups * relatedBatches, getVolume(rowShape),
            conv.outputChannels * getVolume(sharedShape), channels * taps};
    rowFactor = Factor(conv.op->getOperand(0), conv.isBatched, conv.groups);
    columnFactor = Factor(conv.op->getOperand(1), 0, conv.groups);
  }

  void arrange(const Use &use, Parameters &parameters) override {
    size_t channelAxis = conv.isBatched;
    isStoredAlongColumns = std::cmp_equal(use.storedAxis, channelAxis);
    // Threads that work alone find a tap with less arithmetic if a step has
    // one.
    int64_t width =
        !use.hasMatrices && channels.estimate() >= 48 ? 16 : use.width;
    channels = alignTo(channels, channels.max() <= 4 ? 4 : width);
    size.depth = channels * taps;

    // With one phase and one tap, both operands already are matrices.
    bool isPlain = relatedBatches * taps == 1;
    bool isPlanar = findVectorAxis(rowFactor.getTensor()).first > channelAxis;
    rowLayout = OperandLayout::AlongDepth;
    if (isPlanar && !use.hasMatrices)
      rowLayout = OperandLayout::Spread;
    else if (isPlanar && isPlain &&
             getVolume(conv.inputExtents).isMultipleOf(4) &&
             llvm::equal(ArrayRef(rowShape).drop_front(), conv.inputExtents))
      rowLayout = OperandLayout::Neighbours;
    else
      rowFactor.setVectorAxis(channelAxis, width);

    columnLayout = OperandLayout::Neighbours;
    if (columnFactor.isVectorized(1) && conv.outputChannels.isMultipleOf(4) &&
        (isStoredAlongColumns || getVolume(sharedShape) == 1)) {
      columnFactor.setVectorAxis(1, 4);
    } else if (!isPlain || isStoredAlongColumns ||
               findVectorAxis(columnFactor.getTensor()).first < 2) {
      // FMA keeps its tiles with the lines innermost.
      gathersColumns = !use.hasMatrices;
      if (!gathersColumns) {
        columnLayout = OperandLayout::AlongDepth;
        columnFactor.setVectorAxis(0, width);
      }
    }

    const WindowAxis &last = conv.axes.back();
    int64_t stride = last.stride;
    if (isStoredAlongColumns && rowLayout == OperandLayout::AlongDepth &&
        relatedBatches == 1 && stride == 1 && last.dilation == 1) {
      rowShape.back() =
          chooseSlide(*this, use,
                      {last.kernel, last.kernel - 1 - last.padding,
                       conv.inputExtents.back(), rowShape.back()},
                      channels, parameters);
      size.rows = getVolume(rowShape);
    }
    if (isStoredAlongColumns) {
      storedRun = conv.outputChannels;
    } else if (sharedShape.back() == stride && shifts.back() == 0 &&
               llvm::isPowerOf2_64(stride)) {
      storedRun = conv.outputExtents.back();
      interleaved = std::min<int64_t>(stride, 8);
    }
  }

  IndexExpr getDepth(IndexExpr batch) const override {
    IndexExpr depth = batch.context().constant(channels);
    for (IndexExpr count : countTaps(getPhase(batch)))
      depth = depth * count;
    return depth;
  }

  MaskedElement readRow(Elemental &e, IndexExpr batch, IndexExpr row,
                        IndexExpr depth) const override {
    Index phase = getPhase(batch);
    auto [numbers, from] = locateDepth(phase, depth);
    Index at = unflatten(row, rowShape), position;
    for (auto [i, axis] : llvm::enumerate(conv.axes))
      position.push_back(
          axis.getCover(phase[i] - shifts[i], numbers[i]).window + at[i + 1]);
    // Rows past the last are never stored, so they need no guard of their own.
    return {rowFactor.read(e, conv.getIndex(at[0], from, position),
                           getGroup(batch)),
            isInside(position, conv.inputExtents) &
                rowFactor.isReal(conv.isBatched, from, channels)};
  }

  MaskedElement readColumn(Elemental &e, IndexExpr batch, IndexExpr column,
                           IndexExpr depth) const override {
    Index phase = getPhase(batch);
    auto [numbers, from] = locateDepth(phase, depth);
    auto [to, shared] = splitColumn(column);
    Index index = {from, to};
    for (auto [i, axis] : llvm::enumerate(conv.axes))
      index.push_back(
          axis.getCover(shared[i] + phase[i] - shifts[i], numbers[i]).tap);
    return {columnFactor.read(e, index, getGroup(batch)),
            columnFactor.isReal(0, from, channels)};
  }

  std::pair<Index, Guard> getIndex(const Place &place) const override {
    Index row = unflatten(place.row, rowShape), phase = getPhase(place.batch);
    auto [to, position] = splitColumn(place.column);
    for (auto [i, axis] : llvm::enumerate(conv.axes))
      position[i] =
          row[i + 1] * axis.stride + position[i] + phase[i] - shifts[i];
    return {conv.getIndex(row[0],
                          getGroup(place.batch) * conv.outputChannels + to,
                          position),
            isInside(position, conv.outputExtents)};
  }

  Value finish(Elemental &e, Value sum, const Index &result) const override {
    return conv.addBias(e, sum, result[conv.isBatched]);
  }

private:
  IndexExpr getGroup(IndexExpr batch) const {
    return floorDiv(batch, relatedBatches);
  }
  Index getPhase(IndexExpr batch) const {
    return unflatten(mod(batch, relatedBatches), phaseShape);
  }

  /// The channel, and the phases of the shared axes, in the result's order.
  std::pair<IndexExpr, Index> splitColumn(IndexExpr column) const {
    Extent phases = getVolume(sharedShape);
    Index at = isStoredAlongColumns
                   ? unflatten(column, {phases, conv.outputChannels})
                   : unflatten(column, {conv.outputChannels, phases});
    return {at[isStoredAlongColumns],
            unflatten(at[!isStoredAlongColumns], sharedShape)};
  }

  Index countTaps(const Index &phase) const {
    Index counts;
    for (auto [i, at] : llvm::enumerate(phase))
      counts.push_back(conv.axes[i].countCovers(at - shifts[i]));
    return counts;
  }

  /// Which cover along each axis, and which input channel, lie at `depth`. A
  /// phase's taps come without gaps, though phases can differ in how many they
  /// have.
  std::pair<Index, IndexExpr> locateDepth(const Index &phase,
                                          IndexExpr depth) const {
    Index numbers = countTaps(phase);
    IndexExpr tap = taps == 1 ? depth.context().constant(0)
                              : floorDiv(depth, max(channels, 1)),
              channel = taps == 1 ? depth : mod(depth, max(channels, 1));
    if (size.slide > 1)
      std::tie(tap, channel) = splitSlidingDepth(*this, depth);
    for (size_t i = numbers.size(); i-- > 0;) {
      IndexExpr count = max(numbers[i], 1);
      numbers[i] = i == 0 ? tap : mod(tap, count);
      tap = floorDiv(tap, count);
    }
    // Later covers are earlier pixels.
    if (size.slide > 1)
      numbers.back() = (size.slide - 1) - numbers.back();
    return {numbers, channel};
  }

  TransposedConvolution conv;
  /// Rows are an image and a position, and columns a channel and the phases of
  /// the shared axes. The other phases are separate products.
  Extents rowShape;
  Shape sharedShape, phaseShape;
  /// How far before the output the first row of a shared axis starts.
  Shape shifts;
  /// The most that a phase has.
  int64_t taps = 1;
  /// Those of one group of the input, padded.
  Extent channels;
};
} // namespace

std::unique_ptr<Emitter> tuff::createPhasesEmitter(kernel::FusionOp fusion,
                                                   const TargetInfo &target,
                                                   Parameters &parameters) {
  std::optional<TransposedConvolution> conv =
      getConvolution(fusion, parameters);
  if (!conv)
    return nullptr;
  return std::make_unique<ProductEmitter>(
      TiledProduct(conv->op, std::make_unique<Phases>(*conv, parameters),
                   target, parameters),
      "phases");
}
