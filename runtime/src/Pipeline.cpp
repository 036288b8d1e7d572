//===- Pipeline.cpp - A kernel that the driver has compiled ---------------===//

#include "Pipeline.h"

#include "tuff/module_tables.h"

#include "Failure.h"
#include "tuff/module_format_generated.h"

namespace tuff::impl {

bool Pipeline::compile(VkPipelineCache cache) {
  std::scoped_lock lock(mutex);
  if (compiled)
    return false;
  createLayouts();
  create(handle, cache, 0);
  compiled = true;
  return true;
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

void Pipeline::create(Owned<VkPipeline> &out, VkPipelineCache cache,
                      VkPipelineCreateFlags flags) const {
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
      .flags = flags,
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

  auto createOne = [&](VkDevice owner, auto... rest) {
    return vk.CreateComputePipelines(owner, cache, 1, rest...);
  };
  out = {device.getHandle(), createOne, vk.DestroyPipeline, info,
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

const std::vector<Statistic> &Pipeline::getStatistics() {
  std::scoped_lock lock(mutex);
  if (!statistics)
    statistics = measure();
  return *statistics;
}

std::vector<Statistic> Pipeline::measure() const {
  if (!device.physical->features.statistics)
    return {};
  // Capturing statistics may bypass a driver's caches, so only a copy does.
  Owned<VkPipeline> copy;
  create(copy, VK_NULL_HANDLE, VK_PIPELINE_CREATE_CAPTURE_STATISTICS_BIT_KHR);
  const char *action = "get a kernel's statistics";
  VkPipelineInfoKHR pipelineInfo{.sType = VK_STRUCTURE_TYPE_PIPELINE_INFO_KHR,
                                 .pipeline = *copy};
  uint32_t executableCount = 0;
  check(device.vk.GetPipelineExecutablePropertiesKHR(
            device.getHandle(), &pipelineInfo, &executableCount, nullptr),
        action);

  std::vector<Statistic> found;
  for (uint32_t index = 0; index < executableCount; ++index) {
    VkPipelineExecutableInfoKHR info{
        .sType = VK_STRUCTURE_TYPE_PIPELINE_EXECUTABLE_INFO_KHR,
        .pipeline = *copy,
        .executableIndex = index};
    VkPipelineExecutableStatisticKHR blank{
        VK_STRUCTURE_TYPE_PIPELINE_EXECUTABLE_STATISTIC_KHR};
    for (const auto &statistic :
         enumerate(action, blank, device.vk.GetPipelineExecutableStatisticsKHR,
                   device.getHandle(), &info))
      found.push_back({statistic.name, getValue(statistic)});
  }
  return found;
}

} // namespace tuff::impl
