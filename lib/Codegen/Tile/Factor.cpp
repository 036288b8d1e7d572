//===- Factor.cpp - An operand of a product -------------------------------===//

#include "Tile/Factor.h"

#include "Emitters/Loop.h"
#include "Views.h"

#include <numeric>

using namespace mlir;
using namespace tuff;

Extent Factor::getLength(size_t along) const {
  return floorDiv(getExtents(tensor)[along], along == groupAxis ? groups : 1);
}

bool Factor::isVectorized(size_t along) const {
  auto [contiguous, alignment] = findVectorAxis(tensor);
  return contiguous == along && alignment % 4 == 0 &&
         (along != groupAxis || groups == 1 ||
          getLength(along).isMultipleOf(4));
}

Extent Factor::setVectorAxis(size_t along, int64_t width) {
  axis = along;
  Extent length = getLength(along);
  return paddedLength = alignTo(
             length, length.max() <= 4 ? std::min<int64_t>(width, 4) : width);
}

Extents Factor::getPackedShape() const {
  Extents shape = getExtents(tensor);
  size_t along = axis.value_or(0);
  return {getVolume(ArrayRef(shape).take_front(along)),
          getVolume(ArrayRef(shape).drop_front(along + 1)),
          along == groupAxis ? groups : 1, paddedLength};
}

RankedTensorType tuff::getCopyType(const Extents &shape, Type element,
                                   const TargetInfo &target) {
  RankedTensorType type = makeTensorType(shape, element);
  bool fits = !type.hasStaticShape() ||
              (kernel::isAddressable(type) && type.getNumElements() > 0 &&
               kernel::getByteSize(type) <= target.maxStorageBufferRange);
  return fits ? type : nullptr;
}

LogicalResult Factor::pack(const LaunchSite &site, RankedTensorType type) {
  Extents shape = getPackedShape(), source = getExtents(tensor);
  size_t along = axis.value_or(0);
  int64_t width =
      std::gcd(kernel::getMaxVectorWidth(type), paddedLength.getKnownDivisor());
  LoopTiling tiling{shape, {1, 1, 1, width}, 128};
  // As in a transposition, a thread takes a block, and neighbours a patch.
  if (findVectorAxis(tensor).first > along) {
    tiling.tile[1] = std::gcd<int64_t>(shape[1].getKnownDivisor(), 4);
    auto wide = static_cast<int64_t>(
        std::min<uint64_t>(llvm::bit_floor<uint64_t>(std::max<int64_t>(
                               paddedLength.estimate() / width, 1)),
                           4));
    tiling.patch = {
        1,
        std::min<int64_t>(ceilDiv(shape[1], tiling.tile[1]).max(), 32 / wide),
        1, wide};
  }
  Launch launch(site, "pack", tiling.getLaunchSize());
  KernelBuilder &builder = launch.builder;
  Value buffer = launch.access.addResult(type);
  Extent length = getLength(along);
  tiling.forEachTile(builder, [&](ArrayRef<Index> indices,
                                  ArrayRef<Guard> guards) {
    SmallVector<ElementWrite> writes;
    for (auto [at, guard] : llvm::zip_equal(indices, guards)) {
      Index index = unflatten(at[0], ArrayRef(source).take_front(along));
      index.push_back(at[2] * length + at[3]);
      index.append(unflatten(at[1], ArrayRef(source).drop_front(along + 1)));
      Value value = launch.elemental.emit(tensor, index);
      writes.push_back({flatten(builder.getIndexContext(), at, shape),
                        builder.select(Guard::below(at[3], length), value,
                                       builder.zero(value.getType())),
                        guard});
    }
    launch.access.write(buffer, writes);
  });
  FailureOr<Scalars> results = launch.finish();
  if (succeeded(results))
    packed = results->front();
  return results;
}

Value Factor::read(Elemental &e, Index index, IndexExpr group) const {
  bool keepsGroups = packed && axis == groupAxis;
  if (groups > 1 && !keepsGroups)
    index[groupAxis] = group * getLength(groupAxis) + index[groupAxis];
  if (!packed)
    return e.emit(tensor, index);
  IndexContext &context = e.builder.getIndexContext();
  Extents source = getExtents(tensor);
  size_t along = axis.value_or(0);
  return e.emit(packed,
                Index{flatten(context, ArrayRef(index).take_front(along),
                              ArrayRef(source).take_front(along)),
                      flatten(context, ArrayRef(index).drop_front(along + 1),
                              ArrayRef(source).drop_front(along + 1)),
                      keepsGroups && groups > 1 ? group : e.constant(0),
                      index[along]});
}

Guard Factor::isReal(size_t along, IndexExpr at, const Extent &padded) const {
  if (padded == getLength(along) ||
      (packed && axis == along && padded == paddedLength))
    return {};
  return Guard::below(at, getLength(along));
}
