//===- Pipeline.cpp - A kernel that the driver has compiled ---------------===//

#include "Pipeline.h"

#include "tuff/module_tables.h"

#include "Failure.h"
#include "tuff/module_format_generated.h"

namespace tuff::impl {

Pipeline::Pipeline(const Device &device, const format::KernelT &kernel)
    : device(device), kernel(kernel) {
  createLayouts();
  compile();
}

void Pipeline::createLayouts() {
  const DeviceFunctions &vk = device.vk;
  std::vector<VkDescriptorSetLayoutBinding> bindings(
      format::countDescriptors(kernel));
  for (uint32_t i = 0; i < bindings.size(); ++i)
    bindings[i] = {.binding = i,
                   .descriptorType = VK_DESCRIPTOR_TYPE_STORAGE_BUFFER,
                   .descriptorCount = 1,
                   .stageFlags = VK_SHADER_STAGE_COMPUTE_BIT};
  VkDescriptorSetLayoutCreateInfo setInfo{
      .sType = VK_STRUCTURE_TYPE_DESCRIPTOR_SET_LAYOUT_CREATE_INFO,
      .bindingCount = format::countDescriptors(kernel),
      .pBindings = bindings.data()};
  setLayout = {device.getHandle(), vk.CreateDescriptorSetLayout,
               vk.DestroyDescriptorSetLayout, setInfo,
               "create a descriptor set layout"};

  VkPushConstantRange range{
      .stageFlags = VK_SHADER_STAGE_COMPUTE_BIT,
      .size = static_cast<uint32_t>(format::getPushConstantSize(kernel))};
  VkPipelineLayoutCreateInfo info{
      .sType = VK_STRUCTURE_TYPE_PIPELINE_LAYOUT_CREATE_INFO,
      .setLayoutCount = 1,
      .pSetLayouts = &*setLayout,
      .pushConstantRangeCount = range.size ? 1U : 0U,
      .pPushConstantRanges = &range};
  layout = {device.getHandle(), vk.CreatePipelineLayout,
            vk.DestroyPipelineLayout, info, "create a pipeline layout"};
}

void Pipeline::compile() {
  const DeviceFunctions &vk = device.vk;
  std::string action = concat("compile kernel '", kernel.name, "'");
  VkShaderModuleCreateInfo shaderInfo{
      .sType = VK_STRUCTURE_TYPE_SHADER_MODULE_CREATE_INFO,
      .codeSize = kernel.spirv.size() * sizeof(uint32_t),
      .pCode = kernel.spirv.data()};
  Owned<VkShaderModule> shader(device.getHandle(), vk.CreateShaderModule,
                               vk.DestroyShaderModule, shaderInfo,
                               action.c_str());

  VkComputePipelineCreateInfo info{
      .sType = VK_STRUCTURE_TYPE_COMPUTE_PIPELINE_CREATE_INFO,
      .stage = {.sType = VK_STRUCTURE_TYPE_PIPELINE_SHADER_STAGE_CREATE_INFO,
                .stage = VK_SHADER_STAGE_COMPUTE_BIT,
                .module = *shader,
                .pName = "main"},
      .layout = *layout};
  VkPipelineShaderStageRequiredSubgroupSizeCreateInfo subgroup{
      .sType =
          VK_STRUCTURE_TYPE_PIPELINE_SHADER_STAGE_REQUIRED_SUBGROUP_SIZE_CREATE_INFO,
      .requiredSubgroupSize = kernel.subgroup_size};
  if (kernel.subgroup_size) {
    chain(info.stage, subgroup);
    info.stage.flags =
        VK_PIPELINE_SHADER_STAGE_CREATE_REQUIRE_FULL_SUBGROUPS_BIT;
  }
  if (device.physical->features.statistics)
    info.flags = VK_PIPELINE_CREATE_CAPTURE_STATISTICS_BIT_KHR;

  auto createOne = [&](VkDevice owner, auto... rest) {
    return vk.CreateComputePipelines(owner, VK_NULL_HANDLE, 1, rest...);
  };
  handle = {device.getHandle(), createOne, vk.DestroyPipeline, info,
            action.c_str()};
}

static double getValue(const VkPipelineExecutableStatisticKHR &statistic) {
  switch (statistic.format) {
  case VK_PIPELINE_EXECUTABLE_STATISTIC_FORMAT_BOOL32_KHR:
    return statistic.value.b32;
  case VK_PIPELINE_EXECUTABLE_STATISTIC_FORMAT_INT64_KHR:
    return static_cast<double>(statistic.value.i64);
  case VK_PIPELINE_EXECUTABLE_STATISTIC_FORMAT_UINT64_KHR:
    return static_cast<double>(statistic.value.u64);
  default:
    return statistic.value.f64;
  }
}

std::vector<Statistic> Pipeline::getStatistics() const {
  if (!device.physical->features.statistics)
    return {};
  const char *action = "get a kernel's statistics";
  VkPipelineInfoKHR pipelineInfo{.sType = VK_STRUCTURE_TYPE_PIPELINE_INFO_KHR,
                                 .pipeline = *handle};
  uint32_t executableCount = 0;
  check(device.vk.GetPipelineExecutablePropertiesKHR(
            device.getHandle(), &pipelineInfo, &executableCount, nullptr),
        action);

  std::vector<Statistic> statistics;
  for (uint32_t index = 0; index < executableCount; ++index) {
    VkPipelineExecutableInfoKHR info{
        .sType = VK_STRUCTURE_TYPE_PIPELINE_EXECUTABLE_INFO_KHR,
        .pipeline = *handle,
        .executableIndex = index};
    VkPipelineExecutableStatisticKHR blank{
        VK_STRUCTURE_TYPE_PIPELINE_EXECUTABLE_STATISTIC_KHR};
    for (const auto &statistic :
         enumerate(action, blank, device.vk.GetPipelineExecutableStatisticsKHR,
                   device.getHandle(), &info))
      statistics.push_back({statistic.name, getValue(statistic)});
  }
  return statistics;
}

} // namespace tuff::impl
