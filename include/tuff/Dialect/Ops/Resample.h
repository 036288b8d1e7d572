//===- Resample.h - Resizing and sampling images --------------------------===//
//
// Declares the ops that Resample.td defines and documents.
//
//===----------------------------------------------------------------------===//

#ifndef TUFF_DIALECT_OPS_RESAMPLE_H
#define TUFF_DIALECT_OPS_RESAMPLE_H

#include "tuff/Dialect/OpBase.h"

#define GET_OP_CLASSES
#include "tuff/Dialect/Ops/Resample.h.inc"

#endif // TUFF_DIALECT_OPS_RESAMPLE_H
