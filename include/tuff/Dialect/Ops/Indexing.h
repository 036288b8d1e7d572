//===- Indexing.h - Gathers and scatters along an axis --------------------===//
//
// Declares the ops that Indexing.td defines and documents.
//
//===----------------------------------------------------------------------===//

#ifndef TUFF_DIALECT_OPS_INDEXING_H
#define TUFF_DIALECT_OPS_INDEXING_H

#include "tuff/Dialect/OpBase.h"

#define GET_OP_CLASSES
#include "tuff/Dialect/Ops/Indexing.h.inc"

#endif // TUFF_DIALECT_OPS_INDEXING_H
