//===- Random.h - Random numbers ------------------------------------------===//
//
// Declares the ops that Random.td defines and documents.
//
//===----------------------------------------------------------------------===//

#ifndef TUFF_DIALECT_OPS_RANDOM_H
#define TUFF_DIALECT_OPS_RANDOM_H

#include "tuff/Dialect/OpBase.h"

#define GET_OP_CLASSES
#include "tuff/Dialect/Ops/Random.h.inc"

#endif // TUFF_DIALECT_OPS_RANDOM_H
