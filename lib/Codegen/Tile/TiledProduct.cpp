//===- TiledProduct.cpp - The launches of a product -----------------------===//

#include "Tile/TiledProduct.h"

#include "Emitters/Loop.h"
#include "Views.h"

#include <numeric>

using namespace mlir;
using namespace tuff;

Extents TiledProduct::getGatheredShape() const {
  return {product->size.batches, product->size.depth,
          alignTo(product->size.columns, 4)};
}

FailureOr<Scalars> TiledProduct::emitGather(const LaunchSite &site) const {
  LoopTiling tiling{getGatheredShape(), {1, 1, 1}, 128};
  Launch launch(site, "pack", tiling.getLaunchSize());
  KernelBuilder &builder = launch.builder;
  Value buffer = launch.access.addResult(packedTypes.back());
  tiling.forEachTile(
      builder, [&](ArrayRef<Index> indices, ArrayRef<Guard> guards) {
        const Index &at = indices.front();
        auto [value, exists] =
            product->readColumn(launch.elemental, at[0], at[2], at[1]);
        launch.access.write(
            buffer,
            ElementWrite{
                flatten(builder.getIndexContext(), at, tiling.shape),
                builder.select(exists, value, builder.zero(value.getType())),
                guards.front()});
      });
  return launch.finish();
}

std::pair<Index, Guard> TiledProduct::getIndex(Product::Place place) const {
  Guard isInside = Guard::below(place.row, size.rows) &
                   Guard::below(place.column, size.columns);
  if (product->isStoredAlongColumns)
    std::swap(place.row, place.column);
  auto [index, isReal] = product->getIndex(place);
  return {index, isReal & isInside};
}

/// The elements of the results that can be stored as one vector.
int64_t TiledProduct::getStoredWidth() const {
  int64_t width = scratch ? 4 : 1;
  if (!scratch)
    for (Type type : op->getParentOp()->getResultTypes())
      width =
          std::max(width, kernel::getMaxVectorWidth(cast<ShapedType>(type)));
  return std::gcd(width, product->storedRun.getKnownDivisor());
}

Scalars TiledProduct::addResults(Launch &launch) const {
  return scratch ? Scalars{launch.access.addResult(scratch)}
                 : launch.addFusionResults();
}

std::pair<SmallVector<Index>, SmallVector<Guard>>
TiledProduct::define(Elemental &e, ArrayRef<Sum> sums) const {
  SmallVector<Index> indices;
  SmallVector<Guard> guards;
  for (auto [place, value] : sums) {
    auto [index, isReal] = getIndex(place);
    if (isReal.isNever())
      continue;
    // Matrices add bytes without wrapping.
    if (tile.units && tile.element.isInteger())
      value = e.math.convert(value, value.getType(), tile.element);
    e.define(op->getResults(), index, product->finish(e, value, index));
    indices.push_back(permute(index, order));
    guards.push_back(isReal);
  }
  return {indices, guards};
}

void TiledProduct::write(Launch &launch, ArrayRef<Value> buffers,
                         ArrayRef<Sum> sums) const {
  if (!scratch) {
    auto [indices, guards] = define(launch.elemental, sums);
    return launch.writeRoots(buffers, indices, guards);
  }
  SmallVector<ElementWrite> writes;
  for (auto [place, value] : sums)
    if (auto [index, isReal] = getIndex(place); !isReal.isNever())
      writes.push_back({flatten(launch.builder.getIndexContext(), index,
                                getExtents(scratch)),
                        value, isReal});
  launch.access.write(buffers.front(), writes);
}

Extents TiledProduct::getPartialShape() const {
  return {tile.split, size.batches, size.columns, alignTo(size.rows, 4)};
}

