//===- Activation.h - Activation functions --------------------------------===//
//
// Declares the ops that Activation.td defines and documents.
//
//===----------------------------------------------------------------------===//

#ifndef TUFF_DIALECT_OPS_ACTIVATION_H
#define TUFF_DIALECT_OPS_ACTIVATION_H

#include "tuff/Dialect/OpBase.h"

#define GET_OP_CLASSES
#include "tuff/Dialect/Ops/Activation.h.inc"

#endif // TUFF_DIALECT_OPS_ACTIVATION_H
