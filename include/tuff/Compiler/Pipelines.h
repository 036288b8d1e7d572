//===- Pipelines.h - The passes in order ----------------------------------===//
//
// Lists the dialects and passes that Tuff uses, and the pipelines that lead
// from the tuff dialect to the gpu and spirv dialects.
//
//===----------------------------------------------------------------------===//

#ifndef TUFF_COMPILER_PIPELINES_H
#define TUFF_COMPILER_PIPELINES_H

#include "llvm/ADT/StringRef.h"

namespace mlir {
class DialectRegistry;
class OpPassManager;
} // namespace mlir

namespace tuff {

void registerDialects(mlir::DialectRegistry &registry);

/// Makes every pass and pipeline known to the command line.
void registerPasses();

/// `target` is whatever TargetInfo::fromOption() takes.
void buildToGpuPipeline(mlir::OpPassManager &passes, llvm::StringRef target);

/// Leaves a module that writeModule() accepts.
void buildToSpirvPipeline(mlir::OpPassManager &passes, llvm::StringRef target);

} // namespace tuff

#endif // TUFF_COMPILER_PIPELINES_H
