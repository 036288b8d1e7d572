//===- Views.h - Ops that only move elements ------------------------------===//
//
// Each element of a view's result is one element of an operand. Where that is
// follows from the index alone, or from a comparison or an index tensor.
//
//===----------------------------------------------------------------------===//

#ifndef TUFF_LIB_CODEGEN_VIEWS_H
#define TUFF_LIB_CODEGEN_VIEWS_H

#include "Elemental.h"

namespace tuff {

/// Whether `op` reads its one operand through a fixed map of indices.
bool isIndexMap(mlir::Operation *op);

/// Where such an op reads for the result's element at `index`.
Index mapIndex(IndexContext &context, mlir::Operation *op, const Index &index);

/// Whether `op` is an index map, or picks among operands, or gathers.
bool isView(mlir::Operation *op);

Scalars emitView(Elemental &e, mlir::Operation *op,
                 llvm::ArrayRef<Index> indices);

/// The axis of `tensor`, a value in a fusion, along which the largest input
/// behind it lies contiguously, as far as index maps and pointwise ops tell.
/// With `expected`, inputs that are small or contiguous along it are passed
/// over.
std::optional<size_t>
findContiguousAxis(mlir::Value tensor,
                   std::optional<size_t> expected = std::nullopt);

/// The axis of a product's operand that vectors should run along, and a number
/// of elements that each of its lines starts at a multiple of. That is 0 if the
/// operand is unpacked from something smaller.
std::pair<size_t, int64_t> findVectorAxis(mlir::Value tensor);

/// Whether `op`, which may be null, is the permute that takes axis 1 to the
/// end, or without `toEnd` its opposite.
bool movesChannels(mlir::Operation *op, bool toEnd);

/// For each axis of the results that follow `anchor` in its fusion, the axis of
/// its own result. They differ if the epilogue has a permute.
Shape getStoredOrder(mlir::Operation *anchor);

/// Entry `order[i]` of `items`, for each `i`.
template <typename Items>
Items permute(const Items &items, llvm::ArrayRef<int64_t> order) {
  Items permuted;
  for (int64_t axis : order)
    permuted.push_back(items[axis]);
  return permuted;
}

} // namespace tuff

#endif // TUFF_LIB_CODEGEN_VIEWS_H
