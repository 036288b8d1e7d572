//===- Features.cpp - Optional features, in Tuff's terms and Vulkan's -----===//

#include "Features.h"

namespace tuff::impl {

std::vector<std::string_view> Features::getNames() const {
  std::vector<std::string_view> names;
  for (auto [present, name] : {std::pair{float16, "float16"},
                               {float64, "float64"},
                               {int64, "int64"},
                               {storage8, "storage8"},
                               {storage16, "storage16"},
                               {deviceAddresses, "device_addresses"},
                               {roundEvenF16, "round_even_f16"},
                               {roundEvenF64, "round_even_f64"},
                               {preserveSpecialsF16, "preserve_specials_f16"},
                               {preserveSpecialsF32, "preserve_specials_f32"},
                               {preserveSpecialsF64, "preserve_specials_f64"},
                               {subgroupShuffle, "subgroup_shuffle"},
                               {fullSubgroups, "full_subgroups"}})
    if (present)
      names.emplace_back(name);
  names.insert(names.end(), matrices.begin(), matrices.end());
  return names;
}

FeatureChain::FeatureChain() {
  chain(head, core11);
  chain(head, core12);
}

void FeatureChain::request(const Features &features, uint32_t version) {
  head.features.shaderFloat64 = features.float64;
  head.features.shaderInt64 = features.int64;
  core11.storageBuffer16BitAccess = features.storage16;
  core12.storageBuffer8BitAccess = features.storage8;
  core12.shaderFloat16 = features.float16;
  core12.shaderInt8 = features.int8;
  core12.timelineSemaphore = VK_TRUE;
  core12.bufferDeviceAddress = features.deviceAddresses;
  if (features.fullSubgroups) {
    control.subgroupSizeControl = control.computeFullSubgroups = VK_TRUE;
    chain(head, control);
    if (version < VK_API_VERSION_1_3)
      extensions.push_back(VK_EXT_SUBGROUP_SIZE_CONTROL_EXTENSION_NAME);
  }
  if (!features.matrices.empty()) {
    core12.vulkanMemoryModel = core12.vulkanMemoryModelDeviceScope = VK_TRUE;
    matrix.cooperativeMatrix = VK_TRUE;
    chain(head, matrix);
    extensions.push_back(VK_KHR_COOPERATIVE_MATRIX_EXTENSION_NAME);
  }
  if (features.bfloat16) {
    bfloat.shaderBFloat16Type = bfloat.shaderBFloat16CooperativeMatrix =
        VK_TRUE;
    chain(head, bfloat);
    extensions.push_back(VK_KHR_SHADER_BFLOAT16_EXTENSION_NAME);
  }
  if (features.statistics) {
    executables.pipelineExecutableInfo = VK_TRUE;
    chain(head, executables);
    extensions.push_back(VK_KHR_PIPELINE_EXECUTABLE_PROPERTIES_EXTENSION_NAME);
  }
}

void FeatureChain::read(const VkDeviceCreateInfo &info) {
  if (info.pEnabledFeatures)
    head.features = *info.pEnabledFeatures;
  for (const auto *next = static_cast<const VkBaseInStructure *>(info.pNext);
       next; next = next->pNext) {
    auto copy = [&]<typename T>(T &own) {
      if (next->sType != own.sType)
        return;
      void *link = own.pNext;
      own = *reinterpret_cast<const T *>(next);
      own.pNext = link;
    };
    copy(head);
    copy(core11);
    copy(core12);
    copy(control);
    copy(executables);
    copy(matrix);
    copy(bfloat);

#define TUFF_COPY(own, field, Structure, TYPE)                                 \
  if (next->sType == VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_##TYPE##_FEATURES)      \
  (own).field =                                                                \
      reinterpret_cast<const VkPhysicalDevice##Structure##Features *>(next)    \
          ->field
    TUFF_COPY(core11, storageBuffer16BitAccess, 16BitStorage, 16BIT_STORAGE);
    TUFF_COPY(core12, storageBuffer8BitAccess, 8BitStorage, 8BIT_STORAGE);
    TUFF_COPY(core12, shaderFloat16, ShaderFloat16Int8, SHADER_FLOAT16_INT8);
    TUFF_COPY(core12, shaderInt8, ShaderFloat16Int8, SHADER_FLOAT16_INT8);
    TUFF_COPY(core12, timelineSemaphore, TimelineSemaphore, TIMELINE_SEMAPHORE);
    TUFF_COPY(core12, bufferDeviceAddress, BufferDeviceAddress,
              BUFFER_DEVICE_ADDRESS);
    TUFF_COPY(core12, vulkanMemoryModel, VulkanMemoryModel,
              VULKAN_MEMORY_MODEL);
    TUFF_COPY(core12, vulkanMemoryModelDeviceScope, VulkanMemoryModel,
              VULKAN_MEMORY_MODEL);
    TUFF_COPY(control, subgroupSizeControl, Vulkan13, VULKAN_1_3);
    TUFF_COPY(control, computeFullSubgroups, Vulkan13, VULKAN_1_3);
#undef TUFF_COPY
  }
}

} // namespace tuff::impl
