//===- Shape.h - Constants and changes of shape ---------------------------===//
//
// Declares the ops that Shape.td defines and documents.
//
//===----------------------------------------------------------------------===//

#ifndef TUFF_DIALECT_OPS_SHAPE_H
#define TUFF_DIALECT_OPS_SHAPE_H

#include "tuff/Dialect/OpBase.h"

#define GET_OP_CLASSES
#include "tuff/Dialect/Ops/Shape.h.inc"

#endif // TUFF_DIALECT_OPS_SHAPE_H
