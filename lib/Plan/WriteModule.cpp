//===- WriteModule.cpp - From lowered programs to a .tuff file ------------===//
//
// Copies the launches of each function into the format's tables. Targets share
// one set of signatures and one data section.
//
//===----------------------------------------------------------------------===//

#include "tuff/Plan/WriteModule.h"

#include "Arena.h"

#include "tuff/Target/Serialize.h"
#include "tuff/module_format.h"

#include "mlir/IR/Matchers.h"
#include "mlir/IR/Threading.h"
#include "mlir/Interfaces/FunctionInterfaces.h"

using namespace mlir;
using namespace tuff;

static std::unique_ptr<format::ExprT> makeConstant(int64_t value) {
  auto expr = std::make_unique<format::ExprT>();
  expr->steps.emplace_back(value, format::Opcode::Constant);
  return expr;
}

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

static std::unique_ptr<format::TensorTypeT> describeType(Type type) {
  auto tensor = cast<RankedTensorType>(type);
  auto result = std::make_unique<format::TensorTypeT>();
  result->element = describeElement(tensor.getElementType());
  for (int64_t extent : tensor.getShape())
    result->extents.push_back(makeConstant(extent));
  return result;
}

static int64_t getCount(Operation *op, StringRef name) {
  auto count = op->getAttrOfType<IntegerAttr>(name);
  return count ? count.getInt() : 0;
}

static std::unique_ptr<format::FunctionT>
describeFunction(FunctionOpInterface function) {
  auto result = std::make_unique<format::FunctionT>();
  result->name = function.getName().str();
  for (Type type : function.getArgumentTypes())
    result->arguments.push_back(describeType(type));
  for (Type type : function.getResultTypes())
    result->results.push_back(describeType(type));
  result->flops = makeConstant(getCount(function, kernel::kFlopsAttr));
  return result;
}

static std::string describeLocation(Location loc) {
  auto place = loc->findInstanceOf<FileLineColLoc>();
  if (!place)
    return "";
  return (place.getFilename().getValue() + ":" + Twine(place.getLine()) + ":" +
          Twine(place.getColumn()))
      .str();
}

static LogicalResult describeKernel(Operation *module,
                                    format::KernelT &kernel) {
  FailureOr<KernelNeeds> needs = KernelNeeds::readFrom(module);
  if (failed(needs))
    return failure();
  FailureOr<std::vector<uint32_t>> words = serializeKernel(module);
  if (failed(words))
    return failure();
  kernel.name = SymbolTable::getSymbolName(module).str();
  kernel.location = describeLocation(module->getLoc());
  kernel.spirv = std::move(*words);
  if (needs->takesAddresses())
    kernel.binding_scheme = format::BindingScheme::Addresses;
  kernel.binding_count = needs->bindingCount;
  kernel.workgroup_size = needs->workgroupSize;
  kernel.workgroup_memory = needs->workgroupMemory;
  kernel.subgroup_size = needs->subgroupSize;
  kernel.features.assign(needs->features.begin(), needs->features.end());
  return success();
}

static std::unique_ptr<format::BindingT> addStatusSlot(format::PlanT &plan,
                                                       Location loc) {
  auto binding = std::make_unique<format::BindingT>();
  binding->space = format::Space::Status;
  binding->offset = makeConstant(
      static_cast<int64_t>(plan.failures.size() * format::kAlignment));
  binding->size = makeConstant(4);
  std::string place = describeLocation(loc);
  plan.failures.push_back((place.empty() ? "" : place + ": ") +
                          "an index is out of range");
  return binding;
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
    kernelNumbers.clear();
    for (Operation &op : source.getOps()) {
      if (isa<FunctionOpInterface>(op))
        continue;
      kernelNumbers[SymbolTable::getSymbolName(&op)] = kernels.size();
      kernels.push_back(&op);
      target.kernels.push_back(std::make_unique<format::KernelT>());
    }
    for (auto function : source.getOps<FunctionOpInterface>()) {
      if (module.targets.size() == 1)
        module.functions.push_back(describeFunction(function));
      target.plans.push_back(describePlan(function));
    }
    return failableParallelForEachN(
        source.getContext(), 0, kernels.size(), [&](size_t i) {
          return describeKernel(kernels[i], *target.kernels[i]);
        });
  }

  std::vector<uint8_t> encode() const {
    return format::encodeModule(module, data);
  }

private:
  uint32_t addConstant(DenseElementsAttr elements, int64_t size) {
    auto [entry, isNew] =
        constantNumbers.try_emplace(elements, module.constants.size());
    if (!isNew)
      return entry->second;
    auto &constant =
        *module.constants.emplace_back(std::make_unique<format::ConstantT>());
    constant.offset = llvm::alignTo(data.size(), format::kAlignment);
    constant.size = size;
    data.resize(constant.offset);
    if (elements.getElementType().isInteger(1)) {
      llvm::append_range(data, elements.getValues<bool>());
    } else {
      // A splat holds its one element.
      for (int64_t i = 0; i < (elements.isSplat() ? elements.size() : 1); ++i)
        llvm::append_range(data, elements.getRawData());
    }
    data.resize(constant.offset + size);
    return entry->second;
  }

  std::unique_ptr<format::BindingT> describeBinding(Value tensor) {
    auto binding = std::make_unique<format::BindingT>();
    int64_t offset = getArenaOffset(tensor), size = getBoundSize(tensor);
    binding->offset = makeConstant(offset == kNotInArena ? 0 : offset);
    binding->size = makeConstant(size);
    if (auto argument = dyn_cast<BlockArgument>(tensor)) {
      binding->space = format::Space::Argument;
      binding->index = argument.getArgNumber();
    } else if (DenseElementsAttr elements;
               matchPattern(tensor, m_Constant(&elements))) {
      binding->space = format::Space::Constant;
      binding->index = addConstant(elements, size);
    } else if (offset != kNotInArena) {
      binding->space = format::Space::Arena;
    } else {
      OperandRange returned =
          tensor.getParentBlock()->getTerminator()->getOperands();
      binding->space = format::Space::Result;
      binding->index = llvm::find(returned, tensor) - returned.begin();
    }
    return binding;
  }

  std::unique_ptr<format::PlanT> describePlan(FunctionOpInterface function) {
    auto plan = std::make_unique<format::PlanT>();
    plan->arena_size = makeConstant(getCount(function, kernel::kArenaSizeAttr));
    for (auto dispatch :
         function.getFunctionBody().getOps<kernel::DispatchOp>()) {
      auto &launch =
          *plan->launches.emplace_back(std::make_unique<format::LaunchT>());
      launch.barrier = dispatch.getBarrier();
      auto &variant =
          *launch.variants.emplace_back(std::make_unique<format::VariantT>());
      variant.kernel = kernelNumbers.at(dispatch.getKernelAttr().getAttr());
      for (const Extent &count : dispatch.getGrid())
        variant.grid.push_back(makeConstant(count.getStatic()));
      for (Value input : dispatch.getInputs())
        variant.bindings.push_back(describeBinding(input));
      for (Value result : dispatch.getResults())
        variant.bindings.push_back(describeBinding(result));
      if (dispatch.getChecked())
        variant.bindings.push_back(addStatusSlot(*plan, dispatch.getLoc()));
    }
    return plan;
  }

  format::ModuleT module;
  std::vector<uint8_t> data;
  DenseMap<Attribute, uint32_t> constantNumbers;
  /// Those of the target being added.
  DenseMap<StringAttr, uint32_t> kernelNumbers;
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