FailureOr<Scalars> TiledProduct::emitTiles(const LaunchSite &site,
                                           StringRef role,
                                           Value gathered) const {
  // Workgroups that run together cover a band of columns, and share cache
  // lines.
  Extent columnTiles = ceilDiv(size.columns, tile.columns);
  int64_t band = maxBand;
  while (!columnTiles.isMultipleOf(band))
    --band;
  int64_t related = product->relatedBatches;
  Extents tiles = {
      floorDiv(size.batches, related), tile.split, floorDiv(columnTiles, band),
      ceilDiv(size.rows, tile.rows),   band,       related};
  Launch launch(
      site, role,
      {tile.getWorkgroupSize(), getVolume(tiles), tile.units.has_value()});
  launch.builder.noteFlops(
      flops.isStatic() ? flops
                       : getVolume(tiles) * 2 * tile.rows * tile.columns *
                             floorDiv(size.depth, tile.split));
  Elemental &e = launch.elemental;
  Index block = unflatten(launch.builder.getWorkgroupId(), tiles);
  IndexExpr batch = block[0] * related + block[5], part = block[1],
            firstColumn = (block[2] * band + block[4]) * tile.columns,
            firstRow = block[3] * tile.rows;

  IndexExpr depth = product->getDepth(batch),
            allSteps = ceilDiv(depth, tile.slide * tile.depth),
            steps = ceilDiv(allSteps, tile.split), firstStep = part * steps;
  // A step that is known to be real needs no guards.
  bool endsEarly = tile.split > 1 && depth.asConstant();
  if (endsEarly)
    steps = min(steps, allSteps - firstStep);
  bool hasWholeSteps = !tile.units && tile.split == 1 &&
                       mod(depth, tile.depth).asConstant() == 0;
  auto read = [&](bool isRow, IndexExpr line, IndexExpr step,
                  IndexExpr within) {
    step = endsEarly ? min(firstStep + step, allSteps - 1) : firstStep + step;
    IndexExpr at = step * (tile.slide * tile.depth) + within;
    MaskedElement element =
        isRow != product->isStoredAlongColumns
            ? product->readRow(e, batch, line, at)
        : gathered ? MaskedElement{e.emit(gathered, Index{batch, at, line})}
                   : product->readColumn(e, batch, line, at);
    if (!hasWholeSteps)
      element.exists &= Guard::nonNegative(depth - 1 - at);
    return element;
  };
  auto readRow = [&](IndexExpr line, IndexExpr step, IndexExpr within) {
    return read(true, firstRow + line, step, within);
  };
  auto readColumn = [&](IndexExpr line, IndexExpr step, IndexExpr within) {
    return read(false, firstColumn + line, step, within);
  };
  TileOperand lhs{readRow, product->rowLayout},
      rhs{readColumn, product->columnLayout, /*slides=*/tile.slide > 1};
  if (product->isStoredAlongColumns)
    std::swap(lhs.layout, rhs.layout);

  Extents partialShape = getPartialShape();
  Type scalar = kernel::getScalarType(tile.element);
  Scalars buffers = hasTotals() ? Scalars{launch.access.addResult(
                                      makeTensorType(partialShape, scalar))}
                                : addResults(launch);
  auto locate = [&](ArrayRef<TileSum> local) {
    return llvm::map_to_vector(local, [&](const TileSum &sum) {
      return Sum{{batch, firstRow + sum.row, firstColumn + sum.column},
                 sum.value ? sum.value : e.builder.zero(scalar)};
    });
  };
  auto prepare = [&](ArrayRef<TileSum> local) {
    if (hasTotals() || scratch)
      return;
    launch.lookAhead([&](Elemental &scout) {
      SmallVector<Index> indices = define(scout, locate(local)).first;
      for (Value root : kernel::FusionOp(site.fusion).getRoots())
        scout.emit(root, indices);
    });
  };
  auto consume = [&](ArrayRef<TileSum> local) {
    if (!hasTotals())
      return write(launch, buffers, locate(local));
    SmallVector<ElementWrite> partials;
    for (auto [at, value] : locate(local))
      partials.push_back(
          {flatten(e.builder.getIndexContext(),
                   {part, batch, at.column, at.row}, partialShape),
           value,
           Guard::below(at.row, partialShape.back()) &
               Guard::below(at.column, size.columns)});
    launch.access.write(buffers.front(), partials);
  };
  StoredBlock stored = {4, 1};
  if (!hasTotals())
    stored = {std::max<int64_t>(getStoredWidth() / product->interleaved, 1),
              product->interleaved};
  if (tile.units)
    emitMatrixContraction(e, tile, *tile.units, lhs, rhs, steps, stored,
                          prepare, consume);
  else
    emitFmaContraction(e, tile, lhs, rhs, steps, consume);
  return launch.finish();
}

FailureOr<Scalars> TiledProduct::emitTotals(const LaunchSite &site,
                                            Value partials) const {
  Extents shape(ArrayRef(getPartialShape()).drop_front());
  bool isLarge = getVolume(shape).estimate() >= site.target.computeUnits * 2048;
  LoopTiling tiling{shape, {1, 1, isLarge ? 4 : 1}, 128};
  Launch launch(site, "total", tiling.getLaunchSize());
  Elemental &e = launch.elemental;
  Scalars buffers = addResults(launch);
  int64_t passes = llvm::divideCeilSigned(tile.split, isLarge ? 8 : 32),
          perPass = llvm::divideCeilSigned(tile.split, passes);
  Value zero = e.builder.zero(kernel::getScalarType(tile.element));
  tiling.forEachTile(e.builder, [&](ArrayRef<Index> stored, ArrayRef<Guard>) {
    // Threads lie as the results do, since the epilogue may read several more.
    SmallVector<Index> indices(stored);
    if (int64_t strands = size.hasTotals ? product->strands : 1; strands > 1)
      for (Index &at : indices)
        at[2] = mod(at[2], strands) * floorDiv(size.rows, strands) +
                floorDiv(at[2], strands);
    auto addParts = [&](IndexExpr pass, Scalars totals) {
      for (int64_t i = 0; i < perPass; ++i) {
        IndexExpr part = pass * perPass + i;
        for (auto [at, total] : llvm::zip_equal(indices, totals))
          total = e.math.add(
              total,
              e.builder.select(
                  Guard::below(part, tile.split),
                  e.emit(partials, Index{part, at[0], at[1], at[2]}), zero),
              tile.element);
      }
      return totals;
    };
    SmallVector<Sum> sums;
    for (auto [at, total] : llvm::zip_equal(
             indices, e.builder.loop(e.constant(passes),
                                     Scalars(indices.size(), zero), addParts)))
      sums.push_back({{at[0], at[2], at[1]}, total});
    write(launch, buffers, sums);
  });
  return launch.finish();
}

FailureOr<Scalars> TiledProduct::emit(const LaunchSite &site,
                                      StringRef role) const {
  auto [rowType, columnType] = packedTypes;
  if (rowType && failed(product->rowFactor.pack(site, rowType)))
    return failure();
  Value gathered;
  if (columnType && product->gathersColumns) {
    FailureOr<Scalars> copy = emitGather(site);
    if (failed(copy))
      return failure();
    gathered = copy->front();
  } else if (columnType &&
             failed(product->columnFactor.pack(site, columnType))) {
    return failure();
  }
  FailureOr<Scalars> results = emitTiles(site, role, gathered);
  if (!hasTotals() || failed(results))
    return results;
  return emitTotals(site, results->front());
}
