//===- Pipelines.cpp - The passes in order --------------------------------===//
//
// Only what is listed here is linked into the compiler.
//
//===----------------------------------------------------------------------===//

#include "tuff/Compiler/Pipelines.h"

#include "tuff/Dialect/Control.h"
#include "tuff/Dialect/Dialect.h"
#include "tuff/Kernel/KernelBuilder.h"
#include "tuff/Passes.h"
#include "tuff/Target/Serialize.h"

#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "mlir/Pass/PassManager.h"
#include "mlir/Pass/PassRegistry.h"
#include "mlir/Transforms/Passes.h"

namespace tuff {
#define GEN_PASS_REGISTRATION
#include "tuff/Passes.h.inc"
} // namespace tuff

using namespace mlir;

namespace {
struct PipelineOptions : PassPipelineOptions<PipelineOptions> {
  Option<std::string> target{
      *this, "target",
      llvm::cl::desc("'portable', or the path of a device description"),
      llvm::cl::init("portable")};
};
} // namespace

void tuff::registerDialects(DialectRegistry &registry) {
  registry.insert<func::FuncDialect, TuffDialect>();
  addControlDialects(registry);
  addKernelDialects(registry);
  addSpirvDialect(registry);
}

void tuff::buildToGpuPipeline(OpPassManager &passes, StringRef target) {
  passes.addPass(createSymbolDCEPass());
  passes.addPass(createInlinePass());
  passes.addPass(createBindExtentsPass());
  passes.addPass(createAutodiffPass());
  passes.addPass(createFormFusionsPass());
  passes.addPass(createDecomposePass());
  passes.addPass(createSplitFusionsPass({target.str()}));
  passes.addPass(createSelectSchedulesPass({target.str()}));
  passes.addPass(createEmitKernelsPass({target.str()}));
  passes.addPass(createPlanMemoryPass());
  passes.addPass(createPlaceBarriersPass());
}

void tuff::buildToSpirvPipeline(OpPassManager &passes, StringRef target) {
  buildToGpuPipeline(passes, target);
  passes.addPass(createConvertKernelsPass({target.str()}));
}

void tuff::registerPasses() {
  registerInlinePass();
  registerAutodiffPass();
  registerBindExtentsPass();
  registerFormFusionsPass();
  registerDecomposePass();
  registerSplitFusionsPass();
  registerSelectSchedulesPass();
  registerEmitKernelsPass();
  registerPlanMemoryPass();
  registerPlaceBarriersPass();
  registerConvertKernelsPass();
  registerCanonicalizerPass();
  registerCSEPass();
  registerSymbolDCEPass();
  PassPipelineRegistration<PipelineOptions>(
      "tuff-to-gpu",
      "Lower tensor ops to gpu kernels and a plan that launches them",
      [](OpPassManager &passes, const PipelineOptions &options) {
        buildToGpuPipeline(passes, options.target);
      });
  PassPipelineRegistration<PipelineOptions>(
      "tuff-to-spirv",
      "Lower tensor ops to spirv kernels and a plan that launches them",
      [](OpPassManager &passes, const PipelineOptions &options) {
        buildToSpirvPipeline(passes, options.target);
      });
}
