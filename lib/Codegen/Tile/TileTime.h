//===- TileTime.h - How long a product takes with one tile ----------------===//
//
// Estimates the time of the busiest compute unit. The rates are fitted to an
// H100 and an H200; see docs/contractions.md.
//
//===----------------------------------------------------------------------===//

#ifndef TUFF_LIB_CODEGEN_TILE_TILETIME_H
#define TUFF_LIB_CODEGEN_TILE_TILETIME_H

#include "Tile/Contraction.h"

namespace tuff {

struct TileCandidate {
  int64_t rows, columns, blockRows, blockColumns;
  /// Its rate on a full device, relative to what the estimate would have.
  double speed = 1;
  int64_t depth = 0;
};

/// How many workgroups the product takes, for each part of its depth.
int64_t countTiles(const ProductSize &size, const TileCandidate &tile);

/// In nanoseconds.
double estimateTime(const ProductSize &size, const TileCandidate &tile,
                    int64_t split, const std::optional<MatrixUnits> &units,
                    const TargetInfo &target);

} // namespace tuff

#endif // TUFF_LIB_CODEGEN_TILE_TILETIME_H
