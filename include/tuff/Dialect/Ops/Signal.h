//===- Signal.h - Fourier transforms and windows --------------------------===//
//
// Declares the ops that Signal.td defines and documents.
//
//===----------------------------------------------------------------------===//

#ifndef TUFF_DIALECT_OPS_SIGNAL_H
#define TUFF_DIALECT_OPS_SIGNAL_H

#include "tuff/Dialect/OpBase.h"

namespace tuff {
class Tensor;

/// Adds up `[..., count, size]` frames that start `hop` apart, giving
/// `[signals, length]`. `size` is static.
Tensor addOverlapping(const Tensor &frames, int64_t hop);

} // namespace tuff

#define GET_OP_CLASSES
#include "tuff/Dialect/Ops/Signal.h.inc"

#endif // TUFF_DIALECT_OPS_SIGNAL_H
