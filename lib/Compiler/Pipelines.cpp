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
using namespace tuff;

namespace {
struct PipelineOptions : PassPipelineOptions<PipelineOptions> {
  Option<std::string> target{
      *this, "target",
      llvm::cl::desc("'portable', or the path of a device description"),
      llvm::cl::init("portable")};
  Option<bool> fuse{*this, "fuse", llvm::cl::desc("Let ops share kernels"),
                    llvm::cl::init(true)};
  Option<bool> remarks{*this, "remarks",
                       llvm::cl::desc("Say why ops do not share a kernel")};
  Option<std::string> precision{
      *this, "matmul-precision",
      llvm::cl::desc(
          "How exact f32 products are: 'highest', 'high' or 'medium'"),
      llvm::cl::init("highest")};
  Option<std::string> tuning{*this, "tuning", llvm::cl::desc("A tuning file")};

  tuff::LoweringOptions get() const {
    return {target, fuse, remarks, precision, tuning};
  }
};
} // namespace

void tuff::registerDialects(DialectRegistry &registry) {
  registry.insert<func::FuncDialect, TuffDialect>();
  addControlDialects(registry);
  addKernelDialects(registry);
  addSpirvDialect(registry);
}

void tuff::buildToFusionsPipeline(OpPassManager &passes,
                                  const LoweringOptions &options) {
  passes.addPass(createSymbolDCEPass());
  passes.addPass(createLoadWeightsPass());
  passes.addPass(createInlinePass());
  passes.addPass(createBindExtentsPass());
  passes.addPass(createAutodiffPass());
  passes.addPass(createSimplifyPass());
  passes.addPass(createAssignLayoutsPass({options.target}));
  passes.addPass(createFormFusionsPass());
  passes.addPass(
      createPrepareContractionsPass({options.target, options.precision}));
  passes.addPass(createDecomposePass());
  if (options.fuse)
    passes.addPass(createFusePass({options.target, options.remarks}));
  passes.addPass(createSplitFusionsPass({options.target}));
  if (options.selects)
    passes.addPass(createSelectSchedulesPass(
        {options.target, options.precision, options.tuning}));
}

void tuff::buildFromFusionsPipeline(OpPassManager &passes,
                                    const LoweringOptions &options) {
  passes.addPass(createEmitKernelsPass({options.target}));
  passes.addPass(createPlanMemoryPass());
  passes.addPass(createPlaceBarriersPass());
}

void tuff::registerPasses() {
  registerTuffPasses();
  registerCanonicalizerPass();
  registerCSEPass();
  registerSymbolDCEPass();
  PassPipelineRegistration<PipelineOptions>(
      "tuff-to-gpu",
      "Lower tensor ops to gpu kernels and a plan that launches them",
      [](OpPassManager &passes, const PipelineOptions &options) {
        buildToFusionsPipeline(passes, options.get());
        buildFromFusionsPipeline(passes, options.get());
      });
  PassPipelineRegistration<PipelineOptions>(
      "tuff-to-spirv",
      "Lower tensor ops to spirv kernels and a plan that launches them",
      [](OpPassManager &passes, const PipelineOptions &options) {
        buildToFusionsPipeline(passes, options.get());
        buildFromFusionsPipeline(passes, options.get());
        passes.addPass(createConvertKernelsPass({options.target}));
      });
}
