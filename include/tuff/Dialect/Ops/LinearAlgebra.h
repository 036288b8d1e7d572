//===- LinearAlgebra.h - Linear algebra -----------------------------------===//
//
// Declares the ops that LinearAlgebra.td defines and documents.
//
//===----------------------------------------------------------------------===//

#ifndef TUFF_DIALECT_OPS_LINEARALGEBRA_H
#define TUFF_DIALECT_OPS_LINEARALGEBRA_H

#include "tuff/Dialect/OpBase.h"

#define GET_OP_CLASSES
#include "tuff/Dialect/Ops/LinearAlgebra.h.inc"

#endif // TUFF_DIALECT_OPS_LINEARALGEBRA_H
