//===- Weights.h - Constants that are kept in files -----------------------===//
//
// Declares the op that Weights.td defines and documents.
//
//===----------------------------------------------------------------------===//

#ifndef TUFF_DIALECT_OPS_WEIGHTS_H
#define TUFF_DIALECT_OPS_WEIGHTS_H

#include "tuff/Dialect/OpBase.h"

#define GET_OP_CLASSES
#include "tuff/Dialect/Ops/Weights.h.inc"

#endif // TUFF_DIALECT_OPS_WEIGHTS_H
