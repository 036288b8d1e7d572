//===- Empty.h - Tensors with no elements ---------------------------------===//
//
// No kernel computes an empty tensor, so passes put a constant in its place.
//
//===----------------------------------------------------------------------===//

#ifndef TUFF_TRANSFORMS_EMPTY_H
#define TUFF_TRANSFORMS_EMPTY_H

#include "mlir/IR/Builders.h"

namespace tuff {

/// `type` has a static extent of 0. With a `?` too, the constant is reshaped.
mlir::Value buildEmptyTensor(mlir::OpBuilder &builder, mlir::Location loc,
                             mlir::Type type);

} // namespace tuff

#endif // TUFF_TRANSFORMS_EMPTY_H
