//===- TileTime.cpp - How long a product takes with one tile --------------===//

#include "Tile/TileTime.h"

#include <cmath>

using namespace tuff;
using llvm::divideCeilSigned;

static double real(int64_t value) { return static_cast<double>(value); }

int64_t tuff::countTiles(const ProductSize &size, const TileCandidate &tile) {
  return std::max<int64_t>(
      (size.batches.estimate() * ceilDiv(size.guess(size.rows), tile.rows) *
       ceilDiv(size.guess(size.columns), tile.columns))
          .estimate(),
      1);
}

/// The time that one unit takes for `turns` workgroups.
static double estimateFma(const TileCandidate &tile, int64_t terms,
                          int64_t turns) {
  int64_t threads =
      tile.rows / tile.blockRows * (tile.columns / tile.blockColumns);
  // Workgroups run as many at once as their sums leave registers for.
  int64_t resident =
      std::clamp<int64_t>(40'000 / (tile.rows * tile.columns), 1, 4);
  auto share = [&](int64_t count) {
    return real(count) / std::min(1.0, 0.35 + real(count * threads) / 390);
  };
  int64_t rounds = turns / resident;
  double load = real(rounds) * share(resident) + share(turns % resident);
  // Starting and storing a tile cost as much as some more depth.
  int64_t overhead = tile.blockRows * tile.blockColumns > 64 ? 64 : 16;
  return load * real(tile.rows * tile.columns) * real(terms + overhead) / 150;
}

/// The same with matrices, where every size is scaled to those of 16 x 16 x 16.
static double estimateMatrices(const ProductSize &size,
                               const TileCandidate &tile, int64_t terms,
                               int64_t turns, int64_t epilogueBytes,
                               const MatrixUnits &units) {
  double scale = 16 / real(std::max(units.shape.rows, units.shape.columns)),
         depth = 16 * real(tile.depth) / real(units.shape.depth),
         area = real(tile.rows * tile.columns) * scale * scale,
         subgroups = real(tile.rows * tile.columns) /
                     real(tile.blockRows * tile.blockColumns),
         lines = real(size.slide * tile.rows + tile.columns) * scale,
         blockLines =
             real(units.parts * (tile.blockRows + tile.blockColumns)) * scale,
         loads = lines * depth * (units.narrows ? 2 : 1);
  double registers = std::min(
      36 + 1.1 * ((area + loads / 2) / (32 * subgroups) + blockLines / 4),
      255.0);
  double bytes = lines * (2 * depth + 16) * real(units.parts) + 1024;
  auto resident = static_cast<int64_t>(std::clamp(
      std::min(256 / (subgroups * std::ceil(registers / 8)), 228'000 / bytes),
      1.0, 16.0));

  // A step multiplies, loads from the cache, and reads workgroup memory. Loads
  // of less than a cache line take longer.
  double steps = real(divideCeilSigned(terms, size.slide * tile.depth));
  double step = (0.172e-3 * area * real(2 * units.parts - 1) +
                 10.7e-3 * subgroups * blockLines) *
                    depth * real(size.slide) +
                (loads < 64 * lines ? 17.9e-3 : 12.2e-3) * loads;
  // Many deep tiles of few lines ask more of the cache than it gives.
  if (depth > 64 && turns > 2)
    step *= 1.2;
  double end = area * (0.097 + 0.045 * real(epilogueBytes));
  // Alone, a workgroup waits for each load, and has few subgroups to overlap.
  double alone =
      420 + 380 * steps + (0.94 * steps * step + 1.53 * end) * 4 / subgroups;
  auto together = [&](int64_t count) {
    double busy = real(count) * (steps * step + end);
    return count == 0 ? 0 : std::sqrt(std::hypot(alone * alone, busy * busy));
  };
  int64_t rounds = turns / resident;
  return real(rounds) * together(resident) + together(turns % resident);
}

double tuff::estimateTime(const ProductSize &size, const TileCandidate &tile,
                          int64_t split,
                          const std::optional<MatrixUnits> &units,
                          const TargetInfo &target) {
  int64_t tiles = countTiles(size, tile),
          turns = divideCeilSigned(tiles * split, target.computeUnits),
          terms = divideCeilSigned(size.depth.estimate(), split);
  bool hasTotals = split > 1 || size.hasTotals;
  double time =
      units ? estimateMatrices(size, tile, terms, turns,
                               hasTotals ? 0 : size.epilogueBytes, *units)
            : estimateFma(tile, terms, turns);
  time /= tile.speed;
  if (!hasTotals)
    return time;
  double partials = real(size.batches.estimate()) * real(split) *
                    real(size.guess(size.rows)) *
                    real(size.guess(size.columns));
  partials /= real(target.computeUnits);
  // With matrices a partial sum takes 0.14. The rest stands for its memory.
  return time + (units ? 3700 + 0.45 * partials : 3000 + 0.27 * partials);
}
