//===- PoolingComposites.h - Adaptive max pooling and unpooling -----------===//
//
// The shape rules and decompositions that Pooling.td calls, for any spatial
// rank.
//
//===----------------------------------------------------------------------===//

#ifndef TUFF_LIB_DIALECT_OPS_POOLINGCOMPOSITES_H
#define TUFF_LIB_DIALECT_OPS_POOLINGCOMPOSITES_H

#include "mlir/IR/Builders.h"
#include "tuff/Dialect/Interfaces.h"

namespace tuff {

mlir::FailureOr<TensorTypes> computeAdaptiveMaxPoolTypes(mlir::Operation *op,
                                                         unsigned rank);
Decomposition decomposeAdaptiveMaxPool(mlir::OpBuilder &builder,
                                       mlir::Operation *op, unsigned rank);

mlir::FailureOr<TensorTypes>
computeAdaptiveMaxPoolBackwardTypes(mlir::Operation *op, unsigned rank);
Decomposition decomposeAdaptiveMaxPoolBackward(mlir::OpBuilder &builder,
                                               mlir::Operation *op,
                                               unsigned rank);

mlir::FailureOr<TensorTypes> computeMaxUnpoolTypes(mlir::Operation *op,
                                                   unsigned rank);
Decomposition decomposeMaxUnpool(mlir::OpBuilder &builder, mlir::Operation *op,
                                 unsigned rank);

} // namespace tuff

#endif // TUFF_LIB_DIALECT_OPS_POOLINGCOMPOSITES_H
