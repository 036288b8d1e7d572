//===- ChooseProduct.cpp - The parameters of a tiled product --------------===//
//
// Settles the layouts of the operands, their copies, the tile and its split.
//
//===----------------------------------------------------------------------===//

#include "Tile/TiledProduct.h"

#include "Views.h"

using namespace mlir;
using namespace tuff;

std::optional<MatrixUnits> tuff::getMatrixUnits(Operation *op,
                                                const TargetInfo &target) {
  auto fusion = dyn_cast<kernel::FusionOp>(op->getParentOp());
  return MatrixUnits::get(op->getOperand(0), op->getOperand(1),
                          fusion ? fusion.getPrecision().value_or("") : "",
                          target);
}

/// Counts the large inputs of the fusion that the ops after `product` read.
static int64_t countEpilogueBytes(Operation *product) {
  SetVector<Value> values;
  values.insert_range(product->getBlock()->getTerminator()->getOperands());
  int64_t bytes = 0, results = getVolume(product->getResult(0)).estimate();
  for (size_t i = 0; i < values.size(); ++i) {
    Operation *source = values[i].getDefiningOp();
    if (!source && getVolume(values[i]).estimate() >= results / 2)
      bytes += kernel::getElementSize(cast<ShapedType>(values[i].getType()));
    else if (source && source != product)
      values.insert_range(source->getOperands());
  }
  return bytes;
}

static int64_t findInnermost(ArrayRef<int64_t> order, ArrayRef<Extent> shape) {
  for (int64_t axis : llvm::reverse(order))
    if (shape[axis] != 1)
      return axis;
  return order.empty() ? 0 : order.back();
}

static constexpr int64_t kManyLines = 2048;

/// Large weights get a second variant, for inputs with many lines.
static void forkByLines(ProductSize &size, Parameters &parameters) {
  Extent lines = size.columns, weights = size.rows * size.depth;
  if (lines.isStatic()) {
    lines = size.rows;
    weights = size.columns * size.depth;
  }
  if (!lines.isStatic() && weights.isStatic() && weights.min() >= 1 << 18 &&
      !parameters.getBound(lines, {kManyLines - 1}))
    size.likelyLines = 4 * kManyLines;
}

TiledProduct::TiledProduct(Operation *op, std::unique_ptr<Product> described,
                           const TargetInfo &target, Parameters &parameters,
                           RankedTensorType scratch)
    : op(op), product(std::move(described)), scratch(scratch),
      order(getStoredOrder(op)), size(product->size),
      flops(2 * size.batches * size.rows * size.columns * size.depth) {
  std::optional<MatrixUnits> units = getMatrixUnits(op, target);
  // Sizes that are pinned without `matrix` or `subgroup` are those of FMA.
  bool wantsFma =
      !parameters.isPinned("subgroup") &&
      (parameters.isPinned("tile") || parameters.isPinned("thread") ||
       parameters.isPinned("buffers") || parameters.isPinned("lanes"));
  if (!parameters.choose("matrix", !wantsFma, 0, units.has_value()))
    units.reset();
  // The epilogue may read an operand too, beside its copy.
  Operation *fusion = op->getParentOp();
  int64_t room = target.maxStorageBuffers - fusion->getNumOperands() -
                 fusion->getNumResults();
  forkByLines(product->size, parameters);
  product->arrange({units.has_value(), room > 0,
                    units ? kernel::kVectorBytes / units->getOperandBytes() : 4,
                    findInnermost(order, getExtents(op->getResult(0))),
                    units && !units->narrows ? 2 * units->shape.depth : 0,
                    target.computeUnits},
                   parameters);
  size = product->size;
  if (product->isStoredAlongColumns)
    std::swap(size.rows, size.columns);

  choosePacking(units, room, target, parameters);
  Type element =
      scratch ? scratch.getElementType() : getElementType(op->getResult(0));
  Extent results = size.batches * size.rows * size.columns;
  bool maySplit = room > 0 && results.max() <= 1 << 24 && !element.isInteger(1);
  // A tile has only one strand, so its own stores would be scattered.
  size.hasTotals = maySplit && product->strands > 1;
  size.epilogueBytes = scratch ? 0 : countEpilogueBytes(op);
  tile = ContractionTile::choose(size, element, units, maySplit, target,
                                 parameters);
  product->chunk = tile.depth;
  maxBand = parameters.choose("band", 8, 1, 64);
  // No part is left without a step.
  if (size.depth.isStatic() && tile.depth > 0) {
    int64_t steps = std::max<int64_t>(
        ceilDiv(size.depth, tile.slide * tile.depth).getStatic(), 1);
    tile.split = llvm::divideCeilSigned(
        steps, llvm::divideCeilSigned(steps, tile.split));
  }
  parameters.require(
      tile.split == 1 ||
          results.max() * tile.split * 8 <=
              std::min<int64_t>(target.maxStorageBufferRange, 1 << 30),
      "the partial sums of its split to fit a binding");
  if (units)
    tile.ahead = parameters.choose("ahead", chooseAhead(), 0, 4);
}

/// Loads in the epilogue would each be waited for, with few other subgroups to
/// run meanwhile. But loading ahead takes registers, and code for each element.
int64_t TiledProduct::chooseAhead() const {
  int64_t bytes = size.epilogueBytes;
  if (hasTotals() || bytes == 0 || bytes > 8 || getStoredWidth() < 4 ||
      op->getBlock()->getOperations().size() > 32)
    return 0;
  return std::max<int64_t>(4 / bytes, 1);
}

void TiledProduct::choosePacking(const std::optional<MatrixUnits> &units,
                                 int64_t room, const TargetInfo &target,
                                 Parameters &parameters) {
  std::array factors = {&product->rowFactor, &product->columnFactor};
  Shape preferred;
  for (auto [factor, type] : llvm::zip_equal(factors, packedTypes)) {
    Value tensor = factor->getTensor();
    bool gathers = product->gathersColumns && factor == factors.back();
    if (gathers && room > 0)
      type = getCopyType(getGatheredShape(), getElementType(tensor), target);
    else if (factor->canPack() && room > 0)
      type = getCopyType(factor->getPackedShape(),
                         units && units->parts == 1 ? units->operand
                                                    : getElementType(tensor),
                         target);
    // A copy pays if the product is large, and uses each element often.
    int64_t work = flops.estimate() / 2;
    bool isLarge =
        (work >= 1 << 24 && work >= 200 * getVolume(tensor).estimate()) ||
        size.likelyLines >= kManyLines;
    preferred.push_back(type && (gathers || factor->needsPacking()) && isLarge);
    room -= preferred.back() && !tensor.hasOneUse();
  }
  for (auto [packs, type] : llvm::zip_equal(
           parameters.chooseList("pack", preferred, 0, 1), packedTypes)) {
    parameters.require(!packs || type,
                       "to pack only an operand that tiles read as vectors, "
                       "and whose copy can be bound");
    if (!packs)
      type = nullptr;
  }
}
