//===- Modules.cpp - Modules written by hand for the tests ----------------===//

#include "Modules.h"

#include <map>
#include <spirv-tools/libspirv.hpp>
#include <sstream>
#include <stdexcept>

namespace tuff::test {

using namespace format;

/// if (id < push[0]) out[id] = in[id] + *addend, where `getAddend` defines the
/// value %addend.
static std::vector<uint32_t> assembleAdd(const std::string &getAddend) {
  std::string text = R"(
    OpCapability Shader
    OpCapability GroupNonUniform
    OpMemoryModel Logical GLSL450
    OpEntryPoint GLCompute %main "main" %ids %lanes %in %out %push
    OpExecutionMode %main LocalSize 64 1 1
    OpDecorate %ids BuiltIn GlobalInvocationId
    OpDecorate %lanes BuiltIn SubgroupSize
    OpDecorate %words ArrayStride 4
    OpDecorate %Buffer Block
    OpMemberDecorate %Buffer 0 Offset 0
    OpDecorate %Push Block
    OpMemberDecorate %Push 0 Offset 0
    OpMemberDecorate %Push 1 Offset 4
    OpDecorate %in DescriptorSet 0
    OpDecorate %in Binding 0
    OpDecorate %in NonWritable
    OpDecorate %out DescriptorSet 0
    OpDecorate %out Binding 1
    %void = OpTypeVoid
    %signature = OpTypeFunction %void
    %bool = OpTypeBool
    %u32 = OpTypeInt 32 0
    %u32x3 = OpTypeVector %u32 3
    %words = OpTypeRuntimeArray %u32
    %Buffer = OpTypeStruct %words
    %Push = OpTypeStruct %u32 %u32
    %toIds = OpTypePointer Input %u32x3
    %toLanes = OpTypePointer Input %u32
    %toBuffer = OpTypePointer StorageBuffer %Buffer
    %toWord = OpTypePointer StorageBuffer %u32
    %toPush = OpTypePointer PushConstant %Push
    %toField = OpTypePointer PushConstant %u32
    %zero = OpConstant %u32 0
    %one = OpConstant %u32 1
    %ids = OpVariable %toIds Input
    %lanes = OpVariable %toLanes Input
    %in = OpVariable %toBuffer StorageBuffer
    %out = OpVariable %toBuffer StorageBuffer
    %push = OpVariable %toPush PushConstant
    %main = OpFunction %void None %signature
    %entry = OpLabel
    %xyz = OpLoad %u32x3 %ids
    %id = OpCompositeExtract %u32 %xyz 0
    %countField = OpAccessChain %toField %push %zero
    %count = OpLoad %u32 %countField
    %inside = OpULessThan %bool %id %count
    OpSelectionMerge %end None
    OpBranchConditional %inside %body %end
    %body = OpLabel
  )" + getAddend + R"(
    %from = OpAccessChain %toWord %in %zero %id
    %to = OpAccessChain %toWord %out %zero %id
    %x = OpLoad %u32 %from
    %sum = OpIAdd %u32 %x %addend
    OpStore %to %sum
    OpBranch %end
    %end = OpLabel
    OpReturn
    OpFunctionEnd
  )";
  std::vector<uint32_t> words;
  spvtools::SpirvTools tools(SPV_ENV_VULKAN_1_2);
  if (!tools.Assemble(text, &words) || !tools.Validate(words))
    throw std::logic_error("the test's kernel is invalid");
  return words;
}

std::vector<uint32_t> assembleAddSubgroupSize() {
  return assembleAdd("%addend = OpLoad %u32 %lanes");
}

std::unique_ptr<ExprT> expr(const std::string &text) {
  static const std::map<std::string, Step> kSteps = {
      {"n", {0, Opcode::Symbol}},   {"m", {1, Opcode::Symbol}},
      {"+", {0, Opcode::Add}},      {"-", {0, Opcode::Subtract}},
      {"*", {0, Opcode::Multiply}}, {"/", {0, Opcode::FloorDivide}},
      {"%", {0, Opcode::Modulo}},   {"min", {0, Opcode::Min}},
      {"max", {0, Opcode::Max}}};
  auto result = std::make_unique<ExprT>();
  std::istringstream words(text);
  for (std::string word; words >> word;)
    result->steps.push_back(kSteps.contains(word)
                                ? kSteps.at(word)
                                : Step(std::stoll(word), Opcode::Constant));
  return result;
}

std::unique_ptr<TensorTypeT> vectorType(const std::string &length) {
  auto type = std::make_unique<TensorTypeT>();
  type->element = ElementType::I32;
  type->extents.push_back(expr(length));
  return type;
}

std::unique_ptr<VariantT> addVariant(Space from, Space to, int addend) {
  auto variant = std::make_unique<VariantT>();
  for (const char *count : {"n 63 + 64 /", "1", "1"})
    variant->grid.push_back(expr(count));
  variant->push_constants.push_back(expr("n"));
  variant->push_constants.push_back(expr(std::to_string(addend)));
  for (Space space : {from, to}) {
    auto &binding =
        variant->bindings.emplace_back(std::make_unique<BindingT>());
    binding->space = space;
    binding->offset = expr("0");
    binding->size = expr("n 4 *");
  }
  return variant;
}

void addLaunch(ModuleT &module, std::unique_ptr<VariantT> variant) {
  auto &launch =
      getPlan(module).launches.emplace_back(std::make_unique<LaunchT>());
  launch->barrier = true;
  launch->variants.push_back(std::move(variant));
}

ModuleT makeIncrement() {
  ModuleT module;
  auto &function = module.functions.emplace_back(std::make_unique<FunctionT>());
  function->name = "main";
  function->symbol_count = 1;
  function->arguments.push_back(vectorType("n"));
  function->results.push_back(vectorType("n"));
  function->flops = expr("n 2 *");

  auto &target = module.targets.emplace_back(std::make_unique<TargetT>());
  target->name = "plain";
  auto &kernel = target->kernels.emplace_back(std::make_unique<KernelT>());
  kernel->name = "add";
  kernel->location = "add.mlir:2:8";
  kernel->spirv = assembleAdd("%field = OpAccessChain %toField %push %one\n"
                              "%addend = OpLoad %u32 %field");
  kernel->binding_count = 2;
  kernel->push_constant_count = 2;
  kernel->workgroup_size = 64;
  target->plans.emplace_back(std::make_unique<PlanT>())->arena_size = expr("0");
  addLaunch(module, addVariant(Space::Argument, Space::Result, 1));
  return module;
}

} // namespace tuff::test
