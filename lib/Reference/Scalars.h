//===- Scalars.h - The scalars of control flow ----------------------------===//
//
// The interpreter holds each as an i64 tensor of rank 0, extended by its sign.
//
//===----------------------------------------------------------------------===//

#ifndef TUFF_LIB_REFERENCE_SCALARS_H
#define TUFF_LIB_REFERENCE_SCALARS_H

#include "Evaluate.h"

namespace tuff::reference {

HostTensor makeScalar(mlir::MLIRContext *context, int64_t value);
int64_t getScalar(const HostTensor &scalar);

/// Runs a scalar op that has passed checkControlOp(). Gives nothing if it
/// overflows 64 bits or divides by zero.
std::optional<HostTensor> evaluateScalarOp(mlir::Operation *op,
                                           Operands operands);

} // namespace tuff::reference

#endif // TUFF_LIB_REFERENCE_SCALARS_H
