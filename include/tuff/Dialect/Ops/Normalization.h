//===- Normalization.h - Normalization layers -----------------------------===//
//
// Declares the ops that Normalization.td defines and documents.
//
//===----------------------------------------------------------------------===//

#ifndef TUFF_DIALECT_OPS_NORMALIZATION_H
#define TUFF_DIALECT_OPS_NORMALIZATION_H

#include "tuff/Dialect/OpBase.h"

#define GET_OP_CLASSES
#include "tuff/Dialect/Ops/Normalization.h.inc"

#endif // TUFF_DIALECT_OPS_NORMALIZATION_H
