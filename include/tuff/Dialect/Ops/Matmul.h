//===- Matmul.h - Matrix products and linear layers -----------------------===//
//
// Declares the ops that Matmul.td defines and documents.
//
//===----------------------------------------------------------------------===//

#ifndef TUFF_DIALECT_OPS_MATMUL_H
#define TUFF_DIALECT_OPS_MATMUL_H

#include "tuff/Dialect/OpBase.h"

#define GET_OP_CLASSES
#include "tuff/Dialect/Ops/Matmul.h.inc"

#endif // TUFF_DIALECT_OPS_MATMUL_H
