//===- Pooling.h - Pooling and its gradients ------------------------------===//
//
// Declares the ops that Pooling.td defines and documents.
//
//===----------------------------------------------------------------------===//

#ifndef TUFF_DIALECT_OPS_POOLING_H
#define TUFF_DIALECT_OPS_POOLING_H

#include "tuff/Dialect/OpBase.h"

#define GET_OP_CLASSES
#include "tuff/Dialect/Ops/Pooling.h.inc"

#endif // TUFF_DIALECT_OPS_POOLING_H
