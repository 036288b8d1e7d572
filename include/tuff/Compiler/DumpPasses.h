//===- DumpPasses.h - The IR after each pass ------------------------------===//
//
// Serves --dump-dir.
//
//===----------------------------------------------------------------------===//

#ifndef TUFF_COMPILER_DUMPPASSES_H
#define TUFF_COMPILER_DUMPPASSES_H

#include "mlir/Pass/PassManager.h"

namespace tuff {

/// Runs `passes` on `op`, and writes `00-input.mlir` and then `NN-PASS.mlir`
/// for each pass, even one that fails. The files go into a folder under `root`
/// that is named after `name`, and replace an earlier dump there.
mlir::LogicalResult runAndDump(mlir::PassManager &passes, mlir::Operation *op,
                               llvm::StringRef root, llvm::StringRef name);

} // namespace tuff

#endif // TUFF_COMPILER_DUMPPASSES_H
