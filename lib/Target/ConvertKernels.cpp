//===- ConvertKernels.cpp - From the gpu dialect to the spirv dialect -----===//
//
// Turns each gpu.module into a spirv.module for Vulkan 1.2. Memory goes
// through our own lowering; arithmetic, control flow, ids, shuffles and
// barriers go through MLIR's conversions.
//
//===----------------------------------------------------------------------===//

#include "Storage.h"

#include "tuff/Passes.h"
#include "tuff/Target/Serialize.h"

#include "mlir/Conversion/ArithToSPIRV/ArithToSPIRV.h"
#include "mlir/Conversion/GPUToSPIRV/GPUToSPIRV.h"
#include "mlir/Conversion/MathToSPIRV/MathToSPIRV.h"
#include "mlir/Conversion/SCFToSPIRV/SCFToSPIRV.h"
#include "mlir/Dialect/GPU/IR/GPUDialect.h"
#include "mlir/Dialect/SPIRV/IR/SPIRVDialect.h"
#include "mlir/Dialect/SPIRV/Transforms/SPIRVConversion.h"
#include "mlir/IR/Threading.h"

namespace tuff {
#define GEN_PASS_DEF_CONVERTKERNELSPASS
#include "tuff/Passes.h.inc"
} // namespace tuff

using namespace mlir;
using namespace tuff;
using spirv::Capability;

static spirv::TargetEnvAttr getEnvironment(MLIRContext *context,
                                           const KernelNeeds &needs,
                                           bool usesFloat16,
                                           bool preservesSpecials) {
  SetVector<Capability> capabilities;
  capabilities.insert(Capability::Shader);
  if (needs.subgroupSize)
    capabilities.insert_range(ArrayRef{Capability::GroupNonUniform,
                                       Capability::GroupNonUniformShuffle});
  if (usesFloat16)
    capabilities.insert_range(ArrayRef{
        Capability::Float16, Capability::StorageBuffer16BitAccess,
        Capability::RoundingModeRTE, Capability::SignedZeroInfNanPreserve});
  if (preservesSpecials)
    capabilities.insert(Capability::SignedZeroInfNanPreserve);
  auto triple = spirv::VerCapExtAttr::get(
      spirv::Version::V_1_5, capabilities.getArrayRef(),
      {spirv::Extension::SPV_KHR_storage_buffer_storage_class}, context);

  // Of the limits, the conversions read only the subgroup size.
  auto limits = spirv::getDefaultResourceLimits(context);
  limits = spirv::ResourceLimitsAttr::get(
      context, limits.getMaxComputeSharedMemorySize(),
      limits.getMaxComputeWorkgroupInvocations(),
      limits.getMaxComputeWorkgroupSize(),
      static_cast<int>(std::max<int64_t>(needs.subgroupSize, 1)), std::nullopt,
      std::nullopt, ArrayAttr(), ArrayAttr());
  return spirv::TargetEnvAttr::get(triple, limits, spirv::ClientAPI::Vulkan);
}

static LogicalResult applyUpstreamPatterns(spirv::FuncOp function,
                                           spirv::TargetEnvAttr environment) {
  SPIRVTypeConverter types(environment);
  ScfToSPIRVContext loops;
  RewritePatternSet patterns(function.getContext());
  arith::populateArithToSPIRVPatterns(types, patterns);
  populateMathToSPIRVPatterns(types, patterns);
  populateSCFToSPIRVPatterns(types, loops, patterns);
  populateGPUToSPIRVPatterns(types, patterns);
  ConversionTarget target(*function.getContext());
  // The patterns offer OpenCL's instructions beside GLSL's.
  target.addDynamicallyLegalDialect<spirv::SPIRVDialect>([](Operation *op) {
    return !op->getName().getStringRef().starts_with("spirv.CL.");
  });
  return applyFullConversion(function, target, std::move(patterns));
}

static KernelNeeds getNeeds(gpu::GPUFuncOp kernel) {
  KernelNeeds needs{.bindingCount = kernel.getNumArguments(),
                    .workgroupSize = kernel.getKnownBlockSize()->front()};
  for (Value memory : kernel.getWorkgroupAttributions())
    needs.workgroupMemory +=
        kernel::getByteSize(cast<ShapedType>(memory.getType()));
  if (auto size =
          kernel->getAttrOfType<IntegerAttr>(kernel::kSubgroupSizeAttr)) {
    needs.subgroupSize = size.getInt();
    needs.features = {"subgroup_shuffle", "full_subgroups"};
  }
  return needs;
}

