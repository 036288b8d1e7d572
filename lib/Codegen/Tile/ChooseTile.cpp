//===- ChooseTile.cpp - Tile sizes for a matrix product -------------------===//
//
// The heuristic, and the rules that a pinned tile must follow.
//
//===----------------------------------------------------------------------===//

#include "Tile/Contraction.h"

#include "Tile/TileTime.h"
#include "Views.h"

#include "tuff/Dialect/Ops/Elementwise.h"
#include "tuff/Dialect/Ops/Shape.h"

#include <cmath>

using namespace mlir;
using namespace tuff;
using llvm::divideCeilSigned;

/// The narrowest type that `tensor` is known to have come from without loss.
static Type getSourceElement(Value tensor) {
  Operation *op = tensor.getDefiningOp();
  Type element = getElementType(tensor);
  if (op && isIndexMap(op))
    return getSourceElement(op->getOperand(0));
  if (isa_and_present<CastOp>(op)) {
    Type source = getSourceElement(op->getOperand(0));
    if (element.isF32() ? source.isF16() || source.isBF16()
                        : element.isInteger(32) && source.isInteger(8))
      return source;
  }
  return element;
}

std::optional<MatrixUnits> MatrixUnits::get(Value lhs, Value rhs,
                                            StringRef precision,
                                            const TargetInfo &target) {
  Type operand = getSourceElement(lhs);
  if (std::optional<MatrixShape> shape = target.getMatrixShape(operand);
      shape && operand == getSourceElement(rhs))
    return MatrixUnits{operand, *shape, target.subgroupSize};
  operand = BFloat16Type::get(lhs.getContext());
  if (std::optional<MatrixShape> shape = target.getMatrixShape(operand);
      shape && !precision.empty() && getElementType(lhs).isF32())
    return MatrixUnits{operand, *shape, target.subgroupSize, /*narrows=*/true,
                       precision == "high" ? 2 : 1};
  return std::nullopt;
}

namespace {
struct Estimate {
  TileCandidate tile;
  int64_t split;
  double time;
};
} // namespace

// Workgroups of 128 threads beat larger ones: these kernels take over 128
// registers, so a multiprocessor holds two or three, but only one of 256.
static constexpr TileCandidate kFmaTiles[] = {
    {128, 128, 16, 8, 1.03}, {64, 128, 8, 8, 1.0},  {128, 64, 8, 8, 1.0},
    {64, 64, 8, 8, 0.97},    {128, 32, 8, 4, 0.75}, {32, 128, 4, 8, 0.74},
    {16, 128, 4, 4, 0.44},   {128, 16, 4, 4, 0.45}, {32, 32, 4, 4, 0.45}};

/// For matrices of 16 x 16, and scaled for others.
static constexpr TileCandidate kMatrixTiles[] = {
    {128, 128, 64, 64},
    {256, 128, 64, 64, 0.9},
    {256, 64, 64, 64},
    {64, 256, 64, 64},
    {96, 128, 48, 32},
    {96, 128, 48, 64},
    {128, 96, 64, 48},
    {192, 64, 48, 64},
    {64, 192, 64, 48},
    {128, 64, 64, 32},
    {64, 128, 32, 64},
    {64, 64, 32, 32},
    {48, 64, 48, 16},
    {64, 32, 32, 16},
    {128, 32, 32, 32},
    {32, 128, 32, 32},
    {128, 16, 32, 16},
    {16, 128, 16, 32},
    {32, 32, 16, 16},
    // These waste less of a side that is just over a power of two.
    {160, 96, 80, 48, 0.9},
    {96, 160, 48, 80, 0.9},
    {80, 192, 80, 48, 0.85},
    {192, 80, 48, 80, 0.85}};

/// The lines of both operands that a step keeps in workgroup memory.
static int64_t countLines(const ProductSize &size, const TileCandidate &tile) {
  return size.slide * tile.rows + tile.columns;
}

static SmallVector<TileCandidate>
getCandidates(const ProductSize &size, Type element,
              const std::optional<MatrixUnits> &units,
              const TargetInfo &target) {
  // Sums of 64 bits take twice the registers, so only the smallest blocks fit.
  if (!units)
    return llvm::to_vector(ArrayRef(kFmaTiles).take_back(
        element.getIntOrFloatBitWidth() == 64 ? 3 : std::size(kFmaTiles)));
  int64_t side = std::max(units->shape.rows, units->shape.columns);
  SmallVector<TileCandidate> tiles;
  for (TileCandidate tile : kMatrixTiles) {
    for (int64_t *extent :
         {&tile.rows, &tile.columns, &tile.blockRows, &tile.blockColumns})
      *extent = *extent * side / 16;
    int64_t subgroups =
        tile.rows / tile.blockRows * (tile.columns / tile.blockColumns);
    if ((subgroups * units->subgroupSize <= target.maxWorkgroupSize &&
         subgroups <= target.maxSubgroups &&
         tile.blockRows * tile.blockColumns <= 128 * units->subgroupSize &&
         (countLines(size, tile) + 8) * 48 * units->parts <=
             target.maxWorkgroupMemory &&
         subgroups * side * (tile.blockRows + 8) * 4 <=
             target.maxWorkgroupMemory))
      tiles.push_back(tile);
  }
  if (tiles.empty())
    tiles.push_back({side, side, side, side});
  return tiles;
}

