//===- Formula.h - Ops that are a formula of one tensor -------------------===//

#ifndef TUFF_LIB_DIALECT_OPS_FORMULA_H
#define TUFF_LIB_DIALECT_OPS_FORMULA_H

#include "tuff/Dialect/Builder.h"

namespace tuff {

/// Decomposes `op` into `formula` of its first operand, in at least f32.
inline Decomposition
replaceByFormula(mlir::Operation *op, mlir::OpBuilder &builder,
                 llvm::function_ref<Tensor(Tensor)> formula) {
  TensorBuilder b(builder, op->getLoc());
  return replaceResults(op, {formula(b(op->getOperand(0)).widen())});
}

} // namespace tuff

#endif // TUFF_LIB_DIALECT_OPS_FORMULA_H
