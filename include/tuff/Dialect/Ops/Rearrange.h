//===- Rearrange.h - Views composed of other views ------------------------===//
//
// Declares the ops that Rearrange.td defines and documents.
//
//===----------------------------------------------------------------------===//

#ifndef TUFF_DIALECT_OPS_REARRANGE_H
#define TUFF_DIALECT_OPS_REARRANGE_H

#include "tuff/Dialect/OpBase.h"

#define GET_OP_CLASSES
#include "tuff/Dialect/Ops/Rearrange.h.inc"

#endif // TUFF_DIALECT_OPS_REARRANGE_H
