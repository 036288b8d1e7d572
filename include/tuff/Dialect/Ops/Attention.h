//===- Attention.h - Attention --------------------------------------------===//
//
// Declares the ops that Attention.td defines and documents.
//
//===----------------------------------------------------------------------===//

#ifndef TUFF_DIALECT_OPS_ATTENTION_H
#define TUFF_DIALECT_OPS_ATTENTION_H

#include "tuff/Dialect/OpBase.h"

#define GET_OP_CLASSES
#include "tuff/Dialect/Ops/Attention.h.inc"

namespace tuff {

/// Whether attention's operands have the same leading axes, but that `key` and
/// `value` may both have fewer heads if they are `grouped`.
bool hasMatchingBatches(mlir::Value query, mlir::Value key, mlir::Value value,
                        bool grouped);

} // namespace tuff

#endif // TUFF_DIALECT_OPS_ATTENTION_H
