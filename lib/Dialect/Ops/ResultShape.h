//===- ResultShape.h - Ops whose result type alone gives the shape --------===//

#ifndef TUFF_LIB_DIALECT_OPS_RESULTSHAPE_H
#define TUFF_LIB_DIALECT_OPS_RESULTSHAPE_H

#include "ShapeRules.h"

namespace tuff {

/// Returns the type of the result of `op`, whose extents must all be known.
inline mlir::FailureOr<TensorTypes> takeResultType(mlir::Operation *op) {
  mlir::RankedTensorType type = getTensorType(op->getResult(0));
  if (!type.hasStaticShape())
    return op->emitOpError()
           << "expects a result whose extents are known, but got " << type;
  return TensorTypes{type};
}

} // namespace tuff

#endif // TUFF_LIB_DIALECT_OPS_RESULTSHAPE_H
