//===- Lookup.h - Ops composed of gathers and scatters --------------------===//
//
// Declares the ops that Lookup.td defines and documents.
//
//===----------------------------------------------------------------------===//

#ifndef TUFF_DIALECT_OPS_LOOKUP_H
#define TUFF_DIALECT_OPS_LOOKUP_H

#include "tuff/Dialect/OpBase.h"

#define GET_OP_CLASSES
#include "tuff/Dialect/Ops/Lookup.h.inc"

#endif // TUFF_DIALECT_OPS_LOOKUP_H
