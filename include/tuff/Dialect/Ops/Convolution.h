//===- Convolution.h - Convolutions ---------------------------------------===//
//
// Declares the ops that Convolution.td defines and documents, and the
// interface of ConvInterface.td.
//
//===----------------------------------------------------------------------===//

#ifndef TUFF_DIALECT_OPS_CONVOLUTION_H
#define TUFF_DIALECT_OPS_CONVOLUTION_H

#include "tuff/Dialect/OpBase.h"

#include "tuff/Dialect/Ops/ConvInterface.h.inc"

#define GET_OP_CLASSES
#include "tuff/Dialect/Ops/Convolution.h.inc"

#endif // TUFF_DIALECT_OPS_CONVOLUTION_H
