//===- Sort.h - Scans and sorts along an axis -----------------------------===//
//
// Declares the ops that Sort.td defines and documents.
//
//===----------------------------------------------------------------------===//

#ifndef TUFF_DIALECT_OPS_SORT_H
#define TUFF_DIALECT_OPS_SORT_H

#include "tuff/Dialect/OpBase.h"

#define GET_OP_CLASSES
#include "tuff/Dialect/Ops/Sort.h.inc"

#endif // TUFF_DIALECT_OPS_SORT_H
