//===- Reduction.h - Reductions along axes --------------------------------===//
//
// Declares the ops that Reduction.td defines and documents.
//
//===----------------------------------------------------------------------===//

#ifndef TUFF_DIALECT_OPS_REDUCTION_H
#define TUFF_DIALECT_OPS_REDUCTION_H

#include "tuff/Dialect/OpBase.h"

#define GET_OP_CLASSES
#include "tuff/Dialect/Ops/Reduction.h.inc"

#endif // TUFF_DIALECT_OPS_REDUCTION_H
