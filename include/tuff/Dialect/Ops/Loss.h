//===- Loss.h - Loss functions --------------------------------------------===//
//
// Declares the ops that Loss.td defines and documents.
//
//===----------------------------------------------------------------------===//

#ifndef TUFF_DIALECT_OPS_LOSS_H
#define TUFF_DIALECT_OPS_LOSS_H

#include "tuff/Dialect/OpBase.h"

#define GET_OP_CLASSES
#include "tuff/Dialect/Ops/Loss.h.inc"

#endif // TUFF_DIALECT_OPS_LOSS_H
