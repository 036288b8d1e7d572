//===- CheckLowerable.h - Refuses what cannot be compiled -----------------===//
//
// A program can be valid and still beyond the lowering. This check says so at
// the user's own line, and all later passes rely on it.
//
//===----------------------------------------------------------------------===//

#ifndef TUFF_LIB_TRANSFORMS_CHECKLOWERABLE_H
#define TUFF_LIB_TRANSFORMS_CHECKLOWERABLE_H

#include "mlir/IR/BuiltinOps.h"

namespace tuff {

mlir::LogicalResult checkLowerable(mlir::ModuleOp module);

} // namespace tuff

#endif // TUFF_LIB_TRANSFORMS_CHECKLOWERABLE_H