/// Moves the kernel of `source` into the empty `module`.
static LogicalResult convert(gpu::GPUModuleOp source, spirv::ModuleOp module,
                             const TargetInfo &target) {
  auto kernel = source.lookupSymbol<gpu::GPUFuncOp>("main");
  if (!kernel || !kernel.getKnownBlockSize() || !kernel.getBody().hasOneBlock())
    return source.emitOpError(
        "expects a kernel @main with one block and a known block size");
  KernelNeeds needs = getNeeds(kernel);

  auto builder =
      ImplicitLocOpBuilder::atBlockEnd(source.getLoc(), module.getBody());
  auto function =
      spirv::FuncOp::create(builder, "main", builder.getFunctionType({}, {}));
  function.getBody().takeBody(kernel.getBody());
  Block &body = function.front();
  Storage storage(module, body, needs.bindingCount, target);
  if (failed(storage.lower()))
    return failure();
  if (!llvm::all_of(body.getArguments(),
                    [](Value argument) { return argument.use_empty(); }))
    return source.emitOpError(
        "expects buffers to be used only by tuff_kernel loads and stores");
  body.eraseArguments(0, body.getNumArguments());

  spirv::TargetEnvAttr environment =
      getEnvironment(module.getContext(), needs, storage.usesFloat16(),
                     target.preservesSpecials);
  module.setVceTripleAttr(environment.getTripleAttr());
  module->setAttr(spirv::getTargetEnvAttrName(), environment);
  if (failed(applyUpstreamPatterns(function, environment)))
    return failure();
  module->removeAttr(spirv::getTargetEnvAttrName());

  // The expansions of ScalarMath depend on the order of their roundings.
  function.walk([&](Operation *op) {
    if (isa<spirv::FAddOp, spirv::FSubOp, spirv::FMulOp>(op))
      op->setAttr("no_contraction", builder.getUnitAttr());
  });

  SmallVector<Attribute> interface;
  for (auto variable : module.getOps<spirv::GlobalVariableOp>())
    interface.push_back(SymbolRefAttr::get(variable));
  spirv::EntryPointOp::create(builder, spirv::ExecutionModel::GLCompute,
                              function, interface);
  auto setMode = [&](spirv::ExecutionMode mode, ArrayRef<int32_t> values) {
    spirv::ExecutionModeOp::create(builder, function, mode, values);
  };
  setMode(spirv::ExecutionMode::LocalSize,
          {static_cast<int32_t>(needs.workgroupSize), 1, 1});
  if (target.preservesSpecials) {
    setMode(spirv::ExecutionMode::SignedZeroInfNanPreserve, 32);
    needs.features.push_back("preserve_specials_f32");
  }
  if (storage.usesFloat16()) {
    setMode(spirv::ExecutionMode::SignedZeroInfNanPreserve, 16);
    setMode(spirv::ExecutionMode::RoundingModeRTE, 16);
    needs.features.insert(
        needs.features.end(),
        {"float16", "storage16", "round_even_f16", "preserve_specials_f16"});
  }
  needs.attachTo(module);
  return success();
}

namespace {
struct ConvertKernels final
    : tuff::impl::ConvertKernelsPassBase<ConvertKernels> {
  using Base::Base;

  void runOnOperation() override {
    FailureOr<TargetInfo> info = loadTarget(target, getOperation().getLoc());
    if (failed(info))
      return signalPassFailure();

    SmallVector<std::pair<gpu::GPUModuleOp, spirv::ModuleOp>> kernels;
    for (auto source : getOperation().getOps<gpu::GPUModuleOp>()) {
      OpBuilder builder(source);
      kernels.emplace_back(
          source, spirv::ModuleOp::create(builder, source.getLoc(),
                                          spirv::AddressingModel::Logical,
                                          spirv::MemoryModel::GLSL450,
                                          std::nullopt, source.getName()));
    }
    if (failed(
            failableParallelForEach(&getContext(), kernels, [&](auto kernel) {
              return convert(kernel.first, kernel.second, *info);
            })))
      signalPassFailure();
    for (auto [source, module] : kernels)
      source.erase();
  }
};
} // namespace
