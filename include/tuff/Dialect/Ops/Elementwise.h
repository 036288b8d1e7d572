//===- Elementwise.h - Arithmetic on each element -------------------------===//
//
// Declares the ops that Elementwise.td defines and documents.
//
//===----------------------------------------------------------------------===//

#ifndef TUFF_DIALECT_OPS_ELEMENTWISE_H
#define TUFF_DIALECT_OPS_ELEMENTWISE_H

#include "tuff/Dialect/OpBase.h"

#define GET_OP_CLASSES
#include "tuff/Dialect/Ops/Elementwise.h.inc"

#endif // TUFF_DIALECT_OPS_ELEMENTWISE_H
