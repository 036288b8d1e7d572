//===- Creation.h - Tensors made from nothing but a shape -----------------===//
//
// Declares the ops that Creation.td defines and documents.
//
//===----------------------------------------------------------------------===//

#ifndef TUFF_DIALECT_OPS_CREATION_H
#define TUFF_DIALECT_OPS_CREATION_H

#include "tuff/Dialect/OpBase.h"

#define GET_OP_CLASSES
#include "tuff/Dialect/Ops/Creation.h.inc"

#endif // TUFF_DIALECT_OPS_CREATION_H
