//===- InferTypes.h - Result types from the ops' shape rules --------------===//
//
// Lets a front end write ops without knowing what they give.
//
//===----------------------------------------------------------------------===//

#ifndef TUFF_COMPILER_INFERTYPES_H
#define TUFF_COMPILER_INFERTYPES_H

#include "mlir/IR/BuiltinOps.h"

namespace tuff {

/// Gives each op of the unverified `module` the result types of its shape rule,
/// and each function the types of what it returns; then verifies the module.
mlir::LogicalResult inferTypes(mlir::ModuleOp module);

} // namespace tuff

#endif // TUFF_COMPILER_INFERTYPES_H