/// A step costs its multiplies, and about two depths' worth for its barriers.
static int64_t chooseDepth(int64_t depth) {
  auto cost = [&](int64_t step) {
    return divideCeilSigned(depth, step) * (step + 2);
  };
  return std::min<int64_t>(
      {16, 8, 4}, [&](int64_t a, int64_t b) { return cost(a) < cost(b); });
}

/// The depths that fit workgroup memory, and whose loads fit 64 registers.
static Shape listDepths(const ProductSize &size, const TileCandidate &tile,
                        const MatrixUnits &units, const TargetInfo &target) {
  int64_t unit = units.shape.depth, lines = countLines(size, tile),
          threads = tile.rows / tile.blockRows *
                    (tile.columns / tile.blockColumns) * units.subgroupSize,
          bytes = units.getOperandBytes();
  Shape depths = {unit};
  for (int64_t depth = 2 * unit; depth <= 8 * unit; depth *= 2)
    if (size.run % depth == 0 && size.depth.estimate() > depth / 2 &&
        lines * (depth * bytes + 16) * units.parts <=
            target.maxWorkgroupMemory * 7 / 8 &&
        lines * depth * (units.narrows ? 4 : bytes) * 16 <=
            256 * threads * std::max(units.shape.rows, units.shape.columns))
      depths.push_back(depth);
  return depths;
}

/// With the split that suits `tile` best, and the depth too if it has none.
static Estimate estimate(const ProductSize &size, TileCandidate tile,
                         Type element, const std::optional<MatrixUnits> &units,
                         bool maySplit, const TargetInfo &target) {
  Shape depths = {tile.depth};
  if (units && tile.depth == 0)
    depths = listDepths(size, tile, *units, target);
  Estimate best{tile, 1, HUGE_VAL};
  for (int64_t perUnit : {0, 1, 2, 3, 4, 6}) {
    int64_t split = std::min<int64_t>(
        {perUnit * target.computeUnits / countTiles(size, tile),
         size.depth.estimate() / 128, 1024});
    if (perUnit > 0 && (!maySplit || split <= 1))
      continue;
    split = std::max<int64_t>(split, 1);
    for (int64_t depth : depths) {
      tile.depth = depth;
      if (double time = estimateTime(size, tile, split, units, target);
          time < best.time)
        best = {tile, split, time};
    }
  }
  if (!units)
    best.tile.depth =
        std::min<int64_t>(chooseDepth(size.depth.estimate() / best.split),
                          element.getIntOrFloatBitWidth() == 64 ? 8 : 16);
  return best;
}

/// Whether `tile` can have the block that is `pinned`, wholly or in part.
static bool isMadeOf(const TileCandidate &tile, ArrayRef<int64_t> pinned,
                     const std::optional<MatrixUnits> &units,
                     const TargetInfo &target) {
  Shape block = {tile.blockRows, tile.blockColumns};
  if (pinned.size() <= block.size())
    llvm::copy(pinned, block.end() - pinned.size());
  if (block[0] <= 0 || block[1] <= 0 || tile.rows % block[0] != 0 ||
      tile.columns % block[1] != 0)
    return false;
  int64_t blocks = tile.rows / block[0] * (tile.columns / block[1]);
  return pinned.empty() || (blocks * (units ? units->subgroupSize : 1) <=
                                target.maxWorkgroupSize &&
                            (!units || blocks <= target.maxSubgroups));
}

/// A subgroup's part of `extent`: half of it, but of one to four matrices.
static int64_t chooseBlock(int64_t extent, int64_t side) {
  int64_t block = std::clamp<int64_t>(extent / 2 / side, 1, 4) * side;
  while (block > side && extent % block != 0)
    block -= side;
  return block;
}

static bool completeFmaTile(ContractionTile &tile, Parameters &parameters) {
  if (!parameters.require(
          llvm::all_of(
              Shape{tile.rows, tile.columns, tile.depth, tile.blockRows,
                    tile.blockColumns},
              [](int64_t value) { return llvm::isPowerOf2_64(value); }),
          "tile and thread to hold powers of two") ||
      !parameters.require(tile.depth <= 64,
                          "a tile depth of at most 64, but got " +
                              Twine(tile.depth)) ||
      !parameters.require(
          tile.blockRows >= 4 && tile.blockColumns >= 4 &&
              tile.blockRows <= tile.rows && tile.blockColumns <= tile.columns,
          "a tile no smaller than a thread's block, which is at least 4 x 4"))
    return false;
  tile.buffers = parameters.choose("buffers", 1, 1, 2);
  tile.lanes =
      parameters.choosePowerOfTwo("lanes", 8, 1, tile.rows / tile.blockRows);
  return true;
}

