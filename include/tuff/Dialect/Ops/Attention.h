//===- Attention.h - Attention --------------------------------------------===//
//
// Declares the ops that Attention.td defines and documents.
//
//===----------------------------------------------------------------------===//

#ifndef TUFF_DIALECT_OPS_ATTENTION_H
#define TUFF_DIALECT_OPS_ATTENTION_H

#include "tuff/Dialect/OpBase.h"

#define GET_OP_CLASSES
#include "tuff/Dialect/Ops/Attention.h.inc"

#endif // TUFF_DIALECT_OPS_ATTENTION_H
