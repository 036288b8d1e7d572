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

// Workgroups of 128 threads beat larger ones: these kernels take just over 128
// registers, so a multiprocessor holds three of them, but only one of 256.
static constexpr Candidate kCandidates[] = {
    {64, 128, 8, 8, 1.0},  {128, 64, 8, 8, 1.0},  {64, 64, 8, 8, 0.97},
    {128, 32, 8, 4, 0.75}, {128, 16, 4, 4, 0.45}, {32, 32, 4, 4, 0.45}};

/// A step costs its multiplies, and about two depths' worth for its barriers.
static int64_t chooseDepth(int64_t depth) {
  auto cost = [&](int64_t step) {
    return divideCeilSigned(depth, step) * (step + 2);
  };
  return std::min<int64_t>(
      {16, 8, 4}, [&](int64_t a, int64_t b) { return cost(a) < cost(b); });
}

/// The time that the busiest multiprocessor takes, in arbitrary units.
static double estimateTime(const Candidate &tile, const ProductSize &size,
                           const TargetInfo &target) {
  // A large tile costs a small product little, unlike the reverse.
  auto guess = [](const Extent &lines) {
    return lines.isStatic()
               ? lines.getStatic()
               : std::clamp<int64_t>(lines.estimate(), 1024, 1 << 20);
  };
  int64_t tiles =
      (size.batches.estimate() * ceilDiv(guess(size.rows), tile.rows) *
       ceilDiv(guess(size.columns), tile.columns))
          .estimate();
  return static_cast<double>(divideCeilSigned(tiles, target.computeUnits) *
                             tile.rows * tile.columns) /
         tile.speed;
}

ContractionTile ContractionTile::choose(const ProductSize &size, Type element,
                                        const TargetInfo &target,
                                        Parameters &parameters) {
  // Sums of 64 bits take twice the registers, so only the smallest blocks fit.
  bool isWide = element.getIntOrFloatBitWidth() == 64;
  const Candidate *best = llvm::min_element(
      ArrayRef(kCandidates).take_back(isWide ? 2 : std::size(kCandidates)),
      [&](const Candidate &a, const Candidate &b) {
        return estimateTime(a, size, target) < estimateTime(b, size, target);
      });
  Shape block = parameters.chooseList(
      "tile",
      {best->rows, best->columns,
       std::min<int64_t>(chooseDepth(size.depth.estimate()), isWide ? 8 : 16)},
      1, 512);
  Shape thread =
      parameters.chooseList("thread",
                            {std::min(best->threadRows, block[0]),
                             std::min(best->threadColumns, block[1])},
                            4, 16);
  ContractionTile tile{block[0], block[1], block[2], thread[0], thread[1]};
  tile.element = element;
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

  tile.buffers = parameters.choose("buffers", 1, 1, 2);
  tile.lanes =
      parameters.choosePowerOfTwo("lanes", 8, 1, tile.rows / tile.threadRows);
  return tile;
}
