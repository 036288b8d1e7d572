//===- ExtentLimits.h - How intricate a tensor's extents may be -----------===//

#ifndef TUFF_LIB_DIALECT_EXTENTLIMITS_H
#define TUFF_LIB_DIALECT_EXTENTLIMITS_H

#include "mlir/IR/Operation.h"
#include "tuff/Index/Extent.h"

namespace tuff {

/// A chain of ops can double or square the length of an extent at each step, so
/// `op` is refused before that takes all memory.
mlir::LogicalResult checkExtentLengths(mlir::Operation *op,
                                       llvm::ArrayRef<Extent> extents);

} // namespace tuff

#endif // TUFF_LIB_DIALECT_EXTENTLIMITS_H
