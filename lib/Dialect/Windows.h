//===- Windows.h - Parts that ops with windows share ----------------------===//
//
// Pooling and convolution name their clauses alike, so both read and check
// them here.
//
//===----------------------------------------------------------------------===//

#ifndef TUFF_LIB_DIALECT_WINDOWS_H
#define TUFF_LIB_DIALECT_WINDOWS_H

#include "tuff/Dialect/Interfaces.h"

namespace tuff {

/// Returns the op's list clause `name`, or `fallback` if it has none.
llvm::SmallVector<int64_t> getListOr(mlir::Operation *op, llvm::StringRef name,
                                     llvm::ArrayRef<int64_t> fallback);

/// Returns the op's clause `name`, a list of extents, if it has one.
std::optional<Sizes> getSizes(mlir::Operation *op, llvm::StringRef name);

/// Returns `list`, or `spatialRank` copies of its entry if it has only one.
template <typename T>
llvm::SmallVector<T> repeatPerAxis(llvm::ArrayRef<T> list,
                                   unsigned spatialRank) {
  return list.size() == 1 ? llvm::SmallVector<T>(spatialRank, list.front())
                          : llvm::SmallVector<T>(list);
}

/// Returns the window that the op's clauses give to `kernel`.
Window readWindow(mlir::Operation *op, llvm::ArrayRef<int64_t> kernel,
                  llvm::ArrayRef<int64_t> defaultStride);

/// Checks that the clause `name` has `spatialRank` entries, each in range and
/// at least `least`.
mlir::LogicalResult checkPerAxis(mlir::Operation *op, llvm::StringRef name,
                                 const Sizes &values, unsigned spatialRank,
                                 int64_t least);

/// Checks every list of `window` but its kernel.
mlir::LogicalResult checkWindow(mlir::Operation *op, const Window &window);

/// Checks that `input` is `[N, C, spatial...]` or `[C, spatial...]`, and that
/// no spatial axis is empty.
mlir::LogicalResult checkSpatialInput(mlir::Operation *op,
                                      mlir::RankedTensorType input,
                                      unsigned spatialRank);

/// Returns the product of `extents`, which must not overflow.
mlir::FailureOr<Extent> multiplyExtents(mlir::Operation *op,
                                        const Sizes &extents);

} // namespace tuff

#endif // TUFF_LIB_DIALECT_WINDOWS_H
