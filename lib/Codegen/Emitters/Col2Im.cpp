//===- Col2Im.cpp - Transposed convolution as a product and a gather ------===//
//
// The first launch multiplies every input position by every tap, into scratch.
// The second adds up, for each output element, the products that land on it.
// No work goes to positions past the edge, which suits small images.
//
//===----------------------------------------------------------------------===//

#include "Emitters/ConvTranspose.h"
#include "Emitters/Loop.h"
#include "Tile/Contraction.h"

using namespace mlir;
using namespace tuff;

namespace {
class GatherFold final : public TapFold {
public:
  GatherFold(const TransposedConvolution &conv, Value products)
      : TapFold(conv), products(products) {}

  Scalars step(Elemental &e, const Scalars &state, const Index &result,
               const Index &position, const Guard &live) const override {
    Source source = getSource(e, result, position);
    Index index = {source.image, source.channel};
    index.append(source.taps);
    index.append(source.position);
    return addIf(e, state, live & source.hasTap & source.hasInput,
                 e.emit(products, index));
  }

private:
  Value products;
};

class Col2ImEmitter final : public Emitter {
public:
  Col2ImEmitter(kernel::FusionOp fusion, const TransposedConvolution &conv,
                RankedTensorType scratch, const TargetInfo &target,
                Parameters &parameters)
      : conv(conv), scratch(scratch), plane(getVolume(conv.inputExtents)),
        size{conv.groups, conv.images * plane,
             conv.outputChannels * getVolume(conv.kernelExtents),
             conv.inputChannels},
        tile(ContractionTile::choose(size, scratch.getElementType(), target,
                                     parameters)) {
    std::unique_ptr<Fold> direct = Fold::get(conv.op);
    gather = {getExtents(fusion.getResult(0)),
              getWindowTile(fusion, *direct, target),
              std::min<int64_t>(128, target.maxWorkgroupSize), /*unroll=*/16};
  }

  FailureOr<Scalars> emit(const LaunchSite &site) const override {
    FailureOr<Scalars> products = emitProduct(site);
    if (failed(products))
      return failure();
    GatherFold fold(conv, products->front());
    return gather.emitFusion(site, "col2im", &fold);
  }

private:
  FailureOr<Scalars> emitProduct(const LaunchSite &site) const {
    Extents tiles = {size.batches, ceilDiv(size.rows, tile.rows),
                     ceilDiv(size.columns, tile.columns)};
    Launch launch(site, "product", {tile.getWorkgroupSize(), getVolume(tiles)});
    Elemental &e = launch.elemental;
    Index block = unflatten(launch.builder.getWorkgroupId(), tiles);
    IndexExpr group = block[0], firstRow = block[1] * tile.rows,
              firstColumn = block[2] * tile.columns;

    auto readInput = [&](IndexExpr line, IndexExpr step,
                         IndexExpr depth) -> MaskedElement {
      IndexExpr from = step * tile.depth + depth;
      Index row = unflatten(firstRow + line, {conv.images, plane});
      return {conv.readInput(e, row[0], group, from,
                             unflatten(row[1], conv.inputExtents)),
              Guard::below(from, size.depth)};
    };
    auto readWeight = [&](IndexExpr line, IndexExpr step,
                          IndexExpr depth) -> MaskedElement {
      IndexExpr from = step * tile.depth + depth;
      Index column =
          unflatten(firstColumn + line,
                    {conv.outputChannels, getVolume(conv.kernelExtents)});
      return {conv.readWeight(e, group, from, column[0],
                              unflatten(column[1], conv.kernelExtents)),
              Guard::below(from, size.depth)};
    };
    SmallVector<TileSum> sums =
        emitContraction(e, tile, {readInput, getLayoutAlongLines(plane)},
                        {readWeight, getLayoutAlongLines(size.columns)},
                        e.constant(ceilDiv(size.depth, tile.depth)));

    SmallVector<ElementWrite> writes;
    for (const TileSum &sum : sums) {
      IndexExpr column = firstColumn + sum.column;
      Index row = unflatten(firstRow + sum.row, {conv.images, plane});
      writes.push_back(
          {((row[0] * conv.groups + group) * size.columns + column) * plane +
               row[1],
           sum.value,
           Guard::below(firstRow + sum.row, size.rows) &
               Guard::below(column, size.columns)});
    }
    launch.access.write(launch.access.addResult(scratch), writes);
    return launch.finish();
  }

  TransposedConvolution conv;
  RankedTensorType scratch;
  Extent plane;
  ProductSize size;
  ContractionTile tile;
  LoopTiling gather;
};
} // namespace

std::unique_ptr<Emitter> tuff::createCol2ImEmitter(kernel::FusionOp fusion,
                                                   const TargetInfo &target,
                                                   Parameters &parameters) {
  std::optional<TransposedConvolution> conv =
      getConvolution(fusion, parameters);
  if (!conv)
    return nullptr;
  RankedTensorType scratch = getScratchType(*conv, getColumnsShape(*conv));
  if (!parameters.require(scratch != nullptr,
                          "its scratch to be smaller than 4 GiB"))
    return nullptr;
  return std::make_unique<Col2ImEmitter>(fusion, *conv, scratch, target,
                                         parameters);
}
