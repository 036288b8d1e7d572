//===- Quantization.h - Quantization --------------------------------------===//
//
// Declares the ops that Quantization.td defines and documents.
//
//===----------------------------------------------------------------------===//

#ifndef TUFF_DIALECT_OPS_QUANTIZATION_H
#define TUFF_DIALECT_OPS_QUANTIZATION_H

#include "tuff/Dialect/OpBase.h"

#define GET_OP_CLASSES
#include "tuff/Dialect/Ops/Quantization.h.inc"

#endif // TUFF_DIALECT_OPS_QUANTIZATION_H
