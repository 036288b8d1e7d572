//===- Passes.td - The passes ---------------------------------------------===//
//
// In the order in which the pipelines run them. Their names are stable.
//
//===----------------------------------------------------------------------===//

#ifndef TUFF_PASSES_TD
#define TUFF_PASSES_TD

include "mlir/Pass/PassBase.td"

class TargetPass<string name, list<Option> more = []>
    : Pass<name, "mlir::ModuleOp"> {
  let options = [Option<"target", "target", "std::string", "\"portable\"",
                        "'portable', or the path of a device description">] #
                more;
}

defvar PrecisionOption =
    Option<"matmulPrecision", "matmul-precision", "std::string", "\"highest\"",
           "How exact f32 products are: 'highest', 'high' or 'medium'">;

def LoadWeightsPass : Pass<"tuff-load-weights", "mlir::ModuleOp"> {
  let summary = "Replace each weight by a constant that holds its elements";
  let dependentDialects = ["tuff::TuffDialect"];
}

def InlinePass : Pass<"tuff-inline", "mlir::ModuleOp"> {
  let summary = "Put the body of each function in the place of its calls";
  let dependentDialects = ["tuff::TuffDialect"];
}

def BindExtentsPass : Pass<"tuff-bind-extents", "mlir::ModuleOp"> {
  let summary = "Express every `?` extent through those of the arguments";
  let dependentDialects = ["tuff::TuffDialect"];
}

def AutodiffPass : Pass<"tuff-autodiff", "mlir::ModuleOp"> {
  let summary = "Replace each request for a gradient by the ops that compute it";
  let dependentDialects = ["tuff::TuffDialect"];
}

def SimplifyPass : Pass<"tuff-simplify", "mlir::ModuleOp"> {
  let summary = "Fold constants, and drop repeated and needless work";
  let dependentDialects = ["tuff::TuffDialect"];
}

def AssignLayoutsPass : TargetPass<"tuff-assign-layouts"> {
  let summary = "Choose the order of axes in which values are kept";
  let dependentDialects = ["tuff::TuffDialect"];
}

def FormFusionsPass : Pass<"tuff-form-fusions", "mlir::ModuleOp"> {
  let summary = "Wrap each live op in a fusion of its own";
  let dependentDialects = ["tuff::TuffDialect", "tuff::kernel::KernelDialect"];
}

def PrepareContractionsPass
    : TargetPass<"tuff-prepare-contractions", [PrecisionOption]> {
  let summary = "Keep attention whole, and repack constant weights";
  let dependentDialects = ["tuff::TuffDialect"];
}

def DecomposePass : Pass<"tuff-decompose", "mlir::ModuleOp"> {
  let summary = "Rewrite composite ops as primitives";
}

def FusePass : TargetPass<"tuff-fuse", [
    Option<"remarks", "remarks", "bool", "false",
           "Say why each op stays apart from those that feed it">]> {
  let summary = "Merge fusions where that saves a trip through memory";
  let dependentDialects = ["tuff::TuffDialect", "tuff::kernel::KernelDialect"];
}

def SplitFusionsPass : TargetPass<"tuff-split-fusions"> {
  let summary = "Cut each fusion into as few as one schedule each can run";
  let dependentDialects = ["tuff::TuffDialect"];
}

def SelectSchedulesPass : TargetPass<"tuff-select-schedules", [
    PrecisionOption,
    Option<"tuning", "tuning", "std::string", "\"\"", "A tuning file">]> {
  let summary = "Give each fusion a complete schedule that suits the target";
  let dependentDialects = ["tuff::TuffDialect"];
}

def EmitKernelsPass : TargetPass<"tuff-emit-kernels"> {
  let summary = "Replace each fusion by gpu kernels and their launches";
  let dependentDialects = ["tuff::TuffDialect"];
}

def PlanMemoryPass : Pass<"tuff-plan-memory", "mlir::ModuleOp"> {
  let summary = "Pack intermediate values into one arena by lifetime";
}

def PlaceBarriersPass : Pass<"tuff-place-barriers", "mlir::ModuleOp"> {
  let summary = "Mark the launches that must wait for earlier ones";
}

def ConvertKernelsPass : TargetPass<"tuff-convert-kernels"> {
  let summary = "Convert each gpu.module to a spirv.module";
  let dependentDialects = ["mlir::spirv::SPIRVDialect"];
}

#endif // TUFF_PASSES_TD
