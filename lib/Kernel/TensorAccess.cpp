//===- TensorAccess.cpp - A kernel's reads and writes of tensors ----------===//
//
// Merges accesses to single elements into vectors.
//
//===----------------------------------------------------------------------===//

#include "tuff/Kernel/TensorAccess.h"

#include "tuff/Kernel/Ops.h"

#include "llvm/ADT/SetOperations.h"

using namespace mlir;
using namespace tuff;

static Value emitPosition(KernelBuilder &builder, IndexExpr vector,
                          ShapedType type) {
  return kernel::isAddressable(type) ? builder.emit(vector)
                                     : builder.emitWide(vector);
}

Value TensorAccess::getInputBuffer(Value tensor) {
  Value &buffer = inputBuffers[tensor];
  if (!buffer) {
    buffer =
        builder.insertBuffer(inputs.size(), cast<ShapedType>(tensor.getType()));
    inputs.push_back(tensor);
  }
  return buffer;
}

Value TensorAccess::addResult(ShapedType type) {
  resultTypes.push_back(type);
  return resultBuffers.emplace_back(
      builder.insertBuffer(inputs.size() + resultTypes.size() - 1, type));
}

Value TensorAccess::read(Value tensor, IndexExpr offset) {
  auto type = cast<ShapedType>(tensor.getType());
  Extent size = getVolume(type);
  if (size == 0)
    return builder.zero(kernel::getScalarType(type));

  // A width of 1 always succeeds.
  for (int64_t width = kernel::getMaxVectorWidth(type);; width /= 2) {
    std::optional<VectorLane> place = findVectorLane(offset, width);
    if (!place)
      continue;
    auto [vector, lane] = *place;
    Extent count = floorDiv(size, width);
    bool mayPassEnd = !vector.isBelow(count);
    // The elements after the last whole vector need a narrower access.
    if (!size.isMultipleOf(width) && (mayPassEnd || count == 0))
      continue;
    readOffsets[tensor].insert({builder.getParty(), offset.getNode()});

    Scalars &lanes = loaded[{tensor, vector.getNode(), width}];
    if (lanes.empty() || !builder.isInScope(lanes.front())) {
      Value position = emitPosition(builder, vector, type);
      if (!vector.isNonNegative() || mayPassEnd) {
        // Even an empty tensor has a vector's worth of memory.
        Extent last = max(count, 1) - 1;
        position = builder.apply(
            ScalarOp::MinU, position,
            last.isStatic() ? builder.integer(last.min(), position.getType())
                            : builder.emit(last));
      }
      if (written.contains(offset.getNode()))
        readLate.insert(tensor);
      lanes = builder.load(getInputBuffer(tensor), position, width);
    }
    return lanes[lane];
  }
}

/// Writes elements whose guards hold.
void TensorAccess::writeVectors(Value buffer, ArrayRef<ElementWrite> elements) {
  DenseMap<const IndexNode *, Value> pending;
  for (const ElementWrite &element : elements)
    pending[element.offset.getNode()] = element.value;

  auto type = cast<ShapedType>(buffer.getType());
  int64_t widest = kernel::getMaxVectorWidth(type);
  for (int64_t width = widest; width > 0; width /= 2) {
    for (const ElementWrite &first : elements) {
      std::optional<VectorLane> place = findVectorLane(first.offset, width);
      if (!place || place->lane != 0)
        continue;
      Scalars lanes;
      for (int64_t lane = 0; lane < width; ++lane)
        lanes.push_back(pending.lookup((first.offset + lane).getNode()));
      if (llvm::is_contained(lanes, Value()))
        continue;
      builder.store(buffer, emitPosition(builder, place->vector, type), lanes);
      for (int64_t lane = 0; lane < width; ++lane)
        pending.erase((first.offset + lane).getNode());
    }
  }
}

SmallVector<int64_t> TensorAccess::getInPlacePairs() const {
  SmallVector<int64_t> pairs;
  for (auto [result, buffer] : llvm::enumerate(resultBuffers)) {
    auto owned = ownedOffsets.find(buffer);
    if (owned == ownedOffsets.end())
      continue;
    auto type = cast<ShapedType>(resultTypes[result]);
    for (auto [input, tensor] : llvm::enumerate(inputs)) {
      auto source = cast<ShapedType>(tensor.getType());
      if (kernel::getElementSize(source) == kernel::getElementSize(type) &&
          getVolume(source) == getVolume(type) && !readLate.contains(tensor) &&
          llvm::set_is_subset(readOffsets.at(tensor), owned->second))
        pairs.append(
            {static_cast<int64_t>(input), static_cast<int64_t>(result)});
    }
  }
  return pairs;
}

void TensorAccess::write(Value buffer, ArrayRef<ElementWrite> elements,
                         bool isOwner) {
  for (const ElementWrite &element : elements) {
    written.insert(element.offset.getNode());
    if (isOwner)
      ownedOffsets[buffer].insert(
          {builder.getParty(), element.offset.getNode()});
  }
  SmallVector<ElementWrite> left(elements);
  while (!left.empty()) {
    Guard guard = left.front().guard;
    auto sharesGuard = [&](const ElementWrite &element) {
      return element.guard == guard;
    };
    builder.when(guard, [&] {
      writeVectors(buffer, llvm::filter_to_vector(left, sharesGuard));
    });
    llvm::erase_if(left, sharesGuard);
  }
}
