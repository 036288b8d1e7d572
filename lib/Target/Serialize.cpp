//===- Serialize.cpp - Kernels as SPIR-V binaries -------------------------===//
//
// No kernel reaches a driver without passing the validator.
//
//===----------------------------------------------------------------------===//

#include "tuff/Target/Serialize.h"

#include "mlir/Dialect/SPIRV/IR/SPIRVDialect.h"
#include "mlir/Dialect/SPIRV/IR/SPIRVOps.h"
#include "mlir/IR/Threading.h"
#include "mlir/Target/SPIRV/Serialization.h"
#include "spirv-tools/libspirv.hpp"

using namespace mlir;
using namespace tuff;

static constexpr StringLiteral kNeedsAttr = "tuff_kernel.needs";
static constexpr std::pair<StringLiteral, int64_t KernelNeeds::*> kCounts[] = {
    {"bindings", &KernelNeeds::bindingCount},
    {"push_constants", &KernelNeeds::pushConstantCount},
    {"workgroup_size", &KernelNeeds::workgroupSize},
    {"workgroup_memory", &KernelNeeds::workgroupMemory},
    {"subgroup_size", &KernelNeeds::subgroupSize},
    {"workgroup_flops", &KernelNeeds::workgroupFlops}};

void tuff::addSpirvDialect(DialectRegistry &registry) {
  registry.insert<spirv::SPIRVDialect>();
}

void KernelNeeds::attachTo(Operation *module) const {
  Builder builder(module);
  NamedAttrList entries;
  for (auto [name, member] : kCounts)
    entries.set(name, builder.getI64IntegerAttr(this->*member));
  entries.set("features", builder.getStrArrayAttr(SmallVector<StringRef>(
                              features.begin(), features.end())));
  module->setAttr(kNeedsAttr, builder.getDictionaryAttr(entries));
}

FailureOr<KernelNeeds> KernelNeeds::readFrom(Operation *module) {
  auto entries = module->getAttrOfType<DictionaryAttr>(kNeedsAttr);
  if (!entries)
    return module->emitOpError("is not a converted kernel");
  KernelNeeds needs;
  for (auto [name, member] : kCounts)
    needs.*member = entries.getAs<IntegerAttr>(name).getInt();
  for (StringRef feature :
       entries.getAs<ArrayAttr>("features").getAsValueRange<StringAttr>())
    needs.features.insert(feature.str());
  return needs;
}

FailureOr<std::vector<uint32_t>> tuff::serializeKernel(Operation *module) {
  SmallVector<uint32_t, 0> words;
  if (failed(spirv::serialize(cast<spirv::ModuleOp>(module), words)))
    return failure();

  std::string complaint;
  spvtools::SpirvTools validator(SPV_ENV_VULKAN_1_2);
  validator.SetMessageConsumer(
      [&](spv_message_level_t, const char *, const spv_position_t &,
          const char *message) { complaint += message; });
  spvtools::ValidatorOptions options;
  options.SetFriendlyNames(false);
  if (!validator.Validate(words.data(), words.size(), options))
    return emitError(module->getLoc())
           << "internal error: the kernel for this op is invalid SPIR-V: "
           << complaint;
  return std::vector<uint32_t>(words.begin(), words.end());
}

static LogicalResult finishKernel(Operation *module, const TargetInfo &target,
                                  KernelBinary &binary) {
  OwningOpRef<Operation *> converted;
  if (!isa<spirv::ModuleOp>(module)) {
    converted = convertKernel(module, target);
    if (!converted)
      return failure();
    module = *converted;
  }
  FailureOr<KernelNeeds> needs = KernelNeeds::readFrom(module);
  if (failed(needs))
    return failure();
  FailureOr<std::vector<uint32_t>> words = serializeKernel(module);
  if (failed(words))
    return failure();
  binary = {std::move(*needs), std::move(*words)};
  return success();
}

FailureOr<std::vector<KernelBinary>>
tuff::finishKernels(ArrayRef<Operation *> modules, const TargetInfo &target) {
  std::vector<KernelBinary> binaries(modules.size());
  if (modules.empty())
    return binaries;
  MLIRContext *context = modules.front()->getContext();
  context->loadDialect<spirv::SPIRVDialect>();
  if (failed(
          failableParallelForEachN(context, 0, modules.size(), [&](size_t i) {
            return finishKernel(modules[i], target, binaries[i]);
          })))
    return failure();
  return binaries;
}
