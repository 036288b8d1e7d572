//===- ChooseTile.cpp - Tile sizes for a matrix product -------------------===//
//
// The heuristic, and the rules that a pinned tile must follow. Its rates come
// from an H100; see docs/contractions.md.
//
//===----------------------------------------------------------------------===//

#include "Tile/Contraction.h"

#include "Views.h"

#include "tuff/Dialect/Ops/Elementwise.h"
#include "tuff/Dialect/Ops/Shape.h"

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
struct Candidate {
  int64_t rows, columns, blockRows, blockColumns;
  /// Its rate on a full device, relative to the best.
  double speed;
};

struct Estimate {
  Candidate tile;
  int64_t split;
  /// In nanoseconds.
  double time;
};

class Estimator {
public:
  Estimator(const ProductSize &size, const std::optional<MatrixUnits> &units,
            const TargetInfo &target, bool maySplit)
      : size(size), units(units), target(target), maySplit(maySplit) {}

  /// With the split that suits the tile best.
  Estimate estimate(const Candidate &tile) const {
    int64_t tiles = std::max<int64_t>(
        (size.batches.estimate() * ceilDiv(size.guess(size.rows), tile.rows) *
         ceilDiv(size.guess(size.columns), tile.columns))
            .estimate(),
        1);
    Estimate best{tile, 1, getTime(tile, tiles, 1)};
    for (int64_t perUnit : {1, 2, 3, 4, 6}) {
      int64_t split = std::min<int64_t>({perUnit * target.computeUnits / tiles,
                                         size.depth.estimate() / 128, 1024});
      if (maySplit && split > 1 && getTime(tile, tiles, split) < best.time)
        best = {tile, split, getTime(tile, tiles, split)};
    }
    return best;
  }

private:
  /// The time that the busiest multiprocessor takes.
  double getTime(const Candidate &tile, int64_t tiles, int64_t split) const {
    auto real = [](int64_t value) { return static_cast<double>(value); };
    int64_t turns = divideCeilSigned(tiles * split, target.computeUnits);
    int64_t threads = tile.rows / tile.blockRows *
                      (tile.columns / tile.blockColumns) *
                      (units ? units->subgroupSize : 1);
    // Workgroups run as many at once as their sums leave registers for.
    int64_t resident =
        std::clamp<int64_t>(40'000 / (tile.rows * tile.columns), 1, 4);
    auto share = [&](int64_t count) {
      return real(count) / std::min(1.0, 0.35 + real(count * threads) / 390);
    };
    int64_t rounds = turns / resident;
    double load = real(rounds) * share(resident) + share(turns % resident);
    double rate = units ? 1250 / real(units->parts) : 150;
    // Starting and storing a tile cost as much as some more depth.
    int64_t overhead = units ? 96 : 16;
    if (!units && tile.blockRows * tile.blockColumns > 64)
      overhead = 64;
    double depth =
        real(divideCeilSigned(size.depth.estimate(), split) + overhead);
    double area = real(tile.rows * tile.columns);
    double time = load * area * depth / (rate * tile.speed);
    if (split > 1)
      time += 3000 +
              real(tiles * split) * area * 8 / (30 * real(target.computeUnits));
    return time;
  }

  const ProductSize &size;
  const std::optional<MatrixUnits> &units;
  const TargetInfo &target;
  bool maySplit;
};
} // namespace

// Workgroups of 128 threads beat larger ones: these kernels take over 128
// registers, so a multiprocessor holds two or three, but only one of 256.
static constexpr Candidate kFmaTiles[] = {
    {128, 128, 16, 8, 1.03}, {64, 128, 8, 8, 1.0},  {128, 64, 8, 8, 1.0},
    {64, 64, 8, 8, 0.97},    {128, 32, 8, 4, 0.75}, {32, 128, 4, 8, 0.74},
    {16, 128, 4, 4, 0.44},   {128, 16, 4, 4, 0.45}, {32, 32, 4, 4, 0.45}};

/// For matrices of 16 x 16, and scaled for others.
static constexpr Candidate kMatrixTiles[] = {
    {128, 128, 64, 64, 1.0},
    {256, 128, 64, 64, 0.95},
    {256, 64, 64, 64, 0.8},
    {64, 256, 64, 64, 0.8},
    {128, 64, 64, 32, 0.72},
    {64, 128, 32, 64, 0.72},
    {64, 64, 32, 32, 0.55},
    {128, 32, 32, 32, 0.42},
    {32, 128, 32, 32, 0.42},
    {128, 16, 32, 16, 0.25},
    {16, 128, 16, 32, 0.25},
    {32, 32, 16, 16, 0.25},
    // These waste less of a side that is just over a power of two.
    {160, 96, 80, 48, 0.9},
    {96, 160, 48, 80, 0.9},
    {80, 192, 80, 48, 0.8},
    {192, 80, 48, 80, 0.8}};

