//===- Pipelines.h - The passes in order ----------------------------------===//
//
// Lists the dialects and passes that Tuff uses, and the pipelines that lead
// from the tuff dialect to the gpu and spirv dialects.
//
//===----------------------------------------------------------------------===//

#ifndef TUFF_COMPILER_PIPELINES_H
#define TUFF_COMPILER_PIPELINES_H

#include <string>

namespace mlir {
class DialectRegistry;
class OpPassManager;
} // namespace mlir

namespace tuff {

void registerDialects(mlir::DialectRegistry &registry);

/// Makes every pass and pipeline known to the command line.
void registerPasses();

struct LoweringOptions {
  /// Whatever TargetInfo::fromOption() takes.
  std::string target;
  /// Whether ops may share kernels, and whether to say why some do not.
  bool fuse = true, remarks = false;
  std::string precision = "highest";
  /// The path of a tuning file, or "".
  std::string tuning;
  /// Without it, only fusions that are pinned have a schedule.
  bool selects = true;
};

/// Leaves fusions that each have a schedule.
void buildToFusionsPipeline(mlir::OpPassManager &passes,
                            const LoweringOptions &options);

/// Goes on from there to gpu kernels and a plan, which writeModule() accepts.
void buildFromFusionsPipeline(mlir::OpPassManager &passes,
                              const LoweringOptions &options);

} // namespace tuff

#endif // TUFF_COMPILER_PIPELINES_H
