//===- Bitcast.h - The bits of an element as another type -----------------===//
//
// Narrow elements are held in wider scalars, so their bits must be rebuilt.
//
//===----------------------------------------------------------------------===//

#ifndef TUFF_LIB_CODEGEN_MATH_BITCAST_H
#define TUFF_LIB_CODEGEN_MATH_BITCAST_H

#include "ScalarMath.h"

namespace tuff {

/// `from` and `to` are number types of one width.
mlir::Value emitBitcast(const ScalarMath &math, mlir::Value x, mlir::Type from,
                        mlir::Type to);

} // namespace tuff

#endif // TUFF_LIB_CODEGEN_MATH_BITCAST_H
