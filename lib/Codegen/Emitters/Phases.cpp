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
#include "Emitters/Loop.h"
#include "Tile/Contraction.h"

using namespace mlir;
using namespace tuff;

namespace {
class PhasesEmitter final : public Emitter {
public:
  PhasesEmitter(const TransposedConvolution &conv, const TargetInfo &target,
                Parameters &parameters)
      : conv(conv), rowShape{conv.images}, columnShape{conv.outputChannels} {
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
      columnShape.push_back(shared ? axis.stride : 1);
      phaseShape.push_back(shared ? 1 : std::min(axis.stride, extent.max()));
      tapShape.push_back(axis.getMaxCovers());
    }
    size = {conv.groups * getVolume(phaseShape), getVolume(rowShape),
            getVolume(columnShape), conv.inputChannels};
    tile = ContractionTile::choose(size, getElementType(conv.op->getResult(0)),
                                   target, parameters);
    stepsPerTap = max(ceilDiv(size.depth, tile.depth), 1);

    // With one phase and one tap, the weights already are the matrix.
    if (getVolume(phaseShape) * getVolume(tapShape) > 1) {
      packedType = getScratchType(
          conv, {conv.groups, getVolume(phaseShape),
                 getVolume(tapShape) * stepsPerTap * tile.depth,
                 ceilDiv(size.columns, tile.columns) * tile.columns});
      parameters.require(packedType != nullptr,
                         "its packed weights to be smaller than 4 GiB");
    }
  }

  FailureOr<Scalars> emit(const LaunchSite &site) const override {
    if (!packedType)
      return emitProducts(site, Value());
    FailureOr<Scalars> packed = emitPacking(site);
    if (failed(packed))
      return failure();
    return emitProducts(site, packed->front());
  }

private:
  /// The output position along axis `i`, from a row's, a column's and a phase's
  /// coordinates on that axis.
  IndexExpr getPosition(size_t i, IndexExpr row, IndexExpr column,
                        IndexExpr phase) const {
    return row * conv.axes[i].stride + column + phase - shifts[i];
  }

  Index countTaps(const Index &phase) const {
    Index counts;
    for (auto [i, at] : llvm::enumerate(phase))
      counts.push_back(conv.axes[i].countCovers(at - shifts[i]));
    return counts;
  }

  /// Which cover along each axis, and which input channel, lie at `depth`
  /// within `step`. A phase's taps come without gaps, though phases can differ
  /// in how many they have.
  std::pair<Index, IndexExpr> locateDepth(const Index &phase, IndexExpr step,
                                          IndexExpr depth) const {
    Index numbers = countTaps(phase);
    IndexExpr tap = floorDiv(step, stepsPerTap);
    for (size_t i = numbers.size(); i-- > 0;) {
      IndexExpr count = max(numbers[i], 1);
      numbers[i] = i == 0 ? tap : mod(tap, count);
      tap = floorDiv(tap, count);
    }
    return {numbers, mod(step, stepsPerTap) * tile.depth + depth};
  }

  MaskedElement readInput(Elemental &e, IndexExpr group, const Index &phase,
                          IndexExpr row, IndexExpr step,
                          IndexExpr depth) const {
    auto [numbers, from] = locateDepth(phase, step, depth);
    Index at = unflatten(row, rowShape), position;
    for (auto [i, axis] : llvm::enumerate(conv.axes))
      position.push_back(
          axis.getCover(getPosition(i, e.constant(0), e.constant(0), phase[i]),
                        numbers[i])
              .window +
          at[i + 1]);
    // Rows past the last are never stored, so they need no guard of their own.
    return {conv.readInput(e, at[0], group, from, position),
            isInside(position, conv.inputExtents) &
                Guard::below(from, size.depth)};
  }

  MaskedElement readWeight(Elemental &e, IndexExpr group, const Index &phase,
                           IndexExpr column, IndexExpr step,
                           IndexExpr depth) const {
    auto [numbers, from] = locateDepth(phase, step, depth);
    Index at = unflatten(column, columnShape), taps;
    for (auto [i, axis] : llvm::enumerate(conv.axes))
      taps.push_back(
          axis.getCover(getPosition(i, e.constant(0), at[i + 1], phase[i]),
                        numbers[i])
              .tap);
    return {conv.readWeight(e, group, from, at[0], taps),
            Guard::below(from, size.depth)};
  }

