//===- Tiled.cpp - Matmul and convolution through the tile library --------===//
//
// Each workgroup computes one tile of one product, and then the fusion's
// epilogue on its sums.
//
//===----------------------------------------------------------------------===//

#include "Emitters/Emitter.h"
#include "Folds/Product.h"

using namespace mlir;
using namespace tuff;

namespace {
struct TiledEmitter final : Emitter {
  TiledEmitter(Operation *op, std::unique_ptr<Product> product,
               const ContractionTile &tile)
      : op(op), product(std::move(product)), tile(tile) {}

  FailureOr<Scalars> emit(const LaunchSite &site) const override {
    const ProductSize &size = product->size;
    Extents tiles = {size.batches, ceilDiv(size.columns, tile.columns),
                     ceilDiv(size.rows, tile.rows)};
    Launch launch(site, "tiled", {tile.getWorkgroupSize(), getVolume(tiles)});
    Elemental &e = launch.elemental;
    Index block = unflatten(launch.builder.getWorkgroupId(), tiles);
    IndexExpr batch = block[0], firstColumn = block[1] * tile.columns,
              firstRow = block[2] * tile.rows;

    auto readRow = [&](IndexExpr line, IndexExpr step, IndexExpr depth) {
      MaskedElement element = product->readRow(e, batch, firstRow + line,
                                               step * tile.depth + depth);
      element.exists &= Guard::below(step * tile.depth + depth, size.depth);
      return element;
    };
    auto readColumn = [&](IndexExpr line, IndexExpr step,
                          IndexExpr depth) -> MaskedElement {
      return {product->readColumn(e, batch, firstColumn + line,
                                  step * tile.depth + depth),
              Guard::below(step * tile.depth + depth, size.depth)};
    };

    SmallVector<Index> indices;
    SmallVector<Guard> guards;
    for (const TileSum &sum :
         emitContraction(e, tile, {readRow, product->rowLayout},
                         {readColumn, product->columnLayout},
                         e.constant(ceilDiv(size.depth, tile.depth)))) {
      Product::Place place{batch, firstRow + sum.row, firstColumn + sum.column};
      Guard isReal = Guard::below(place.row, size.rows) &
                     Guard::below(place.column, size.columns);
      if (isReal.isNever())
        continue;
      indices.push_back(product->getIndex(place));
      guards.push_back(isReal);
      e.define(op->getResults(), indices.back(),
               product->finish(e, sum.value, indices.back()));
    }
    launch.writeRoots(launch.addFusionResults(), indices, guards);
    return launch.finish();
  }

  Operation *op;
  std::unique_ptr<Product> product;
  ContractionTile tile;
};
} // namespace

std::unique_ptr<Emitter> tuff::createTiledProductEmitter(
    kernel::FusionOp fusion, const TargetInfo &target, Parameters &parameters) {
  Operation *op = getAnchor(fusion);
  std::unique_ptr<Product> product = op ? Product::get(op) : nullptr;
  if (!parameters.require(product && product->size.depth != 0,
                          "a matmul or a convolution with terms to sum") ||
      !parameters.require(hasResultsShapedLike(fusion, op),
                          "results of the product's shape"))
    return nullptr;
  ContractionTile tile = ContractionTile::choose(
      product->size, getElementType(op->getResult(0)), target, parameters);
  return std::make_unique<TiledEmitter>(op, std::move(product), tile);
}
