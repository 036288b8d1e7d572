//===- ConvertKernels.cpp - From the gpu dialect to the spirv dialect -----===//
//
// Turns each gpu.module into a spirv.module for Vulkan 1.2. Memory goes
// through our own lowering; arithmetic, control flow, ids, shuffles and
// barriers go through MLIR's conversions.
//
//===----------------------------------------------------------------------===//

#include "LowerKernelOps.h"
#include "Matrices.h"

#include "tuff/Kernel/Ops.h"
#include "tuff/Passes.h"
#include "tuff/Target/Serialize.h"

#include "mlir/Conversion/ArithToSPIRV/ArithToSPIRV.h"
#include "mlir/Conversion/GPUToSPIRV/GPUToSPIRV.h"
#include "mlir/Conversion/MathToSPIRV/MathToSPIRV.h"
#include "mlir/Conversion/SCFToSPIRV/SCFToSPIRV.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/GPU/IR/GPUDialect.h"
#include "mlir/Dialect/Math/IR/Math.h"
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

namespace {
/// What a feature of the device lets a module declare. A name that ends in `_`
/// stands for all that start with it.
struct FeatureUse {
  StringLiteral name;
  Capability capability;
  /// An execution mode for floats of `width` bits.
  std::optional<spirv::ExecutionMode> mode;
  int32_t width = 0;
  std::optional<spirv::Extension> extension;
};
} // namespace

static constexpr FeatureUse kFeatureUses[] = {
    {"subgroup_shuffle", Capability::GroupNonUniformShuffle},
    {"full_subgroups", Capability::GroupNonUniform},
    {"storage8", Capability::StorageBuffer8BitAccess},
    {"storage16", Capability::StorageBuffer16BitAccess},
    {"float16", Capability::Float16},
    {"float64", Capability::Float64},
    {"int64", Capability::Int64},
    {"device_addresses", Capability::PhysicalStorageBufferAddresses},
    {"round_even_f16", Capability::RoundingModeRTE,
     spirv::ExecutionMode::RoundingModeRTE, 16},
    {"round_even_f64", Capability::RoundingModeRTE,
     spirv::ExecutionMode::RoundingModeRTE, 64},
    {"preserve_specials_f16", Capability::SignedZeroInfNanPreserve,
     spirv::ExecutionMode::SignedZeroInfNanPreserve, 16},
    {"preserve_specials_f32", Capability::SignedZeroInfNanPreserve,
     spirv::ExecutionMode::SignedZeroInfNanPreserve, 32},
    {"preserve_specials_f64", Capability::SignedZeroInfNanPreserve,
     spirv::ExecutionMode::SignedZeroInfNanPreserve, 64},
    {.name = "matrix_",
     .capability = Capability::CooperativeMatrixKHR,
     .extension = spirv::Extension::SPV_KHR_cooperative_matrix},
    {"matrix_", Capability::VulkanMemoryModel},
    {"matrix_", Capability::GroupNonUniformVote},
    {"matrix_f16_", Capability::Float16},
    {"matrix_i8_", Capability::Int8},
    {"matrix_ui8_", Capability::Int8},
    {"matrix_bf16_", Capability::BFloat16CooperativeMatrixKHR},
    {.name = "matrix_bf16_",
     .capability = Capability::BFloat16TypeKHR,
     .extension = spirv::Extension::SPV_KHR_bfloat16},
};

static auto getFeatureUses(const KernelNeeds &needs) {
  return llvm::make_filter_range(kFeatureUses, [&](const FeatureUse &use) {
    return llvm::any_of(needs.features, [&](StringRef feature) {
      return use.name.ends_with("_") ? feature.starts_with(use.name)
                                     : feature == use.name;
    });
  });
}

