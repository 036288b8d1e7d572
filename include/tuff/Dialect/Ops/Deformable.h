//===- Deformable.h - Deformable convolution ------------------------------===//
//
// Declares the ops that Deformable.td defines and documents.
//
//===----------------------------------------------------------------------===//

#ifndef TUFF_DIALECT_OPS_DEFORMABLE_H
#define TUFF_DIALECT_OPS_DEFORMABLE_H

#include "tuff/Dialect/OpBase.h"

#define GET_OP_CLASSES
#include "tuff/Dialect/Ops/Deformable.h.inc"

#endif // TUFF_DIALECT_OPS_DEFORMABLE_H
