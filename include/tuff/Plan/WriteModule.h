//===- WriteModule.h - From lowered programs to a .tuff file --------------===//
//
// Packs the kernels, plans and constants of one program, lowered once for each
// target, into the format of tuff/module_format.h.
//
//===----------------------------------------------------------------------===//

#ifndef TUFF_PLAN_WRITEMODULE_H
#define TUFF_PLAN_WRITEMODULE_H

#include "mlir/IR/BuiltinOps.h"

#include <string>
#include <vector>

namespace tuff {

struct LoweredProgram {
  std::string targetName;
  /// What `--tuff-to-gpu` or `--tuff-to-spirv` made of the program. Writing
  /// uses up kernels of the gpu dialect.
  mlir::ModuleOp module;
  /// What the pipeline was given as its target.
  std::string target = "portable";
};

/// Returns the bytes of the file. `programs` come best first, and share one
/// context. Every kernel is validated; a failure is reported as a diagnostic.
mlir::FailureOr<std::vector<uint8_t>>
writeModule(llvm::ArrayRef<LoweredProgram> programs);

} // namespace tuff

#endif // TUFF_PLAN_WRITEMODULE_H