static spirv::TargetEnvAttr getEnvironment(MLIRContext *context,
                                           const KernelNeeds &needs) {
  SetVector<Capability> capabilities;
  capabilities.insert(Capability::Shader);
  SmallVector<spirv::Extension> extensions = {
      spirv::Extension::SPV_KHR_storage_buffer_storage_class};
  for (const FeatureUse &use : getFeatureUses(needs)) {
    capabilities.insert(use.capability);
    if (use.extension)
      extensions.push_back(*use.extension);
  }
  auto triple = spirv::VerCapExtAttr::get(
      spirv::Version::V_1_5, capabilities.getArrayRef(), extensions, context);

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

template <typename From, typename To>
static bool convertIf(Operation *op) {
  if (!isa<From>(op))
    return false;
  OpBuilder builder(op);
  op->replaceAllUsesWith(To::create(builder, op->getLoc(), op->getResultTypes(),
                                    op->getOperands()));
  op->erase();
  return true;
}

/// Most of a kernel is a few ops that each become one instruction. Converting
/// them here takes a fraction of the time that the driver would.
static void convertPlainArithmetic(spirv::FuncOp function) {
  function.walk([](Operation *op) {
    if (op->getNumResults() != 1)
      return;
    Type type = op->getResult(0).getType();
    if (type.isF32() || type.isInteger(32))
      (void)(convertIf<math::FmaOp, spirv::GLFmaOp>(op) ||
             convertIf<arith::AddFOp, spirv::FAddOp>(op) ||
             convertIf<arith::MulFOp, spirv::FMulOp>(op) ||
             convertIf<arith::SubFOp, spirv::FSubOp>(op) ||
             convertIf<arith::AddIOp, spirv::IAddOp>(op) ||
             convertIf<arith::MulIOp, spirv::IMulOp>(op) ||
             convertIf<arith::SelectOp, spirv::SelectOp>(op));
  });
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
  int64_t buffers =
      llvm::count_if(kernel.getArgumentTypes(), llvm::IsaPred<MemRefType>);
  KernelNeeds needs{.bindingCount = buffers,
                    .pushConstantCount = kernel.getNumArguments() - buffers,
                    .workgroupSize = kernel.getKnownBlockSize()->front()};
  for (Value memory : kernel.getWorkgroupAttributions())
    needs.workgroupMemory +=
        kernel::getSharedSize(cast<ShapedType>(memory.getType()));
  if (auto size =
          kernel->getAttrOfType<IntegerAttr>(kernel::kSubgroupSizeAttr)) {
    needs.subgroupSize = size.getInt();
    needs.features = {"subgroup_shuffle", "full_subgroups"};
  }
  if (auto flops = kernel->getAttrOfType<IntegerAttr>(kernel::kFlopsAttr))
    needs.workgroupFlops = flops.getInt();
  return needs;
}

static LogicalResult noteFloatFeatures(Operation *function,
                                       const TargetInfo &target,
                                       KernelNeeds &needs) {
  if (target.preservesSpecials)
    needs.features.insert("preserve_specials_f32");
  auto findDouble = [](Operation *op) {
    return llvm::any_of(op->getResultTypes(), llvm::IsaPred<Float64Type>)
               ? WalkResult::interrupt()
               : WalkResult::advance();
  };
  if (!function->walk(findDouble).wasInterrupted())
    return success();
  if (!target.hasFloat64)
    return emitError(function->getLoc())
           << "this op needs f64, which target '" << target.name << "' lacks";
  needs.features.insert("float64");
  if (target.preservesSpecials64)
    needs.features.insert("preserve_specials_f64");
  return success();
}

/// Moves the kernel of `source` into the empty `module`.
static LogicalResult convert(gpu::GPUModuleOp source, spirv::ModuleOp module,
                             const TargetInfo &target) {
  auto kernel = source.lookupSymbol<gpu::GPUFuncOp>("main");
  if (!kernel || !kernel.getKnownBlockSize() || !kernel.getBody().hasOneBlock())
    return source.emitOpError(
        "expects a kernel @main with one block and a known block size");
  KernelNeeds needs = getNeeds(kernel);
  needs.isAliased = source->hasAttr(kernel::kAliasedAttr);

  auto builder =
      ImplicitLocOpBuilder::atBlockEnd(source.getLoc(), module.getBody());
  auto function =
      spirv::FuncOp::create(builder, "main", builder.getFunctionType({}, {}));
  function.getBody().takeBody(kernel.getBody());
  Block &body = function.front();
  if (failed(noteFloatFeatures(function, target, needs)) ||
      failed(lowerKernelOps(module, body, target, needs)))
    return failure();
  // Some devices have one rounding mode for f16 and f64.
  if (target.roundsEven64 && needs.features.contains("float64") &&
      needs.features.contains("round_even_f16"))
    needs.features.insert("round_even_f64");
  if (!llvm::all_of(body.getArguments(),
                    [](Value argument) { return argument.use_empty(); }))
    return source.emitOpError(
        "expects buffers to be used only by tuff_kernel loads and stores");
  body.eraseArguments(0, body.getNumArguments());

  spirv::TargetEnvAttr environment = getEnvironment(module.getContext(), needs);
  module.setVceTripleAttr(environment.getTripleAttr());
  module->setAttr(spirv::getTargetEnvAttrName(), environment);
  convertPlainArithmetic(function);
  if (failed(applyUpstreamPatterns(function, environment)))
    return failure();
  module->removeAttr(spirv::getTargetEnvAttrName());
  // Variables must come first.
  for (auto variable : llvm::to_vector(body.getOps<spirv::VariableOp>()))
    if (&body.front() != variable)
      variable->moveBefore(&body.front());

  // The expansions of ScalarMath depend on the order of their roundings.
  function.walk([&](Operation *op) {
    if (isa<spirv::FAddOp, spirv::FSubOp, spirv::FMulOp>(op))
      op->setAttr("no_contraction", builder.getUnitAttr());
    auto loop = dyn_cast<spirv::LoopOp>(op);
    auto hint = dyn_cast<NameLoc>(op->getLoc());
    if (loop && hint && hint.getName() == kernel::kRolledLoop)
      loop.setLoopControl(spirv::LoopControl::DontUnroll);
    else if (loop && hint && hint.getName() == kernel::kUnrolledLoop)
      loop.setLoopControl(spirv::LoopControl::Unroll);
  });
  if (module.getMemoryModel() == spirv::MemoryModel::Vulkan)
    adoptVulkanMemoryModel(module);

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
  for (const FeatureUse &use : getFeatureUses(needs))
    if (use.mode)
      setMode(*use.mode, use.width);
  needs.attachTo(module);
  return success();
}

OwningOpRef<Operation *> tuff::convertKernel(Operation *module,
                                             const TargetInfo &target) {
  auto source = cast<gpu::GPUModuleOp>(module);
  OpBuilder builder(source.getContext());
  OwningOpRef<spirv::ModuleOp> result = spirv::ModuleOp::create(
      builder, source.getLoc(), spirv::AddressingModel::Logical,
      spirv::MemoryModel::GLSL450, std::nullopt, source.getName());
  if (failed(convert(source, *result, target)))
    return nullptr;
  return result.release().getOperation();
}

namespace {
struct ConvertKernels final
    : tuff::impl::ConvertKernelsPassBase<ConvertKernels> {
  using Base::Base;

  void runOnOperation() override {
    FailureOr<TargetInfo> info = loadTarget(target, getOperation().getLoc());
    if (failed(info))
      return signalPassFailure();

    auto sources = llvm::to_vector(getOperation().getOps<gpu::GPUModuleOp>());
    std::vector<OwningOpRef<Operation *>> results(sources.size());
    if (failed(failableParallelForEachN(
            &getContext(), 0, sources.size(), [&](size_t i) {
              results[i] = convertKernel(sources[i], *info);
              return success(results[i].get() != nullptr);
            })))
      return signalPassFailure();
    for (auto [source, result] : llvm::zip_equal(sources, results)) {
      OpBuilder(source).insert(result.release());
      source.erase();
    }
  }
};
} // namespace
