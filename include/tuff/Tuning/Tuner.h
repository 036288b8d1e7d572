//===- Tuner.h - Measures schedules on a device ---------------------------===//
//
// docs/tuning.md describes the search.
//
//===----------------------------------------------------------------------===//

#ifndef TUFF_TUNING_TUNER_H
#define TUFF_TUNING_TUNER_H

#include "tuff/runtime.h"

#include "mlir/IR/BuiltinOps.h"
#include "llvm/Support/Error.h"

#include <functional>

namespace tuff {

struct TuneOptions {
  tuff_device *device;
  std::string path;
  /// No candidate is started after so many seconds. 0 sets no limit.
  double budget = 0;
  /// Takes each line of progress, and returns whether to go on.
  std::function<bool(const std::string &)> report;
};

/// Tunes each distinct fusion of `module` that has no schedule yet, as far as
/// the file does not hold it already. Returns whether all are done.
llvm::Expected<bool> tuneFusions(mlir::ModuleOp module,
                                 llvm::StringRef precision,
                                 const TuneOptions &options);

/// Measures what no kernel should pass: bytes per second for "memory", or else
/// operations per second for "fma" or a feature such as "matrix_f16_16x16x16".
llvm::Expected<double> measureCeiling(tuff_device *device,
                                      llvm::StringRef kind);

} // namespace tuff

#endif // TUFF_TUNING_TUNER_H
