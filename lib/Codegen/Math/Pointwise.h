//===- Pointwise.h - Ops that map elements to elements --------------------===//
//
// The scalar code of each op whose result element depends on one element of
// each operand.
//
//===----------------------------------------------------------------------===//

#ifndef TUFF_LIB_CODEGEN_MATH_POINTWISE_H
#define TUFF_LIB_CODEGEN_MATH_POINTWISE_H

#include "tuff/Kernel/KernelBuilder.h"

#include <functional>

namespace tuff {

class Elemental;

using ScalarRule =
    std::function<mlir::Value(Elemental &, llvm::ArrayRef<mlir::Value>)>;

/// Empty if `op` is not of this kind.
ScalarRule getScalarRule(mlir::Operation *op);

/// Where `operand` is read for the element of its op's result at `index`.
Index getOperandIndex(IndexContext &context, mlir::OpOperand &operand,
                      const Index &index);

} // namespace tuff

#endif // TUFF_LIB_CODEGEN_MATH_POINTWISE_H
