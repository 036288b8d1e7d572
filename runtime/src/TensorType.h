//===- TensorType.h - Sizes and names of tensor types ---------------------===//

#ifndef TUFF_RUNTIME_SRC_TENSORTYPE_H
#define TUFF_RUNTIME_SRC_TENSORTYPE_H

#include "tuff/runtime.h"

#include <span>
#include <string>

namespace tuff::impl {

struct ElementInfo {
  const char *name;
  size_t size;
};

/// Gives a null name and no size for an unknown type.
ElementInfo getElementInfo(tuff_element_type element);

inline std::span<const int64_t> getExtents(const tuff_tensor_type &type) {
  return {type.extents, type.rank};
}

/// Returns the bytes of a tensor. Fails unless `type` is valid and static.
uint64_t getByteSize(const tuff_tensor_type &type);

/// Spells a valid type as MLIR does: tensor<2x?xf32>.
std::string toString(const tuff_tensor_type &type);

/// Whether `actual` is `declared`, apart from the latter's dynamic extents.
bool matches(const tuff_tensor_type &actual, const tuff_tensor_type &declared);

} // namespace tuff::impl

#endif // TUFF_RUNTIME_SRC_TENSORTYPE_H
