//===- Philox.h - The elements of random_bits -----------------------------===//

#ifndef TUFF_LIB_CODEGEN_MATH_PHILOX_H
#define TUFF_LIB_CODEGEN_MATH_PHILOX_H

#include "tuff/Index/IndexMap.h"

#include "mlir/IR/Operation.h"

namespace tuff {

class Elemental;

bool isRandomBits(mlir::Operation *op);

/// The element at `index` of the result of `op`, a `random_bits`.
mlir::Value emitRandomBits(Elemental &e, mlir::Operation *op,
                           const Index &index);

} // namespace tuff

#endif // TUFF_LIB_CODEGEN_MATH_PHILOX_H
