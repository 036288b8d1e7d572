//===- ChooseTile.cpp - Tile sizes for a matrix product -------------------===//
//
// The heuristic, and the rules that a pinned tile must follow.
//
//===----------------------------------------------------------------------===//

#include "Tile/Contraction.h"

using namespace mlir;
using namespace tuff;
using llvm::divideCeilSigned;

namespace {
struct Candidate {
  int64_t rows, columns, threadRows, threadColumns;
  /// Its rate on a full device, relative to the best.
  double speed;
};
} // namespace

static constexpr Candidate kCandidates[] = {
    {128, 128, 8, 8, 1.0}, {128, 64, 8, 8, 0.95}, {64, 128, 8, 8, 0.95},
    {256, 32, 8, 8, 0.8},  {64, 64, 8, 4, 0.75},  {128, 32, 8, 4, 0.7},
    {128, 16, 4, 4, 0.45}, {32, 32, 4, 4, 0.45}};

/// The time that the busiest multiprocessor takes, in arbitrary units.
static double estimateTime(const Candidate &tile, const ProductSize &size,
                           const TargetInfo &target) {
  int64_t tiles = size.batches * divideCeilSigned(size.rows, tile.rows) *
                  divideCeilSigned(size.columns, tile.columns);
  return static_cast<double>(divideCeilSigned(tiles, target.computeUnits) *
                             tile.rows * tile.columns) /
         tile.speed;
}

ContractionTile ContractionTile::choose(const ProductSize &size,
                                        const TargetInfo &target,
                                        Parameters &parameters) {
  const Candidate *best = std::end(kCandidates) - 1;
  for (const Candidate &candidate : kCandidates) {
    int64_t threads = candidate.rows * candidate.columns /
                      (candidate.threadRows * candidate.threadColumns);
    if (threads <= target.maxWorkgroupSize &&
        estimateTime(candidate, size, target) <
            estimateTime(*best, size, target))
      best = &candidate;
  }
  int64_t depth = size.depth <= 4 ? 4 : 8;

  Shape block =
      parameters.chooseList("tile", {best->rows, best->columns, depth}, 1, 512);
  Shape thread =
      parameters.chooseList("thread",
                            {std::min(best->threadRows, block[0]),
                             std::min(best->threadColumns, block[1])},
                            4, 16);
  ContractionTile tile{block[0], block[1], block[2], thread[0], thread[1]};
  auto isPowerOfTwo = [](int64_t value) { return llvm::isPowerOf2_64(value); };
  if (!parameters.require(llvm::all_of(block, isPowerOfTwo) &&
                              llvm::all_of(thread, isPowerOfTwo),
                          "tile and thread to hold powers of two") ||
      !parameters.require(tile.depth <= 64,
                          "a tile depth of at most 64, but got " +
                              Twine(tile.depth)) ||
      !parameters.require(
          tile.threadRows >= 4 && tile.threadColumns >= 4 &&
              tile.threadRows <= tile.rows &&
              tile.threadColumns <= tile.columns,
          "a tile no smaller than a thread's block, which is at least 4 x 4"))
    return tile;
  parameters.require(tile.getWorkgroupSize() <= target.maxWorkgroupSize,
                     "at most " + Twine(target.maxWorkgroupSize) +
                         " threads on target '" + target.name +
                         "', but the tile needs " +
                         Twine(tile.getWorkgroupSize()));

  int64_t bytes = (tile.rows + tile.columns) * tile.depth * 4;
  tile.buffers = parameters.choose(
      "buffers", 2 * bytes <= target.maxWorkgroupMemory ? 2 : 1, 1, 2);
  tile.lanes =
      parameters.choosePowerOfTwo("lanes", 8, 1, tile.rows / tile.threadRows);
  return tile;
}
