//===- Loop.cpp - Kernels whose threads work alone ------------------------===//
//
// The schedule of elementwise ops, small windows and pooling gradients. A tile
// lets a thread use wide accesses, and load once what its windows share.
//
//===----------------------------------------------------------------------===//

#include "Emitters/Loop.h"

#include "Folds/Fold.h"
#include "Views.h"

#include "tuff/Dialect/Interfaces.h"
#include "tuff/Dialect/Ops/Convolution.h"

#include "mlir/Dialect/Utils/IndexingUtils.h"

#include <numeric>

using namespace mlir;
using namespace tuff;

static constexpr int64_t kMaxTileVolume = 256;

static Extents getTileCounts(ArrayRef<Extent> shape, ArrayRef<int64_t> tile) {
  if (tile.size() == 1)
    return {ceilDiv(getVolume(shape), tile[0])};
  Extents counts;
  for (auto [extent, part] : llvm::zip_equal(shape, tile))
    counts.push_back(ceilDiv(extent, part));
  return counts;
}

/// The patches along each axis, then the tiles along each axis of a patch.
static Extents getThreadShape(const LoopTiling &tiling) {
  Extents counts = getTileCounts(tiling.shape, tiling.tile);
  if (tiling.patch.empty())
    return counts;
  counts = getTileCounts(counts, tiling.patch);
  llvm::append_range(counts, tiling.patch);
  return counts;
}

LaunchSize LoopTiling::getLaunchSize() const {
  return {workgroupSize,
          ceilDiv(getVolume(getThreadShape(*this)), workgroupSize)};
}

void LoopTiling::forEachTile(
    KernelBuilder &builder,
    function_ref<void(ArrayRef<Index>, ArrayRef<Guard>)> body,
    const Extent &firstWorkgroup) const {
  Extents counts = getThreadShape(*this);
  bool isRun = tile.size() == 1;
  Extents space = isRun ? Extents{getVolume(shape)} : shape;
  auto emitTile = [&](IndexExpr number) {
    Index corner = unflatten(number, counts);
    for (auto [axis, extent] : llvm::enumerate(patch))
      corner[axis] = corner[axis] * extent + corner[patch.size() + axis];
    corner.truncate(tile.size());
    SmallVector<Index> indices;
    SmallVector<Guard> guards;
    for (int64_t element = 0; element < getVolume(tile); ++element) {
      Index index =
          unflatten(builder.getIndexContext().constant(element), tile);
      for (auto [at, first, extent] : llvm::zip_equal(index, corner, tile))
        at = first * extent + at;
      Guard guard = isInside(index, space);
      if (guard.isNever())
        continue;
      guards.push_back(guard);
      indices.push_back(isRun ? unflatten(index[0], shape) : index);
    }
    body(indices, guards);
  };

  // A last, short run gets code of its own, so that the others need no guards.
  IndexExpr thread =
      (builder.getWorkgroupId() - firstWorkgroup) * workgroupSize +
      builder.getThreadId();
  Extent total = getVolume(counts);
  Extent regular = isRun ? floorDiv(space[0], tile[0]) : total;
  builder.whenInRange(thread, 0, regular - 1, emitTile);
  builder.whenInRange(thread, regular, total - 1, [&](IndexExpr) {
    emitTile(builder.getIndexContext().constant(regular));
  });
}

FailureOr<Scalars> LoopTiling::emitFusion(const LaunchSite &site,
                                          StringRef role,
                                          const Fold *fold) const {
  Launch launch(site, role, getLaunchSize());
  launch.elemental.unrollLimit = unroll;
  Scalars buffers = launch.addFusionResults();
  forEachTile(
      launch.builder, [&](ArrayRef<Index> indices, ArrayRef<Guard> guards) {
        if (fold) {
          Operation *anchor = getAnchor(site.fusion);
          auto back = invertPermutationVector(getStoredOrder(anchor));
          launch.elemental.runFold(
              anchor, *fold, llvm::map_to_vector(indices, [&](const Index &at) {
                return permute(at, back);
              }));
        }
        launch.writeRoots(buffers, indices, guards);
      });
  return launch.finish();
}

/// The widest vector of any of the fusion's results.
static int64_t getResultWidth(kernel::FusionOp fusion) {
  int64_t width = 1;
  for (Type type : fusion.getResultTypes())
    width = std::max(width, kernel::getMaxVectorWidth(cast<ShapedType>(type)));
  return width;
}

int64_t tuff::getElementwiseWidth(kernel::FusionOp fusion) {
  // One vector of the widest type, as a second would leave each access half of
  // every sector; but whole words of the results.
  int64_t width = kernel::kVectorBytes,
          volume = getVolume(fusion.getResult(0)).estimate();
  for (Value input : fusion.getInputs())
    if (getVolume(input).estimate() >= volume)
      width = std::min(
          width, kernel::getMaxVectorWidth(cast<ShapedType>(input.getType())));
  for (Type type : fusion.getResultTypes())
    width = std::min(width, kernel::getMaxVectorWidth(cast<ShapedType>(type)));
  return std::max(width, getResultWidth(fusion) / 4);
}

/// For a result whose channels are innermost: a vector of them, for whole
/// periods of a few pixels.
static Shape getChannelsLastTile(kernel::FusionOp fusion, Shape periods) {
  Extents shape = getExtents(fusion.getResult(0));
  size_t last = shape.size() - 1;
  Shape tile(shape.size(), 1);
  // Indices are wider than what is pooled.
  int64_t width = std::min<int64_t>(getResultWidth(fusion), 8);
  if (fusion.getNumResults() > 1 && isa<PoolingOpInterface>(getAnchor(fusion)))
    width = 4;
  tile[last] = shape[last].max() < 8
                   ? std::max<int64_t>(shape[last].max(), 1)
                   : std::gcd(shape[last].getKnownDivisor(), width);
  periods[last - 1] = std::max<int64_t>(periods[last - 1], 2);
  for (size_t axis = last; axis-- > 0;)
    if (getVolume(tile) * periods[axis] <= 32)
      tile[axis] = std::min(periods[axis], shape[axis].max());
  return tile;
}