static SmallVector<Candidate>
getCandidates(Type element, const std::optional<MatrixUnits> &units,
              const TargetInfo &target) {
  // Sums of 64 bits take twice the registers, so only the smallest blocks fit.
  if (!units)
    return llvm::to_vector(ArrayRef(kFmaTiles).take_back(
        element.getIntOrFloatBitWidth() == 64 ? 3 : std::size(kFmaTiles)));
  int64_t side = std::max(units->shape.rows, units->shape.columns);
  SmallVector<Candidate> tiles;
  for (Candidate tile : kMatrixTiles) {
    for (int64_t *extent :
         {&tile.rows, &tile.columns, &tile.blockRows, &tile.blockColumns})
      *extent = *extent * side / 16;
    int64_t subgroups =
        tile.rows / tile.blockRows * (tile.columns / tile.blockColumns);
    if ((subgroups * units->subgroupSize <= target.maxWorkgroupSize &&
         subgroups <= target.maxSubgroups &&
         tile.blockRows * tile.blockColumns <= 128 * units->subgroupSize &&
         (tile.rows + tile.columns) * 48 * units->parts <=
             target.maxWorkgroupMemory &&
         subgroups * side * (tile.blockRows + 8) * 4 <=
             target.maxWorkgroupMemory))
      tiles.push_back(tile);
  }
  if (tiles.empty())
    tiles.push_back({side, side, side, side, 0.1});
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

/// Deep tiles load whole cache lines and have fewer barriers, as long as they
/// fit workgroup memory, and their loads 64 registers.
static int64_t chooseDepth(const Candidate &tile, int64_t terms,
                           const MatrixUnits &units, const TargetInfo &target) {
  int64_t unit = units.shape.depth, lines = tile.rows + tile.columns,
          threads = tile.rows / tile.blockRows *
                    (tile.columns / tile.blockColumns) * units.subgroupSize,
          bytes = units.getOperandBytes(), depth = 8 * unit;
  for (; depth > unit; depth /= 2)
    if (terms >= (depth > 2 * unit ? 4 * depth : unit + 1) &&
        lines * (depth * bytes + 16) * units.parts <=
            target.maxWorkgroupMemory * 7 / 8 &&
        lines * depth * (units.narrows ? 4 : bytes) * 16 <=
            256 * threads * std::max(units.shape.rows, units.shape.columns))
      break;
  return depth;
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
  Estimator estimator(size, units, target, maySplit);
  auto estimates = llvm::map_to_vector(
      getCandidates(element, units, target),
      [&](const Candidate &tile) { return estimator.estimate(tile); });
  const Estimate &best =
      *std::ranges::min_element(estimates, {}, &Estimate::time);
  int64_t terms = size.depth.estimate() / best.split;
  auto getDepth = [&](const Candidate &tile) {
    return units ? chooseDepth(tile, terms, *units, target)
                 : std::min<int64_t>(
                       chooseDepth(terms),
                       element.getIntOrFloatBitWidth() == 64 ? 8 : 16);
  };
  StringRef blockName = units ? "subgroup" : "thread";
  for (const auto &[other, split, time] : estimates)
    if (time <= 1.7 * best.time && !parameters.isPinned("tile"))
      parameters.suggest(
          {{"tile", {other.rows, other.columns, getDepth(other)}},
           {blockName, {other.blockRows, other.blockColumns}}});

  Shape extents = parameters.chooseList(
      "tile", {best.tile.rows, best.tile.columns, getDepth(best.tile)}, 1, 512);
  // A pinned tile that is not listed has the block that suits its size.
  Candidate chosen = {extents[0], extents[1], 8, 8, 1};
  if (units)
    chosen = {
        extents[0], extents[1],
        std::clamp(extents[0] / 2, units->shape.columns,
                   4 * units->shape.columns),
        std::clamp(extents[1] / 2, units->shape.rows, 4 * units->shape.rows),
        1};
  for (const Estimate &listed : estimates)
    if (listed.tile.rows == extents[0] && listed.tile.columns == extents[1])
      chosen = listed.tile;
  Shape block =
      parameters.chooseList(blockName,
                            {std::min(chosen.blockRows, extents[0]),
                             std::min(chosen.blockColumns, extents[1])},
                            4, units ? 256 : 16);

  ContractionTile tile{extents[0], extents[1], extents[2],
                       block[0],   block[1],   element};
  tile.units = units;
  if (!(units ? completeMatrixTile(tile, *units, terms, target, parameters)
              : completeFmaTile(tile, parameters)))
    return tile;
  parameters.require(tile.getWorkgroupSize() <= target.maxWorkgroupSize,
                     "at most " + Twine(target.maxWorkgroupSize) +
                         " threads on target '" + target.name +
                         "', but the tile needs " +
                         Twine(tile.getWorkgroupSize()));
  tile.split = parameters.choose("split", estimator.estimate(chosen).split, 1,
                                 maySplit ? 1024 : 1);
  return tile;
}
