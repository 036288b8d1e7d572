//===- Statistics.h - Reductions composed of other reductions -------------===//
//
// Declares the ops that Statistics.td defines and documents.
//
//===----------------------------------------------------------------------===//

#ifndef TUFF_DIALECT_OPS_STATISTICS_H
#define TUFF_DIALECT_OPS_STATISTICS_H

#include "tuff/Dialect/OpBase.h"

#define GET_OP_CLASSES
#include "tuff/Dialect/Ops/Statistics.h.inc"

#endif // TUFF_DIALECT_OPS_STATISTICS_H