static bool completeMatrixTile(ContractionTile &tile, const MatrixUnits &units,
                               int64_t depth, const TargetInfo &target,
                               Parameters &parameters) {
  auto [rows, columns, unitDepth] = units.shape;
  if (!parameters.require(
          tile.blockRows % columns == 0 && tile.blockColumns % rows == 0 &&
              tile.depth % unitDepth == 0 && tile.rows % tile.blockRows == 0 &&
              tile.columns % tile.blockColumns == 0,
          "a tile of whole subgroup blocks, and those of whole matrices of " +
              Twine(columns) + " x " + Twine(rows) + " x " +
              Twine(unitDepth)) ||
      !parameters.require(tile.blockRows * tile.blockColumns <=
                              128 * units.subgroupSize,
                          "at most 128 sums for each thread") ||
      !parameters.require(tile.depth <= 8 * unitDepth,
                          "a tile depth of at most " + Twine(8 * unitDepth)) ||
      !parameters.require(
          tile.getWorkgroupSize() <= target.maxSubgroups * units.subgroupSize,
          "at most " + Twine(target.maxSubgroups) + " subgroups"))
    return false;
  tile.pipeline = parameters.choose(
      "pipeline", depth >= 16 * unitDepth && units.parts == 1, 0, 2);
  return true;
}

ContractionTile ContractionTile::choose(const ProductSize &size, Type element,
                                        std::optional<MatrixUnits> units,
                                        bool maySplit, const TargetInfo &target,
                                        Parameters &parameters) {
  auto estimates = llvm::map_to_vector(
      getCandidates(size, element, units, target),
      [&](const TileCandidate &tile) {
        return estimate(size, tile, element, units, maySplit, target);
      });
  StringRef blockName = units ? "subgroup" : "thread";
  auto rank = [&](const Estimate &each) {
    return std::pair(
        !isMadeOf(each.tile, parameters.getPinned(blockName), units, target),
        each.time);
  };
  const Estimate &best = *std::ranges::min_element(estimates, {}, rank);
  for (const auto &[other, split, time] : estimates) {
    if (time > (units ? 1.5 : 1.7) * best.time || parameters.isPinned("tile"))
      continue;
    Parameters::Change change = {
        {"tile", {other.rows, other.columns, other.depth}},
        {blockName, {other.blockRows, other.blockColumns}}};
    if (size.slide > 1)
      change.push_back({"slide", {1}});
    parameters.suggest(change);
  }

  Shape extents = parameters.chooseList(
      "tile", {best.tile.rows, best.tile.columns, best.tile.depth}, 1, 512);
  // A pinned tile that is not listed has the block that suits its size.
  TileCandidate chosen = {extents[0], extents[1], 8, 8, 1};
  if (units)
    chosen = {extents[0], extents[1],
              chooseBlock(extents[0], units->shape.columns),
              chooseBlock(extents[1], units->shape.rows)};
  for (const Estimate &listed : estimates)
    if (listed.tile.rows == extents[0] && listed.tile.columns == extents[1])
      chosen = listed.tile;
  if (chosen.rows == best.tile.rows && chosen.columns == best.tile.columns)
    chosen = best.tile;
  Shape block =
      parameters.chooseList(blockName,
                            {std::min(chosen.blockRows, extents[0]),
                             std::min(chosen.blockColumns, extents[1])},
                            4, units ? 256 : 16);

  ContractionTile tile{extents[0], extents[1], extents[2],
                       block[0],   block[1],   element};
  tile.units = units;
  tile.slide = size.slide;
  parameters.require(size.slide == 1 || size.run % tile.depth == 0,
                     "a tile that slides to have a depth that divides " +
                         Twine(size.run));
  if (!(units ? completeMatrixTile(tile, *units,
                                   size.depth.estimate() / best.split, target,
                                   parameters)
              : completeFmaTile(tile, parameters)))
    return tile;
  parameters.require(tile.getWorkgroupSize() <= target.maxWorkgroupSize,
                     "at most " + Twine(target.maxWorkgroupSize) +
                         " threads on target '" + target.name +
                         "', but the tile needs " +
                         Twine(tile.getWorkgroupSize()));
  chosen = {tile.rows, tile.columns, tile.blockRows, tile.blockColumns,
            1,         tile.depth};
  tile.split = parameters.choose(
      "split", estimate(size, chosen, element, units, maySplit, target).split,
      1, maySplit ? 1024 : 1);
  return tile;
}