  /// Lays the weights out as one padded matrix for each group and phase, since
  /// in their own layout each element of a tile is in another cache line.
  FailureOr<Scalars> emitPacking(const LaunchSite &site) const {
    LoopTiling tiling{getExtents(packedType),
                      {1},
                      std::min<int64_t>(256, site.target.maxWorkgroupSize)};
    Launch launch(site, "pack", tiling.getLaunchSize());
    KernelBuilder &builder = launch.builder;
    Value buffer = launch.access.addResult(packedType);
    tiling.forEachTile(
        builder, [&](ArrayRef<Index> indices, ArrayRef<Guard> guards) {
          const Index &at = indices.front();
          MaskedElement weight = readWeight(
              launch.elemental, at[0], unflatten(at[1], phaseShape), at[3],
              floorDiv(at[2], tile.depth), mod(at[2], tile.depth));
          launch.access.write(
              buffer,
              ElementWrite{flatten(builder.getIndexContext(), at, tiling.shape),
                           builder.select(weight.exists, weight.value,
                                          builder.zero(weight.value.getType())),
                           guards.front()});
        });
    return launch.finish();
  }

  FailureOr<Scalars> emitProducts(const LaunchSite &site, Value packed) const {
    // The phases of a tile run side by side: they read the same inputs, and
    // write the same cache lines.
    Extents tiles = {conv.groups, ceilDiv(size.rows, tile.rows),
                     ceilDiv(size.columns, tile.columns),
                     getVolume(phaseShape)};
    Launch launch(site, "phases", {tile.getWorkgroupSize(), getVolume(tiles)});
    Elemental &e = launch.elemental;
    Index block = unflatten(launch.builder.getWorkgroupId(), tiles);
    IndexExpr group = block[0], firstRow = block[1] * tile.rows,
              firstColumn = block[2] * tile.columns;
    Index phase = unflatten(block[3], phaseShape);

    auto lhs = [&](IndexExpr line, IndexExpr step, IndexExpr depth) {
      return readInput(e, group, phase, firstRow + line, step, depth);
    };
    auto rhs = [&](IndexExpr line, IndexExpr step,
                   IndexExpr depth) -> MaskedElement {
      if (!packed)
        return readWeight(e, group, phase, firstColumn + line, step, depth);
      return {e.emit(packed, Index{group, block[3], step * tile.depth + depth,
                                   firstColumn + line})};
    };
    IndexExpr steps = e.constant(stepsPerTap);
    for (IndexExpr count : countTaps(phase))
      steps = steps * count;

    SmallVector<Index> indices;
    SmallVector<Guard> guards;
    for (const TileSum &sum :
         emitContraction(e, tile, {lhs, OperandLayout::Spread},
                         {rhs, OperandLayout::Neighbours}, steps)) {
      Index row = unflatten(firstRow + sum.row, rowShape),
            column = unflatten(firstColumn + sum.column, columnShape);
      Index position;
      for (size_t i = 0; i < conv.axes.size(); ++i)
        position.push_back(getPosition(i, row[i + 1], column[i + 1], phase[i]));
      IndexExpr channel = group * conv.outputChannels + column[0];
      Guard isReal = Guard::below(firstRow + sum.row, size.rows) &
                     Guard::below(firstColumn + sum.column, size.columns) &
                     isInside(position, conv.outputExtents);
      if (isReal.isNever())
        continue;
      indices.push_back(conv.getIndex(row[0], channel, position));
      guards.push_back(isReal);
      e.define(conv.op->getResults(), indices.back(),
               conv.addBias(e, sum.value, channel));
    }
    launch.writeRoots(launch.addFusionResults(), indices, guards);
    return launch.finish();
  }

  TransposedConvolution conv;
  /// Rows are an image and a position, and columns a channel and the phases of
  /// the shared axes. The other phases are separate products.
  Extents rowShape, columnShape;
  Shape phaseShape;
  /// The most taps that a phase has along each axis.
  Shape tapShape;
  /// How far before the output the first row of a shared axis starts.
  Shape shifts;
  ProductSize size{};
  ContractionTile tile{};
  Extent stepsPerTap;
  RankedTensorType packedType;
};
} // namespace

std::unique_ptr<Emitter> tuff::createPhasesEmitter(kernel::FusionOp fusion,
                                                   const TargetInfo &target,
                                                   Parameters &parameters) {
  std::optional<TransposedConvolution> conv =
      getConvolution(fusion, parameters);
  return conv ? std::make_unique<PhasesEmitter>(*conv, target, parameters)
              : nullptr;
}
