//===- WriteModule.cpp - From lowered programs to a .tuff file ------------===//
//
// Fills the format's tables. Targets share one set of signatures and one data
// section.
//
//===----------------------------------------------------------------------===//

#include "tuff/Plan/WriteModule.h"

#include "Expressions.h"
#include "Storage.h"
#include "WritePlan.h"

#include "tuff/Dialect/Requirements.h"
#include "tuff/Target/Serialize.h"
#include "tuff/module_format.h"

#include "mlir/Interfaces/FunctionInterfaces.h"

using namespace mlir;
using namespace tuff;
using namespace tuff::plan;

static format::ElementType describeElement(Type type) {
  using enum format::ElementType;
  if (type.isBF16())
    return BF16;
  if (type.isInteger(1))
    return Bool;
  constexpr std::array floats = {F16, F16, F32, F64},
                       signeds = {I8, I16, I32, I64},
                       unsigneds = {U8, U16, U32, U64};
  const auto &bySize = isa<FloatType>(type)       ? floats
                       : type.isUnsignedInteger() ? unsigneds
                                                  : signeds;
  return bySize[llvm::Log2_32(type.getIntOrFloatBitWidth() / 8)];
}

static std::unique_ptr<format::TensorTypeT> describeType(Type type,
                                                         ExtentWriter &write) {
  auto result = std::make_unique<format::TensorTypeT>();
  result->element = describeElement(cast<ShapedType>(type).getElementType());
  for (const Extent &extent : getExtents(type))
    result->extents.push_back(write(extent));
  return result;
}

static Extent getFlops(Operation *function) {
  Attribute flops = function->getAttr(kernel::kFlopsAttr);
  if (auto list = dyn_cast_if_present<ExtentsAttr>(flops))
    return list.getValues().front();
  auto count = dyn_cast_if_present<IntegerAttr>(flops);
  return count ? count.getInt() : 0;
}

static LogicalResult describeFunction(FunctionOpInterface function,
                                      format::FunctionT &result) {
  ExtentWriter write(function);
  result.name = function.getName().str();
  result.symbol_count = write.getSymbolCount();
  for (Type type : function.getArgumentTypes())
    result.arguments.push_back(describeType(type, write));
  for (Type type : function.getResultTypes())
    result.results.push_back(describeType(type, write));
  result.flops = write(getFlops(function));
  for (RequirementAttr requirement : getRequirements(function)) {
    auto &written = *result.requirements.emplace_back(
        std::make_unique<format::RequirementT>());
    written.value = write(requirement.getValue());
    written.is_equality = requirement.getIsEquality();
    written.message = locate(requirement.getLoc(), requirement.getMessage());
  }
  for (auto [argument, taker] : getDonations(function))
    result.donations.emplace_back(argument, taker);
  return write.check();
}

static void describeKernel(Operation *module, KernelBinary &binary,
                           format::KernelT &kernel) {
  const KernelNeeds &needs = binary.needs;
  kernel.name = SymbolTable::getSymbolName(module).str();
  kernel.location = describeLocation(module->getLoc());
  kernel.spirv = std::move(binary.words);
  if (needs.takesAddresses())
    kernel.binding_scheme = format::BindingScheme::Addresses;
  kernel.binding_count = needs.bindingCount;
  kernel.push_constant_count = needs.pushConstantCount;
  kernel.workgroup_size = needs.workgroupSize;
  kernel.workgroup_memory = needs.workgroupMemory;
  kernel.subgroup_size = needs.subgroupSize;
  kernel.workgroup_flops = needs.workgroupFlops;
  kernel.features.assign(needs.features.begin(), needs.features.end());
}

namespace {
class ModuleWriter {
public:
  LogicalResult addTarget(const LoweredProgram &program) {
    ModuleOp source = program.module;
    auto &target =
        *module.targets.emplace_back(std::make_unique<format::TargetT>());
    target.name = program.targetName;

    SmallVector<Operation *> kernels;
    DenseMap<StringAttr, uint32_t> kernelNumbers;
    for (Operation &op : source.getOps()) {
      if (isa<FunctionOpInterface>(op))
        continue;
      kernelNumbers[SymbolTable::getSymbolName(&op)] = kernels.size();
      kernels.push_back(&op);
    }
    auto getKernel = [&](StringAttr name) { return kernelNumbers.at(name); };
    auto getConstant = [&](DenseElementsAttr value) {
      return addConstant(value);
    };
    for (auto function : source.getOps<FunctionOpInterface>()) {
      if (module.targets.size() == 1 &&
          failed(describeFunction(function,
                                  *module.functions.emplace_back(
                                      std::make_unique<format::FunctionT>()))))
        return failure();
      if (failed(writePlan(
              function, {getKernel, getConstant},
              *target.plans.emplace_back(std::make_unique<format::PlanT>()))))
        return failure();
    }

    FailureOr<TargetInfo> info = loadTarget(program.target, source.getLoc());
    if (failed(info))
      return failure();
    auto binaries = finishKernels(kernels, *info);
    if (failed(binaries))
      return failure();
    for (auto [kernel, binary] : llvm::zip_equal(kernels, *binaries))
      describeKernel(
          kernel, binary,
          *target.kernels.emplace_back(std::make_unique<format::KernelT>()));
    return success();
  }

  std::vector<uint8_t> encode() const {
    return format::encodeModule(module, data);
  }

private:
  uint32_t addConstant(DenseElementsAttr elements) {
    auto [entry, isNew] =
        constantNumbers.try_emplace(elements, module.constants.size());
    if (!isNew)
      return entry->second;
    auto &constant =
        *module.constants.emplace_back(std::make_unique<format::ConstantT>());
    constant.offset = llvm::alignTo(data.size(), format::kAlignment);
    int64_t bytes =
        elements.size() * kernel::getElementSize(elements.getType());
    constant.size = llvm::alignTo(std::max<int64_t>(bytes, 1), 4);
    data.resize(constant.offset);
    if (elements.getElementType().isInteger(1)) {
      llvm::append_range(data, elements.getValues<bool>());
    } else {
      // A splat holds its one element.
      for (int64_t i = 0; i < (elements.isSplat() ? elements.size() : 1); ++i)
        llvm::append_range(data, elements.getRawData());
    }
    data.resize(constant.offset + constant.size);
    return entry->second;
  }

  format::ModuleT module;
  std::vector<uint8_t> data;
  DenseMap<Attribute, uint32_t> constantNumbers;
};
} // namespace

FailureOr<std::vector<uint8_t>>
tuff::writeModule(ArrayRef<LoweredProgram> programs) {
  ModuleWriter writer;
  for (const LoweredProgram &program : programs)
    if (failed(writer.addTarget(program)))
      return failure();
  return writer.encode();
}