Shape tuff::getWindowTile(kernel::FusionOp fusion, const Fold &fold,
                          const TargetInfo &target) {
  Extents shape = getExtents(fusion.getResult(0));
  Shape tile(shape.size(), 1);
  if (shape.size() < 2)
    return tile;
  size_t last = shape.size() - 1;
  Operation *anchor = getAnchor(fusion);
  Shape order = getStoredOrder(anchor), periods = permute(fold.periods, order);
  if (std::cmp_not_equal(order.back(), last))
    return getChannelsLastTile(fusion, periods);
  // The windows of a depthwise convolution overlap so much that a large tile
  // saves most of their loads.
  int64_t steps = getVolume(fold.extents).estimate();
  bool overlaps = isa<ConvOpInterface, ConvTransposeOpInterface>(anchor) &&
                  steps >= 9 && steps <= 64;

  // Whole periods, unless strides are so long that this would be unwieldy.
  // Along rows that allow no vector stores, neighbours must write side by side.
  for (size_t axis = shape.size(); axis-- > 0;)
    if (getVolume(tile) * periods[axis] <= 32 &&
        (axis != last || shape[last].isMultipleOf(periods[last])))
      tile[axis] = std::min(periods[axis], shape[axis].max());

  auto tryDouble = [&](size_t axis) {
    Shape larger = tile;
    larger[axis] *= 2;
    bool fits = shape[axis].isMultipleOf(larger[axis]) ||
                (axis != last && shape[axis].estimate() >= 8 * larger[axis]);
    if (!fits ||
        getVolume(larger) >
            (overlaps ? 1024 : 128) / std::max<int64_t>(steps, 1) ||
        getVolume(getTileCounts(shape, larger)).estimate() <
            target.computeUnits * 512)
      return false;
    tile = larger;
    return true;
  };
  // A forward window mostly reads, and gains from a wide tile only if its input
  // allows vectors. Other folds mostly write: one vector a row is fastest, as a
  // second would leave each store half of every sector.
  bool isForward = isa<PoolingOpInterface>(anchor) && fold.asSplittable();
  int64_t width = getResultWidth(fusion);
  if (isForward)
    width = getExtents(anchor->getOperand(0)).back().isMultipleOf(4) ? 4 : 1;
  while (tile[last] < width && tryDouble(last))
    continue;
  int64_t volume = overlaps ? 16 : 8;
  while (getVolume(tile) < (isForward || tile[last] == 1 ? 4 : volume) &&
         tryDouble(last - 1))
    continue;
  return tile;
}

static int64_t chooseWorkgroupSize(const TargetInfo &target,
                                   Parameters &parameters) {
  return parameters.choosePowerOfTwo("workgroup", 128, 1,
                                     target.maxWorkgroupSize);
}

LoopTiling LoopTiling::choose(kernel::FusionOp fusion,
                              ArrayRef<int64_t> preferredTile,
                              const TargetInfo &target,
                              Parameters &parameters) {
  LoopTiling tiling{
      getExtents(fusion.getResult(0)),
      parameters.chooseList("tile", preferredTile, 1, kMaxTileVolume),
      chooseWorkgroupSize(target, parameters)};
  uint64_t volume = 1;
  for (uint64_t extent : tiling.tile)
    volume = llvm::SaturatingMultiply(volume, extent);
  if (!parameters.require(volume <= kMaxTileVolume,
                          "a tile of at most " + Twine(kMaxTileVolume) +
                              " elements, but got " + Twine(volume)))
    volume = 1;
  int64_t steps =
      std::clamp<int64_t>(1024 / static_cast<int64_t>(volume), 4, 64);
  tiling.unroll = parameters.choose("unroll", steps, 1, 256);
  return tiling;
}

namespace {
struct LoopEmitter final : Emitter {
  LoopEmitter(LoopTiling tiling, StringRef role)
      : tiling(std::move(tiling)), role(role) {}
  FailureOr<Scalars> emit(const LaunchSite &site) const override {
    return tiling.emitFusion(site, role);
  }
  LoopTiling tiling;
  StringRef role;
};
} // namespace

std::unique_ptr<Emitter> tuff::createTiledEmitter(LoopTiling tiling,
                                                  StringRef role) {
  return std::make_unique<LoopEmitter>(std::move(tiling), role);
}

std::unique_ptr<Emitter> tuff::createLoopEmitter(kernel::FusionOp fusion,
                                                 const TargetInfo &target,
                                                 Parameters &parameters) {
  Extents shape = getExtents(fusion.getResult(0));
  if (!parameters.require(llvm::all_of(fusion.getResults(),
                                       [&](Value result) {
                                         return getExtents(result) == shape;
                                       }),
                          "results of one shape"))
    return nullptr;

  Operation *anchor = getAnchor(fusion);
  if (!anchor)
    return createTiledEmitter(
        LoopTiling{shape,
                   {parameters.choose("tile", getElementwiseWidth(fusion), 1,
                                      kMaxTileVolume)},
                   chooseWorkgroupSize(target, parameters)},
        "loop");

  std::unique_ptr<Fold> fold = Fold::get(anchor);
  Shape tile = hasResultsShapedLike(fusion, anchor)
                   ? getWindowTile(fusion, *fold, target)
                   : Shape(shape.size(), 1);
  return createTiledEmitter(
      LoopTiling::choose(fusion, tile, target, parameters), "loop");
}
